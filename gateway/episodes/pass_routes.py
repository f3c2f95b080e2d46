"""`PASS_ROUTES`: Graphiti's own routes, passed on to it as they are."""

import asyncio
from urllib.parse import quote, quote_from_bytes

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind
from gateway.settings import Settings, SetupError
from gateway.web.messages import read_body


def with_pass_routes(own: list[Route], settings: Settings, graphiti: Graphiti) -> list[Route]:
    """The gateway's own routes come first, so an entry that one of them hides is refused."""
    for method, path in sorted(settings.pass_routes):
        if any(method in (route.methods or ()) and route.path_regex.match(path) for route in own):
            raise SetupError(
                f"PASS_ROUTES names {method} {path}, which the gateway answers itself. "
                "Remove it, and let the programs that need Graphiti's route ask GRAPHITI_URL."
            )
    return [*own, *_passed(settings, graphiti)]


def _passed(settings: Settings, graphiti: Graphiti) -> list[Route]:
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

    routes = sorted(settings.pass_routes)
    return [Route(path, pass_on, methods=[method]) for method, path in routes]
