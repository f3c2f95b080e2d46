from datetime import UTC, datetime

from graphiti_core import Graphiti

from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack
from tests.support.episodes import RHINE


async def test_stock_graphiti_needs_nothing_but_the_gateways_url(
    tmp_path, neo4j_uri, cypher, monkeypatch
):
    stack = SimulatedStack(tmp_path, Behaviour(window_seconds=0.5), {"NEO4J_URI": neo4j_uri})
    del stack.programs["graphiti"]
    monkeypatch.setenv("OPENAI_BASE_URL", f"{stack.gateway_url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "not-the-providers-key")

    with stack.running():
        graphiti = Graphiti(neo4j_uri)
        await graphiti.build_indices_and_constraints()
        await graphiti.add_episode("Rivers", RHINE, "a test", datetime(2024, 3, 1, tzinfo=UTC))
        await graphiti.close()

    assert cypher("MATCH (e:Episodic) RETURN e.name AS name") == [{"name": "Rivers"}]
    assert cypher("MATCH ()-[f:RELATES_TO]->() RETURN f.fact") != []
    assert {(call.route, call.status) for call in stack.provider_calls()} == {
        ("/v1/responses", 200)
    }
