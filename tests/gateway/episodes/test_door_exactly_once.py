import shutil
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from starlette.responses import JSONResponse, PlainTextResponse

from tests.support.rig import failure, held_back
from tests.support.scripted_provider import too_large
from tests.support.threads import wait_until

TOKENS = "import_key=abc123 part=1/2 path=Notes/A%20B.md content_hash=fed987"


def test_the_same_episode_twice_lands_once_also_across_a_restart(rig):
    first = rig.post("Note")
    rig.restart()
    second = rig.post("Note")

    assert (second.status_code, second.json()["duplicate"]) == (200, True)
    assert second.json()["episode_uuid"] == first.json()["episode_uuid"]
    assert len(rig.service.posts) == 1


def test_another_episode_with_the_same_name_lands_too(rig):
    assert rig.post("Note", content="one").status_code == 201
    assert rig.post("Note", content="two").status_code == 201
    assert rig.episode_names() == ["Note", "Note"]


def test_a_namesake_that_landed_meanwhile_is_not_taken_for_a_failed_episode(rig):
    rig.service.script.append(PlainTextResponse("broken", 500))
    rig.post("Note", content="one")
    rig.post("Note", content="two")

    assert rig.post("Note", content="one").status_code == 201
    assert rig.episode_names() == ["Note", "Note"]


def test_a_key_that_is_reused_for_another_body_is_refused(rig):
    rig.post("Note", key="k", content="one")

    assert failure(rig.post("Note", key="k", content="two")) == (422, "invalid_request", "record")


@pytest.mark.parametrize("field", ["source_description", "about"])
def test_tokens_identify_an_episode_when_the_ledger_is_lost(rig, field):
    rig.service.store({"name": "Old name", "source_description": TOKENS, "group_id": "g"})
    rig.stop_gateway()
    shutil.rmtree(rig.settings["gateway_state_dir"])
    rig.restart()

    assert rig.post("Note", group_id="g", **{field: TOKENS}).status_code == 200
    assert rig.post("Note", group_id="other", **{field: TOKENS}).status_code == 201


def test_a_note_that_mentions_tokens_is_not_that_episode(rig):
    rig.service.store({"name": "Note", "source_description": TOKENS})

    assert rig.post("Note", content=f"The log said {TOKENS}").status_code == 201


def test_several_matching_nodes_are_a_conflict(rig):
    for _ in range(2):
        rig.service.store({"name": "Note", "source_description": TOKENS})

    assert failure(rig.post(source_description=TOKENS)) == (409, "duplicate", "record")


def test_an_episode_that_was_deleted_from_neo4j_lands_again(rig):
    rig.post("Note")
    rig.cypher("MATCH (e:Episodic) DELETE e")

    assert rig.post("Note").status_code == 201


@pytest.mark.parametrize("status", [200, 202])
def test_success_with_nothing_stored_is_a_failure(rig, status):
    rig.service.script.append(JSONResponse({"success": True}, status))

    assert failure(rig.post()) == (502, "not_stored", "record")


def test_a_service_that_writes_elsewhere_is_stopped_and_named_until_a_trial_lands(rig):
    rig.service.script.extend([JSONResponse({})] * 3)
    for name in "abc":
        rig.post(name)

    assert failure(rig.post("d")) == (503, "misconfigured", "global")
    assert len(rig.service.posts) == 3
    assert not rig.health()["ready"]
    assert "NEO4J_DATABASE" in rig.health()["reason"]
    rig.clock.advance(901)
    assert rig.post("d").status_code == 201


def test_a_service_that_points_to_its_earlier_node_is_believed_only_if_that_exists(rig):
    uuid = rig.service.store({"name": "Note"})
    rig.service.script.extend(JSONResponse({"episode_uuid": named}) for named in ("other", uuid))

    assert [rig.post("Note").status_code for _ in range(3)] == [502, 200, 200]
    assert len(rig.service.posts) == 2


def test_a_500_after_storing_is_a_success(rig):
    async def store_then_fail(body):
        rig.service.store(body)
        return PlainTextResponse("Internal Server Error", 500)

    rig.service.script.append(store_then_fail)

    assert rig.post().status_code == 201


def test_an_episode_that_finishes_after_the_timeout_lands_once(rig):
    rig.restart(episode_timeout_seconds=0.2, settle_seconds=30)
    rig.service.calls_per_episode = 0
    release = held_back(rig)
    assert failure(rig.post()) == (504, "timeout", "record")

    with ThreadPoolExecutor() as pool:
        retry = pool.submit(rig.post)
        wait_until(lambda: "waiting_episodes 1.0" in rig.http.get("/metrics").text)
        release.set()

    assert retry.result().status_code == 200
    assert (rig.episode_names(), len(rig.service.posts)) == (["Note"], 1)


def test_after_a_restart_the_open_episode_settles_with_its_calls_refused(rig):
    rig.restart(settle_seconds=30)
    rig.service.calls_per_episode = 0
    release = held_back(rig)
    with ThreadPoolExecutor() as pool:
        pool.submit(rig.post)
        wait_until(lambda: rig.service.posts)
        rig.restart()
        stray = rig.http.post("/v1/chat/completions", json={})
        retry = pool.submit(rig.post)
        release.set()

    assert (stray.status_code, rig.provider.calls) == (503, [])
    assert retry.result().status_code == 200
    assert (rig.episode_names(), len(rig.service.posts)) == (["Note"], 1)


def test_stray_calls_after_a_failure_reach_neither_the_provider_nor_the_next_episode(rig):
    rig.restart(settle_seconds=30, limit_window_seconds=15)
    rig.provider.script.append(too_large())
    rig.post("a")

    stray = rig.http.post("/v1/chat/completions", json={})
    landed = rig.post("b").json()

    assert stray.status_code == 503
    assert (landed["provider_calls"], landed["degraded"], len(rig.provider.calls)) == (2, False, 3)


def test_the_work_outlives_its_caller_and_a_second_post_joins_it(rig):
    release = held_back(rig)
    body = {"name": "Note", "content": "Text of Note"}
    with pytest.raises(httpx.ReadTimeout):
        rig.http.post("/episodes", json=body, timeout=0.3)

    with ThreadPoolExecutor() as pool:
        second = pool.submit(rig.post)
        release.set()

    assert second.result().status_code == 200
    assert (rig.episode_names(), len(rig.service.posts)) == (["Note"], 1)
