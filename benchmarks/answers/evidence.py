"""Counts the questions of LoCoMo whose labelled evidence is all in the text of `/context`.

A turn counts as shown if the text holds one of its sentences of four words or more, or a fact that
quotes it. A conversation that the recording does not cover has passages alone.
"""

import re
import statistics
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import httpx
from neo4j import Driver

from benchmarks.answers.graphs import WrittenAnswers, imported, write_conversation
from benchmarks.imports.tally import connect
from benchmarks.quality.recording import Json
from benchmarks.results import Target, print_table
from benchmarks.search.stack import stack_in

CHARS = 6000
WANTED = {"All questions": 0.85, "With several parts": 0.5}
_LEAST_WORDS = 4
_QUOTES = """
MATCH (s:GatewayStatement) MATCH ()-[r:RELATES_TO {uuid: s.fact, group_id: $group}]->()
RETURN r.fact, s.quote
"""


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def _sentences(turn: str) -> list[str]:
    sentences = map(_words, re.split(r"(?<=[.!?])\s+", turn))
    return [s for s in sentences if len(s.split()) >= _LEAST_WORDS] or [_words(turn)]


def shows_all(text: str, turns: Sequence[str], quotes: Sequence[tuple[str, str]]) -> bool:
    """`quotes` are the graph's facts, each with a quote."""
    shown = "|".join(map(_words, [text, *(quote for fact, quote in quotes if fact in text)]))
    return all(any(sentence in shown for sentence in _sentences(turn)) for turn in turns)


def measure(
    gateway: httpx.Client, graph: Driver, questions: dict[str, list[Json]], chars: int
) -> list[Target]:
    """`questions` are by group."""
    outcomes, seconds = defaultdict(list), []
    for group, own in questions.items():
        quotes = [tuple(row) for row in graph.execute_query(_QUOTES, group=group).records]
        for question in own:
            asked = {"q": question["question"], "group_id": group, "chars": str(chars)}
            started = time.perf_counter()
            found = gateway.get("/context", params=asked).raise_for_status().json()
            seconds.append(time.perf_counter() - started)
            if found["errors"] or len(found["text"]) > chars:
                raise AssertionError(f"Too long, or not whole: {asked}")
            is_shown = shows_all(found["text"], question["evidence"], quotes)
            for kind in list(WANTED)[: 2 if question["kind"] == "hop" else 1]:
                outcomes[kind].append(is_shown)
    print(f"{chars:,} characters, {1000 * statistics.median(seconds):.0f} ms each:\n")
    print_table(["", "Asked", "All shown"], ([k, len(o), sum(o)] for k, o in outcomes.items()))
    return [
        Target(f"Evidence shown: {kind}", f"{least:.0%}", f"{share:.1%}", share >= least)
        for kind, least in WANTED.items()
        for share in [statistics.mean(outcomes[kind])]
    ]


def run(folder: Path, conversations: Sequence[Path], recording: Path, chars: int) -> list[Target]:
    vaults = {file.stem: folder / "vaults" / file.stem for file in conversations}
    questions = {file.stem: write_conversation(file, vaults[file.stem]) for file in conversations}
    stack, answers = stack_in(folder), WrittenAnswers(recording)
    with (
        imported(stack, {group: (vault, answers) for group, vault in vaults.items()}) as gateway,
        connect(stack.neo4j_uri) as graph,
    ):
        return measure(gateway, graph, questions, chars)
