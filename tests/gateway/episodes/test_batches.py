import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.responses import JSONResponse, PlainTextResponse

from tests.support.rig import failure, held_back
from tests.support.scripted_provider import error
from tests.support.threads import wait_until


@pytest.fixture(autouse=True)
def _one_call_each(rig):
    rig.service.calls_per_episode = 1
    rig.service.take_batches()


def episode(name, content=None):
    return {"name": name, "content": content or f"Text of {name}"}


def post(rig, *episodes):
    bodies = [episode(one) if isinstance(one, str) else one for one in episodes]
    reply = rig.http.post("/episodes/batch", json={"episodes": bodies})
    assert reply.status_code == 200
    return reply.json()["results"]


def statuses(results):
    return [result["status"] for result in results]


def test_each_episode_of_a_batch_is_proved_and_known_as_if_it_had_come_alone(rig):
    key = hashlib.sha256(json.dumps(episode("b"), sort_keys=True).encode()).hexdigest()
    uuid = rig.post("b", key=key).json()["episode_uuid"]

    results = post(rig, "a", "b", {"content": "No name."}, 7, "c", "a")

    assert statuses(results) == [201, 200, 422, 400, 201, 200]
    assert results[1]["episode_uuid"] == uuid
    assert rig.service.batches == [[episode("a"), episode("c")]]
    assert rig.episode_names() == ["a", "b", "c"]


def test_a_refused_episode_fails_alone_and_the_others_are_not_degraded(rig):
    rig.service.health = JSONResponse({"batches": True, "names_calls": True})
    rig.provider.script.extend([None, error(403, "Flagged by moderation.")])

    first, refused, last = post(rig, "a", "b", "c")

    assert (refused["status"], refused["error"]["cause"]) == (422, "content")
    assert [(r["status"], r["degraded"]) for r in (first, last)] == [(201, False)] * 2


def test_a_pause_in_the_middle_blames_nobody_and_buys_nothing_twice(rig):
    rig.provider.script.extend([None, error(429, retry_after=600)])

    paused = post(rig, "a", "b")
    rig.clock.advance(601)
    landed = post(rig, "a", "b")

    assert {(r["status"], r["error"]["scope"]) for r in paused} == {(429, "global")}
    assert all(r["error"]["retry_after"] > 500 for r in paused)
    assert (statuses(landed), len(rig.provider.calls)) == ([201, 201], 3)


def test_what_a_crashed_batch_has_stored_counts_and_the_rest_is_to_go_singly(rig):
    async def store_one_and_crash(episodes):
        rig.service.store(episodes[0])
        return PlainTextResponse("Internal Server Error", 500)

    rig.service.batch_script.append(store_one_and_crash)

    landed, *others = post(rig, "a", "b", "c")

    assert landed["status"] == 201
    assert [(r["error"]["scope"], r["error"]["cause"]) for r in others] == [("global", "batch")] * 2


def test_namesakes_never_share_a_batch_so_neither_is_taken_for_the_other(rig):
    results = post(rig, episode("a", "One"), "b", episode("a", "Two"))

    assert len({result["episode_uuid"] for result in results}) == 3
    assert statuses(results) == [201] * 3


def test_another_service_gets_single_episodes_until_one_meets_a_global_failure(rig):
    rig.service.health = JSONResponse({})
    rig.service.script.extend([PlainTextResponse("broken", 500)])
    rig.provider.script.extend([None, error(429, retry_after=600)])

    results = post(rig, "a", "b", "c", "d")

    assert statuses(results) == [502, 201, 429, 429]
    assert (rig.service.batches, len(rig.service.posts)) == ([], 3)


def test_after_a_restart_a_batch_settles_once_and_lands_once(rig):
    rig.restart(settle_seconds=30)
    rig.service.calls_per_episode = 0
    release = held_back(rig)
    wait = rig.service.script.pop()

    async def store_late(episodes):
        await wait(episodes[0])
        return await rig.service.work_batch(episodes[1:])

    rig.service.batch_script.append(store_late)
    with ThreadPoolExecutor() as pool:
        pool.submit(post, rig, "a", "b", "c")
        wait_until(lambda: rig.service.batches)
        rig.restart()
        release.set()
        wait_until(lambda: len(rig.episode_names()) == 3)

    assert statuses(post(rig, "a", "b", "c")) == [200] * 3


def test_a_batch_has_64_episodes_at_most(rig):
    reply = rig.http.post("/episodes/batch", json={"episodes": [episode("a")] * 65})

    assert (failure(reply), rig.service.posts) == ((422, "invalid_request", "record"), [])
