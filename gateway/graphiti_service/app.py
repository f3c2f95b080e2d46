"""The routes of the bundled service."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.graphiti_service.messages import Episode, Search
from gateway.graphiti_service.service import Service
from gateway.web.guards import Guard
from gateway.web.messages import ERROR_HANDLERS, read_model


def create_app(service: Service, token: str | None) -> Starlette:
    async def health(_: Request) -> Response:
        return JSONResponse(await service.health())

    async def add(request: Request) -> Response:
        episode = await read_model(request, Episode)
        is_new, receipt = await service.add(episode, request.is_disconnected)
        return JSONResponse(receipt, 201 if is_new else 200)

    async def remove(request: Request) -> Response:
        uuid = request.path_params["uuid"]
        return JSONResponse(await service.remove(uuid, request.is_disconnected))

    async def search(request: Request) -> Response:
        return JSONResponse({"facts": await service.search(await read_model(request, Search))})

    return Starlette(
        routes=[
            Route("/health", health),
            Route("/episodes", add, methods=["POST"]),
            Route("/episodes/{uuid}", remove, methods=["DELETE"]),
            Route("/search", search, methods=["POST"]),
        ],
        middleware=[Middleware(Guard, token=token, open_paths={"/health"})],
        exception_handlers=ERROR_HANDLERS,
        lifespan=lambda _: service.running(),
    )
