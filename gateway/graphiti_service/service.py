"""What the service promises: each episode once, one at a time, whole or not at all."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from starlette.requests import ClientDisconnect

from gateway.common.logs import log
from gateway.failure import Failure, Kind
from gateway.graph import episodes, extraction
from gateway.graph.connection import Graph
from gateway.graph.episode_markers import part_identity, read_markers
from gateway.graph.episodes import Lookup, StoredEpisode
from gateway.graphiti_service.attempt import Attempt
from gateway.graphiti_service.engine import Engine
from gateway.graphiti_service.messages import Episode, Search
from gateway.graphiti_service.settings import ServiceSettings
from gateway.web.messages import validate

HEALTH_SECONDS = 3
PREPARE_EVERY_SECONDS = 0.5
Json = dict[str, Any]
CallerLeft = Callable[[], Awaitable[bool]]


class Service:
    def __init__(self, settings: ServiceSettings) -> None:
        self._graph = Graph(settings)
        self._engine = Engine(settings)
        self._same_note_only = settings.episode_context == "same_note"
        self._turn = asyncio.Lock()
        self._attempt = Attempt()
        self._unprepared: Failure | None = Failure(Kind.GRAPHITI_UNAVAILABLE, "Starting.")
        self._stopping: Failure | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        preparing = asyncio.create_task(self._keep_prepared())
        try:
            yield
        finally:
            preparing.cancel()
            with suppress(asyncio.CancelledError):
                await preparing
            await self._engine.close()
            await self._graph.close()

    async def stop(self) -> None:
        """Give up the running episode. The gateway's journal keeps what it has paid for."""
        self._stopping = Failure(Kind.GRAPHITI_UNAVAILABLE, "The Graphiti service is stopping.")
        self._attempt.abort(self._stopping)

    async def health(self) -> Json:
        try:
            async with self._ready(), asyncio.timeout(HEALTH_SECONDS):
                await episodes.count(self._graph)
        except Failure as failure:
            return {"ready": False, "reason": failure.message}
        except TimeoutError:
            return {"ready": False, "reason": "Neo4j does not answer in time."}
        return {"ready": True, "reason": None}

    async def add(self, episode: Episode, caller_left: CallerLeft) -> tuple[bool, Json]:
        """Store an episode unless it is there. Returns whether it is new, and its receipt."""
        async with self._my_turn(caller_left) as attempt:
            parts = await self._stored_parts_of_note(episode)
            known = await self._already_stored(episode, parts)
            context = [part.uuid for part in parts[-1:]] if self._same_note_only else None
            uuid = known or await self._engine.add(attempt, episode, context)
            counts = await extraction.extracted_from(self._graph, uuid)
        receipt: Json = {"episode_uuid": uuid, **counts}
        log("episode_known" if known else "episode_stored", **receipt)
        return not known, receipt

    async def remove(self, uuid: str, caller_left: CallerLeft) -> Json:
        async with self._my_turn(caller_left) as attempt:
            if not await episodes.exists(self._graph, uuid):
                return {"removed": False, "blank_summaries": 0}
            blank = await self._engine.remove(attempt, uuid)
        log("episode_removed", episode_uuid=uuid, blank_summaries=blank)
        return {"removed": True, "blank_summaries": blank}

    async def search(self, search: Search) -> list[Json]:
        async with self._ready():
            await episodes.count(self._graph)  # fails at once where Graphiti would retry for 30 s
            facts = await self._engine.search(search)
            uuids = [uuid for fact in facts for uuid in fact.episodes]
            sources = await extraction.by_uuid(self._graph, uuids)
        return [
            {
                **fact.model_dump(mode="json", include={"fact", "valid_at", "invalid_at"}),
                "notes": [
                    {"name": source.name, "path": source.tokens.get("path")}
                    for source in filter(None, map(sources.get, fact.episodes))
                ],
            }
            for fact in facts
        ]

    async def _stored_parts_of_note(self, episode: Episode) -> list[StoredEpisode]:
        if not (identity := part_identity(read_markers(episode.source_description))):
            return []
        lookup = validate(Lookup, {"import_key": identity[0], "group_id": episode.group})
        return await episodes.find(self._graph, lookup)

    async def _already_stored(self, episode: Episode, parts: list[StoredEpisode]) -> str | None:
        if identity := part_identity(read_markers(episode.source_description)):
            return next((p.uuid for p in parts if part_identity(p.tokens) == identity), None)
        lookup = Lookup(name=episode.name, group_id=episode.group)
        alike = [
            stored.uuid
            for stored in await episodes.find(self._graph, lookup)
            if stored.source_description == episode.source_description
        ]
        return await extraction.first_with_content(
            self._graph, alike, episode.content, episode.reference_time
        )

    @asynccontextmanager
    async def _my_turn(self, caller_left: CallerLeft) -> AsyncIterator[Attempt]:
        """Work is not begun for a caller that has left, but once begun it goes on without one:
        cancelling it during the commit would leave the outcome unknown to a repeat.
        """
        try:
            async with self._turn, self._ready():
                self._attempt = Attempt()
                if await caller_left():
                    raise ClientDisconnect
                yield self._attempt
        except Failure as failure:
            log("episode_failed", logging.WARNING, reason=failure.message)
            raise

    @asynccontextmanager
    async def _ready(self) -> AsyncIterator[None]:
        if obstacle := self._stopping or self._unprepared:
            raise obstacle.lasting(None)  # a copy, or its traceback would grow with each raise
        try:
            yield
        except Failure as failure:
            if failure.kind is Kind.NEO4J_UNAVAILABLE:
                self._not_prepared(failure)  # it may come back empty, without its indexes
            raise

    async def _keep_prepared(self) -> None:
        while True:
            if self._unprepared:
                await self._prepare()
            await asyncio.sleep(PREPARE_EVERY_SECONDS)

    async def _prepare(self) -> None:
        try:
            await episodes.count(self._graph)
            await self._engine.build_indexes()
            await extraction.await_indexes(self._graph)
        except Failure as failure:
            self._not_prepared(Failure(Kind.NEO4J_UNAVAILABLE, failure.message))
        else:
            self._unprepared = None
            log("ready")

    def _not_prepared(self, failure: Failure) -> None:
        if not self._unprepared or self._unprepared.message != failure.message:
            log("not_ready", logging.WARNING, reason=failure.message)
        self._unprepared = failure
