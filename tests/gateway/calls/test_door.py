import asyncio
import json

import httpx
import pytest

from gateway.settings import DAY
from tests.support.scripted_provider import KEY, cut_off, error, too_large
from tests.support.virtual_time import in_virtual_time, now, open_door

SSE = {"content-type": "text/event-stream"}


def outcome(response):
    return response.status_code, response.headers["x-gateway-outcome"]


def event(text, finish=None):
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish}
    return f"data: {json.dumps({'choices': [choice]})}\n\n".encode()


def trickle(*pieces, headers=None, then=None):
    async def body():
        for piece in pieces:
            yield piece
            await asyncio.sleep(1)
        if then:
            raise then

    return httpx.Response(200, headers=headers, content=body())


@in_virtual_time
async def test_calls_wait_in_order_for_the_window_and_for_each_other(tmp_path):
    async with open_door(tmp_path) as door:
        replies = await asyncio.gather(*(door.call(str(n)) for n in range(25)))

    assert {outcome(reply) for reply in replies} == {(200, "ok")}
    assert [s.request["messages"][0]["content"] for s in door.sent] == [str(n) for n in range(25)]
    assert door.send_times[:3] == [0, 0.1, 0.2]
    assert (door.send_times[12], door.send_times[24]) == (60.1, 120.2)


@in_virtual_time
async def test_the_window_outlasts_a_restart(tmp_path):
    async with open_door(tmp_path, limit_calls=1) as door:
        await door.call()
        await door.restart()
        await door.call()

    assert door.send_times == [0, 60.1]


@in_virtual_time
async def test_a_caller_that_leaves_while_waiting_costs_nothing(tmp_path):
    async with open_door(tmp_path, limit_calls=1) as door:
        await door.call()
        leaving = asyncio.create_task(door.call("leaves"))
        await asyncio.sleep(30)
        leaving.cancel()
        await door.call("stays")

    assert door.send_times == [0, 60.1]
    assert door.sent[1].request["messages"][0]["content"] == "stays"


@in_virtual_time
async def test_a_short_pause_is_waited_out_by_everyone(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [error(429, retry_after=30)]
        replies = await asyncio.gather(door.call("a"), door.call("b"))

    assert [outcome(reply) for reply in replies] == [(200, "ok")] * 2
    assert door.send_times == [0, 30.1, 30.2]


@pytest.mark.parametrize(
    ("max_hold", "pause", "sends"), [(120, 10, 3), (120, 70, 2), (120, 121, 1), (0, 1, 1)]
)
@in_virtual_time
async def test_a_call_is_held_within_its_limits_then_told_the_truth(
    tmp_path, max_hold, pause, sends
):
    async with open_door(tmp_path, max_hold_seconds=max_hold) as door:
        door.otherwise = error(429, retry_after=pause)
        reply = await door.call()

    assert (outcome(reply), len(door.sent)) == ((429, "rate_limited"), sends)
    assert (reply.headers["retry-after"], reply.headers["x-should-retry"]) == (str(pause), "false")


@in_virtual_time
async def test_a_pause_outlasts_a_restart_and_lasts_a_day_at_most(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [error(429, retry_after=10 * 86_400)]
        await door.call()
        await door.restart()
        await asyncio.sleep(86_000)
        assert (outcome(await door.call()), len(door.sent)) == ((429, "quota_exhausted"), 1)
        await asyncio.sleep(401)
        assert outcome(await door.call()) == (200, "ok")


@in_virtual_time
async def test_a_pause_with_no_named_end_grows_with_repeats_and_starts_over_after_success(tmp_path):
    async with open_door(tmp_path, max_hold_seconds=0) as door:
        door.script = [error(429), error(429), error(429), None, error(429)]
        waits = []
        for _ in range(5):
            waits.append(int((await door.call()).headers.get("retry-after", 0)))
            await asyncio.sleep(waits[-1] + 1)

    assert waits == [15, 30, 60, 0, 15]


@pytest.mark.parametrize(
    ("reply", "kind", "sends"),
    [(error(401), "auth", 1), (error(404), "misconfigured", 1), (error(502), "unavailable", 3)],
)
@in_virtual_time
async def test_a_breaker_ends_by_itself_and_admits_one_trial(tmp_path, reply, kind, sends):
    async with open_door(tmp_path, limit_concurrency=5) as door:
        door.otherwise = reply
        await door.call()
        refused = await door.call()
        assert (outcome(refused), len(door.sent)) == ((503, kind), sends)

        await asyncio.sleep(int(refused.headers["retry-after"]) + 1)
        await asyncio.gather(*(door.call() for _ in range(5)))
        assert len(door.sent) == sends + 1

        door.otherwise = None
        await asyncio.sleep(3600)
        assert outcome(await door.call()) == (200, "ok")


@in_virtual_time
async def test_resume_ends_a_pause_at_once_and_for_good(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [error(402)]
        await door.call()
        await door.http.post("/admin/resume", json={})
        await door.restart()

        assert outcome(await door.call()) == (200, "ok")


@pytest.mark.parametrize(
    ("script", "expected", "sends"),
    [
        ([cut_off()], (200, "ok"), 2),
        ([cut_off(), cut_off()], (502, "bad_output"), 2),
        ([too_large()], (422, "rejected"), 1),
        ([error(502)], (200, "ok"), 2),
    ],
)
@in_virtual_time
async def test_only_what_can_get_better_is_sent_again(tmp_path, script, expected, sends):
    async with open_door(tmp_path) as door:
        door.script = list(script)

        assert (outcome(await door.call()), len(door.sent)) == (expected, sends)
        assert outcome(await door.call()) == (200, "ok")


@in_virtual_time
async def test_the_day_cap_counts_any_24_hours_and_no_resume_lifts_it(tmp_path):
    async with open_door(tmp_path, limit_calls_per_day=2) as door:
        for _ in range(2):
            await door.call()
            await asyncio.sleep(3600)
        await door.http.post("/admin/resume", json={})
        await door.restart()
        refused = await door.call()
        assert (outcome(refused), len(door.sent)) == ((429, "quota_exhausted"), 2)
        assert int(refused.headers["retry-after"]) == 22 * 3600

        await asyncio.sleep(22 * 3600)
        assert outcome(await door.call()) == (200, "ok")


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("first_reply", [None, error(429, retry_after=50)])
@in_virtual_time
async def test_a_clock_set_back_blocks_for_no_more_than_a_window(tmp_path, first_reply, restart):
    async with open_door(tmp_path, limit_calls=1, max_hold_seconds=0) as door:
        door.script = [first_reply]
        await door.call()
        door.clock_step = -3600
        if restart:
            await door.restart()
        while (await door.call()).status_code == 429:
            await asyncio.sleep(1)

    assert 60 <= door.send_times[1] <= 112


@in_virtual_time
async def test_a_clock_that_is_ahead_during_a_send_blocks_for_no_more_than_a_window(tmp_path):
    async with open_door(tmp_path, limit_calls=1) as door:
        door.script = [lambda _: setattr(door, "clock_step", 3600)]
        await door.call()
        door.clock_step = 0
        await door.call()

    assert 60 <= door.send_times[1] <= 62


@in_virtual_time
async def test_a_stream_that_its_caller_leaves_counts_for_one_day_and_no_longer(tmp_path):
    async with open_door(tmp_path, limit_calls_per_day=1) as door:
        door.latency = 5
        leaving = asyncio.create_task(door.call(stream=True))
        await asyncio.sleep(1)
        leaving.cancel()
        await asyncio.sleep(DAY - 3600)
        same_day = await door.call()
        await asyncio.sleep(DAY)

        assert (outcome(same_day)[1], outcome(await door.call())[1]) == ("quota_exhausted", "ok")


@in_virtual_time
async def test_a_clock_set_forward_lets_one_extra_window_through_and_no_more(tmp_path):
    async with open_door(tmp_path, limit_calls=2) as door:
        calls = asyncio.gather(*(door.call() for _ in range(6)))
        await asyncio.sleep(5)
        door.clock_step = 3600
        await calls

    assert [time < 60 for time in door.send_times] == [True] * 4 + [False] * 2


@pytest.mark.parametrize(
    "reply",
    [
        lambda _: trickle(*[b" \n"] * 10_000),
        lambda _: trickle(b'{"choi', then=httpx.ReadError("reset")),
        lambda _: trickle(*[b" " * 2**20] * 17),
    ],
    ids=["endless padding", "reset", "too large"],
)
@in_virtual_time
async def test_the_slot_comes_back_after_a_reply_that_never_completes(tmp_path, reply):
    async with open_door(tmp_path, max_hold_seconds=0) as door:
        door.script = [reply]
        broken, following = await asyncio.gather(door.call(), door.call())

        assert (outcome(broken), outcome(following)) == ((503, "unavailable"), (200, "ok"))
        assert now() < 301


@in_virtual_time
async def test_the_caller_hears_that_an_answer_took_too_long(tmp_path):
    async with open_door(tmp_path) as door:
        door.latency = 301
        failure = (await door.call()).json()["error"]

    assert (failure["cause"], failure["scope"], len(door.sent)) == ("too_slow", "global", 1)


@in_virtual_time
async def test_a_stream_is_relayed_whole_and_holds_its_slot_to_the_end(tmp_path):
    body = event('{"echo": ') + event('"ä"}', "stop") + b"data: [DONE]\n\n"
    async with open_door(tmp_path) as door:
        door.script = [trickle(b": wait\n\n", body[:30], body[30:], headers=SSE)]
        streamed, _ = await asyncio.gather(door.call(stream=True), door.call())

    assert (outcome(streamed), streamed.content) == ((200, "ok"), body)
    assert door.send_times == [0, 2.1]


@in_virtual_time
async def test_an_error_as_the_first_event_gets_its_true_status(tmp_path):
    async with open_door(tmp_path, max_hold_seconds=0) as door:
        door.script = [trickle(b': wait\n\ndata: {"error": {"code": 429}}\n\n', headers=SSE)]

        assert outcome(await door.call(stream=True)) == (429, "rate_limited")


@in_virtual_time
async def test_an_error_in_mid_stream_pauses_and_reaches_the_caller_without_the_key(tmp_path):
    late = json.dumps({"error": {"code": 429, "message": f"Slow down, {KEY}"}})
    async with open_door(tmp_path) as door:
        door.script = [trickle(event("{"), f"data: {late}\n\n".encode(), headers=SSE)]
        streamed = await door.call(stream=True)
        await door.call()

    last = json.loads(streamed.text.strip().rpartition("data: ")[2])
    assert (last["error"]["class"], KEY in streamed.text) == ("rate_limited", False)
    assert door.send_times == [0, 16.1]


@in_virtual_time
async def test_embeddings_need_no_slot_and_pass_during_a_pause(tmp_path):
    async with open_door(tmp_path, limit_calls=1) as door:
        door.script = [error(402), httpx.Response(200, json={"data": []})]
        await door.call()
        embedded = await door.http.post("/v1/embeddings", json={"input": "text"})

    assert (outcome(embedded), door.send_times) == ((200, "ok"), [0, 0.1])


@in_virtual_time
async def test_callers_past_the_limit_are_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr("gateway.calls.door.MAX_CALLERS", 3)
    async with open_door(tmp_path) as door:
        replies = await asyncio.gather(*(door.call() for _ in range(4)))

    assert [outcome(reply) for reply in replies] == [(200, "ok")] * 3 + [(503, "busy")]


@in_virtual_time
async def test_an_unwritable_state_file_stops_sends_is_named_and_recovers(tmp_path):
    async with open_door(tmp_path) as door:
        door.gateway.state.db.execute("PRAGMA query_only = ON")
        refused = await door.call()
        assert (outcome(refused), door.sent) == ((503, "state_unavailable"), [])
        assert "state.db" in refused.json()["error"]["message"]

        door.gateway.state.db.execute("PRAGMA query_only = OFF")
        door.gateway.state.check(now())
        assert outcome(await door.call()) == (200, "ok")


@in_virtual_time
async def test_a_lost_state_file_does_not_reset_the_limit(tmp_path, caplog):
    async with open_door(tmp_path) as door:
        await door.kill()
        (tmp_path / "state.db").unlink()
        door.start()
        await door.call()

    assert door.send_times == [60]
    assert "state file was missing" in caplog.text
