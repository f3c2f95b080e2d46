"""Times how lean extraction matches and writes a batch, in a small graph and a large one.

The notes are generated, and no model takes part: every verdict is "neither". Names follow Zipf's
law, so a few entities are hubs, and "Author" is an end of nearly half of all facts.
"""

import asyncio
import random
import statistics
import time
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
from graphiti_core.driver.driver import GraphProvider
from graphiti_core.graph_queries import get_fulltext_indices, get_range_indices

from benchmarks.results import Target, print_table
from gateway.derivation import changes
from gateway.graph import demo, derived, statements
from gateway.graph.candidates import Candidates, Vector
from gateway.graph.connection import Graph
from gateway.graphiti_service.episode import Episode
from gateway.graphiti_service.extraction.arrivals import Arrival
from gateway.graphiti_service.extraction.matching import Matches, match
from gateway.knowledge.answers import ExtractedEntity, ExtractedFact, NoteGraph
from gateway.knowledge.matching import verdicts_on
from gateway.knowledge.statements import Outcome
from gateway.settings import Neo4jSettings
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack

SMALL, LARGE = 2000, 20_000
NOTES_IN_A_BATCH = 16
FACTS_IN_A_NOTE = 5
DIMENSIONS = 64  # fewer than a real model's, so that filling the graph takes minutes
FILL_BATCH = 200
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


def _vectors(arrivals: Iterable[Arrival]) -> dict[str, Vector]:
    texts = (text for arrival in arrivals for text in arrival.texts)
    return {text: sum(map(_word_vector, text.split())).tolist() for text in texts}


def _arrival(number: int) -> Arrival:
    chance = random.Random(number)

    def name() -> str:
        rank = int(1_000_000 ** chance.random())
        return f"{_word(rank % 3000)} {_word(rank)}"

    names = ["Author", *(name() for _ in range(FACTS_IN_A_NOTE))]
    facts = []
    for index, target in enumerate(names[1:], start=1):
        source, relation = chance.choice(names[:index]), chance.choice(_RELATIONS)
        sentence = f"{source} {relation.lower()} {target} for {_word(chance.randrange(5000))}."
        said = {"source": source, "relation": relation, "target": target, "sentence": sentence}
        facts.append(ExtractedFact(**said, quote=sentence, valid_at=None, invalid_at=None))
    entities = [ExtractedEntity(name=name, summary="thing") for name in dict.fromkeys(names)]
    text, written = " ".join(f.sentence for f in facts), _FIRST_DAY + timedelta(hours=number)
    return Arrival(
        Episode(name=f"Note {number}", content=text, reference_time=written, group_id=GROUP),
        graphs=[NoteGraph(entities=entities, facts=facts, is_grounded=True)],
    )


class _Import:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.candidates = graph, Candidates(graph)
        self.episodes = 0

    async def fill(self, size: int) -> None:
        """As an import would, but without matching."""
        while self.episodes < size:
            arrivals = self._next(min(FILL_BATCH, size - self.episodes))
            await self._write(arrivals, Matches(self.candidates, GROUP, {}), _vectors(arrivals))

    async def time_a_batch(self) -> tuple[float, float]:
        arrivals = self._next(NOTES_IN_A_BATCH)
        vectors = _vectors(arrivals)
        started = time.perf_counter()
        matches = await match(self.candidates, GROUP, arrivals, vectors)
        matched = time.perf_counter()
        if not any(known.uuid for d in matches.doubts if d.kind == "fact" for known in d.known):
            raise AssertionError("No fact of the graph was found for the judge")
        await self._write(arrivals, matches, vectors)
        return matched - started, time.perf_counter() - matched

    def _next(self, count: int) -> list[Arrival]:
        self.episodes += count
        return [_arrival(number) for number in range(self.episodes - count, self.episodes)]

    async def _write(
        self, arrivals: Sequence[Arrival], matches: Matches, vectors: dict[str, Vector]
    ) -> None:
        now = datetime.now(UTC)
        pairs = ((doubt.new, known) for doubt in matches.doubts for known in doubt.known)
        new = changes.Additions(
            {arrival.as_stored(now): arrival.reading for arrival in arrivals},
            [statement for arrival in arrivals for statement in arrival.statements],
            {verdict for pair in pairs for verdict in verdicts_on(*pair, Outcome.NEITHER)},
            matches.touched,
        )
        await self.graph.transact(lambda query: changes.add(query, new, now, vectors))


async def _measure(uri: str, sizes: Iterable[int]) -> list[tuple[dict[str, int], float, float]]:
    graph = Graph(Neo4jSettings(_env_file=None, neo4j_uri=uri))
    growing, rows = _Import(graph), []
    try:
        for indexes in (get_range_indices, get_fulltext_indices):
            for statement in indexes(GraphProvider.NEO4J):
                await graph.query(statement)
        for statement in (*statements.INDEXES, *derived.INDEXES):
            await graph.query(statement)
        await growing.candidates.prepare()
        await graph.query("CALL db.awaitIndexes()")
        for size in sizes:
            await growing.fill(size)
            totals = (await graph.query(demo.TOTALS))[0]["totals"]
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
