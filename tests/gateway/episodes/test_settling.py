"""Episodes whose outcome is learnt only after their verdict."""

import pytest
from starlette.responses import JSONResponse, PlainTextResponse

from gateway.episodes import ledger
from gateway.failure import Failure, Kind
from tests.support.scripted_provider import cut_off
from tests.support.threads import wait_until


def wait_until_settled(rig):
    wait_until(
        lambda: (
            not rig.http.post("/admin/maintenance", json={"on": False}).json()["episode_running"]
        )
    )


@pytest.fixture
def post_unverified(rig, monkeypatch):
    """Posts an episode that is stored, while Neo4j is gone from then until it has settled."""

    async def gone(*_):
        raise Failure(Kind.NEO4J_UNAVAILABLE, "Neo4j does not answer.")

    def post(**fields):
        with monkeypatch.context() as patch:

            async def store(body):
                await rig.service.call_llm("timestamp")
                patch.setattr(ledger, "find", gone)
                return JSONResponse({"uuid": rig.service.store(body)})

            rig.service.script.append(store)
            assert rig.post(**fields).json()["error"]["class"] == "neo4j_unavailable"
            wait_until_settled(rig)

    return post


def test_a_failed_episode_does_not_take_the_node_of_an_unverified_namesake(rig, post_unverified):
    rig.service.script.append(PlainTextResponse("broken", 500))
    rig.post(content="failed")
    post_unverified(content="stored")

    statuses = [rig.post(content=content).status_code for content in ("failed", "stored")]

    nodes = rig.cypher("MATCH (e:Episodic) RETURN e.content AS content ORDER BY content")
    assert (statuses, [node["content"] for node in nodes]) == ([201, 200], ["failed", "stored"])


def test_an_episode_that_is_verified_late_is_still_known_to_be_degraded(rig, post_unverified):
    rig.provider.script.append(cut_off())
    post_unverified()

    assert rig.post().json()["degraded"]


def test_a_service_that_stores_after_its_202_is_not_said_to_write_elsewhere(rig):
    rig.restart(settle_seconds=30, limit_window_seconds=6)
    for name in "abc":
        rig.service.script.append(JSONResponse({}, 202))
        assert rig.post(name).status_code == 502
        rig.service.store({"name": name})
        wait_until_settled(rig)

    assert rig.post("d").status_code == 201
