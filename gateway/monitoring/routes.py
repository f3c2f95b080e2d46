"""The routes for watching and controlling the gateway."""

from dataclasses import asdict

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel, StrictBool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.common.logs import log
from gateway.monitoring.metrics import take_snapshot
from gateway.monitoring.readiness import Readiness
from gateway.web.messages import read_model
from shared.report import Report, Waiting

OPEN_PATHS = ("/health", "/ready", "/metrics")


class Maintenance(BaseModel):
    on: StrictBool


def operator_routes(readiness: Readiness) -> list[Route]:
    state, door, episodes = readiness.state, readiness.provider_door, readiness.episode_door

    async def health(_: Request) -> Response:
        return JSONResponse(asdict(await readiness.health()))

    async def ready(_: Request) -> Response:
        found = await readiness.health()
        return JSONResponse(asdict(found), 200 if found.ready else 503)

    async def metrics(_: Request) -> Response:
        registries = door.counters.registry, episodes.counters.registry
        text = generate_latest(await take_snapshot(readiness))
        text += b"".join(map(generate_latest, registries))
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def report(request: Request) -> Response:
        given = await read_model(request, Report)
        async with state.writable:
            state.put("importer_report", given.model_dump())
        return JSONResponse({"stored": True})

    async def failure(request: Request) -> Response:
        """The last report's figures stay, and so does its time, by which the alerts go."""
        waiting = (await read_model(request, Waiting)).model_dump()
        async with state.writable:
            last = state.get("importer_report") or {"last_run_at": 0, "queue": {}}
            state.put("importer_report", last | {"run_active": False, "waiting": waiting})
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
        Route("/importer/failure", failure, methods=["POST"]),
        Route("/admin/resume", resume, methods=["POST"]),
        Route("/admin/maintenance", maintenance, methods=["POST"]),
    ]
