"""The routes for asking. They make no LLM call, so no pause or breaker stops them."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.search.messages import Search
from gateway.search.searcher import Searcher
from gateway.web.parameters import read_strictly


def search_routes(searcher: Searcher) -> list[Route]:
    async def search(request: Request) -> Response:
        asked = read_strictly(Search, request.query_params.multi_items())
        return JSONResponse(await searcher.everything(asked))

    async def search_passages(request: Request) -> Response:
        asked = read_strictly(Search, request.query_params.multi_items())
        return JSONResponse(await searcher.passages(asked))

    return [
        Route("/documents/search", search_passages, methods=["GET"]),
        Route("/search", search, methods=["GET"]),
    ]
