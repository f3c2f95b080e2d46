"""The gateway's parts, put together, and their life from start to stop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import httpx

from gateway.calls.counters import Counters
from gateway.calls.door import ProviderDoor
from gateway.calls.journal import Journal
from gateway.common.clock import Clock
from gateway.episodes.admission import Admission
from gateway.episodes.door import EpisodeDoor
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.turns import Turns
from gateway.failure import Failure, Kind
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes
from gateway.monitoring.readiness import Readiness
from gateway.providers.key_probe import KeyProbe
from gateway.providers.limiter import Limiter
from gateway.providers.upstream import Upstream
from gateway.settings import Settings
from gateway.storage.state import State

HOUSEKEEPING_SECONDS = 5
# Together under the 30 s that the compose files and the systemd unit allow for a stop.
DRAIN_EPISODE_SECONDS = 15
DRAIN_SEND_SECONDS = 10


class Gateway:
    def __init__(
        self, settings: Settings, clock: Clock, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self.settings = settings
        self.clock = clock
        self.state = state = State(settings.gateway_state_dir)
        self.counters = counters = Counters()
        self.graph = graph = Graph(settings)
        self.indexes = Indexes(graph)
        self.graphiti = graphiti = Graphiti(settings)

        self.upstream = upstream = Upstream(settings, clock, transport)
        self.limiter = limiter = Limiter(settings, state, clock)
        self.journal = journal = Journal(state, clock)
        self.key_probe = key_probe = KeyProbe(settings, upstream, limiter, clock)
        self.provider = provider = ProviderDoor(
            settings, upstream, limiter, journal, counters, clock
        )

        self.admission = admission = Admission(state, limiter, clock, settings.pace)
        self.turns = turns = Turns(settings, provider)
        self.episodes = EpisodeDoor(
            state, graph, graphiti, limiter, journal, admission, turns, counters, clock
        )
        self.readiness = Readiness(
            settings, state, graph, graphiti, limiter, key_probe, provider.packer, admission, clock
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        chores = [
            asyncio.create_task(chore)
            for chore in (
                self.episodes.settle_open_entries(),
                self.key_probe.keep_probing(),
                self.indexes.keep(),
                self._keep_house(),
            )
        ]
        await asyncio.sleep(0)  # so that settling is first in line
        try:
            yield
        finally:
            episodes = (task for _, task in self.episodes.running.values())
            work = [*chores, *episodes, *self.provider.line.sends, *self.turns.settling]
            for task in work:
                task.cancel()
            await asyncio.gather(*work, return_exceptions=True)
            await asyncio.gather(self.upstream.close(), self.graphiti.close(), self.graph.close())
            self.state.close()

    async def _keep_house(self) -> None:
        while True:
            with suppress(Failure):
                self.state.check(self.clock())
                self.limiter.store_pause()
                self.journal.expire()
            await asyncio.sleep(max(HOUSEKEEPING_SECONDS * self.settings.pace, 0.5))

    def resume(self) -> None:
        self.admission.resume()
        self.provider.packer.resume()
        self.provider.line.advance()

    async def drain(self) -> None:
        """Give the running episode a moment, then abort it; the journal keeps its answers."""
        self.admission.is_closing = True
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_EPISODE_SECONDS):
                await self._until_idle()
        self.provider.line.close(Failure(Kind.BUSY, "The gateway is shutting down."))
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_SEND_SECONDS):
                await self._until_idle()
                while sends := self.provider.line.sends:
                    await asyncio.wait(sends)

    async def _until_idle(self) -> None:
        while running := self.episodes.running:
            await asyncio.wait([task for _, task in running.values()])
