import asyncio
import ssl

import httpx
import pytest

from tests.support.scripted_provider import error
from tests.support.virtual_time import in_virtual_time, open_door

MODELS = httpx.Response(200, json={"data": []})


def unreachable(_):
    raise httpx.ConnectError("refused")


@in_virtual_time
async def test_openrouter_is_asked_about_the_key_and_tells_the_days_remainder(tmp_path):
    quota = {"used": 8, "limit": 50, "remaining": 42}
    async with open_door(tmp_path, provider_base_url="https://openrouter.ai/api/v1") as door:
        door.script = [httpx.Response(200, json={"data": {"free_model_daily_requests": quota}})]
        await door.first.probe.probe()

        quota = door.first.probe.free_quota
        assert (door.sent[0].path, quota.limit, quota.left) == ("/api/v1/key", 50, 42)
        assert door.first.gate.key_accepted


@in_virtual_time
async def test_a_good_probe_does_not_clear_misconfigured(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [error(404), MODELS]
        await door.call()
        await door.first.probe.probe()

        assert door.first.gate.breaker.kind == "misconfigured"


@in_virtual_time
async def test_a_key_that_is_good_for_chat_alone_is_not_locked_out_by_the_probe(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = lambda request: None if request else error(401)
        probing = asyncio.create_task(door.first.probe.keep_probing())
        statuses = []
        for _ in range(30):
            await asyncio.sleep(50)
            statuses.append((await door.call()).status_code)
        probing.cancel()

    assert statuses == [503] + [200] * 29


@in_virtual_time
async def test_a_provider_that_was_down_at_the_start_is_found_again(tmp_path):
    async with open_door(tmp_path) as door:
        door.script, door.otherwise = [error(502)], MODELS
        probing = asyncio.create_task(door.first.probe.keep_probing())
        await asyncio.sleep(1)
        assert door.first.probe.outage
        await asyncio.sleep(10)
        probing.cancel()

        assert (door.first.probe.outage, door.first.gate.key_accepted) == (None, True)


@pytest.mark.parametrize(
    ("reply", "outages"),
    [
        (httpx.Response(200, json={}), [False, False]),
        (error(400), [False, False]),
        (error(500), [True, False]),
        (unreachable, [True, True]),
    ],
)
@in_virtual_time
async def test_only_a_provider_that_is_silent_keeps_the_gateway_unready(tmp_path, reply, outages):
    async with open_door(tmp_path) as door:
        door.otherwise = reply
        probing = asyncio.create_task(door.first.probe.keep_probing())
        for outage in outages:
            await asyncio.sleep(200)
            assert bool(door.first.probe.outage) == outage
        probing.cancel()


@in_virtual_time
async def test_an_error_that_httpx_does_not_translate_is_an_outage_like_any_other(tmp_path):
    def broken_tls(_):
        raise ssl.SSLError("bad record mac")

    async with open_door(tmp_path) as door:
        door.script = [broken_tls]
        await door.first.probe.probe()

        assert "SSLError" in door.first.probe.outage.message


@in_virtual_time
async def test_a_short_window_does_not_make_the_probe_more_frequent(tmp_path):
    async with open_door(tmp_path, limit_window_seconds=1) as door:
        door.otherwise = MODELS
        probing = asyncio.create_task(door.first.probe.keep_probing())
        await asyncio.sleep(400)
        probing.cancel()

    assert door.send_times == [0, 300.1]
