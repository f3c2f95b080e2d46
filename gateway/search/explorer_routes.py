"""The routes for entities, paths and changes."""

from collections.abc import Awaitable, Callable
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.search.explorer import Explorer
from gateway.search.questions import (
    ChangesQuestion,
    EntitiesQuestion,
    EntityQuestion,
    PathQuestion,
    Question,
)
from gateway.web.parameters import read_strictly


def explorer_routes(explorer: Explorer) -> list[Route]:
    return [
        _route("/entities", EntitiesQuestion, explorer.entities),
        _route("/entities/{uuid}", EntityQuestion, explorer.entity),
        _route("/path", PathQuestion, explorer.path),
        _route("/changes", ChangesQuestion, explorer.changes),
    ]


def _route(path: str, model: type[Question], answer: Callable[..., Awaitable[Any]]) -> Route:
    async def endpoint(request: Request) -> Response:
        question = read_strictly(model, request.query_params.multi_items())
        return JSONResponse(await answer(*request.path_params.values(), question))

    return Route(path, endpoint, methods=["GET"])
