"""`graphiti-gateway serve`: the gateway's parts, put together, from start to stop."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

import httpx
from prometheus_client import disable_created_metrics
from starlette.applications import Starlette
from starlette.middleware import Middleware

from gateway.answers.asker import Asker
from gateway.answers.context import Context
from gateway.answers.review import Reviewer
from gateway.answers.routes import question_routes
from gateway.calls.door import ProviderDoor
from gateway.calls.journal import Journal
from gateway.calls.routes import provider_routes
from gateway.common.clock import Clock
from gateway.common.logs import start_logging
from gateway.common.tasks import in_background
from gateway.documents.wiring import Documents
from gateway.episodes.door import EpisodeDoor
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.routes import episode_routes, with_pass_routes
from gateway.failure import Failure, Kind
from gateway.graph.connection import Graph
from gateway.mcp.routes import mcp_routes
from gateway.monitoring.chooser import Chooser
from gateway.monitoring.metrics import take_snapshot
from gateway.monitoring.readiness import Readiness
from gateway.monitoring.routes import OPEN_PATHS, operator_routes
from gateway.notes.keeper import Keeper
from gateway.notes.memory import Memory
from gateway.notes.reader import note_routes
from gateway.pages.access import Sessions
from gateway.pages.answering import Answering
from gateway.pages.asking import Asking
from gateway.pages.routes import page_routes
from gateway.pages.status import Status
from gateway.providers.pool import Pool
from gateway.search.capacity import Capacity
from gateway.search.explorer import Explorer
from gateway.search.searcher import Searcher
from gateway.settings import Settings, SetupError
from gateway.storage.state import State
from gateway.web.guards import Guard
from gateway.web.messages import ERROR_HANDLERS
from gateway.web.server import RequestIds, run_server

HOUSEKEEPING_SECONDS = 5
# Together under the 30 s that the compose files and the systemd unit allow for a stop.
DRAIN_EPISODE_SECONDS = 15
DRAIN_SEND_SECONDS = 10


class Gateway:
    def __init__(
        self, settings: Settings, clock: Clock, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self.settings = settings = settings.with_token(settings.listening_at)
        self.clock = clock
        self.state = state = State(settings.gateway_state_dir)
        self.graph = graph = Graph(settings)
        self.graphiti = graphiti = Graphiti(settings)

        self.pool = pool = Pool(settings.providers, state, clock, transport)
        self.journal = journal = Journal(state, clock)
        self.provider = door = ProviderDoor(
            pool, journal, clock, max_hold=settings.max_hold_seconds, pack_size=settings.pack_size
        )
        self.episodes = EpisodeDoor(settings, state, graph, graphiti, pool, door, journal, clock)
        self.documents = Documents(graph, graphiti)
        self.notes = Keeper(graph, self.documents.library, self.episodes, Memory(state), clock)
        indexes, capacity = self.documents.indexes, Capacity()
        self.searcher = Searcher(graph, indexes, self.documents.vectors, capacity, clock)
        self.explorer = Explorer(graph, indexes, capacity, clock)
        self.context = Context(graph, self.searcher, capacity)
        self.asker = Asker(self.context, self.documents.library, door, pool, settings, clock)
        self.reviewer = Reviewer(self.explorer)
        self.readiness = Readiness(
            state, graph, graphiti, pool, door, self.episodes, self.documents.vectors, clock
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        jobs = [*self.episodes.jobs(), *self.documents.jobs(), self._keep_house]
        jobs += [provider.probe.keep_probing for provider in self.pool]
        jobs += [Chooser(one, self.provider, self.settings).keep_choosing for one in self.pool]
        try:
            async with in_background(*jobs):
                yield
        finally:
            await self.episodes.cancel()
            await self.provider.queue.cancel()
            await asyncio.gather(self.pool.close(), self.graphiti.close(), self.graph.close())
            self.state.close()

    async def _keep_house(self) -> None:
        while True:
            with suppress(Failure):
                async with self.state.writable:
                    self.state.check(self.clock())
                    self.pool.store_pauses()
                    self.journal.expire()
            await asyncio.sleep(HOUSEKEEPING_SECONDS)

    async def drain(self) -> None:
        """Give the running episode a moment, then abort it. Answers under way are still kept."""
        self.episodes.admission.is_closing = True
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_EPISODE_SECONDS):
                await self.episodes.work.until_idle()
        self.provider.queue.close(Failure(Kind.BUSY, "The gateway is shutting down."))
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_SEND_SECONDS):
                await self.episodes.work.until_idle()
                await self.provider.queue.sends.until_idle()


def create_app(gateway: Gateway) -> Starlette:
    settings = gateway.settings
    hosts = ", ".join(urlsplit(provider.base_url).netloc for provider in settings.providers)
    state, door, episodes = gateway.state, gateway.provider, gateway.episodes
    snapshot = partial(take_snapshot, gateway.readiness)
    status = Status(snapshot, door.counters, episodes.counters, hosts)
    answering = Answering(gateway.asker, gateway.documents.library)
    pages = page_routes(
        Sessions(settings.token, state, gateway.clock),
        Asking(
            gateway.searcher,
            gateway.explorer,
            gateway.reviewer,
            episodes.corrector,
            answering,
            status,
        ),
        gateway.documents.library,
    )
    own = [
        *provider_routes(gateway.provider),
        *episode_routes(episodes, gateway.graph, state),
        *gateway.documents.routes(),
        *note_routes(gateway.notes, episodes, gateway.graphiti),
        *question_routes(
            gateway.searcher, gateway.explorer, gateway.context, gateway.asker, gateway.reviewer
        ),
        *mcp_routes(settings),
        *operator_routes(gateway.readiness),
        *pages,
    ]
    app = Starlette(
        routes=with_pass_routes(own, settings, gateway.graphiti),
        middleware=[Middleware(RequestIds), Middleware(Guard, settings.token, OPEN_PATHS, pages)],
        exception_handlers=ERROR_HANDLERS,
        lifespan=lambda _: gateway.running(),
    )
    app.router.redirect_slashes = False
    return app


def run(settings: Settings) -> None:
    start_logging(settings.with_token(settings.listening_at).secrets())
    disable_created_metrics()  # type: ignore[no-untyped-call]
    try:
        gateway = Gateway(settings, time.time)
    except Failure as fault:  # of the state file
        raise SetupError(fault.message) from None
    run_server(create_app(gateway), settings.gateway_host, settings.gateway_port, gateway.drain)
