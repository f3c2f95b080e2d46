"""The routes of the chunk graph. They make no LLM call, so no pause or breaker stops them."""

import time

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.graph import documents
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes
from gateway.web.messages import read_model


def document_routes(graph: Graph, indexes: Indexes) -> list[Route]:
    async def store(request: Request) -> Response:
        started = time.monotonic()
        document = await read_model(request, documents.Document)
        await indexes.ensure()
        created = await documents.store(graph, document)
        receipt = {
            **document.model_dump(),
            **created,
            "chunk_count": len(document.chunks),
            "elapsed_s": round(time.monotonic() - started, 3),
        }
        return JSONResponse(receipt, 201 if created["created_nodes"] else 200)

    async def remove(request: Request) -> Response:
        address = await read_model(request, documents.Address)
        return JSONResponse({"removed_nodes": await documents.remove(graph.query, address)})

    async def search(request: Request) -> Response:
        wanted = await read_model(request, documents.Search)
        await indexes.ensure()
        return JSONResponse({"passages": await documents.search(graph, wanted)})

    return [
        Route("/documents", store, methods=["POST"]),
        Route("/documents", remove, methods=["DELETE"]),
        Route("/documents/search", search, methods=["GET"]),
    ]
