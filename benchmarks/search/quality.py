"""Imports a folder of notes, and counts how often search finds the note that was asked for."""

import json
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx
from neo4j import GraphDatabase

from benchmarks.results import Target, print_table
from benchmarks.search.bm25 import Bm25
from benchmarks.search.stack import GROUP, client_of, stack_in, wait_for_vectors
from simulator.stack import SimulatedStack

QUESTIONS = Path(__file__).with_name("questions.jsonl")
WANTED_HITS, WANTED_BY_NAME = 0.90, 0.95
_PASSAGES = "MATCH (d)-[:HAS_CHUNK]->(c) RETURN d.relative_path, c.text"

# For a question and a limit, the path of each passage found.
Ranker = Callable[[str, int], list[str]]


@dataclass(frozen=True)
class Question:
    question: str
    notes: list[str]  # any of these is right
    kind: str = "question"
    held_out: bool = False


@dataclass(frozen=True)
class Outcome:
    question: Question
    in_first_five: bool
    reciprocal_rank: float  # among ten passages


def judge(ranker: Ranker, question: Question) -> Outcome:
    five, ten = ([p in question.notes for p in ranker(question.question, n)] for n in (5, 10))
    return Outcome(question, any(five), 1 / (ten.index(True) + 1) if any(ten) else 0)


def _through_gateway(gateway: httpx.Client, ranked_by: list[str]) -> Ranker:
    def paths(question: str, limit: int) -> list[str]:
        asked = {"q": question, "group_id": GROUP, "limit": str(limit)}
        answer = gateway.get("/documents/search", params=asked).raise_for_status().json()
        if answer["ranked_by"] != ranked_by:
            raise AssertionError(f"Ranked by {answer['ranked_by']}: {answer['warnings']}")
        return [passage["relative_path"] for passage in answer["passages"]]

    return paths


def import_passages(
    stack: SimulatedStack, gateway: httpx.Client, vault: Path
) -> list[tuple[str, str]]:
    gateway.post("/admin/maintenance", json={"on": True}).raise_for_status()  # passages only
    run = stack.run_importer("--vault", str(vault.absolute()), "run")
    with GraphDatabase.driver(stack.neo4j_uri, notifications_min_severity="OFF") as driver:
        stored = [(path, text) for path, text in driver.execute_query(_PASSAGES).records]
    if not stored:
        raise AssertionError(f"Nothing was imported: {run.stderr}")
    return stored


def _hit_rate(outcomes: Sequence[Outcome]) -> float:
    return statistics.mean(outcome.in_first_five for outcome in outcomes)


def _figures(outcomes: Sequence[Outcome]) -> str:
    mrr = statistics.mean(outcome.reciprocal_rank for outcome in outcomes)
    return f"{_hit_rate(outcomes):.0%}, {mrr:.2f}"


def _groups(outcomes: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    asked = [outcome for outcome in outcomes if outcome.question.kind != "file name"]
    groups = {
        "all questions": asked,
        "used for tuning": [outcome for outcome in asked if not outcome.question.held_out],
        "held out": [outcome for outcome in asked if outcome.question.held_out],
    }
    for outcome in outcomes:
        groups.setdefault(outcome.question.kind, []).append(outcome)
    return {name: group for name, group in groups.items() if group}


def run(folder: Path, vault: Path, questions_file: Path = QUESTIONS) -> list[Target]:
    lines = questions_file.read_text(encoding="utf-8").splitlines()
    questions = [Question(**json.loads(line)) for line in lines if line.strip()]
    with stack_in(folder).running() as stack, client_of(stack) as gateway:
        stored = import_passages(stack, gateway, vault)
        notes = sorted({path for path, _ in stored})
        if unknown := {path for question in questions for path in question.notes} - set(notes):
            raise AssertionError(f"The questions name notes that were not imported: {unknown}")
        questions += [Question(Path(path).stem, [path], "file name") for path in notes]
        embedder = wait_for_vectors(stack, gateway)

        def outcomes_of(ranker: Ranker) -> dict[str, list[Outcome]]:
            return _groups([judge(ranker, question) for question in questions])

        both = outcomes_of(_through_gateway(gateway, ["words", "vectors"]))
        stack.processes.stop("graphiti")
        words = outcomes_of(_through_gateway(gateway, ["words"]))
        columns = (outcomes_of(Bm25(stored).paths), words, both)
    print(f"{len(notes):,} notes, {len(stored):,} passages, {embedder}. Hit@5 and MRR@10:\n")
    print_table(
        ["Questions", "Count", "Plain BM25", "Words", "Both"],
        ([name, len(both[name]), *(_figures(c[name]) for c in columns)] for name in both),
    )
    for outcome in both["all questions"] + both["file name"]:
        if not outcome.in_first_five:
            print(f"Missed: {outcome.question.question}")
    wanted = {"all questions": WANTED_HITS, "held out": WANTED_HITS, "file name": WANTED_BY_NAME}
    return [
        Target(f"The right note among five, {name}", f"{least:.0%}", f"{rate:.0%}", rate >= least)
        for name, least in wanted.items()
        if name in both
        for rate in [_hit_rate(both[name])]
    ]
