"""The parts of the chunk graph and its search, put together."""

from starlette.routing import Route

from gateway.common.tasks import Job
from gateway.documents.routes import document_routes
from gateway.episodes.graphiti import Graphiti
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes


class Documents:
    def __init__(self, graph: Graph, graphiti: Graphiti) -> None:
        self._graph = graph
        self._graphiti = graphiti
        self._indexes = Indexes(graph)

    def routes(self) -> list[Route]:
        return document_routes(self._graph, self._indexes)

    def jobs(self) -> list[Job]:
        return [self._indexes.keep]
