"""The routes of the bundled service."""

from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.episodes.submission import Batch
from gateway.failure import Failure
from gateway.graphiti_service.messages import Embed, Episode, Forget, Search
from gateway.graphiti_service.openai_client import calls_of_episode
from gateway.graphiti_service.service import Json, Landed, Service
from gateway.web.client import EPISODE_HEADER
from gateway.web.guards import Guard
from gateway.web.messages import ERROR_HANDLERS, read_model, unless_caller_leaves, validate


def _read_episode(fields: Any) -> Episode | Failure:
    try:
        return validate(Episode, fields)
    except Failure as failure:
        return failure


def _as_result(outcome: Landed | Failure) -> Json:
    body = {"error": outcome.as_json()} if isinstance(outcome, Failure) else outcome.receipt
    return {"status": outcome.status, **body}


def create_app(service: Service, token: str | None) -> Starlette:
    async def health(_: Request) -> Response:
        return JSONResponse(await service.health())

    async def add(request: Request) -> Response:
        episode = await read_model(request, Episode)
        with calls_of_episode(request.headers.get(EPISODE_HEADER)):
            [result] = await service.add([episode], request.is_disconnected)
        if isinstance(result, Failure):
            raise result
        return JSONResponse(result.receipt, result.status)

    async def add_batch(request: Request) -> Response:
        given = [_read_episode(fields) for fields in (await read_model(request, Batch)).episodes]
        valid = [episode for episode in given if isinstance(episode, Episode)]
        with calls_of_episode(request.headers.get(EPISODE_HEADER)):
            added = iter(await service.add(valid, request.is_disconnected))
        outcomes = [one if isinstance(one, Failure) else next(added) for one in given]
        return JSONResponse({"results": [_as_result(outcome) for outcome in outcomes]})

    async def remove(request: Request) -> Response:
        uuid = request.path_params["uuid"]
        return JSONResponse(await service.remove(uuid, request.is_disconnected))

    async def search(request: Request) -> Response:
        facts = service.search(await read_model(request, Search))
        return JSONResponse({"facts": await unless_caller_leaves(request, facts)})

    async def forget(request: Request) -> Response:
        return JSONResponse(await service.forget(await read_model(request, Forget)))

    async def embed(request: Request) -> Response:
        return JSONResponse(await service.embed(await read_model(request, Embed)))

    return Starlette(
        routes=[
            Route("/health", health),
            Route("/episodes", add, methods=["POST"]),
            Route("/episodes/batch", add_batch, methods=["POST"]),
            Route("/episodes/{uuid}", remove, methods=["DELETE"]),
            Route("/search", search, methods=["POST"]),
            Route("/forget", forget, methods=["POST"]),
            Route("/embed", embed, methods=["POST"]),
        ],
        middleware=[Middleware(Guard, token=token, open_paths={"/health"})],
        exception_handlers=ERROR_HANDLERS,
        lifespan=lambda _: service.running(),
    )
