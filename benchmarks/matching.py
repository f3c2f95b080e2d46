"""Times how lean extraction matches and writes a batch, in a small graph and a large one.

The notes are generated, and no model takes part: every verdict is "neither". Names follow Zipf's
law, so a few entities are hubs, and "Author" is in every note.
"""

import asyncio
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path
from uuid import uuid4

import numpy as np
from gateway.graph.additions import NewEpisode
from gateway.graphiti_service.extraction.doubts import Verdict
from gateway.graphiti_service.extraction.merging import Merger
from gateway.graphiti_service.extraction.note_graphs import Entity, Fact, NoteGraph
from gateway.graphiti_service.extraction.timeline import new_edge
from graphiti_core.driver.driver import GraphProvider
from graphiti_core.graph_queries import get_fulltext_indices, get_range_indices

from benchmarks.results import Target, print_table
from gateway.graph import additions, demo, extraction
from gateway.graph.candidates import Candidates, Vector
from gateway.graph.connection import Graph
from gateway.graphiti_service.extraction.matching import Claim, Matches, Node, Reading, match
from gateway.knowledge.likeness import plain
from gateway.local.simulator.behaviour import Behaviour
from gateway.local.stack import SimulatedStack
from gateway.settings import Neo4jSettings

SMALL, LARGE = 2000, 20_000
NOTES_IN_A_BATCH = 16
FACTS_IN_A_NOTE = 5
DIMENSIONS = 64  # fewer than a real model's, so that filling the graph takes minutes
FILL_BATCH = 40
WARM_UP_BATCHES, TIMED_BATCHES = 3, 7
# If the whole import grew with the square of the graph, a batch would take ten times as long.
MAX_GROWTH = 3
GROUP = "notes"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_RELATIONS = ("USES", "KNOWS", "PART_OF", "WORKS_AT", "CAUSES", "OWNS", "VISITED", "REPLACES")
_FIRST_DAY = datetime(2020, 1, 1, tzinfo=UTC)


@cache
def _word(number: int) -> str:
    return "".join(random.Random(number).choices(_SYLLABLES, k=3)).title()


@cache
def _word_vector(word: str) -> np.ndarray:
    return np.random.default_rng(list(word.encode())).normal(size=DIMENSIONS)


def _vectors(readings: Iterable[Reading]) -> dict[str, Vector]:
    texts = [
        text
        for reading in readings
        for fact in reading.graph.facts
        for text in (fact.source, fact.target, fact.sentence)
    ]
    return {text: sum(map(_word_vector, text.split())).tolist() for text in texts}


def _reading(number: int) -> Reading:
    chance = random.Random(number)

    def name() -> str:
        rank = int(1_000_000 ** chance.random())
        return f"{_word(rank % 3000)} {_word(rank)}"

    names = ["Author", *(name() for _ in range(FACTS_IN_A_NOTE))]
    facts = []
    for index, target in enumerate(names[1:], start=1):
        source, relation = chance.choice(names[:index]), chance.choice(_RELATIONS)
        sentence = f"{source} {relation.lower()} {target} for {_word(chance.randrange(5000))}"
        ends = {"source": source, "target": target}
        facts.append(
            Fact(**ends, relation=relation, sentence=sentence, valid_at=None, invalid_at=None)
        )
    summaries = {end: fact.sentence for fact in facts for end in (fact.source, fact.target)}
    entities = [Entity(name=name, summary=summary) for name, summary in summaries.items()]
    written = _FIRST_DAY + timedelta(hours=number)
    episode = NewEpisode(str(uuid4()), f"Note {number}", GROUP, "", "Text", written, written)
    return Reading(str(number), episode, NoteGraph(entities=entities, facts=facts))


class _Import:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.candidates = graph, Candidates(graph)
        self.episodes = 0
        self._uuids: dict[str, str] = {}

    async def fill(self, size: int) -> None:
        """As an import would, but with entities matched from memory and facts not at all."""
        while self.episodes < size:
            readings = self._next(min(FILL_BATCH, size - self.episodes))
            nodes: dict[str, Node] = {}
            claims = []
            for reading in readings:
                for entity in reading.graph.entities:
                    known = self._uuids.get(entity.name)
                    node = Node(known or str(uuid4()), entity.name, "", None if known else reading)
                    nodes.setdefault(plain(entity.name), node)
                for fact in reading.graph.facts:
                    source, target = nodes[plain(fact.source)], nodes[plain(fact.target)]
                    edge = new_edge(fact, source.uuid, target.uuid, reading.episode.valid_at)
                    claims.append(Claim(reading, fact, (source, target), edge))
            await self._write(Matches(readings, nodes, claims), _vectors(readings))

    async def time_a_batch(self) -> tuple[float, float]:
        readings = self._next(NOTES_IN_A_BATCH)
        vectors = _vectors(readings)
        started = time.perf_counter()
        matches = await match(self.candidates, GROUP, readings, vectors)
        matched = time.perf_counter()
        for name, node in matches.nodes.items():
            if self._uuids.get(node.name, node.uuid) != node.uuid:
                raise AssertionError(f"{name} is in the graph, and was not found")
        await self._write(matches, vectors)
        return matched - started, time.perf_counter() - matched

    def _next(self, count: int) -> list[Reading]:
        self.episodes += count
        return [_reading(number) for number in range(self.episodes - count, self.episodes)]

    async def _write(self, matches: Matches, vectors: dict[str, Vector]) -> None:
        merger = Merger(defaultdict(lambda: Verdict.NEITHER), vectors)
        merger.add(matches)
        write = partial(additions.write, additions=merger.additions, now=datetime.now(UTC))
        await self.graph.transact(write)
        self._uuids |= {node.name: node.uuid for node in matches.nodes.values()}


async def _measure(uri: str, sizes: Iterable[int]) -> list[tuple[dict[str, int], float, float]]:
    graph = Graph(Neo4jSettings(_env_file=None, neo4j_uri=uri))
    growing, rows = _Import(graph), []
    try:
        for indexes in (get_range_indices, get_fulltext_indices):
            for statement in indexes(GraphProvider.NEO4J):
                await graph.query(statement)
        await growing.candidates.prepare()
        await extraction.await_indexes(graph)
        for size in sizes:
            await growing.fill(size)
            totals = await demo.totals(graph.query)
            times = [await growing.time_a_batch() for _ in range(WARM_UP_BATCHES + TIMED_BATCHES)]
            matching, writing = map(statistics.median, zip(*times[WARM_UP_BATCHES:], strict=True))
            rows.append((totals, matching, writing))
    finally:
        await graph.close()
    return rows


def run(folder: Path, small: int = SMALL, large: int = LARGE) -> list[Target]:
    stack = SimulatedStack(folder, Behaviour())
    del stack.programs["gateway"], stack.programs["graphiti"]
    with stack.running():
        rows = asyncio.run(_measure(stack.neo4j_uri, (small, large)))
    print(
        f"The median of {TIMED_BATCHES} batches of {NOTES_IN_A_BATCH} generated notes with "
        f"{FACTS_IN_A_NOTE} facts each, and vectors of {DIMENSIONS} dimensions:\n"
    )
    print_table(
        ["Episodes", "Entities", "Facts", "Matching", "Writing"],
        (
            [n["episodes"], n["entities"], n["facts"], f"{m:.2f} s", f"{w:.2f} s"]
            for n, m, w in rows
        ),
    )
    in_small, in_large = (matching + writing for _, matching, writing in rows)
    return [
        Target(
            f"Matching and writing a batch at {large:,} episodes, against {small:,}",
            f"under {MAX_GROWTH} times",
            f"{in_large / in_small:.2f} times",
            in_large / in_small < MAX_GROWTH,
        )
    ]
