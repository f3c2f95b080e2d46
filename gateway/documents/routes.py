"""The routes for documents and search. They make no LLM call, so no pause or breaker stops them."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.common.redaction import excerpt
from gateway.documents.library import Library
from gateway.documents.messages import Document, NoteAddress, Question, Search, Words
from gateway.documents.search import Searcher
from gateway.failure import Failure, Kind
from gateway.graph.documents import Address
from gateway.web.messages import read_model, validate

Model = TypeVar("Model", bound=BaseModel)
Parameters = Sequence[tuple[str, str]]


def read_strictly(model: type[Model], parameters: Parameters) -> Model:
    """A parameter that is unknown, repeated or bad gets a 400 that names it."""
    for name, count in Counter(name for name, _ in parameters).items():
        if name not in model.model_fields:
            known = ", ".join(model.model_fields)
            message = f"{excerpt(name)}: there is no such parameter. Known are {known}."
            raise Failure(Kind.INVALID_REQUEST, message)
        if count > 1:
            raise Failure(Kind.INVALID_REQUEST, f"{name}: give it only once.")
    try:
        return validate(model, dict(parameters))
    except Failure as failure:
        raise Failure(Kind.INVALID_REQUEST, failure.message) from None


def document_routes(library: Library, searcher: Searcher) -> list[Route]:
    async def store(request: Request) -> Response:
        started = time.monotonic()
        receipt = await library.store(await read_model(request, Document))
        receipt["elapsed_s"] = round(time.monotonic() - started, 3)
        return JSONResponse(receipt, 201 if receipt["created_nodes"] else 200)

    async def remove(request: Request) -> Response:
        address = await read_model(request, Address)
        return JSONResponse({"removed_nodes": await library.remove(address)})

    async def read(request: Request) -> Response:
        address = read_strictly(NoteAddress, request.query_params.multi_items())
        return JSONResponse(await library.read(address))

    async def search(request: Request) -> Response:
        question = read_strictly(Question, request.query_params.multi_items())
        return JSONResponse(await searcher.everything(question))

    async def search_passages(request: Request) -> Response:
        # Its callers count on a 422 for the first three parameters, and may send unknown ones.
        await read_model(request, Words)
        given = request.query_params
        known = [(name, value) for name, value in given.items() if name in Search.model_fields]
        answer = await searcher.passages(read_strictly(Search, known))
        if unknown := [name for name in given if name not in Search.model_fields]:
            answer["warnings"].append(f"Unknown parameters: {excerpt(', '.join(unknown))}.")
        return JSONResponse(answer)

    return [
        Route("/documents", store, methods=["POST"]),
        Route("/documents", remove, methods=["DELETE"]),
        Route("/documents", read, methods=["GET"]),
        Route("/documents/search", search_passages, methods=["GET"]),
        Route("/search", search, methods=["GET"]),
    ]
