"""The parts of the chunk graph, put together."""

from starlette.routing import Route

from gateway.common.tasks import Job
from gateway.documents.library import Library
from gateway.documents.routes import document_routes
from gateway.documents.vectors import Vectors
from gateway.episodes.graphiti import Graphiti
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes


class Documents:
    def __init__(self, graph: Graph, graphiti: Graphiti) -> None:
        self.indexes = indexes = Indexes(graph)
        self.vectors = Vectors(graph, indexes, graphiti)
        self.library = Library(graph, indexes, self.vectors.look_again)

    def routes(self) -> list[Route]:
        return document_routes(self.library)

    def jobs(self) -> list[Job]:
        return [
            self.indexes.keep,
            self.library.keep_terms_complete,
            self.vectors.keep_filled,
            self.vectors.keep_counted,
        ]
