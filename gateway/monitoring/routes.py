"""The routes for watching and controlling the gateway."""

from contextlib import suppress
from dataclasses import asdict
from urllib.parse import urlsplit

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector
from pydantic import BaseModel, StrictBool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from gateway.calls.counters import CallCounters
from gateway.calls.door import ProviderDoor
from gateway.common.logs import log
from gateway.episodes.wiring import Episodes
from gateway.failure import Failure
from gateway.monitoring import status_page
from gateway.monitoring.metrics import Snapshot
from gateway.monitoring.readiness import Readiness
from gateway.monitoring.report import Report
from gateway.web.messages import read_model

OPEN_PATHS = ("/health", "/ready", "/metrics")


class Maintenance(BaseModel):
    on: StrictBool


def operator_routes(
    readiness: Readiness, provider: ProviderDoor, counters: CallCounters, episodes: Episodes
) -> list[Route]:
    async def snapshot() -> Snapshot:
        health = await readiness.health()
        now, report, window_calls = readiness.clock(), None, None
        with suppress(Failure):  # health names a faulty state file
            window_calls = readiness.limiter.window.used(now)
            if stored := readiness.state.get("importer_report"):
                report = Report.model_validate(stored)
        waiting_calls = len(provider.queue.waiting)
        return Snapshot(now, health, report, window_calls, waiting_calls, episodes.turns.waiting)

    async def health(_: Request) -> Response:
        return JSONResponse(asdict(await readiness.health()))

    async def ready(_: Request) -> Response:
        found = await readiness.health()
        return JSONResponse(asdict(found), 200 if found.ready else 503)

    async def metrics(_: Request) -> Response:
        collectors: list[Collector] = [
            await snapshot(),
            counters.registry,
            episodes.counters.registry,
        ]
        text = b"".join(map(generate_latest, collectors))
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def page(_: Request) -> Response:
        provider_host = urlsplit(readiness.settings.provider_base_url).netloc
        html = status_page.render(await snapshot(), counters, episodes.counters, provider_host)
        return HTMLResponse(html, headers={"content-security-policy": status_page.CONTENT_POLICY})

    async def report(request: Request) -> Response:
        readiness.state.put("importer_report", (await read_model(request, Report)).model_dump())
        return JSONResponse({"stored": True})

    async def resume(_: Request) -> Response:
        episodes.admission.resume()
        provider.packer.resume()
        provider.queue.advance()
        log("resumed")
        return JSONResponse({"resumed": True})

    async def maintenance(request: Request) -> Response:
        on = (await read_model(request, Maintenance)).on
        episodes.admission.set_maintenance(on)
        log("maintenance", on=on)
        return JSONResponse({"maintenance": on, "episode_running": episodes.turns.is_taken})

    return [
        Route("/", page, methods=["GET"]),
        Route("/health", health, methods=["GET"]),
        Route("/ready", ready, methods=["GET"]),
        Route("/metrics", metrics, methods=["GET"]),
        Route("/importer/report", report, methods=["POST"]),
        Route("/admin/resume", resume, methods=["POST"]),
        Route("/admin/maintenance", maintenance, methods=["POST"]),
    ]
