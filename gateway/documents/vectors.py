"""Gives each passage its vector, in the background, and a query its own."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from gateway.common.logs import log
from gateway.common.tasks import wait_at_most
from gateway.documents.embedder import Embedded, Purpose, embed
from gateway.documents.windows import direction, windows
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind
from gateway.graph import vectors
from gateway.graph.connection import Graph, Rows
from gateway.graph.indexes import Indexes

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
        singly = 0  # how many more passages go one at a time, to find the one that is refused
        while True:
            # Forgetting waits for this lock, so no passage leaves once its note is forgotten.
            async with self._graphiti.embedding:
                started, limit = time.monotonic(), 1 if singly else PASSAGES_A_REQUEST
                batch = await vectors.owed(self._graph.query, self.progress.embedder or "", limit)
                if not batch:
                    return
                singly = max(singly - 1, 0) if await self._add(batch) else len(batch)
            self.progress.problem = None
            self._count_is_stale.set()
            await asyncio.sleep(REST_SHARE * (time.monotonic() - started))

    async def _add(self, batch: Rows) -> bool:
        """False if the embedder refuses one of several texts, and it is not known which."""
        texts = [windows(row.pop("title"), row.pop("heading"), row.pop("body")) for row in batch]
        try:
            embedded = await self._embed([window for own in texts for window in own])
            answers = iter(embedded.vectors)
            for row, own in zip(batch, texts, strict=True):
                row["vector"] = direction(list(islice(answers, len(own))))
        except Failure as failure:
            if failure.is_global:
                raise
            embedded = await self._embed([_PROBE])  # raises if it refuses every text
            if len(batch) > 1:
                return False
        await vectors.save(self._graph.query, embedded.embedder, batch)
        return True

    async def _embed(
        self, texts: Sequence[str], purpose: Purpose = "passage", seconds: float = _REQUEST_SECONDS
    ) -> Embedded:
        embedded = await embed(self._graphiti, texts, purpose, seconds)
        if embedded.embedder != self.progress.embedder:
            self.progress.embedder, self.progress.embedded = embedded.embedder, 0
            self.look_again()
        return embedded
