"""The routes of the episode door, and those that are passed on to Graphiti."""

import asyncio
from dataclasses import asdict
from urllib.parse import quote, quote_from_bytes

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.episodes.door import EpisodeDoor
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.submission import Submission
from gateway.episodes.verdicts import Verdict
from gateway.failure import Failure, Kind
from gateway.graph import episodes
from gateway.settings import Settings
from gateway.web.messages import failure_response, parse_object, read_body, read_model


def _response(verdict: Verdict) -> Response:
    calls = {"provider_calls": verdict.provider_calls, "replayed_calls": verdict.replayed_calls}
    if verdict.failure:
        return failure_response(verdict.failure, fields=calls)
    body = {
        **verdict.graphiti_fields,
        **calls,
        "episode_uuid": verdict.episode_uuid,
        "duplicate": verdict.duplicate,
        "degraded": verdict.degraded,
    }
    text = to_json(body, inf_nan_mode="null")  # Graphiti's numbers may be beyond a float
    return Response(text, 200 if verdict.duplicate else 201, media_type=JSONResponse.media_type)


def episode_routes(door: EpisodeDoor) -> list[Route]:
    async def post(request: Request) -> Response:
        body = await read_body(request)
        episode = Submission.of(parse_object(body), request.headers.get("idempotency-key"))
        return _response(await door.post(episode, body, request.state.request_id))

    async def check(request: Request) -> Response:
        found = await episodes.find(door.graph, await read_model(request, episodes.Lookup))
        listed = [{**asdict(episode), "tokens": episode.tokens} for episode in found]
        return JSONResponse({"count": len(listed), "episodes": listed})

    async def count(request: Request) -> Response:
        group_id = request.query_params.get("group_id")
        return JSONResponse({"count": await episodes.count(door.graph, group_id)})

    async def forget(request: Request) -> Response:
        removed, tab = await door.forget(request.path_params["uuid"], request.state.request_id)
        return JSONResponse({"removed": removed, "provider_calls": tab.provider_calls})

    return [
        Route("/episodes", post, methods=["POST"]),
        Route("/episodes/check", check, methods=["GET", "POST"]),
        Route("/episodes/count", count, methods=["GET"]),
        Route("/episodes/{uuid}", forget, methods=["DELETE"]),
    ]


def pass_routes(settings: Settings, graphiti: Graphiti) -> list[Route]:
    async def pass_on(request: Request) -> Response:
        path = request.scope["path"]
        if {".", ".."} & set(path.split("/")):  # these would lead to a route that is not listed
            raise Failure(Kind.NOT_FOUND, "There is no such route.")
        query = quote_from_bytes(request.scope["query_string"], safe="%&=+")
        target = f"{quote(path)}?{query}" if query else quote(path)
        headers = {
            n: request.headers[n] for n in ("content-type", "accept") if n in request.headers
        }
        body = await read_body(request)
        try:
            async with asyncio.timeout(settings.call_timeout_seconds):
                reply = await graphiti.ask(request.method, target, body, headers)
        except TimeoutError:
            raise Failure(Kind.TIMEOUT, "Graphiti did not answer in time.") from None
        passed = {
            n: reply.headers[n] for n in ("content-type", "retry-after") if n in reply.headers
        }
        return Response(reply.body, reply.status, passed)

    return [Route(path, pass_on, methods=[method]) for method, path in sorted(settings.pass_routes)]
