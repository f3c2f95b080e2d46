import asyncio

import pytest

from gateway.calls.call import EpisodeCalls
from tests.support.scripted_provider import chat, cut_off, error
from tests.support.virtual_time import in_virtual_time, open_door


@pytest.mark.parametrize(
    ("named", "headers", "status", "calls_seen"),
    [
        (False, {}, 200, 1),
        (False, {"x-gateway-standalone": "true"}, 200, 0),
        (False, {"x-gateway-episode": "id"}, 200, 1),
        (True, {}, 200, 0),
        (True, {"x-gateway-episode": "id"}, 200, 1),
        (True, {"x-gateway-episode": "ended"}, 503, 0),
    ],
)
@in_virtual_time
async def test_a_calls_headers_say_whose_it_is(tmp_path, named, headers, status, calls_seen):
    async with open_door(tmp_path) as door:
        door.gateway.provider.attach(calls := EpisodeCalls("episode", "id", named=named))
        reply = await door.http.post("/v1/chat/completions", json=chat(), headers=headers)

    assert (reply.status_code, calls.calls_seen) == (status, calls_seen)


@in_virtual_time
async def test_only_sends_that_the_text_may_have_spoiled_count_as_failed(tmp_path):
    async with open_door(tmp_path) as door:
        door.gateway.provider.attach(calls := EpisodeCalls("episode", "id"))
        door.script = [error(502), cut_off(), None, error(400)]
        await door.call("a")
        await door.call("b")

    assert (calls.provider_calls, calls.failed_calls) == (4, 2)
    assert calls.provider_tokens >= 10


@in_virtual_time
async def test_a_plain_400_is_not_resent_and_stops_no_other_call(tmp_path):
    async with open_door(tmp_path) as door:
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        door.script = [error(400)]
        refused, other = await asyncio.gather(door.call("a"), door.call("b"))

    said = refused.json()["error"]
    assert (said["class"], said["cause"]) == ("unavailable", "unexplained")
    assert (other.status_code, len(door.sent)) == (200, 2)
