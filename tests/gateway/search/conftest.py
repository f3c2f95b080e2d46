import pytest

from gateway.graph.connection import Graph
from gateway.settings import Neo4jSettings
from tests.support.search_service import service

__all__ = ["service"]


@pytest.fixture
async def query(rig):
    graph = Graph(Neo4jSettings(_env_file=None, neo4j_uri=rig.settings["neo4j_uri"]))
    rig.http.get("/entities").raise_for_status()  # has the gateway create its indexes
    yield graph.query
    await graph.close()
