"""The routes for documents. They make no LLM call, so no pause or breaker stops them."""

import time

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.documents.library import Library
from gateway.documents.messages import Document, NoteAddress
from gateway.graph.documents import Address
from gateway.web.messages import read_model
from gateway.web.parameters import read_strictly


def document_routes(library: Library) -> list[Route]:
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

    return [
        Route("/documents", store, methods=["POST"]),
        Route("/documents", remove, methods=["DELETE"]),
        Route("/documents", read, methods=["GET"]),
    ]
