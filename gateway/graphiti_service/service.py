"""What the service promises: each episode once, one batch at a time, whole or not at all."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Hashable, Sequence
from contextlib import asynccontextmanager

from starlette.requests import ClientDisconnect, Request

from gateway.common.clock import Clock
from gateway.common.json_values import Json
from gateway.common.logs import log
from gateway.common.tasks import in_background
from gateway.failure import Failure, Kind
from gateway.graph import episodes, statements, vectors
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes
from gateway.graphiti_service.attempt import Attempt
from gateway.graphiti_service.embedders import create_embedder
from gateway.graphiti_service.engine import Engine, translated_errors
from gateway.graphiti_service.episode import Episode
from gateway.graphiti_service.extraction.cache import Cache
from gateway.graphiti_service.extraction.lean import LeanPipeline
from gateway.graphiti_service.graph_vectors import GraphVectors
from gateway.graphiti_service.openai_client import calls_of_episode
from gateway.graphiti_service.settings import STARTING, ServiceSettings
from gateway.web.client import EPISODE_HEADER

HEALTH_SECONDS = 3
PREPARE_EVERY_SECONDS = 0.5
_Results = dict[Hashable, Json | Failure]  # by identity. A receipt has a `status`


class Service:
    def __init__(self, settings: ServiceSettings, clock: Clock = time.time) -> None:
        self.settings = settings
        self.clock = clock
        self.graph = graph = Graph(settings)
        self.indexes = Indexes(graph)
        self.cache = Cache(settings.graphiti_state_dir, clock)
        self.embedder = embedder = create_embedder(settings)
        self._engine = Engine(settings, embedder, graph)
        self._lean = LeanPipeline(settings, embedder, graph, self.cache, clock)
        self._is_lean = settings.extraction == "lean"
        self._vectors = GraphVectors(graph, embedder)
        self._turn = asyncio.Lock()
        self._attempt = Attempt()
        self._unprepared: Failure | None = Failure(Kind.GRAPHITI_UNAVAILABLE, STARTING)
        self._stopping: Failure | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        jobs = self._keep_prepared, self._keep_embedded, self.cache.keep_expiring
        try:
            async with in_background(*jobs):
                yield
        finally:
            await self._engine.driver.close()
            await self.graph.close()

    async def stop(self) -> None:
        """Give up the running work. The cache or the journal keeps the answers that have come."""
        self._stopping = Failure(Kind.GRAPHITI_UNAVAILABLE, "The Graphiti service is stopping.")
        self._attempt.abort(self._stopping)

    async def health(self) -> Json:
        reason = None
        try:
            async with self.ready(), asyncio.timeout(HEALTH_SECONDS):
                await episodes.count(self.graph)
        except Failure as failure:
            reason = failure.message
        except TimeoutError:
            reason = "Neo4j does not answer in time."
        return {
            "ready": not reason,
            "reason": reason,
            "batches": self._is_lean,
            "names_calls": True,
        }

    async def add(self, batch: Sequence[Episode], request: Request) -> list[Json | Failure]:
        """Store the episodes that are not there yet. Each gets a receipt, or its failure.

        A failure that is raised belongs to the whole batch, and may be any one episode's fault.
        """
        firsts: dict[Hashable, Episode] = {}
        for episode in batch:
            firsts.setdefault(episode.identity, episode)
        results: _Results = {}
        try:
            async with self.turn_for(request) as attempt:
                with calls_of_episode(request.headers.get(EPISODE_HEADER)), translated_errors():
                    await attempt.run(self._add(list(firsts.values()), results))
        except Failure as failure:
            log("episode_failed", logging.WARNING, reason=failure.message)
            if not failure.is_global:
                raise
            results = dict.fromkeys(firsts, failure) | results
        in_order = []
        for episode in batch:
            in_order.append(result := results[episode.identity])
            if not isinstance(result, Failure):  # a repeat within the batch finds it stored
                results[episode.identity] = result | {"status": 200}
        return in_order

    async def _add(self, batch: list[Episode], results: _Results) -> None:
        for episode in batch:
            if uuid := await episode.stored_uuid(self.graph):
                results[episode.identity] = await self._receipt(uuid, is_new=False)
        new = [episode for episode in batch if episode.identity not in results]
        for group in dict.fromkeys(episode.group for episode in new):
            await self._vectors.make_ready(group)
        if not self._is_lean:
            for episode in new:
                await self._book([episode], [await self._engine.add(episode)], results)
        elif new:
            await self._book(new, await self._lean.add(new), results)

    async def _book(
        self, added: list[Episode], outcomes: list[str | Failure], results: _Results
    ) -> None:
        stored = [uuid for uuid in outcomes if isinstance(uuid, str)]
        await vectors.record(self.graph.query, stored, self.embedder.name)
        for episode, outcome in zip(added, outcomes, strict=True):
            if isinstance(outcome, Failure):
                log("episode_failed", logging.WARNING, reason=outcome.message)
                results[episode.identity] = outcome
            else:
                results[episode.identity] = await self._receipt(outcome, is_new=True)

    async def _receipt(self, uuid: str, *, is_new: bool) -> Json:
        receipt: Json = {"episode_uuid": uuid, **await episodes.extracted_from(self.graph, uuid)}
        if reading := await statements.reading(self.graph.query, uuid):
            receipt |= {"kept": reading.kept, "dropped": reading.dropped}
        log("episode_stored" if is_new else "episode_known", **receipt)
        degraded = bool(reading and reading.degraded)
        return {"status": 201 if is_new else 200, **receipt, "degraded": degraded}

    @asynccontextmanager
    async def turn_for(self, request: Request) -> AsyncIterator[Attempt]:
        """Work is not begun for a caller that has left, but once begun it goes on without one:
        cancelling it during the commit would leave the outcome unknown to a repeat.
        """
        async with self._turn, self.ready():
            self._attempt = Attempt()
            if await request.is_disconnected():
                raise ClientDisconnect
            yield self._attempt

    @asynccontextmanager
    async def ready(self) -> AsyncIterator[None]:
        if obstacle := self._stopping or self._unprepared:
            raise obstacle.lasting(None)  # a copy, or its traceback would grow with each raise
        try:
            yield
        except Failure as failure:
            if failure.kind is Kind.NEO4J_UNAVAILABLE:
                self._not_prepared(failure)  # it may come back empty, without its indexes
            raise

    async def _keep_embedded(self) -> None:
        while not self._stopping:
            if self._unprepared:
                await asyncio.sleep(PREPARE_EVERY_SECONDS)
            else:
                await self._vectors.fill_and_rest()

    async def _keep_prepared(self) -> None:
        while True:
            if self._unprepared:
                await self._prepare()
            await asyncio.sleep(PREPARE_EVERY_SECONDS)

    async def _prepare(self) -> None:
        try:
            await episodes.count(self.graph)
            with translated_errors():
                await self._engine.driver.build_indices_and_constraints()
            self.indexes.exist = False
            await self.indexes.ensure()
            if self._is_lean:
                await self._lean.candidates.prepare()
            await self.graph.query("CALL db.awaitIndexes()")
        except Failure as failure:
            self._not_prepared(Failure(Kind.NEO4J_UNAVAILABLE, failure.message))
        else:
            self._vectors.check_again()
            self._unprepared = None
            log("ready")

    def _not_prepared(self, failure: Failure) -> None:
        if not self._unprepared or self._unprepared.message != failure.message:
            log("not_ready", logging.WARNING, reason=failure.message)
        self._unprepared = failure
