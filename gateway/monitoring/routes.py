"""The routes for watching and controlling the gateway."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector
from pydantic import BaseModel, StrictBool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.calls.door import ProviderDoor
from gateway.common.clock import Clock
from gateway.common.logs import log
from gateway.episodes.wiring import Episodes
from gateway.failure import Failure
from gateway.monitoring.metrics import Snapshot
from gateway.monitoring.readiness import Readiness
from gateway.monitoring.report import Report
from gateway.storage.state import State
from gateway.web.messages import read_model

OPEN_PATHS = ("/health", "/ready", "/metrics")


class Maintenance(BaseModel):
    on: StrictBool


async def take_snapshot(
    readiness: Readiness, state: State, door: ProviderDoor, episodes: Episodes, clock: Clock
) -> Snapshot:
    health, report = await readiness.health(), None
    with suppress(Failure):  # /health reports a faulty state file separately
        if stored := state.get("importer_report"):
            report = Report.model_validate(stored)
    turns = episodes.turns
    return Snapshot(clock(), health, report, door.queue.waiting, turns.waiting, turns.is_taken)


def operator_routes(
    readiness: Readiness,
    state: State,
    door: ProviderDoor,
    episodes: Episodes,
    snapshot: Callable[[], Awaitable[Snapshot]],
) -> list[Route]:
    async def health(_: Request) -> Response:
        return JSONResponse(asdict(await readiness.health()))

    async def ready(_: Request) -> Response:
        found = await readiness.health()
        return JSONResponse(asdict(found), 200 if found.ready else 503)

    async def metrics(_: Request) -> Response:
        collectors: list[Collector] = [
            await snapshot(),
            door.counters.registry,
            episodes.counters.registry,
        ]
        text = b"".join(map(generate_latest, collectors))
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def report(request: Request) -> Response:
        state.put("importer_report", (await read_model(request, Report)).model_dump())
        return JSONResponse({"stored": True})

    async def resume(_: Request) -> Response:
        episodes.admission.resume()
        door.resume()
        log("resumed")
        return JSONResponse({"resumed": True})

    async def maintenance(request: Request) -> Response:
        on = (await read_model(request, Maintenance)).on
        episodes.admission.set_maintenance(on)
        log("maintenance", on=on)
        return JSONResponse({"maintenance": on, "episode_running": episodes.turns.is_taken})

    return [
        Route("/health", health, methods=["GET"]),
        Route("/ready", ready, methods=["GET"]),
        Route("/metrics", metrics, methods=["GET"]),
        Route("/importer/report", report, methods=["POST"]),
        Route("/admin/resume", resume, methods=["POST"]),
        Route("/admin/maintenance", maintenance, methods=["POST"]),
    ]
