"""The benchmark's zeros mean something only if it can count anything else."""

import json

import pytest
from neo4j import GraphDatabase

from benchmarks.imports.tally import tally
from gateway.calls.packs import pack
from simulator.behaviour import Fault
from simulator.calls import read_call
from simulator.record import Entry
from tests.support.scripted_provider import chat

WINDOW = 60


@pytest.fixture
def graph(neo4j_uri):
    with GraphDatabase.driver(neo4j_uri, notifications_min_severity="OFF") as driver:
        yield driver


def call(arrived=0, status=200, **fields):
    return Entry(route="/v1/chat/completions", arrived=arrived, status=status, **fields)


def asking(*facts):
    requests = [chat(f"{'A rule that every task has. ' * 9}\n{fact}") for fact in facts]
    for request in requests:
        request["messages"].insert(0, {"role": "system", "content": "Be brief."})
    request = pack(requests) if len(requests) > 1 else requests[0]
    return call(prompt=read_call(request).prompt, tasks=len(requests))


def test_a_document_has_landed_when_all_its_parts_have(graph, cypher):
    parts = {"twice": ["1/1", "1/1"], "halved": ["1.1/1", "1.2/1"], "half": ["1.1/1"]}
    stored = [f"path={path} part={label}" for path, labels in parts.items() for label in labels]
    cypher("UNWIND $stored AS text CREATE (:Episodic {source_description: text})", stored=stored)

    counted = tally([], graph, WINDOW)

    assert (counted.landed, counted.duplicated) == (2, 1)


def test_an_answer_is_bought_twice_only_if_the_first_was_good(graph):
    calls = [
        call(request_hash="a", status=429, fault=Fault.WINDOW_FULL),
        call(request_hash="a", fault=Fault.CUT_OFF, injected=True),
        call(request_hash="a"),
        *[call(request_hash="b")] * 2,
    ]

    counted = tally(calls, graph, WINDOW)

    assert (counted.requests, counted.refused, counted.bought_twice) == (5, 1, 1)


def test_a_question_is_recognised_in_another_pack_and_alone(graph):
    calls = [asking("one", "two", "three"), asking("four", "two"), asking("three")]

    assert tally(calls, graph, WINDOW).bought_twice == 2


def test_only_calls_of_one_kind_and_one_episode_could_have_shared_a_request(graph):
    kinds = ["Entities", *["Date"] * 7, "Summary", "Entities", "Date"]
    calls = [call(prompt=f"{kind}\n{number}", tasks=1) for number, kind in enumerate(kinds)]

    assert tally(calls, graph, WINDOW).fewest_if_packed == 4 + 2


def test_a_note_is_recognised_in_another_extraction_under_another_id(graph):
    def extracting(*texts):
        notes = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
        return call(prompt=f"Extract.\n{json.dumps({'notes': notes})}", tasks=1)

    calls = [extracting("one", "two"), extracting("two", "three")]

    assert tally(calls, graph, WINDOW).bought_twice == 1


def test_a_refused_call_costs_no_tokens_and_a_spoiled_answer_does(graph):
    calls = [
        call(prompt_chars=4000, status=429, fault=Fault.WINDOW_FULL),
        call(prompt_chars=400, answer_chars=40, fault=Fault.OFF_SCHEMA, injected=True),
        call(prompt_chars=400, answer_chars=40),
    ]

    counted = tally(calls, graph, WINDOW)

    assert (counted.tokens_in, counted.tokens_out) == (200, 20)


@pytest.mark.parametrize(("seconds_apart", "share"), [(60, 1), (80, 0.75)])
def test_the_first_burst_does_not_flatter_the_share_of_the_limit(graph, seconds_apart, share):
    calls = [call(arrived=burst * seconds_apart) for burst in range(3) for _ in range(12)]

    assert tally(calls, graph, WINDOW).share_of_limit == share
