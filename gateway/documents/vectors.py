"""Gives each passage its vector, in the background, and a query its own."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gateway.common.logs import log
from gateway.common.tasks import wait_at_most
from gateway.documents.embedder import Embedded, Purpose, Vector, embed
from gateway.documents.windows import direction, packed, windows
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind
from gateway.graph import vectors
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes
from gateway.providers.batches import in_batches

# Few, so that an episode or a query never waits long for the embedder.
PASSAGES_A_REQUEST = 8
REST_SHARE = 0.25  # of a request's time, left to the others before the next
QUERY_SECONDS = 5
_REQUEST_SECONDS = 120
_FIRST_RETRY_SECONDS = 1
_LAST_RETRY_SECONDS = 30
_LOOK_AGAIN_SECONDS = 300
_COUNT_AT_MOST_EVERY_SECONDS = 1
_COUNT_AT_LEAST_EVERY_SECONDS = 60
_PROBE = "probe"
Row = dict[str, Any]


@dataclass
class Progress:
    passages: int = 0
    embedded: int = 0
    embedder: str | None = None
    problem: str | None = None  # why no vectors are being added


class Vectors:
    def __init__(self, graph: Graph, indexes: Indexes, graphiti: Graphiti) -> None:
        self.progress = Progress()
        self._graph = graph
        self._indexes = indexes
        self._graphiti = graphiti
        self._changed = asyncio.Event()
        self._count_is_stale = asyncio.Event()
        self._embedder_answers = asyncio.Event()

    def look_again(self) -> None:
        """Passages have come or gone, or the embedder is another."""
        self._changed.set()
        self._count_is_stale.set()

    async def for_a_search(self, texts: Sequence[str], purpose: Purpose) -> Embedded:
        embedded = await self._embed(texts, purpose, QUERY_SECONDS)
        self._embedder_answers.set()
        return embedded

    async def keep_filled(self) -> None:
        retry = _FIRST_RETRY_SECONDS
        while True:
            self._changed.clear()
            try:
                await self._fill()
            except Failure as failure:
                if failure.message != self.progress.problem:
                    log("vectors_wait", logging.INFO, reason=failure.message)
                self.progress.problem = failure.message
                self._embedder_answers.clear()
                # A missing /embed route is unlikely to appear soon, so wait longer.
                retry = _LOOK_AGAIN_SECONDS if failure.kind is Kind.NOT_FOUND else retry
                await wait_at_most(retry, self._embedder_answers)
                retry = min(2 * retry, _LAST_RETRY_SECONDS)
            else:
                self.progress.problem, retry = None, _FIRST_RETRY_SECONDS
                await wait_at_most(_LOOK_AGAIN_SECONDS, self._changed)

    async def keep_counted(self) -> None:
        query, progress = self._graph.query, self.progress
        while True:
            self._count_is_stale.clear()
            with suppress(Failure):
                done = (
                    await vectors.count_done(query, progress.embedder) if progress.embedder else 0
                )
                progress.passages, progress.embedded = await vectors.count_passages(query), done
            await asyncio.sleep(_COUNT_AT_MOST_EVERY_SECONDS)
            await wait_at_most(_COUNT_AT_LEAST_EVERY_SECONDS, self._count_is_stale)

    async def _fill(self) -> None:
        await self._indexes.ensure()
        if self.progress.embedder is None:
            if not await vectors.count_passages(self._graph.query):
                return
            await self._embed([_PROBE])  # no note goes to a service before it has shown an embedder
        while True:
            # Forgetting waits for this lock, so no passage leaves once its note is forgotten.
            async with self._graphiti.embedding:
                started, embedder = time.monotonic(), self.progress.embedder or ""
                if not (
                    owed := await vectors.owed(self._graph.query, embedder, PASSAGES_A_REQUEST)
                ):
                    return
                async for batch, outcome in in_batches(owed, self._add):
                    if isinstance(outcome, Failure):
                        probed = await self._embed([_PROBE])  # raises if it refuses every text
                        await self._save(probed.embedder, batch, [[]])
            self.progress.problem = None
            self._count_is_stale.set()
            await asyncio.sleep(REST_SHARE * (time.monotonic() - started))

    async def _add(self, batch: Sequence[Row]) -> None:
        texts = [windows(row["title"], row["heading"], row["body"]) for row in batch]
        embedded = await self._embed([window for own in texts for window in own])
        answers = iter(embedded.vectors)
        await self._save(embedded.embedder, batch, [list(islice(answers, len(t))) for t in texts])

    async def _save(self, embedder: str, batch: Sequence[Row], each: list[list[Vector]]) -> None:
        rows = [
            {"id": row["id"], "vector_key": row["vector_key"]}
            | {"vector": direction(own), "windows": packed(own)}
            for row, own in zip(batch, each, strict=True)
        ]
        await vectors.save(self._graph.query, embedder, rows)

    async def _embed(
        self, texts: Sequence[str], purpose: Purpose = "passage", seconds: float = _REQUEST_SECONDS
    ) -> Embedded:
        embedded = await embed(self._graphiti, texts, purpose, seconds)
        if embedded.embedder != self.progress.embedder:
            self.progress.embedder, self.progress.embedded = embedded.embedder, 0
            self.look_again()
        return embedded
