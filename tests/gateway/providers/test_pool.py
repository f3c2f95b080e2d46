import asyncio

import pytest
from starlette.responses import JSONResponse

from gateway.calls.call import EpisodeCalls
from gateway.failure import Cause, Failure, Kind
from gateway.providers.pool import Offer, choose, common_refusal
from tests.support.scripted_provider import chat, echo, error, prose, too_large
from tests.support.virtual_time import in_virtual_time, key_of, open_pool

SHORT = Failure(Kind.RATE_LIMITED, "short", retry_after=20)
LONG = Failure(Kind.RATE_LIMITED, "long", retry_after=100)
SPENT = Failure(Kind.QUOTA_EXHAUSTED, "spent", retry_after=7200)
AUTH = Failure(Kind.AUTH, "auth", retry_after=60)
DOWN = Failure(Kind.UNAVAILABLE, "down", retry_after=30)
LARGE = Failure(Kind.REJECTED, "large", cause=Cause.TOO_LARGE)
PLAIN = Failure(Kind.UNAVAILABLE, "plain", cause=Cause.UNEXPLAINED)


@pytest.mark.parametrize(
    ("first", "second", "chosen"),
    [
        ({}, {}, "first"),
        ({"wait": 60}, {}, "first"),
        ({"wait": 20, "refusal": SHORT}, {}, "first"),
        ({"wait": 100, "refusal": LONG}, {}, "second"),
        ({"wait": 20, "refusal": SPENT}, {}, "second"),
        ({"wait": 3000, "window_seconds": 3600}, {}, "second"),
        ({"wait": 50, "window_seconds": 5}, {}, "second"),
        ({"refusal": AUTH, "is_final": True}, {"wait": 3000}, "second"),
        ({"is_unreliable": True}, {"wait": 30}, "second"),
        ({"is_unreliable": True}, {"refusal": SPENT, "is_final": True}, "first"),
        ({"wait": 110, "refusal": LONG}, {"wait": 100, "refusal": LONG}, "second"),
    ],
)
def test_the_first_that_can_take_the_call_within_its_window_gets_it(first, second, chosen):
    offers = {"first": first, "second": second}

    offer = choose([Offer(name, **{"window_seconds": 60} | o) for name, o in offers.items()])

    assert offer.provider == chosen


@pytest.mark.parametrize(
    ("refusals", "message", "cause"),
    [
        ([SPENT, LONG], "long", None),
        ([AUTH, SPENT], "spent", None),
        ([SPENT, DOWN], "down", None),
        ([AUTH, AUTH], "auth", None),
        ([LARGE, LARGE], "large", "too_large"),
        ([LARGE, SPENT], "spent", "too_large"),
        ([SPENT, PLAIN], "plain", "unexplained"),
    ],
)
def test_what_the_caller_hears_when_all_refuse(refusals, message, cause):
    refusal = common_refusal(refusals)

    assert (refusal.message, refusal.cause) == (message, cause)


TWO = {"a": "", "b": ""}


def source(reply):
    return reply.status_code, reply.headers.get("x-gateway-provider")


@in_virtual_time
async def test_a_full_window_is_waited_for_and_a_spent_day_is_not(tmp_path):
    async with open_pool(tmp_path, {"a": "calls = 1\ncalls_per_day = 2", "b": ""}) as door:
        replies = await asyncio.gather(*(door.call(str(n)) for n in range(3)))

    assert [source(reply) for reply in replies] == [(200, "a"), (200, "a"), (200, "b")]
    assert door.send_times == [0, 60.1, 60.1]


@pytest.mark.parametrize("max_hold", [0, 120])
@pytest.mark.parametrize(
    "reply",
    [error(401), error(402), error(404), error(429, retry_after=600), error(502), too_large()],
)
@in_virtual_time
async def test_a_call_fails_over_at_once(tmp_path, reply, max_hold):
    async with open_pool(tmp_path, TWO, max_hold_seconds=max_hold) as door:
        door.gateway.provider.attach(calls := EpisodeCalls("episode", "id"))
        door.always["a"] = reply

        assert source(await door.call()) == (200, "b")
        assert (door.send_times, calls.failure) == ([0, 0.1], None)
        assert door.gateway.pool.refusal() is door.gateway.pool.pause is None


@in_virtual_time
async def test_one_short_pause_is_waited_out_and_the_second_is_not(tmp_path):
    async with open_pool(tmp_path, TWO) as door:
        door.always["a"] = error(429, retry_after=10)
        await door.call()

    assert (door.route, door.send_times) == ("aab", [0, 10.1, 10.2])


@in_virtual_time
async def test_callers_see_a_pause_only_when_all_are_paused_also_after_a_restart(tmp_path):
    async with open_pool(tmp_path, TWO | {"c": ""}) as door:
        door.script = [error(429, retry_after=9000), error(429, retry_after=600), error(401)]
        first = await door.call()
        await door.restart()
        door.script = [error(401)]
        second = await door.call()
        await asyncio.sleep(601)
        assert source(await door.call()) == (200, "b")

    assert {(r.status_code, r.headers["retry-after"]) for r in (first, second)} == {(429, "600")}
    assert door.route == "abccb"


@in_virtual_time
async def test_each_gets_its_own_key_model_and_extra_body_and_every_key_is_masked(tmp_path):
    entries = {"a": 'model = "one"\nextra_body = { provider = { order = "x" } }', "b": ""}
    async with open_pool(tmp_path, entries) as door:
        door.script = [error(402), JSONResponse(echo(chat(key_of("a") + key_of("b"))))]
        reply = await door.call(provider={"order": "y", "own": 1})

    assert [(s.key, s.request["model"], s.request["provider"]) for s in door.sent] == [
        (key_of("a"), "one", {"order": "x", "own": 1}),
        (key_of("b"), "simulated", {"order": "y", "own": 1}),
    ]
    assert (reply.status_code, "secret" in reply.text) == (200, False)


@in_virtual_time
async def test_a_replayed_answer_names_the_provider_that_gave_it(tmp_path):
    async with open_pool(tmp_path, TWO) as door:
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        door.script = [error(402)]

        assert [source(await door.call()) for _ in range(2)] == [(200, "b")] * 2
        assert door.route == "ab"


@in_virtual_time
async def test_a_call_too_large_for_one_goes_to_another_or_is_refused_with_no_send(tmp_path):
    entries = {"a": "tokens_per_minute = 2000", "b": "tokens_per_minute = 9000\ncalls_per_day = 1"}
    async with open_pool(tmp_path, entries) as door:
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        replies = [await door.call("x" * size) for size in (90_000, 20_000, 20_001, 100)]

    refusals = [(r.json()["error"]["class"], r.json()["error"]["cause"]) for r in replies[::2]]
    assert refusals == [("rejected", "too_large"), ("quota_exhausted", "too_large")]
    assert door.route == "ba"


@in_virtual_time
async def test_the_minutes_tokens_hold_with_whole_budgets_and_across_a_restart(tmp_path):
    async with open_pool(tmp_path, {"a": "tokens_per_minute = 8000"}) as door:
        await asyncio.gather(*(door.call(str(n), max_tokens=3000) for n in range(2)))
        await door.restart()
        await door.call(max_tokens=16_384)

    assert door.send_times == [0, 0.1, 60.2]
    assert 7900 < door.sent[2].request["max_tokens"] < 8000


@in_virtual_time
async def test_the_days_tokens_count_as_reported_and_are_never_passed(tmp_path):
    def costly(request):
        return JSONResponse(echo(request) | {"usage": {"prompt_tokens": 900}})

    async with open_pool(tmp_path, {"a": "tokens_per_day = 3000", "b": ""}) as door:
        door.otherwise = costly
        for _ in range(4):
            await door.call(max_tokens=900)
        assert door.statuses()[0].limits.tokens_left_today == 300
        await asyncio.sleep(86_400)
        await door.call(max_tokens=900)

    assert door.route == "aaaba"


@in_virtual_time
async def test_a_call_that_waits_for_one_provider_does_not_hold_up_anothers(tmp_path):
    async with open_pool(tmp_path, {"a": "calls = 1\ntokens_per_minute = 999", "b": ""}) as door:
        await asyncio.gather(door.call("1"), door.call("2"), door.call("x" * 9000))

    assert (door.route, door.send_times) == ("aba", [0, 0, 60.1])


@pytest.mark.parametrize("reply", [prose(), error(400)])
@in_virtual_time
async def test_a_useless_provider_costs_no_call_its_answer_and_is_set_aside(tmp_path, reply):
    async with open_pool(tmp_path, TWO) as door:
        door.always["a"] = reply
        replies = [await door.call(str(n)) for n in range(6)]

    assert ({source(reply) for reply in replies}, door.route) == ({(200, "b")}, "ababababbb")


@in_virtual_time
async def test_a_standalone_call_can_name_its_provider(tmp_path):
    async with open_pool(tmp_path, TWO) as door:
        door.always["b"] = error(402)
        replies = [
            await door.http.post(
                "/v1/chat/completions",
                json=chat(),
                headers={"x-gateway-standalone": "true", "x-gateway-provider": name},
            )
            for name in ("b", "nobody")
        ]

    assert ([reply.status_code for reply in replies], door.route) == ([429, 400], "b")
