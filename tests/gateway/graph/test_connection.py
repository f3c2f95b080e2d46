import asyncio

from gateway.graph.connection import Graph
from gateway.settings import Neo4jSettings


async def test_cancelled_queries_do_not_use_up_the_connections(neo4j_uri, monkeypatch):
    monkeypatch.setattr("gateway.graph.connection.MAX_CONNECTIONS", 2)
    monkeypatch.setattr("gateway.graph.connection.QUERY_SECONDS", 10)
    graph = Graph(Neo4jSettings(neo4j_uri=neo4j_uri))

    for steps in list(range(20)) * 2:
        assert await graph.query("RETURN 1 AS one") == [{"one": 1}]
        cancelled = asyncio.create_task(graph.query("RETURN 2"))
        for _ in range(steps):
            await asyncio.sleep(0)
        cancelled.cancel()
        await asyncio.wait([cancelled])

    await graph.close()


async def test_connections_that_neo4j_has_dropped_cause_no_failure(neo4j_uri, cypher):
    graph = Graph(Neo4jSettings(neo4j_uri=neo4j_uri))
    await asyncio.gather(*(graph.query("RETURN 1") for _ in range(4)))
    killed = cypher(
        "CALL dbms.listConnections() YIELD connectionId, userAgent"
        " WHERE userAgent = 'graphiti-gateway'"
        " CALL dbms.killConnection(connectionId) YIELD message RETURN message"
    )

    assert len(killed) >= 4
    assert await graph.query("RETURN 1 AS one") == [{"one": 1}]
    await graph.close()


async def test_an_index_that_another_process_has_just_created_is_no_failure(neo4j_uri, cypher):
    graph = Graph(Neo4jSettings(neo4j_uri=neo4j_uri))
    create = "CREATE INDEX created_twice FOR (n:CreatedTwice) ON (n.key)"
    cypher(create)

    assert await graph.query(create) == []
    cypher("DROP INDEX created_twice")
    await graph.close()
