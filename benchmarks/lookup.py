"""Times `/episodes/check` through the real gateway and Neo4j, in a small graph and a large one."""

import hashlib
import random
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import httpx
from neo4j import Driver, GraphDatabase

from benchmarks.results import Target, print_table
from gateway.graph.episodes import INDEXES
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack

SMALL, LARGE = 10_000, 100_000
BATCH = 5000
WARM_UP_CHECKS = 100
TIMED_CHECKS = 200
MAX_MILLISECONDS = 20
MAX_GROWTH = 2
_CREATE = """
UNWIND $episodes AS episode
CREATE (e:Episodic {uuid: randomUUID(), group_id: 'notes', created_at: datetime()}) SET e += episode
"""
Terms = dict[str, str]


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _terms(number: int) -> Terms:
    """Names share most of their words, which is the hard case for a text index."""
    return {
        "name": f"Notes on the weekly meeting {number}",
        "import_key": _hash(f"key {number}"),
        "relative_path": f"Projects/Topic-{number % 100}/Meeting-{number}.md",
        "content_hash": _hash(f"text {number}"),
        "youtube_id": _hash(f"video {number}")[:11],
    }


def _episode(number: int) -> Terms:
    terms = _terms(number)
    description = (
        "import_key={import_key} part=1/1 path={relative_path} content_hash={content_hash} "
        "youtube_id={youtube_id}"
    )
    return {"name": terms["name"], "source_description": description.format(**terms)}


def _present(*names: str) -> Callable[[int], tuple[Terms, int]]:
    return lambda number: ({name: _terms(number)[name] for name in names}, 1)


# For an episode's number: what to ask, and the count that has to come back.
LOOKUPS: dict[str, Callable[[int], tuple[Terms, int]]] = {
    "`name`": _present("name"),
    "`import_key`": _present("import_key"),
    "`relative_path` and `content_hash`": _present("relative_path", "content_hash"),
    "`youtube_id`": _present("youtube_id"),
    "an unknown `import_key`": lambda number: ({"import_key": _hash(f"new {number}")}, 0),
}


def _fill(driver: Driver, size: int) -> None:
    for statement in INDEXES:  # first, so that they grow entry by entry as they do in use
        driver.execute_query(statement)
    driver.execute_query("CALL db.awaitIndexes(600)")
    for start in range(0, size, BATCH):
        driver.execute_query(_CREATE, episodes=[_episode(n) for n in range(start, start + BATCH)])


def _milliseconds(client: httpx.Client, url: str, terms: Terms, count: int) -> float:
    started = time.perf_counter()
    reply = client.post(f"{url}/episodes/check", json=terms)
    taken = (time.perf_counter() - started) * 1000
    if reply.raise_for_status().json()["count"] != count:
        raise AssertionError(f"{terms} should be found {count} times: {reply.text}")
    return taken


def _medians(client: httpx.Client, urls: dict[int, str], lookup: str) -> tuple[float, float]:
    chance = random.Random(0)
    times: dict[int, list[float]] = {size: [] for size in urls}
    for _ in range(WARM_UP_CHECKS + TIMED_CHECKS):
        for size, url in urls.items():  # in turn, so that both meet the same load
            times[size].append(_milliseconds(client, url, *LOOKUPS[lookup](chance.randrange(size))))
    small, large = (statistics.median(times[size][WARM_UP_CHECKS:]) for size in (SMALL, LARGE))
    return small, large


def run(folder: Path) -> list[Target]:
    urls = {}
    with ExitStack() as running, httpx.Client(timeout=60, trust_env=False) as client:
        for size in (SMALL, LARGE):
            stack = SimulatedStack(folder / str(size), Behaviour())
            del stack.programs["graphiti"]
            running.enter_context(stack.running())
            with GraphDatabase.driver(stack.neo4j_uri, notifications_min_severity="OFF") as driver:
                _fill(driver, size)
            urls[size] = stack.gateway_url
        medians = {lookup: _medians(client, urls, lookup) for lookup in LOOKUPS}
    print(f"The median of {TIMED_CHECKS} requests to /episodes/check:\n")
    print_table(
        ["By", f"{SMALL:,} episodes", f"{LARGE:,} episodes", "Ratio"],
        (
            [by, f"{s:.1f} ms", f"{big:.1f} ms", f"{big / s:.2f}"]
            for by, (s, big) in medians.items()
        ),
    )
    slowest = max(large for _, large in medians.values())
    growth = max(large / small for small, large in medians.values())
    return [
        Target(
            f"Slowest kind of check at {LARGE:,} episodes",
            f"under {MAX_MILLISECONDS} ms",
            f"{slowest:.1f} ms",
            slowest < MAX_MILLISECONDS,
        ),
        Target(
            f"Its time against that at {SMALL:,}, worst kind",
            f"under {MAX_GROWTH} times",
            f"{growth:.2f} times",
            growth < MAX_GROWTH,
        ),
    ]
