"""The episode door's parts, put together."""

import asyncio
from contextlib import suppress
from functools import partial

from starlette.routing import Route

from gateway.calls.door import ProviderDoor
from gateway.calls.journal import Journal
from gateway.common.clock import Clock
from gateway.common.tasks import Job, Tasks
from gateway.episodes.admission import Admission
from gateway.episodes.counters import EpisodeCounters
from gateway.episodes.door import EpisodeDoor
from gateway.episodes.forwarding import Forwarder
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.group_owners import GroupOwners
from gateway.episodes.ledger import Ledger
from gateway.episodes.proof import Proof
from gateway.episodes.removal import Remover
from gateway.episodes.routes import (
    correction_routes,
    episode_routes,
    lookup_routes,
    owner_routes,
    removal_routes,
)
from gateway.episodes.sweep import keep_sweeping
from gateway.episodes.turns import Timeouts, Turns
from gateway.failure import Failure
from gateway.graph.connection import Graph
from gateway.providers.pool import Pool
from gateway.settings import Settings
from gateway.storage.state import State

TRIM_SECONDS = 3600


class Episodes:
    def __init__(
        self,
        settings: Settings,
        state: State,
        graph: Graph,
        graphiti: Graphiti,
        pool: Pool,
        provider: ProviderDoor,
        journal: Journal,
        clock: Clock,
    ) -> None:
        self.counters = EpisodeCounters()
        self.admission = admission = Admission(state, pool, clock, settings.pace)
        timeouts = Timeouts(settings.episode_timeout_seconds, settings.settle_seconds)
        self.turns = turns = Turns(graphiti, provider, timeouts)
        self._graph = graph
        self._clock = clock
        self._owners = GroupOwners(state)
        self._work = Tasks()
        self._ledger = ledger = Ledger(state)
        proof = Proof(graph, ledger, journal)
        self._forwarder = forwarder = Forwarder(
            state, graphiti, pool, journal, ledger, proof, admission, turns, clock
        )
        self._door = EpisodeDoor(forwarder, graphiti, self.counters, self._work)
        self._remover = Remover(
            state, graph, graphiti, journal, ledger, admission, turns, forwarder, clock
        )

    def routes(self) -> list[Route]:
        return [
            *episode_routes(self._door),
            *lookup_routes(self._graph),
            *owner_routes(self._owners),
            *removal_routes(self._remover, self._work),
            *correction_routes(self._graph, self.turns, self._clock, self._work),
        ]

    def jobs(self) -> list[Job]:
        return [
            self._forwarder.settle_open_entries,
            self._remover.keep_purging,
            partial(keep_sweeping, self._graph, self.turns, self._clock),
            self._keep_trimming,
        ]

    async def until_idle(self) -> None:
        await self._work.until_idle()

    async def cancel(self) -> None:
        await self._work.cancel()
        await self.turns.settling.cancel()

    async def _keep_trimming(self) -> None:
        while True:
            with suppress(Failure):
                self._ledger.trim()
            await asyncio.sleep(TRIM_SECONDS)
