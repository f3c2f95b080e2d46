"""The routes for questions. Only `/ask` makes an LLM call, so a pause stops none of the others."""

from collections.abc import Awaitable, Callable

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.answers.asker import Asker, Question
from gateway.answers.context import Context, ContextQuestion
from gateway.answers.review import Reviewer
from gateway.common.json_values import Json
from gateway.search import questions
from gateway.search.explorer import Explorer
from gateway.search.searcher import Searcher
from gateway.web.messages import read_body, read_model, read_strictly, unless_caller_leaves


def question_routes(
    searcher: Searcher, explorer: Explorer, context: Context, asker: Asker, reviewer: Reviewer
) -> list[Route]:
    async def ask(request: Request) -> Response:
        question = await read_model(request, Question)
        return JSONResponse(await unless_caller_leaves(request, asker.ask(question)))

    return [
        _get("/documents/search", questions.Search, searcher.passages),
        _get("/search", questions.Search, searcher.search),
        _get("/entities", questions.EntitiesQuestion, explorer.entities),
        _get("/entities/{uuid}", questions.EntityQuestion, explorer.entity),
        _get("/documents/named", questions.NamedQuestion, explorer.notes_named),
        _get("/path", questions.PathQuestion, explorer.path),
        _get("/changes", questions.ChangesQuestion, explorer.changes),
        _get("/context", ContextQuestion, context.context),
        _get("/review", questions.Filtered, reviewer.review),
        Route("/ask", ask, methods=["POST"]),
    ]


def _get(path: str, model: type[BaseModel], answer: Callable[..., Awaitable[Json]]) -> Route:
    """If the caller hangs up, the work is given up, in Neo4j too."""

    async def endpoint(request: Request) -> Response:
        question = read_strictly(model, request.query_params.multi_items())
        await read_body(request)
        work = answer(*request.path_params.values(), question)
        return JSONResponse(await unless_caller_leaves(request, work))

    return Route(path, endpoint, methods=["GET"])
