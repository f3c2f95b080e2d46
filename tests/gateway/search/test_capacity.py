import socket

import pytest

from gateway.graph import connection, fact_search
from gateway.search import capacity, searcher
from tests.support.documents import put, search
from tests.support.rig import failure
from tests.support.threads import wait_until

ENDLESS = """
UNWIND range(1, 1000000) AS endless UNWIND range(1, 1000000) AS other
CALL (other) { MATCH (n) RETURN count(n) AS nodes } RETURN sum(nodes + endless)
"""


@pytest.fixture
def running(rig, monkeypatch):
    """Makes each search endless in Neo4j, and tells how many are running there."""
    monkeypatch.setattr(fact_search, "_COUNTS", ENDLESS)
    shown = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery = $query RETURN currentQuery"
    return lambda: len(rig.cypher(shown, query=ENDLESS))


def test_one_too_many_is_refused_and_a_search_that_is_left_stops_in_neo4j(
    rig, running, monkeypatch
):
    monkeypatch.setattr(capacity, "MOST_AT_ONCE", 1)
    monkeypatch.setattr(capacity, "SECONDS", 600)
    monkeypatch.setattr(searcher, "FACT_SECONDS", 600)
    monkeypatch.setattr(connection, "QUERY_SECONDS", 600)
    with socket.create_connection(("127.0.0.1", rig.http.base_url.port)) as caller:
        caller.sendall(b"GET /search?q=pump HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        wait_until(running)
        for route in ("/search?q=pump", "/entities"):
            refusal = rig.http.get(route)
            assert (failure(refusal)[:2], refusal.headers["retry-after"]) == ((503, "busy"), "1")
    wait_until(lambda: not running())
    assert rig.http.get("/entities").is_success


def test_a_search_that_takes_too_long_is_given_up(rig, running, monkeypatch):
    monkeypatch.setattr(capacity, "SECONDS", 0.5)
    assert failure(rig.http.get("/search?q=pump"))[:2] == (503, "neo4j_unavailable")
    wait_until(lambda: not running())


def test_passages_come_although_facts_take_too_long(rig, running, monkeypatch):
    monkeypatch.setattr(searcher, "FACT_SECONDS", 0.5)
    put(rig, "A.md", "Pump")
    answer = search(rig, "pump")
    assert (len(answer["passages"]), list(answer["errors"])) == (1, ["facts"])
