"""The parts of the chunk graph, and its routes. They make no LLM call, so no pause stops them."""

import time

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.common.tasks import Job
from gateway.documents.library import Library
from gateway.documents.messages import Document, NoteAddress
from gateway.documents.vectors import Vectors
from gateway.episodes.graphiti import Graphiti
from gateway.graph.connection import Graph
from gateway.graph.documents import Address
from gateway.graph.indexes import Indexes
from gateway.web.messages import read_model, read_strictly


class Documents:
    def __init__(self, graph: Graph, graphiti: Graphiti) -> None:
        self.indexes = indexes = Indexes(graph)
        self.vectors = Vectors(graph, indexes, graphiti)
        self.library = Library(graph, indexes, self.vectors.look_again)

    def routes(self) -> list[Route]:
        return [
            Route("/documents", self._store, methods=["POST"]),
            Route("/documents", self._remove, methods=["DELETE"]),
            Route("/documents", self._read, methods=["GET"]),
        ]

    def jobs(self) -> list[Job]:
        return [
            self.indexes.keep,
            self.library.keep_terms_complete,
            self.vectors.keep_filled,
            self.vectors.keep_counted,
        ]

    async def _store(self, request: Request) -> Response:
        started = time.monotonic()
        receipt = await self.library.store(await read_model(request, Document))
        receipt["elapsed_s"] = round(time.monotonic() - started, 3)
        return JSONResponse(receipt, 201 if receipt["created_nodes"] else 200)

    async def _remove(self, request: Request) -> Response:
        address = await read_model(request, Address)
        return JSONResponse({"removed_nodes": await self.library.remove(address)})

    async def _read(self, request: Request) -> Response:
        address = read_strictly(NoteAddress, request.query_params.multi_items())
        return JSONResponse(await self.library.read(address))
