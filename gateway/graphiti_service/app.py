"""The routes of the bundled service."""

import asyncio
from functools import partial

from pydantic import BaseModel, Field
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.common.clock import now_by
from gateway.common.logs import log
from gateway.derivation import changes
from gateway.documents.embedder import Purpose
from gateway.episodes.submission import Batch
from gateway.failure import Failure, Kind
from gateway.graphiti_service.episode import Episode
from gateway.graphiti_service.fact_search import FactSearch, Search
from gateway.graphiti_service.service import Service
from gateway.web.guards import Guard
from gateway.web.messages import ERROR_HANDLERS, read_model, unless_caller_leaves, validate

MAX_TEXTS = 256


class Embed(BaseModel, frozen=True):
    texts: list[str] = Field(max_length=MAX_TEXTS)
    purpose: Purpose = "passage"
    is_local: bool = False  # the texts may not leave the machine


class Forget(BaseModel, frozen=True):
    import_keys: list[str] = []
    episode_uuids: list[str] = []


def create_app(service: Service, token: str | None) -> Starlette:
    graph, embedder, is_local = service.graph, service.embedder, service.settings.embeds_locally
    fact_search = FactSearch(graph, service.indexes, embedder, service.clock)

    async def health(_: Request) -> Response:
        return JSONResponse(await service.health())

    async def add(request: Request) -> Response:
        [result] = await service.add([await read_model(request, Episode)], request)
        if isinstance(result, Failure):
            raise result
        status = result.pop("status")
        return JSONResponse(result, status)

    async def add_batch(request: Request) -> Response:
        given = (await read_model(request, Batch)).read_each(partial(validate, Episode))
        added = iter(await service.add([e for e in given if isinstance(e, Episode)], request))
        outcomes = (one if isinstance(one, Failure) else next(added) for one in given)
        results = [
            {"status": one.status, "error": one.as_json()} if isinstance(one, Failure) else one
            for one in outcomes
        ]
        return JSONResponse({"results": results})

    async def remove(request: Request) -> Response:
        uuid = request.path_params["uuid"]
        async with service.turn_for(request):
            await asyncio.to_thread(service.cache.forget, [uuid])
            gone = await graph.transact(lambda q: changes.forget(q, [uuid], now_by(service.clock)))
        if gone.episodes:
            log("episode_removed", episode_uuid=uuid, blank_summaries=gone.blank_summaries)
        return JSONResponse(
            {"removed": bool(gone.episodes), "blank_summaries": gone.blank_summaries}
        )

    async def search(request: Request) -> Response:
        asked = await read_model(request, Search)
        async with service.ready():
            facts = await unless_caller_leaves(request, fact_search.facts(asked))
        return JSONResponse({"facts": facts})

    async def forget(request: Request) -> Response:
        asked = await read_model(request, Forget)
        owners = [*asked.import_keys, *asked.episode_uuids]
        return JSONResponse({"forgotten": await asyncio.to_thread(service.cache.forget, owners)})

    async def embed(request: Request) -> Response:
        asked = await read_model(request, Embed)
        if asked.is_local and not is_local:
            raise Failure(Kind.INVALID_REQUEST, "Local texts are not sent to EMBED_BASE_URL.")
        # Once the gateway has given up on this request, it lets the texts be forgotten.
        vectors = await unless_caller_leaves(request, embedder.embed(asked.texts, asked.purpose))
        return JSONResponse({"model": embedder.name, "vectors": vectors, "is_local": is_local})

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
