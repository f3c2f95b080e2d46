"""The routes for watching and steering the gateway."""

from contextlib import suppress
from dataclasses import asdict
from urllib.parse import urlsplit

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel, StrictBool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from gateway.common.logs import log
from gateway.core import Gateway
from gateway.failure import Failure
from gateway.monitoring import status_page
from gateway.monitoring.metrics import Snapshot
from gateway.monitoring.report import Report
from gateway.web.messages import read_model

OPEN_PATHS = ("/health", "/ready", "/metrics")


class Maintenance(BaseModel):
    on: StrictBool


async def _snapshot(core: Gateway) -> Snapshot:
    health = await core.readiness.health()
    now, report, window_calls = core.clock(), None, None
    with suppress(Failure):  # health names a faulty state file
        window_calls = core.limiter.window.used(now)
        if stored := core.state.get("importer_report"):
            report = Report.model_validate(stored)
    waiting_calls = len(core.provider.line.waiting)
    return Snapshot(now, health, report, window_calls, waiting_calls, core.turns.waiting)


def operator_routes(core: Gateway) -> list[Route]:
    async def health(_: Request) -> Response:
        return JSONResponse(asdict(await core.readiness.health()))

    async def ready(_: Request) -> Response:
        found = await core.readiness.health()
        return JSONResponse(asdict(found), 200 if found.ready else 503)

    async def metrics(_: Request) -> Response:
        text = generate_latest(await _snapshot(core)) + generate_latest(core.counters.registry)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def page(_: Request) -> Response:
        provider_host = urlsplit(core.settings.provider_base_url).netloc
        html = status_page.render(await _snapshot(core), core.counters, provider_host)
        return HTMLResponse(html, headers={"content-security-policy": status_page.CONTENT_POLICY})

    async def report(request: Request) -> Response:
        core.state.put("importer_report", (await read_model(request, Report)).model_dump())
        return JSONResponse({"stored": True})

    async def resume(_: Request) -> Response:
        core.resume()
        log("resumed")
        return JSONResponse({"resumed": True})

    async def maintenance(request: Request) -> Response:
        on = (await read_model(request, Maintenance)).on
        core.admission.set_maintenance(on)
        log("maintenance", on=on)
        return JSONResponse({"maintenance": on, "episode_running": core.turns.is_taken})

    return [
        Route("/", page, methods=["GET"]),
        Route("/health", health, methods=["GET"]),
        Route("/ready", ready, methods=["GET"]),
        Route("/metrics", metrics, methods=["GET"]),
        Route("/importer/report", report, methods=["POST"]),
        Route("/admin/resume", resume, methods=["POST"]),
        Route("/admin/maintenance", maintenance, methods=["POST"]),
    ]
