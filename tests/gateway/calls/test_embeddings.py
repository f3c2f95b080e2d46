import asyncio

import httpx
import pytest

from gateway.calls.call import EpisodeCalls
from tests.support.scripted_provider import error
from tests.support.virtual_time import in_virtual_time, open_door


def at_most_ten(request):
    if len(texts := request["input"]) > 10:
        return error(400, "batch size is invalid, it should not be larger than 10.: input.contents")
    data = [{"index": index, "embedding": [int(text)]} for index, text in enumerate(texts)]
    return httpx.Response(200, json={"data": data[::-1], "usage": {"prompt_tokens": len(texts)}})


async def embed(door, count=1, **headers):
    body = {"model": "e", "input": [str(number) for number in range(count)]}
    return await door.http.post("/v1/embeddings", json=body, headers=headers)


@in_virtual_time
async def test_a_short_pause_holds_embeddings_and_leaves_chat_alone(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [error(429, retry_after=30), None, at_most_ten, at_most_ten]
        first = asyncio.create_task(embed(door))
        await asyncio.sleep(1)
        replies = await asyncio.gather(first, embed(door), door.call())

    assert [reply.status_code for reply in replies] == [200] * 3
    assert door.send_times == [0, 1, 30.1, 30.1]


@in_virtual_time
async def test_a_long_pause_of_embeddings_outlasts_a_restart(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [error(429, retry_after=600)]
        await embed(door)
        await door.restart()

        assert ((await embed(door)).status_code, len(door.sent)) == (429, 1)
        assert (await door.call()).status_code == 200


@in_virtual_time
async def test_an_embedding_that_may_be_a_searchs_does_not_end_the_episode(tmp_path):
    async with open_door(tmp_path) as door:
        door.gateway.provider.attach(calls := EpisodeCalls("episode", "id"))
        door.script = [error(429, retry_after=600)]
        await embed(door)

        assert ((await door.call()).status_code, calls.failure) == (200, None)
        assert calls.possible_failure.kind == "rate_limited"


@pytest.mark.parametrize(
    ("headers", "ends"), [({"x-gateway-episode": "id"}, True), ({}, False)], ids=["own", "other"]
)
@in_virtual_time
async def test_only_its_own_embedding_ends_a_named_episode(tmp_path, headers, ends):
    async with open_door(tmp_path) as door:
        door.gateway.provider.attach(calls := EpisodeCalls("episode", "id", named=True))
        door.script = [error(402)]
        await embed(door, **headers)

    assert (bool(calls.failure), bool(calls.refusal), calls.possible_failure) == (ends, ends, None)


@in_virtual_time
async def test_a_batch_limit_is_learned_once_and_the_caller_sees_one_reply(tmp_path):
    async with open_door(tmp_path, max_hold_seconds=0) as door:
        door.otherwise = at_most_ten
        reply = (await embed(door, 25)).json()
        await door.restart()
        await embed(door, 11)

    assert reply["data"] == [{"index": n, "embedding": [n]} for n in range(25)]
    assert reply["usage"]["prompt_tokens"] == 25
    assert [len(sent.request["input"]) for sent in door.sent] == [25, 10, 10, 5, 10, 1]
