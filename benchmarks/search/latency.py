"""Times searches and other questions in a large generated graph, and in one with a tenth of its
facts. Each is timed in turn with a search of passages alone, so other work disturbs both alike.
"""

import json
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import httpx
from neo4j import Driver, GraphDatabase

from benchmarks.imports.documents import write_vault
from benchmarks.overhead import megabytes
from benchmarks.results import Target, print_table
from benchmarks.search.large_graph import NOW, Generator, Writer, name
from benchmarks.search.quality import QUESTIONS
from benchmarks.search.stack import GROUP, client_of, stack_in
from simulator.stack import SimulatedStack

PASSAGES, FACTS = 30_000, 100_000
AT_ONCE = 50
QUICK_SECONDS = 2
_TOPICS = 256
_SERVERS = ("neo4j", "graphiti", "gateway")
_ALONE, _SEARCH, _CONTEXT = "Passages alone", "`/search`", "`/context`"
_FILTERED = {
    "`/search` in all notes, by a filter": {"source": "obsidian"},
    "`/search` in a tenth of the notes": {"tag": "tag3"},
    "`/search` in a hundredth": {"path": "Folder 7/"},
}
_OTHERS = ("An entity with 15% of all facts", "A path", "A week's changes")

Request = tuple[str, dict[str, str]]
Times = dict[str, list[float]]


def _questions() -> list[str]:
    """Every sixth names an entity, and every sixth the one with the most facts."""
    lines = QUESTIONS.read_text(encoding="utf-8").splitlines()
    asked = [json.loads(line)["question"] for line in lines]
    return [f"{q} {name(n % 6 and n)}" if n % 3 == 0 else q for n, q in enumerate(asked)]


def _requests(number: int, question: str, *, searches_only: bool) -> dict[str, Request]:
    asked = {"q": question}
    searches = {_ALONE: ("/documents/search", asked), _SEARCH: ("/search", asked)}
    if searches_only:
        return searches
    searches[_CONTEXT] = "/context", asked
    searches |= {label: ("/search", asked | filters) for label, filters in _FILTERED.items()}
    if number % 4:
        return searches
    others: list[Request] = [  # with as many results as a search gives
        ("/entities/entity 0", {"limit": "10"}),
        ("/path", {"from": name(2 * number + 1), "to": name(2 * number + 2)}),
        ("/changes", {"since": (NOW - timedelta(days=7)).date().isoformat(), "limit": "10"}),
    ]
    return searches | {
        "That entity, with 100 facts and 100 notes": ("/entities/entity 0", {}),
        **dict(zip(_OTHERS, others, strict=True)),
    }


def _ask(gateway: httpx.Client, request: Request) -> tuple[httpx.Response, float]:
    started = time.perf_counter()
    response = gateway.get(request[0], params=request[1] | {"group_id": GROUP})
    return response, time.perf_counter() - started


def _is_whole(answer: dict[str, Any]) -> bool:
    return not answer.get("errors") and "vectors" in answer.get("ranked_by", ["vectors"])


def _seconds(gateway: httpx.Client, *, searches_only: bool = False) -> Times:
    times = defaultdict(list)
    for number, question in enumerate(_questions()):
        requests = list(_requests(number, question, searches_only=searches_only).items())
        for label, request in requests[:: -1 if number % 2 else 1]:  # the second finds warm caches
            response, seconds = _ask(gateway, request)
            if not _is_whole(response.raise_for_status().json()):
                raise AssertionError(f"Not a whole answer to {request}")
            times[label].append(seconds)
    return times


def _all_at_once(gateway: httpx.Client) -> Target:
    requests = [("/search", {"q": name(number)}) for number in range(AT_ONCE)]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        replies = list(pool.map(lambda request: _ask(gateway, request), requests))
    answered = sum(reply.is_success and bool(reply.json()["facts"]) for reply, _ in replies)
    refused = [seconds for reply, seconds in replies if reply.status_code == 503]
    slowest = max(refused, default=0)
    return Target(
        f"{AT_ONCE} searches at once",
        "facts, or a quick 503",
        f"{answered} with facts, {len(refused)} refused within {slowest:.1f} s",
        answered > 0 and answered + len(refused) == AT_ONCE and slowest < QUICK_SECONDS,
    )


@contextmanager
def _running(folder: Path) -> Iterator[tuple[SimulatedStack, httpx.Client, Driver]]:
    with (
        stack_in(folder).running() as stack,
        client_of(stack) as gateway,
        GraphDatabase.driver(stack.neo4j_uri, notifications_min_severity="OFF") as neo4j,
    ):
        yield stack, gateway, neo4j


def _generate(tenth: Path, whole: Path, writer: Writer, passages: int, facts: int) -> None:
    with _running(tenth) as (stack, gateway, neo4j):
        samples = {"texts": [writer.words(8) for _ in range(_TOPICS)]}
        topics = gateway.post(f"{stack.graphiti_url}/embed", json=samples).raise_for_status().json()
        stack.processes.stop("graphiti")  # or the gateway would embed the passages
        generator = Generator(writer, topics, passages)
        generator.add_notes(gateway, neo4j)
        generator.add_facts(neo4j, range(facts // 10))
    shutil.copytree(tenth, whole)
    with _running(whole) as (stack, _, neo4j):
        stack.processes.stop("graphiti")
        generator.add_facts(neo4j, range(facts // 10, facts))


def run(
    folder: Path, vault: Path | None = None, passages: int = PASSAGES, facts: int = FACTS
) -> list[Target]:
    """`vault` lends its words. Without it, the READMEs of this project's dependencies do."""
    tenth, whole = folder / "tenth", folder / "whole"
    if not whole.exists():
        if vault is None:
            write_vault(vault := folder / "vault", 24)
        _generate(tenth, whole, Writer(vault), passages, facts)
    with _running(tenth) as (_, gateway, _):
        _seconds(gateway, searches_only=True)  # warms Neo4j up
        small = _seconds(gateway, searches_only=True)
    with _running(whole) as (stack, gateway, _):
        _seconds(gateway)
        large, crowd = _seconds(gateway), _all_at_once(gateway)
        memory = [(one, f"{megabytes(stack.processes.pid(one)):.0f} MB") for one in _SERVERS]

    print(f"{passages:,} passages and {facts:,} facts:\n")
    rows = large | {f"{label}, at a tenth of the facts": small[label] for label in small}
    print_table(["Question", "Median", "95th percentile"], (_row(*row) for row in rows.items()))
    print_table(["Process", "Resident afterwards"], memory)
    slowdown = _ratio(large, _SEARCH, _ALONE)
    return [
        _at_most(1.5, "`/search` against passages alone", slowdown),
        *(
            _at_most(1.3, f"{one} against no filter", _ratio(large, one, _SEARCH))
            for one in _FILTERED
        ),
        _at_most(2, "That against a tenth of the facts", slowdown / _ratio(small, _SEARCH, _ALONE)),
        _at_most(2, f"{_CONTEXT} against a search", _ratio(large, _CONTEXT, _SEARCH)),
        crowd,
        *(_at_most(1, f"{one} against a search", _ratio(large, one, _SEARCH)) for one in _OTHERS),
    ]


def _row(label: str, seconds: list[float]) -> list[str]:
    figures = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return [label, *(f"{1000 * figure:.0f} ms" for figure in figures)]


def _ratio(times: Times, one: str, other: str) -> float:
    return statistics.median(times[one]) / statistics.median(times[other])


def _at_most(most: float, label: str, ratio: float) -> Target:
    return Target(label, f"{most} times or less", f"{ratio:.2f} times", ratio <= most)
