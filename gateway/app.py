"""`graphiti-gateway serve`: the routes of both doors behind one guard."""

import time

from prometheus_client import disable_created_metrics
from starlette.applications import Starlette
from starlette.middleware import Middleware

from gateway.calls.routes import provider_routes
from gateway.common.logs import start_logging
from gateway.core import Gateway
from gateway.documents.routes import document_routes
from gateway.episodes.routes import episode_routes, pass_routes
from gateway.failure import Failure
from gateway.monitoring.routes import OPEN_PATHS, operator_routes
from gateway.settings import Settings, SetupError
from gateway.web.guards import Guard
from gateway.web.messages import ERROR_HANDLERS
from gateway.web.request_ids import RequestIds
from gateway.web.server import run_server


def create_app(core: Gateway) -> Starlette:
    app = Starlette(
        routes=[
            *provider_routes(core.provider),
            *episode_routes(core.episodes),
            *document_routes(core.graph, core.indexes),
            *operator_routes(core),
            *pass_routes(core.settings, core.graphiti),  # last, so that none can hide one of ours
        ],
        middleware=[Middleware(RequestIds), Middleware(Guard, core.settings.token, OPEN_PATHS)],
        exception_handlers=ERROR_HANDLERS,
        lifespan=lambda _: core.running(),
    )
    app.router.redirect_slashes = False
    return app


def run(settings: Settings) -> None:
    start_logging(settings.secrets())
    disable_created_metrics()  # type: ignore[no-untyped-call]
    try:
        core = Gateway(settings, time.time)
    except Failure as fault:  # of the state file
        raise SetupError(fault.message) from None
    run_server(create_app(core), settings.gateway_host, settings.gateway_port, core.drain)
