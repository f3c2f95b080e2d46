"""The episode door's parts, put together."""

import asyncio

from starlette.routing import Route

from gateway.calls.door import ProviderDoor
from gateway.calls.journal import Journal
from gateway.common.clock import Clock
from gateway.common.tasks import Job
from gateway.episodes.admission import Admission
from gateway.episodes.counters import EpisodeCounters
from gateway.episodes.door import EpisodeDoor
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.routes import episode_routes
from gateway.episodes.turns import Turns
from gateway.graph.connection import Graph
from gateway.providers.pool import Pool
from gateway.settings import Settings
from gateway.storage.state import State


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
        self.admission = Admission(state, pool, clock, settings.pace)
        self.turns = Turns(settings, provider)
        self._door = EpisodeDoor(
            state, graph, graphiti, pool, journal, self.admission, self.turns, self.counters, clock
        )

    def routes(self) -> list[Route]:
        return episode_routes(self._door)

    def jobs(self) -> list[Job]:
        return [self._door.settle_open_entries]

    async def until_idle(self) -> None:
        while running := self._door.running:
            await asyncio.wait([task for _, task in running.values()])

    async def cancel(self) -> None:
        work = [*(task for _, task in self._door.running.values()), *self.turns.settling]
        for task in work:
            task.cancel()
        await asyncio.gather(*work, return_exceptions=True)
