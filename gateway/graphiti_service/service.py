"""What the service promises: each episode once, one batch at a time, whole or not at all."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from starlette.requests import ClientDisconnect

from gateway.common.clock import Clock, now_by
from gateway.common.logs import log
from gateway.common.tasks import in_background
from gateway.derivation import changes
from gateway.failure import Failure, Kind
from gateway.graph import episodes, extraction, statements
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes
from gateway.graphiti_service.attempt import Attempt
from gateway.graphiti_service.embedders import create_embedder
from gateway.graphiti_service.engine import Engine, translated_errors
from gateway.graphiti_service.extraction.cache import Cache
from gateway.graphiti_service.extraction.lean import LeanPipeline
from gateway.graphiti_service.extraction.model import Model
from gateway.graphiti_service.extraction.pipeline import Pipeline
from gateway.graphiti_service.extraction.stock import StockPipeline
from gateway.graphiti_service.fact_search import FactSearch
from gateway.graphiti_service.graph_vectors import GraphVectors
from gateway.graphiti_service.identity import identity, stored_uuid
from gateway.graphiti_service.messages import Embed, Episode, Forget, Search
from gateway.graphiti_service.settings import ServiceSettings

HEALTH_SECONDS = 3
PREPARE_EVERY_SECONDS = 0.5
EXPIRE_EVERY_SECONDS = 3600
Json = dict[str, Any]
CallerLeft = Callable[[], Awaitable[bool]]


@dataclass(frozen=True)
class Landed:
    is_new: bool
    receipt: Json

    @property
    def status(self) -> int:
        return 201 if self.is_new else 200


class Service:
    def __init__(self, settings: ServiceSettings, clock: Clock = time.time) -> None:
        self._clock = clock
        self._graph = Graph(settings)
        self._cache = Cache(settings.graphiti_state_dir, clock)
        self._embedder = create_embedder(settings)
        self._engine = Engine(settings, self._embedder)
        self._pipeline = self._chosen_pipeline(settings, clock)
        self._indexes = Indexes(self._graph)
        self._vectors = GraphVectors(self._graph, self._embedder)
        self._search = FactSearch(self._graph, self._indexes, self._embedder, clock)
        self._turn = asyncio.Lock()
        self._attempt = Attempt()
        self._unprepared: Failure | None = Failure(Kind.GRAPHITI_UNAVAILABLE, "Starting.")
        self._stopping: Failure | None = None

    def _chosen_pipeline(self, settings: ServiceSettings, clock: Clock) -> Pipeline:
        if settings.extraction == "graphiti":
            same_note_only = settings.episode_context == "same_note"
            return StockPipeline(self._engine, self._graph, same_note_only=same_note_only)
        return LeanPipeline(
            Model(settings), self._embedder, self._graph, self._cache, settings.extract_chars, clock
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with in_background(self._keep_prepared, self._keep_expiring, self._keep_embedded):
                yield
        finally:
            await self._engine.close()
            await self._graph.close()

    async def stop(self) -> None:
        """Give up the running work. The cache and the gateway's journal keep what is paid for."""
        self._stopping = Failure(Kind.GRAPHITI_UNAVAILABLE, "The Graphiti service is stopping.")
        self._attempt.abort(self._stopping)

    async def health(self) -> Json:
        reason = None
        try:
            async with self._ready(), asyncio.timeout(HEALTH_SECONDS):
                await episodes.count(self._graph)
        except Failure as failure:
            reason = failure.message
        except TimeoutError:
            reason = "Neo4j does not answer in time."
        return {
            "ready": not reason,
            "reason": reason,
            "batches": self._pipeline.saves_by_batching,
            "names_calls": True,
        }

    async def add(
        self, batch: Sequence[Episode], caller_left: CallerLeft
    ) -> list[Landed | Failure]:
        """Store the episodes that are not there yet.

        A failure that is raised belongs to the whole batch, and may be any one episode's fault.
        """
        results: dict[Hashable, Landed | Failure] = {}
        distinct = {identity(episode): episode for episode in reversed(batch)}
        keys = [identity(episode) for episode in batch]
        try:
            async with self._my_turn(caller_left) as attempt:
                with translated_errors():
                    await attempt.run(self._add({key: distinct[key] for key in keys}, results))
        except Failure as failure:
            log("episode_failed", logging.WARNING, reason=failure.message)
            if not failure.is_global:
                raise
            results = dict.fromkeys(keys, failure) | results
        in_order = []
        for key in keys:
            in_order.append(result := results[key])
            if isinstance(result, Landed):  # for its repeats within the batch
                results[key] = Landed(False, result.receipt)
        return in_order

    async def _add(
        self, batch: dict[Hashable, Episode], results: dict[Hashable, Landed | Failure]
    ) -> None:
        for key, episode in batch.items():
            if uuid := await self._already_stored(episode):
                results[key] = await self._landed(uuid, is_new=False)
        if not (new := {key: episode for key, episode in batch.items() if key not in results}):
            return
        for group in dict.fromkeys(episode.group for episode in new.values()):
            await self._vectors.make_ready(group)
        outcomes = await self._pipeline.add(list(new.values()))
        await self._vectors.record([uuid for uuid in outcomes if isinstance(uuid, str)])
        for key, outcome in zip(new, outcomes, strict=True):
            if isinstance(outcome, Failure):
                log("episode_failed", logging.WARNING, reason=outcome.message)
                self._note_lost_neo4j(outcome)
                results[key] = outcome
            else:
                results[key] = await self._landed(outcome, is_new=True)

    async def _already_stored(self, episode: Episode) -> str | None:
        return await stored_uuid(self._graph, episode)

    async def _landed(self, uuid: str, *, is_new: bool) -> Landed:
        receipt: Json = {"episode_uuid": uuid, **await extraction.extracted_from(self._graph, uuid)}
        if reading := await statements.reading(self._graph.query, uuid):
            receipt |= {"kept": reading.kept, "dropped": reading.dropped}
        log("episode_stored" if is_new else "episode_known", **receipt)
        return Landed(is_new, {**receipt, "degraded": bool(reading and reading.degraded)})

    async def remove(self, uuid: str, caller_left: CallerLeft) -> Json:
        async with self._my_turn(caller_left):
            await asyncio.to_thread(self._cache.forget, [uuid])
            now = now_by(self._clock)
            gone = await self._graph.transact(lambda query: changes.forget(query, [uuid], now))
        if gone.episodes:
            log("episode_removed", episode_uuid=uuid, blank_summaries=gone.blank_summaries)
        return {"removed": bool(gone.episodes), "blank_summaries": gone.blank_summaries}

    async def forget(self, wanted: Forget) -> Json:
        owners = [*wanted.import_keys, *wanted.episode_uuids]
        return {"forgotten": await asyncio.to_thread(self._cache.forget, owners)}

    async def embed(self, asked: Embed) -> Json:
        vectors = await self._embedder.embed(asked.texts, asked.purpose)
        return {"model": self._embedder.name, "vectors": vectors}

    async def search(self, search: Search) -> list[Json]:
        async with self._ready():
            return await self._search.facts(search)

    @asynccontextmanager
    async def _my_turn(self, caller_left: CallerLeft) -> AsyncIterator[Attempt]:
        """Work is not begun for a caller that has left, but once begun it goes on without one:
        cancelling it during the commit would leave the outcome unknown to a repeat.
        """
        async with self._turn, self._ready():
            self._attempt = Attempt()
            if await caller_left():
                raise ClientDisconnect
            yield self._attempt

    @asynccontextmanager
    async def _ready(self) -> AsyncIterator[None]:
        if obstacle := self._stopping or self._unprepared:
            raise obstacle.lasting(None)  # a copy, or its traceback would grow with each raise
        try:
            yield
        except Failure as failure:
            self._note_lost_neo4j(failure)
            raise

    def _note_lost_neo4j(self, failure: Failure) -> None:
        if failure.kind is Kind.NEO4J_UNAVAILABLE:
            self._not_prepared(failure)  # it may come back empty, without its indexes

    async def _keep_expiring(self) -> None:
        while True:
            await asyncio.sleep(EXPIRE_EVERY_SECONDS)
            self._cache.expire()

    async def _keep_embedded(self) -> None:
        while not self._stopping:
            rest = PREPARE_EVERY_SECONDS if self._unprepared else await self._vectors.fill_once()
            await asyncio.sleep(rest)

    async def _keep_prepared(self) -> None:
        while True:
            if self._unprepared:
                await self._prepare()
            await asyncio.sleep(PREPARE_EVERY_SECONDS)

    async def _prepare(self) -> None:
        try:
            await episodes.count(self._graph)
            await self._engine.build_indexes()
            self._indexes.exist = False
            await self._indexes.ensure()
            await self._pipeline.prepare()
            await extraction.await_indexes(self._graph)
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
