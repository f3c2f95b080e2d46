"""Adds missing vectors in the background, and gives a query its own.

`Filler` has the rules for resting, retrying and refused texts. `Vectors` applies them to passages,
and the bundled service to entities and facts.
"""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from gateway.calls.embeddings import in_batches
from gateway.common.logs import log
from gateway.common.tasks import wait_at_most
from gateway.documents.embedder import (
    Embedded,
    EmbedderDown,
    Purpose,
    Vector,
    direction,
    embed,
    packed,
    windows,
)
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind
from gateway.graph import vectors
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes

FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 1, 30
LONGEST_REST_SECONDS = 300
_REST_TO_WORK = 50  # looking for what is missing can mean reading every fact
# Few, so that an episode or a query never waits long for the embedder.
PASSAGES_A_REQUEST = 8
REST_SHARE = 0.25  # of a request's time, left to the others before the next
QUERY_SECONDS = 5
_REQUEST_SECONDS = 120
_COUNT_AT_MOST_EVERY_SECONDS = 1
_COUNT_AT_LEAST_EVERY_SECONDS = 60
_UNKNOWN = "?"  # the name of no embedder, so every passage is owed to it
Row = dict[str, Any]
Item = TypeVar("Item")


class Filler(ABC):
    def __init__(self, shortest_rest: float) -> None:
        self.problem: str | None = None  # why no vectors are being added
        self._shortest_rest = shortest_rest
        self._retry: float = FIRST_RETRY_SECONDS
        self._changed = asyncio.Event()
        self._embedder_answers = asyncio.Event()

    @abstractmethod
    async def _fill(self) -> None:
        """Add all that is missing, or raise the `Failure` that prevents it."""

    @abstractmethod
    async def _probe(self) -> None:
        """Embed a text that is nobody's. Raises if the embedder refuses even that."""

    async def fill_and_rest(self) -> None:
        self._changed.clear()
        started = time.monotonic()
        try:
            await self._fill()
        except Failure as failure:
            await self._wait_out(failure)
        else:
            self.problem, self._retry = None, FIRST_RETRY_SECONDS
            rest = max(_REST_TO_WORK * (time.monotonic() - started), self._shortest_rest)
            await wait_at_most(min(rest, LONGEST_REST_SECONDS), self._changed)

    async def _wait_out(self, failure: Failure) -> None:
        if failure.message != self.problem:
            log("vectors_wait", reason=failure.message)
        self.problem = failure.message
        self._embedder_answers.clear()
        # A missing /embed route is unlikely to appear soon, so wait longer.
        wait = LONGEST_REST_SECONDS if failure.kind is Kind.NOT_FOUND else self._retry
        self._retry = min(2 * wait, LAST_RETRY_SECONDS)
        await wait_at_most(max(wait, failure.retry_after or 0), self._embedder_answers)

    async def _add_all(
        self, items: Sequence[Item], add: Callable[[Sequence[Item]], Awaitable[None]]
    ) -> list[Item]:
        """Returns the items whose text is refused by an embedder that otherwise works."""
        refused: list[Item] = []
        async for batch, outcome in in_batches(items, add):
            if isinstance(outcome, Failure):
                await self._probe()
                refused += batch
        self.problem = None
        return refused


@dataclass(frozen=True)
class Progress:
    passages: int
    embedded: int
    embedder: str | None
    problem: str | None


class Vectors(Filler):
    def __init__(self, graph: Graph, indexes: Indexes, graphiti: Graphiti) -> None:
        super().__init__(LONGEST_REST_SECONDS)  # it is told when passages change
        self.is_embedder_down = False
        self._query = graph.query
        self._indexes = indexes
        self._graphiti = graphiti
        self._embedder: str | None = None
        self._is_embedder_local = self._are_local_passages_owed = False
        self._passages = self._embedded = 0
        self._count_is_stale = asyncio.Event()

    @property
    def progress(self) -> Progress:
        return Progress(self._passages, self._embedded, self._embedder, self.problem)

    def look_again(self) -> None:
        """Passages have come or gone, or the embedder is another."""
        self._changed.set()
        self._count_is_stale.set()

    async def for_a_search(self, texts: Sequence[str], purpose: Purpose) -> Embedded:
        embedded = await self._embed(texts, purpose, QUERY_SECONDS)
        self._embedder_answers.set()
        return embedded

    async def keep_filled(self) -> None:
        while True:
            await self.fill_and_rest()

    async def keep_counted(self) -> None:
        while True:
            self._count_is_stale.clear()
            with suppress(Failure):
                self._passages, self._embedded = await vectors.count(self._query, self._embedder)
            await asyncio.sleep(_COUNT_AT_MOST_EVERY_SECONDS)
            await wait_at_most(_COUNT_AT_LEAST_EVERY_SECONDS, self._count_is_stale)

    async def _fill(self) -> None:
        await self._indexes.ensure()
        if self.is_embedder_down or (self._embedder is None and await self._owed()):
            await self._probe()  # no note goes to a service before it has shown an embedder
        while self._embedder:
            # Forgetting waits for this lock, so no passage leaves once its note is forgotten.
            async with self._graphiti.embedding:
                started = time.monotonic()
                if self._are_local_passages_owed:
                    await vectors.owe_local(self._query)
                    self._are_local_passages_owed = False
                if not (owed := await self._owed()):
                    return
                refused = [row for row in owed if row["is_local"] and not self._is_embedder_local]
                refused += await self._add_all([r for r in owed if r not in refused], self._add)
                if refused:
                    await self._save(self._embedder, refused, [[] for _ in refused])
            self._count_is_stale.set()
            await asyncio.sleep(REST_SHARE * (time.monotonic() - started))

    async def _owed(self) -> list[Row]:
        """The next passages for the embedder. No passage reaches it in any other way."""
        return await vectors.owed(self._query, self._embedder or _UNKNOWN, PASSAGES_A_REQUEST)

    async def _probe(self) -> None:
        await self._embed(["probe"])

    async def _add(self, batch: Sequence[Row]) -> None:
        texts = [windows(row["title"], row["heading"], row["body"]) for row in batch]
        is_local = any(row["is_local"] for row in batch)
        embedded = await self._embed([window for own in texts for window in own], is_local=is_local)
        answers = iter(embedded.vectors)
        await self._save(embedded.embedder, batch, [list(islice(answers, len(t))) for t in texts])

    async def _save(self, embedder: str, batch: Sequence[Row], each: list[list[Vector]]) -> None:
        rows = [
            {"id": row["id"], "vector_key": row["vector_key"]}
            | {"vector": direction(own), "windows": packed(own)}
            for row, own in zip(batch, each, strict=True)
        ]
        await vectors.save(self._query, embedder, rows)

    async def _embed(
        self,
        texts: Sequence[str],
        purpose: Purpose = "passage",
        seconds: float = _REQUEST_SECONDS,
        *,
        is_local: bool = False,
    ) -> Embedded:
        try:
            embedded = await embed(self._graphiti, texts, purpose, seconds, is_local=is_local)
        except EmbedderDown:
            self.is_embedder_down = True
            self._changed.set()  # so that it is probed until it is back
            raise
        self.is_embedder_down = False
        if embedded.is_local != self._is_embedder_local:
            self._is_embedder_local = self._are_local_passages_owed = embedded.is_local
            self.look_again()
        if embedded.embedder != self._embedder:
            self._embedder, self._embedded = embedded.embedder, 0
            self.look_again()
        return embedded
