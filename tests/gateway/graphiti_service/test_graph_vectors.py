import asyncio

import pytest
from starlette.responses import JSONResponse

from gateway.graphiti_service import graph_vectors
from gateway.local.simulated_model import embedding
from tests.support.episodes import episode
from tests.support.scripted_door import note

VECTORS = """
MATCH (n:Entity) RETURN n.name AS text, n.name_embedding AS vector
UNION MATCH ()-[r:RELATES_TO]->() RETURN r.fact AS text, r.fact_embedding AS vector
"""
FOREIGN = """
MATCH (n:Entity) WITH n LIMIT 1
CREATE (:Episodic {uuid: 'theirs', group_id: n.group_id})-[:MENTIONS]->(n)
"""


def mirrored(text):
    return embedding(text)[::-1]


def longer(text):
    return [*embedding(text), 0.5]


@pytest.fixture(autouse=True)
def _short_rests(monkeypatch):
    monkeypatch.setattr(graph_vectors, "SHORTEST_REST_SECONDS", 0.05)
    monkeypatch.setattr("gateway.documents.vectors.LONGEST_REST_SECONDS", 0.2)


def all_by(cypher, model, but=None):
    rows = [row for row in cypher(VECTORS) if row["text"] != but]
    return rows and all(row["vector"] == pytest.approx(model(row["text"])) for row in rows)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.05)


async def add(service, text):
    return await service.post("/episodes", json=note(text))


@pytest.mark.parametrize("other", [mirrored, longer])
async def test_another_model_takes_over_with_no_llm_call(lean, start_lean, door, cypher, other):
    await add(lean, "Anna KNOWS Tom")
    await lean.drain()
    door.embed = other

    service = await start_lean(embed_model="another")
    await until(lambda: all_by(cypher, other))

    assert len(door.asked) == 1
    assert (await add(service, "Eva OWNS Boat")).status_code == 201
    assert cypher("MATCH (e:Episodic) RETURN DISTINCT e.embedder AS by") == [{"by": "another"}]


async def test_a_graph_of_graphitis_pipeline_is_embedded_again_too(
    stock_service, start_lean, door, cypher
):
    await stock_service.post("/episodes", json=episode())
    await stock_service.drain()
    door.embed = longer

    await start_lean(embed_model="another", extraction="graphiti")
    await until(lambda: all_by(cypher, longer))

    assert door.asked == []


async def test_a_graph_that_another_service_writes_is_left_alone(lean, start_lean, door, cypher):
    await add(lean, "Anna KNOWS Tom")
    await lean.drain()
    cypher(FOREIGN)
    door.embed = mirrored

    reply = await add(await start_lean(embed_model="another"), "Eva OWNS Boat")

    assert (reply.status_code, reply.json()["error"]["scope"]) == (503, "global")
    assert "EMBED_MODEL another" in reply.json()["error"]["message"]
    assert (len(door.asked), all_by(cypher, embedding)) == (1, True)


async def test_a_model_that_does_not_answer_erases_nothing(lean, start_lean, door, cypher):
    await add(lean, "Anna KNOWS Tom")
    await lean.drain()
    door.embedding_reply = lambda _: JSONResponse({}, 404)

    reply = await add(await start_lean(embed_model="mistyped"), "Eva OWNS Boat")

    assert (reply.status_code, all_by(cypher, embedding)) == (503, True)


async def test_missing_vectors_are_filled_and_a_refused_text_holds_up_none(lean, door, cypher):
    await add(lean, "Anna KNOWS Tom")
    door.embedding_reply = lambda texts: "Anna" in texts and JSONResponse({}, 400)

    cypher(
        "MATCH (a)-[r:RELATES_TO]->(b) REMOVE a.name_embedding, b.name_embedding, r.fact_embedding"
    )

    await until(lambda: all_by(cypher, embedding, but="Anna"))
    assert {"text": "Anna", "vector": None} in cypher(VECTORS)
