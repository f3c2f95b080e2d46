"""The parts of the chunk graph and its search, put together."""

from markupsafe import Markup
from starlette.requests import Request
from starlette.routing import Route

from gateway.common.tasks import Job
from gateway.documents.library import Library
from gateway.documents.routes import document_routes
from gateway.documents.search import Searcher
from gateway.documents.search_box import search_box
from gateway.documents.vectors import Vectors
from gateway.episodes.graphiti import Graphiti
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes


class Documents:
    def __init__(self, graph: Graph, graphiti: Graphiti) -> None:
        self._indexes = indexes = Indexes(graph)
        self.vectors = Vectors(graph, indexes, graphiti)
        self.library = Library(graph, indexes, self.vectors.look_again)
        self.searcher = Searcher(graph, indexes, graphiti, self.vectors)

    def routes(self) -> list[Route]:
        return document_routes(self.library, self.searcher)

    async def search_box(self, request: Request) -> Markup:
        return await search_box(self.searcher, request)

    def jobs(self) -> list[Job]:
        return [
            self._indexes.keep,
            self.library.keep_terms_complete,
            self.vectors.keep_filled,
            self.vectors.keep_counted,
        ]
