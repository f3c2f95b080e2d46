"""Counts what an import did, from the provider's log and from Neo4j. No contender is asked."""

import json
import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate

from neo4j import Driver, GraphDatabase

from benchmarks.imports.contenders import PACK_SIZE
from benchmarks.imports.scenarios import OUR_CALLS
from gateway.graph.episodes import read_markers
from importer.repair.rebuild import make_a_whole
from simulator import record
from simulator.calls import unpack_prompt
from simulator.record import Entry

_EPISODES = "MATCH (e:Episodic) RETURN e.source_description"
_ENTITIES = "MATCH (n:Entity) RETURN n.name, n.summary"
_FACTS = """
MATCH (a:Entity)-[f:RELATES_TO]->(b:Entity)
RETURN a.name, b.name, f.fact, toString(f.valid_at), toString(f.invalid_at)
"""
_CHARS_A_TOKEN = 4  # as the simulated provider counts
Rows = Counter[tuple[str | None, ...]]


@dataclass(frozen=True)
class Tally:
    landed: int
    duplicated: int
    entities: Rows
    facts: Rows
    undated_facts: int
    requests: int
    fewest_if_packed: int
    """The requests that these calls would take if no pack left with room for one of its kind."""
    refused: int
    """Turned away for passing the provider's limit or quota."""
    answers: int
    bought_twice: int
    tokens_in: int
    tokens_out: int
    """Both are of the calls that the provider answered, well or badly."""
    minutes: float
    most_in_a_minute: int
    share_of_limit: float


def connect(neo4j_uri: str) -> Driver:
    return GraphDatabase.driver(neo4j_uri, notifications_min_severity="OFF")


def tally(calls: list[Entry], graph: Driver, window: float) -> Tally:
    def rows(query: str) -> Rows:
        return Counter(map(tuple, graph.execute_query(query).records))

    parts: defaultdict[str, list[str]] = defaultdict(list)
    for (description,) in rows(_EPISODES).elements():
        tokens = read_markers(description or "")
        parts[tokens["path"]].append(tokens["part"])
    facts = rows(_FACTS)
    answers = [question for call in calls if _is_answered(call) for question in _questions(call)]
    return Tally(
        landed=sum(make_a_whole(set(labels)) for labels in parts.values()),
        duplicated=sum(len(labels) - len(set(labels)) for labels in parts.values()),
        entities=rows(_ENTITIES),
        facts=facts,
        undated_facts=sum(valid_at is None for *_, valid_at, _ in facts.elements()),
        requests=len(calls),
        fewest_if_packed=_fewest_if_packed(calls),
        refused=sum(call.fault is not None and not call.injected for call in calls),
        answers=len(answers),
        bought_twice=len(answers) - len(set(answers)),
        tokens_in=sum(c.prompt_chars for c in calls if c.answer_chars) // _CHARS_A_TOKEN,
        tokens_out=sum(c.answer_chars for c in calls) // _CHARS_A_TOKEN,
        minutes=(calls[-1].ended - calls[0].arrived) / window if calls else 0,
        most_in_a_minute=record.most_in_a_window(calls, window),
        share_of_limit=_share_of_limit(calls, window),
    )


def _is_answered(call: Entry) -> bool:
    return call.fault is None and call.status == 200


def _questions(call: Entry) -> list[str]:
    """What a call asked, in a form that is the same for a question inside a pack and outside."""
    if call.prompt is None:
        return [call.request_hash]
    if (last_line := call.prompt.rpartition("\n")[2]).startswith('{"notes":'):
        return [note["text"] for note in json.loads(last_line)["notes"]]
    if call.tasks == 1:
        return [call.prompt]
    opening = call.prompt.partition("\nBelow are ")[0]
    tasks = unpack_prompt(call.prompt)
    return [f"{opening}\n{tasks[f'task_{index}']}" for index in range(call.tasks)]


def _fewest_if_packed(calls: list[Entry]) -> int:
    """Only calls of one kind and one episode wait together. All episodes begin with one kind."""
    kinds = [(call.prompt or "").partition("\n")[0] for call in calls]
    episodes = accumulate(int(kind == kinds[0]) for kind in kinds)
    tasks: Counter[tuple[int, str]] = Counter()
    for episode, kind, call in zip(episodes, kinds, calls, strict=True):
        tasks[episode, kind] += call.tasks
    return sum(math.ceil(count / PACK_SIZE) for count in tasks.values())


def _share_of_limit(calls: list[Entry], window: float) -> float:
    """At full use, each call follows the one twelve before it by exactly a window."""
    pairs = zip(calls, calls[OUR_CALLS:], strict=False)
    cycles = [later.arrived - earlier.arrived for earlier, later in pairs]
    return window / statistics.mean(cycles) if cycles else 0
