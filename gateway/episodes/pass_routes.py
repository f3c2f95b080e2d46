"""`PASS_ROUTES`: Graphiti's own routes, passed on to it as they are."""

import asyncio
from itertools import filterfalse
from urllib.parse import quote, quote_from_bytes

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Route
from starlette.types import Scope

from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind
from gateway.settings import Settings
from gateway.web.client import OWN_ROUTE_HEADER
from gateway.web.messages import read_body

# Release 0.1 did not have these, so a user's PASS_ROUTES may name them.
_YIELDING = {
    ("GET", "/search"),
    ("GET", "/documents"),
    ("GET", "/inventory"),
    ("POST", "/episodes/batch"),
    ("POST", "/forget"),
    ("POST", "/inventory/missing"),
}


class _PassedRoute(Route):
    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if OWN_ROUTE_HEADER in Headers(scope=scope):
            return Match.NONE, {}
        return super().matches(scope)


def with_pass_routes(own: list[Route], settings: Settings, graphiti: Graphiti) -> list[Route]:
    """The first route that matches wins, so a passed one can hide only those that yield to it."""

    def yields(route: Route) -> bool:
        return any((method, route.path) in _YIELDING for method in route.methods or ())

    return [*filterfalse(yields, own), *_passed(settings, graphiti), *filter(yields, own)]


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
    return [_PassedRoute(path, pass_on, methods=[method]) for method, path in routes]
