import asyncio
import json
from pathlib import Path

import httpx
import pytest

from gateway.calls.call import EpisodeCalls
from gateway.settings import DAY
from tests.support.scripted_provider import chat, error
from tests.support.virtual_time import EPOCH, in_virtual_time, open_door

SAMPLES = json.loads((Path(__file__).parents[2] / "data/provider-replies.json").read_text())
STANDALONE = {"x-gateway-standalone": "true"}


def day(door):
    limits = door.statuses()[0].limits
    return limits.calls_per_day, limits.calls_left_today


def day_spent(limit):
    return error(429, f"Requests per day (RPD): Limit {limit}, Used {limit}.", retry_after=7200)


@pytest.mark.parametrize(
    ("sample_id", "calls", "tokens", "out_of_credit"),
    [
        ("or-429-day-nested-headers", 50, None, False),
        ("gem-429-day-misleading-delay", 20, None, False),
        ("groq-429-tpd", None, 100_000, False),
        ("or-429-minute-nested-headers", None, None, False),
        ("oai-429-insufficient-quota", None, None, True),
        ("ds-402-balance", None, None, True),
    ],
)
@in_virtual_time
async def test_a_refusal_tells_the_days_quota(tmp_path, sample_id, calls, tokens, out_of_credit):
    [sample] = [sample for sample in SAMPLES if sample["id"] == sample_id]
    async with open_door(tmp_path, max_hold_seconds=0) as door:
        door.script = [httpx.Response(sample["status"], json=sample["body"])]
        await door.call()
        assert door.statuses()[0].out_of_credit == out_of_credit
        await door.restart()

        limits = door.statuses()[0].limits
        assert (limits.calls_per_day, limits.tokens_per_day) == (calls, tokens)


@in_virtual_time
async def test_a_quota_with_no_figure_is_counted_renews_and_goes_when_it_is_outdone(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [None] * 3 + [error(429, "The daily limit is reached.", retry_after=7200)]
        for _ in range(4):
            await door.call()
        assert day(door) == (3, 0)
        assert door.statuses()[0].limits.renews_at == pytest.approx(EPOCH + 7200, abs=1)

        await asyncio.sleep(7201)
        seen = []
        for _ in range(4):
            await door.call()
            seen.append(day(door))

    assert seen == [(3, 2), (3, 1), (3, 0), (None, None)]


@pytest.mark.parametrize(("model", "expected"), [("m:free", (50, 41)), ("m", (None, None))])
@in_virtual_time
async def test_openrouters_free_quota_binds_free_models_only(tmp_path, model, expected):
    quota = {"used": 8, "limit": 50, "remaining": 42}
    async with open_door(tmp_path) as door:
        door.script = [httpx.Response(200, json={"data": {"free_model_daily_requests": quota}})]
        await door.first.probe.probe()
        await asyncio.sleep(1)
        await door.call(model=model)

        assert day(door) == expected


@pytest.mark.parametrize("is_learned", [False, True])
@in_virtual_time
async def test_the_reserve_is_left_to_calls_outside_an_episode(tmp_path, is_learned):
    cap = None if is_learned else 5
    async with open_door(tmp_path, limit_calls_per_day=cap, limit_reserve_per_day=2) as door:
        if is_learned:
            door.script = [day_spent(5)]
            await door.call()
            await asyncio.sleep(7201)
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        assert day(door) == (3, 3)

        own = [(await door.call(text)).headers["x-gateway-outcome"] for text in "abcd"]
        others = [
            await door.http.post("/v1/chat/completions", json=chat(), headers=STANDALONE)
            for _ in range(2)
        ]

        assert own == ["ok", "ok", "ok", "quota_exhausted"]
        assert [reply.status_code for reply in others] == [200, 200]
        assert (day(door), door.gateway.pool.pause.kind) == ((3, 0), "quota_exhausted")


@in_virtual_time
async def test_the_calls_kept_for_questions_are_spent_as_the_day_ends_and_show_a_raise(tmp_path):
    async with open_door(tmp_path) as door:

        async def answered(texts):
            return sum([(await door.call(text)).is_success for text in texts])

        door.script = [day_spent(8)]
        await door.call()
        await asyncio.sleep(7201)
        door.gateway.pool.note_question()
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        assert await answered("abcd") == 3

        await asyncio.sleep(DAY - 1000)
        door.gateway.provider.attach(EpisodeCalls("later", "id"))
        assert await answered("efghijk") == 7
        await asyncio.sleep(2000)
        assert await answered("lmnopqrstu") == 10


@in_virtual_time
async def test_calls_under_way_count_against_the_day_cap(tmp_path):
    async with open_door(tmp_path, limit_calls_per_day=2, limit_concurrency=3) as door:
        replies = await asyncio.gather(*(door.call(text) for text in "abc"))

    assert sorted(reply.status_code for reply in replies) == [200, 200, 429]


@pytest.mark.parametrize(("ours", "calls_to_pass_it"), [(3, 1), (0, 4)])
@in_virtual_time
async def test_after_resume_a_quota_that_calls_have_passed_is_gone(
    tmp_path, ours, calls_to_pass_it
):
    async with open_door(tmp_path) as door:
        door.script = [None] * ours + [day_spent(3)]
        for _ in range(ours + 1):
            await door.call()
        await door.http.post("/admin/resume", json={})
        await asyncio.sleep(1)
        assert day(door) == (3, 3)

        for _ in range(calls_to_pass_it):
            await door.call()
        assert day(door) == (None, None)
        await asyncio.sleep(7200)
        assert day(door) == (None, None)
