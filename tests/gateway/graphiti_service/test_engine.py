import json

import pytest

from gateway.graphiti_service.engine import MAX_TERMS, mended
from simulator import app as simulator
from tests.support.episodes import episode
from tests.support.neo4j_server import free_port


def test_the_words_are_wanted_in_every_group():
    assert (
        mended('group_id:"a" OR group_id:"b" AND (x)') == '(group_id:"a" OR group_id:"b") AND (x)'
    )


def test_a_long_query_is_cut_after_a_whole_term():
    assert mended("(" + "水" * 600 + ")") == "(" + "水" * MAX_TERMS + ")"
    assert mended("(" + r"\A\(" * 600 + ")") == "(" + r"\A\(" * (MAX_TERMS - 1) + r"\A)"


ANYTHING = "MATCH (n) WHERE n:Episodic OR n:Entity RETURN n.name"
TIMESTAMP_PROMPT = "<REFERENCE TIME>"


@pytest.mark.parametrize("fault", ["window_full", "bad_gateway", "empty", "limited_inside_200"])
async def test_a_failed_call_is_not_repeated(stock_service, provider, fault):
    provider.change(outage=fault)

    reply = await stock_service.post("/episodes", json=episode())

    assert reply.status_code == 502
    assert len(provider.take_calls()) == 1


@pytest.mark.parametrize("fault", ["bad_gateway", "off_schema"])
async def test_an_error_that_graphiti_swallows_still_stores_nothing(
    stock_service, provider, cypher, fault
):
    provider.change(poison={TIMESTAMP_PROMPT: fault})

    reply = await stock_service.post("/episodes", json=episode())

    assert reply.status_code == 502
    assert cypher(ANYTHING) == []


async def test_the_same_episode_lands_in_json_object_mode(start_service, provider):
    service = await start_service(extraction="graphiti", structured_output="json_object")

    reply = await service.post("/episodes", json=episode())

    assert reply.json()["facts"] > 0
    assert all("Respond with a JSON object" in call.prompt for call in provider.take_calls())


async def test_no_call_asks_for_more_tokens_than_the_setting(start_service, monkeypatch):
    bodies, read_call = [], simulator.read_call
    monkeypatch.setattr(simulator, "read_call", lambda body: bodies.append(body) or read_call(body))
    service = await start_service(extraction="graphiti", max_output_tokens=2000)

    await service.post("/episodes", json=episode())

    assert any("ExtractedEdges" in json.dumps(body) for body in bodies)
    assert {body["max_tokens"] for body in bodies} == {2000}


async def test_a_proxy_in_the_environment_is_not_used(start_service, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("NO_PROXY", "")
    service = await start_service()

    assert (await service.post("/episodes", json=episode())).status_code == 201


@pytest.mark.parametrize("pipeline", ["lean", "graphiti"])
async def test_a_missing_gateway_is_named_and_blames_no_episode(start_service, provider, pipeline):
    service = await start_service(
        extraction=pipeline,
        embed_api_key=provider.key,
        gateway_url=f"http://127.0.0.1:{free_port()}",
    )

    reply = await service.post("/episodes", json=episode())

    assert (reply.status_code, reply.json()["error"]["scope"]) == (503, "global")
    assert "GATEWAY_URL" in reply.json()["error"]["message"]
