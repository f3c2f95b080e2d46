"""The routes for searching. They make no LLM call, so no pause or breaker stops them."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.search.messages import Search
from gateway.search.searcher import Searcher
from gateway.web.messages import read_body, unless_caller_leaves
from gateway.web.parameters import read_strictly


def search_routes(searcher: Searcher) -> list[Route]:
    return [
        question_route("/documents/search", Search, searcher.passages),
        question_route("/search", Search, searcher.everything),
    ]


def question_route(
    path: str, model: type[BaseModel], answer: Callable[..., Awaitable[Any]]
) -> Route:
    """If the caller hangs up, the work is given up, in Neo4j too."""

    async def endpoint(request: Request) -> Response:
        question = read_strictly(model, request.query_params.multi_items())
        await read_body(request)
        work = answer(*request.path_params.values(), question)
        return JSONResponse(await unless_caller_leaves(request, work))

    return Route(path, endpoint, methods=["GET"])
