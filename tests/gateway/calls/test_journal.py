import asyncio
import json
from collections import Counter

import pytest
from starlette.responses import JSONResponse, PlainTextResponse

from gateway.calls.call import EpisodeCalls
from gateway.calls.journal import Journal
from gateway.providers.classify.replies import Reply
from gateway.storage.state import State
from tests.support.scripted_provider import cut_off, error
from tests.support.virtual_time import in_virtual_time, open_door


def bought(rig):
    return Counter(call.request["messages"][0]["content"] for call in rig.provider.calls)


def test_an_episode_that_needs_more_than_a_days_calls_lands_without_buying_twice(rig):
    rig.service.calls_per_episode = 5
    rig.settings["limit_calls_per_day"] = 2
    costs = []
    for _day in range(3):
        rig.restart()
        verdict = rig.post().json()
        costs.append((verdict["provider_calls"], verdict["replayed_calls"]))
        rig.clock.advance(86_401)

    assert (costs, rig.episode_names()) == ([(2, 0), (2, 2), (1, 4)], ["Note"])
    assert set(bought(rig).values()) == {1}


@pytest.mark.parametrize(("is_lean", "sends"), [(False, 1), (True, 2)])
def test_the_answers_of_lean_extraction_are_left_to_its_cache(rig, is_lean, sends):
    async def ask_twice(body):
        named = {"x-gateway-episode": rig.service.requests[-1].headers["x-gateway-episode"]}
        rig.service.llm_headers |= named
        for _ in range(2):
            await rig.service.call_llm("the same")
        return JSONResponse({"uuid": await asyncio.to_thread(rig.service.store, body)})

    rig.service.health = JSONResponse({"names_calls": True, "batches": is_lean})
    rig.service.script.append(ask_twice)

    assert rig.post().json()["provider_calls"] == sends


def test_answers_go_when_the_episode_lands(rig):
    rig.post("a", content="same")

    assert rig.post("b", content="same").json()["replayed_calls"] == 0


def test_answers_go_after_two_failures_of_the_episodes_own_but_outlast_outages(rig):
    async def call_then_crash(_):
        await rig.service.call_llm("first")
        return PlainTextResponse("ValidationError", 500)

    rig.service.script.extend([call_then_crash] * 3)
    rig.provider.script.extend([None, None, None, *[error(502)] * 2])

    own = [rig.post("a").json()["replayed_calls"] for _ in range(3)]
    outside = [rig.post("b").json()["replayed_calls"] for _ in range(3)]

    assert (own, outside) == ([0, 1, 0], [0, 1, 1])


@in_virtual_time
async def test_a_bad_answer_is_never_replayed(tmp_path):
    async with open_door(tmp_path, max_hold_seconds=0) as door:
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        door.script = [cut_off()]

        assert [(await door.call()).status_code for _ in range(3)] == [503, 200, 200]
        assert len(door.sent) == 2


@in_virtual_time
async def test_identical_calls_share_a_send_in_an_episode_and_not_outside_one(tmp_path):
    async with open_door(tmp_path) as door:
        await asyncio.gather(door.call(), door.call())
        assert len(door.sent) == 2

        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        shared = await asyncio.gather(door.call(), door.call())
        assert (len(door.sent), shared[0].content) == (3, shared[1].content)

        door.gateway.provider.detach()
        await door.call()
        assert len(door.sent) == 4


@in_virtual_time
async def test_a_send_is_finished_and_stored_when_its_caller_leaves(tmp_path):
    async with open_door(tmp_path) as door:
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        leaving = asyncio.create_task(door.call("paid for"))
        await asyncio.sleep(0.05)
        leaving.cancel()
        await asyncio.sleep(1)
        again = await door.call("paid for")

    assert json.loads(again.json()["choices"][0]["message"]["content"]) == {"echo": "paid for"}
    assert len(door.sent) == 1


def test_the_journal_is_bounded_in_size_and_age(tmp_path):
    time = [0]
    journal = Journal(State(tmp_path), lambda: time[0], max_bytes=25)
    for request in "abc":
        journal.store(request, "episode", Reply(200, {}, b"0123456789"))

    def kept():
        return [request for request in "abc" if journal.replay(request, "episode")]

    assert kept() == ["b", "c"]
    time[0] = 7 * 86_400
    assert kept() == []


def test_storing_an_answer_takes_no_more_work_in_a_full_journal(tmp_path):
    state = State(tmp_path)
    journal, steps = Journal(state, lambda: 0, max_bytes=5000), []
    state.db.set_progress_handler(lambda: steps.append(1), 1)
    work = []
    for request in range(600):
        steps.clear()
        journal.store(str(request), "episode", Reply(200, {}, b"0123456789"))
        work.append(len(steps))

    assert work[-1] < 3 * work[1]
