"""Real graphiti-core on a lean graph, and lean extraction on Graphiti's."""

import asyncio
from datetime import UTC, datetime

import pytest
from graphiti_core import Graphiti
from graphiti_core.driver.neo4j_driver import Neo4jDriver
from graphiti_core.embedder import OpenAIEmbedder, OpenAIEmbedderConfig
from graphiti_core.llm_client import LLMConfig
from graphiti_core.llm_client.openai_generic_client import OpenAIGenericClient
from graphiti_core.nodes import EpisodeType
from graphiti_core.search.search_config_recipes import NODE_HYBRID_SEARCH_RRF

from gateway.graphiti_service.engine import _NoReranker
from gateway.graphiti_service.openai_client import openai_client
from simulator import answers
from tests.support.episodes import RHINE, episode

FLOWS = "The Rhine flows through Basel and Cologne."
NOW = datetime(2025, 1, 1, tzinfo=UTC)
THE_RHINE = """
MATCH (n:Entity {name: 'Rhine'})
RETURN n.summary AS summary, COUNT { (n)<-[:MENTIONS]-() } AS mentions
"""
SHAPES = """
CALL () { MATCH (x) RETURN labels(x) AS kind, x UNION MATCH ()-[x]->() RETURN [type(x)] AS kind, x }
WITH kind, x WHERE x.group_id = $group UNWIND keys(x) AS key
RETURN DISTINCT kind[0] + '.' + key + ': ' + valueType(x[key]) AS shape
"""


@pytest.fixture
async def graphiti(provider, neo4j_uri):
    client = openai_client(f"{provider.url}/v1", provider.key, 60)
    graphiti = Graphiti(
        graph_driver=await asyncio.to_thread(Neo4jDriver, neo4j_uri, None, None),
        llm_client=OpenAIGenericClient(LLMConfig(model="simulated"), client=client),
        embedder=OpenAIEmbedder(OpenAIEmbedderConfig(), client),
        cross_encoder=_NoReranker(),
    )
    yield graphiti
    await graphiti.close()


async def add(service, *arguments, **more):
    reply = await service.post("/episodes", json=episode(*arguments, **more))
    return reply.raise_for_status().json()["episode_uuid"]


async def test_graphiti_reads_extends_and_prunes_a_lean_graph(service, graphiti, cypher):
    uuid = await add(service, RHINE)

    [stored] = await graphiti.retrieve_episodes(NOW, group_ids=["vault"])
    facts = await graphiti.search("Basel", group_ids=["vault"])
    found = await graphiti.search_("Cologne", NODE_HYBRID_SEARCH_RRF, ["vault"])
    assert (stored.uuid, stored.content, stored.source) == (uuid, RHINE, EpisodeType.text)
    assert (facts[0].fact, facts[0].episodes) == (FLOWS, [uuid])
    assert facts[0].uuid in stored.entity_edges
    assert found.nodes[0].summary == FLOWS
    assert FLOWS in facts[0].model_dump_json()  # as its MCP server hands a fact on

    await graphiti.add_episode(
        "Source", "The Rhine rises in Switzerland.", "", NOW, EpisodeType.text, "vault"
    )
    assert [rhine["mentions"] for rhine in cypher(THE_RHINE)] == [2]

    await graphiti.remove_episode(uuid)
    assert [rhine["mentions"] for rhine in cypher(THE_RHINE)] == [1]
    assert cypher("MATCH (n:Entity {name: 'Basel'}) RETURN n.uuid") == []
    assert FLOWS not in [
        fact.fact for fact in await graphiti.search("Rhine Basel", group_ids=["vault"])
    ]


async def test_graphiti_works_with_an_edge_from_an_entity_to_itself(service, graphiti, cypher):
    value, values = "The Rhine has 1233 km.", "MATCH (n)-[f:RELATES_TO]->(n) RETURN f.fact AS fact"
    uuid = await add(service, value)
    assert cypher(values) == [{"fact": value}]

    [fact] = await graphiti.search("Rhine km", group_ids=["vault"])
    assert (fact.fact, fact.source_node_uuid) == (value, fact.target_node_uuid)
    await graphiti.add_episode("Course", FLOWS, "", NOW, EpisodeType.text, "vault")
    assert [rhine["mentions"] for rhine in cypher(THE_RHINE)] == [2]

    await graphiti.remove_episode(uuid)
    await add(service, "The Rhine is linked to the Danube.", "Canal")
    assert cypher(values) == []


async def test_lean_reuses_graphitis_entities_and_keeps_their_summaries(
    stock_service, service, cypher
):
    first = await add(stock_service, RHINE)
    [before] = cypher(THE_RHINE)

    second = await add(service, FLOWS, "Again")

    assert cypher(THE_RHINE) == [{"summary": before["summary"], "mentions": 2}]
    assert cypher("MATCH ()-[f {fact: $fact}]->() RETURN f.episodes AS e", fact=FLOWS) == [
        {"e": [first, second]}
    ]


async def test_lean_writes_every_property_that_graphiti_writes(stock_service, service, cypher):
    await add(stock_service, group_id="stock")
    await add(service, group_id="lean")

    stock, lean = ({row["shape"] for row in cypher(SHAPES, group=g)} for g in ("stock", "lean"))

    assert stock - lean == set()


@pytest.fixture
def change_facts(monkeypatch):
    """Changes fields of every fact that the simulated provider gives, to either pipeline."""

    def changed(value, fields):
        if isinstance(value, list):
            return [changed(item, fields) for item in value]
        if not isinstance(value, dict):
            return value
        return {key: fields.get(key) or changed(item, fields) for key, item in value.items()}

    def change(**fields):
        for keys, respond in answers._QUESTIONS.items():
            monkeypatch.setitem(
                answers._QUESTIONS, keys, lambda p, r=respond: changed(r(p), fields)
            )

    return change


async def test_a_date_outside_the_calendar_is_dropped(either_service, change_facts, cypher):
    change_facts(valid_at="0001-01-01T00:00:00+01:00", invalid_at="9999-12-31T23:59:59-05:00")

    await add(either_service, FLOWS)

    assert cypher("MATCH ()-[f:RELATES_TO]->() RETURN f.fact, f.invalid_at") == [
        {"f.fact": FLOWS, "f.invalid_at": None}
    ]


async def test_long_chinese_text_lands_and_is_found(either_service, change_facts):
    chinese = "".join(chr(0x4E00 + 7 * n) for n in range(600))
    change_facts(fact=chinese[:400])

    await add(either_service, FLOWS)
    reply = await either_service.post("/search", json={"query": chinese})

    assert [fact["fact"] for fact in reply.json()["facts"]] == [chinese[:400]]


async def test_search_honours_group_ids_and_max_facts(service):
    for group in "abc":
        await add(service, FLOWS, group, group_id=group)

    async def found(**fields):
        reply = await service.post("/search", json={"query": "Cologne", **fields})
        return sorted(fact["notes"][0]["name"] for fact in reply.json()["facts"])

    assert await found(group_ids=["a", "c"]) == ["a", "c"]
    assert len(await found(max_facts=2)) == 2
