import asyncio

import pytest

from tests.support.episodes import DANUBE, RHINE, episode
from tests.support.in_process import until
from tests.support.neo4j_server import free_port

EPISODES = "MATCH (e:Episodic) RETURN e.uuid AS uuid"


async def test_the_receipt_says_what_neo4j_holds(either_service, cypher):
    reply = await either_service.post("/episodes", json=episode())

    assert reply.status_code == 201
    statements = len(cypher("MATCH (s:GatewayStatement) WHERE s.claim IS NOT NULL RETURN s.id"))
    assert reply.json() == {
        **({"kept": statements, "dropped": 0} if statements else {}),
        "episode_uuid": cypher(EPISODES)[0]["uuid"],
        "entities": len(cypher("MATCH (n:Entity) RETURN n.name")),
        "facts": len(cypher("MATCH ()-[f:RELATES_TO]->() RETURN f.fact")),
        "degraded": False,
    }
    assert reply.json()["facts"] > 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (episode(), episode()),
        (episode(group_id=None), episode(group_id=None)),
        (
            episode(description="import_key=abc part=1/2"),
            episode(name="Renamed", description="part=1/2 import_key=abc path=New.md"),
        ),
    ],
    ids=["same name and text", "no group", "same tokens"],
)
async def test_a_repeat_gets_the_first_receipt_and_costs_no_call(service, provider, first, second):
    stored = await service.post("/episodes", json=first)
    provider.take_calls()

    repeat = await service.post("/episodes", json=second)

    assert (repeat.status_code, repeat.json()) == (200, stored.json())
    assert provider.take_calls() == []


async def test_episodes_that_only_look_alike_all_land(service, cypher):
    alike = [
        episode(),
        episode(content=DANUBE),
        episode(description="from elsewhere"),
        {**episode(), "reference_time": "2001-02-03T04:05:06Z"},
        episode(group_id="other"),
        episode(description="import_key=abc part=1/2"),
        episode(description="import_key=abc part=2/2"),
        episode(description="import_key=abc part=2/2", group_id="other"),
    ]

    statuses = [(await service.post("/episodes", json=one)).status_code for one in alike]

    assert statuses == [201] * len(alike)
    assert len(cypher(EPISODES)) == len(alike)


async def test_a_repeat_joins_an_episode_whose_caller_has_left(service, provider, cypher):
    provider.change(latency_seconds=0.1)
    first = asyncio.create_task(service.post("/episodes", json=episode()))
    await until(provider.arrivals)
    first.cancel()

    repeat = await service.post("/episodes", json=episode())

    assert repeat.status_code == 200
    assert len(cypher(EPISODES)) == 1


async def test_the_context_is_the_preceding_part_of_the_same_note_alone(stock_service, provider):
    service = stock_service
    await service.post("/episodes", json=episode(RHINE, description="import_key=a part=1/2"))
    await service.post("/episodes", json=episode("ein fremder Text", "Other"))
    provider.take_calls()

    await service.post("/episodes", json=episode(DANUBE, description="import_key=a part=2/2"))

    prompts = "\n".join(call.prompt for call in provider.take_calls() if DANUBE in call.prompt)
    assert RHINE in prompts
    assert '"content": "ein fremder Text"' not in prompts


async def test_a_setting_restores_graphitis_own_context(start_service, provider):
    service = await start_service(extraction="graphiti", episode_context="recent_episodes")
    await service.post("/episodes", json=episode(RHINE, "Other"))
    provider.take_calls()

    await service.post("/episodes", json=episode(DANUBE))

    assert any(RHINE in call.prompt for call in provider.take_calls())


async def test_search_names_the_notes_of_a_fact_and_makes_no_llm_call(
    either_service, provider, cypher
):
    service = either_service
    stored = await service.post("/episodes", json=episode(description="path=Orte/Fl%C3%BCsse.md"))
    await service.post("/episodes", json=episode(DANUBE, group_id="other"))
    provider.take_calls()

    reply = await service.post("/search", json={"query": 'flows: (Basel "', "group_id": "vault"})

    [fact] = cypher(
        "MATCH ()-[f {group_id: 'vault'}]->() WHERE f.fact CONTAINS 'Basel' RETURN f.uuid"
    )
    uuid = stored.json()["episode_uuid"]
    assert reply.json()["facts"] == [
        {
            "uuid": fact["f.uuid"],
            "fact": "The Rhine flows through Basel and Cologne.",
            "valid_at": "2024-03-01T00:00:00Z",
            "invalid_at": None,
            "notes": [{"name": "Rivers", "path": "Orte/Flüsse.md", "episode_uuid": uuid}],
        }
    ]
    assert provider.take_calls() == []


async def test_removing_an_episode_takes_its_facts_along(service, cypher):
    uuid = (await service.post("/episodes", json=episode())).json()["episode_uuid"]

    replies = [(await service.delete(f"/episodes/{uuid}")).json()["removed"] for _ in range(2)]

    assert replies == [True, False]
    assert cypher("MATCH (n) WHERE n:Episodic OR n:Entity RETURN n.name") == []


async def test_removed_text_leaves_the_summaries_with_no_llm_call(either_service, provider, cypher):
    service = either_service
    uuid = (await service.post("/episodes", json=episode())).json()["episode_uuid"]
    await service.post("/episodes", json=episode("The Rhine rises in Switzerland.", "Source"))
    provider.take_calls()

    reply = await service.delete(f"/episodes/{uuid}")

    assert reply.json() == {"removed": True, "blank_summaries": 0}
    assert cypher("MATCH (n:Entity {name: 'Rhine'}) RETURN n.summary AS s") == [
        {"s": "The Rhine rises in Switzerland."}
    ]
    assert provider.take_calls() == []


async def test_without_neo4j_it_answers_that_it_is_not_ready(start_service):
    service = await start_service(wait=False, neo4j_uri=f"bolt://127.0.0.1:{free_port()}")

    health = await service.get("/health")
    refused = await service.post("/episodes", json=episode())

    assert (health.status_code, health.json()["ready"], refused.status_code) == (200, False, 503)


@pytest.mark.parametrize(
    ("pipeline", "index"), [("graphiti", "edge_name_and_fact"), ("lean", "gateway_entity_vectors")]
)
async def test_lost_indexes_are_rebuilt_and_blame_no_episode(
    start_service, cypher, pipeline, index
):
    service = await start_service(extraction=pipeline)
    cypher(f"DROP INDEX {index}")

    refused = await service.post("/episodes", json=episode())
    await service.wait_until_ready()
    landed = await service.post("/episodes", json=episode())

    assert (refused.status_code, landed.status_code) == (503, 201)


async def test_stopping_gives_up_the_running_episode_with_a_503(either_service, provider, cypher):
    service = either_service
    provider.change(outage="hang")
    posting = asyncio.create_task(service.post("/episodes", json=episode()))
    await until(provider.arrivals)

    await service.drain()

    assert (await posting).status_code == 503
    assert cypher(EPISODES) == []


async def test_search_never_shows_what_only_a_deleted_note_says(service, cypher):
    await service.post("/episodes", json=episode(description="import_key=a part=1/1 path=A.md"))
    cypher(
        "MATCH (e:Episodic) CREATE (:GatewayDocument {relative_path: 'B.md'})-[:HAS_EPISODE]->(e)"
    )

    async def cited():
        facts = (await service.post("/search", json={"query": "Basel"})).json()["facts"]
        return {note["path"] for fact in facts for note in fact["notes"]}, bool(facts)

    assert await cited() == ({"B.md"}, True)
    cypher("MATCH (d:GatewayDocument) DETACH DELETE d")
    assert await cited() == (set(), False)
