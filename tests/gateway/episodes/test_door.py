import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.rig import failure, held_back
from tests.support.threads import wait_until


def test_a_landed_episode_is_reported_with_its_node_and_its_cost(rig):
    response = rig.post("Note")

    [node] = rig.cypher("MATCH (e:Episodic) RETURN e.uuid AS uuid")
    assert response.status_code == 201
    assert response.json() == {
        "uuid": node["uuid"],
        "episode_uuid": node["uuid"],
        "duplicate": False,
        "degraded": False,
        "provider_calls": 2,
        "replayed_calls": 0,
        "provider_tokens": 20,
    }


def test_the_body_reaches_graphiti_unchanged(rig):
    body = b'{ "name":"Note",\n "own_field": [1.0, "\\u00e4"] }'

    rig.http.post("/episodes", content=body, headers={"content-type": "application/json"})

    assert asyncio.run(rig.service.requests[0].body()) == body


def test_episodes_go_one_at_a_time_in_order_and_a_full_line_refuses(rig, monkeypatch):
    monkeypatch.setattr("gateway.episodes.turns.MAX_WAITING", 2)
    release = held_back(rig)
    with ThreadPoolExecutor() as pool:
        pool.submit(rig.post, "a")
        wait_until(lambda: rig.service.posts)
        for waiting, name in enumerate("bc", start=1):
            pool.submit(rig.post, name)
            wait_until(lambda n=waiting: f"waiting_episodes {n}" in rig.http.get("/metrics").text)
        assert failure(rig.post("d")) == (503, "busy", "global")
        assert len(rig.service.posts) == 1
        release.set()

    assert [body["name"] for body in rig.service.posts] == ["a", "b", "c"]


def test_maintenance_lets_the_running_episode_finish_and_outlasts_a_restart(rig):
    release = held_back(rig)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(rig.post, "a")
        wait_until(lambda: rig.service.posts)
        assert rig.http.post("/admin/maintenance", json={"on": True}).json()["episode_running"]
        release.set()
    rig.restart()

    assert running.result().status_code == 201
    assert failure(rig.post("b")) == (503, "maintenance", "global")
    rig.http.post("/admin/maintenance", json={"on": False})
    assert rig.post("b").status_code == 201


def test_a_forgotten_episode_is_gone_and_its_key_is_free(rig):
    uuid = rig.post(key="k").json()["episode_uuid"]

    answers = [rig.http.delete(f"/episodes/{uuid}").json()["removed"] for _ in range(2)]

    assert (answers, rig.episode_names()) == ([True, False], [])
    assert rig.post(key="k", content="new").status_code == 201


@pytest.mark.parametrize("body", [{}, {"name": 7}, {"name": " "}, {"name": "x" * 2001}, []])
def test_an_episode_needs_a_name(rig, body):
    response = rig.http.post("/episodes", json=body)

    assert (failure(response)[1], rig.service.posts) == ("invalid_request", [])


def test_logs_have_one_line_per_call_and_episode_and_no_note_text(rig, caplog):
    caplog.set_level("INFO", "gateway")

    request_id = rig.post("Secret title").headers["x-request-id"]

    lines = [(r.getMessage(), r.fields) for r in caplog.records if r.name == "gateway"]
    assert [event for event, _ in lines] == ["call", "call", "episode"]
    assert lines[0][1]["episode_request_id"] == lines[2][1]["request_id"] == request_id
    assert "Secret" not in json.dumps(lines)
