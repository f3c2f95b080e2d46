import asyncio

import pytest

from tests.support.scripted_provider import cut_off, error, prose
from tests.support.virtual_time import in_virtual_time, open_door


async def classes(door, texts, **fields):
    return [(await door.call(text, **fields)).headers["x-gateway-outcome"] for text in texts]


@pytest.mark.parametrize(("reply", "sends"), [(prose(), 8), (error(400), 4)])
@in_virtual_time
async def test_a_model_that_spoils_four_requests_is_set_aside_by_name(tmp_path, reply, sends):
    async with open_door(tmp_path) as door:
        door.otherwise = reply

        assert (await classes(door, "abcdef"))[3:] == ["misconfigured"] * 3
        assert len(door.sent) == sends
        assert "simulated" in (await door.call()).json()["error"]["message"]
        assert not door.statuses()[0].usable


@in_virtual_time
async def test_its_trials_take_little_of_a_day(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = prose()
        for run in range(96):
            await classes(door, [f"{run}{note}" for note in "abcd"])
            await asyncio.sleep(900)

    assert len(door.sent) <= 18


@in_virtual_time
async def test_bad_notes_among_good_ones_and_their_retries_stop_nothing(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = lambda r: prose() if r["messages"][0]["content"].isupper() else None

        assert "misconfigured" not in await classes(door, "ABCxDEFyABCDEFz")


@in_virtual_time
async def test_answers_that_are_cut_off_do_not_count(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = cut_off()

        assert await classes(door, "abcde", temperature=0) == ["bad_output"] * 5
        assert len(door.sent) == 5


@in_virtual_time
async def test_good_prose_for_another_caller_does_not_redeem_the_model(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = prose()
        for text in "abcd":
            await door.call("Tell me a story.", response_format=None)
            await door.call(text)

        assert door.gateway.pool.refusal().kind == "misconfigured"
