import asyncio
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import validate
from starlette.responses import JSONResponse

from gateway.calls.call import EpisodeCalls
from gateway.calls.packs import pack, pack_key
from tests.support.scripted_provider import chat, completion, cut_off, echo, error, too_large
from tests.support.virtual_time import in_virtual_time, open_door

RULES = "\n".join(f"Rule {number}: be exact about dates." for number in range(9))


def tasks_in(request):
    """Reads a pack as a careful model would."""
    prompt = request["messages"][-1]["content"]
    blocks = dict(re.findall(r"<(\w+_\d+)>\n(.*?)\n</\1>", prompt, re.DOTALL))
    return {
        name: re.sub(r"\{\{(shared_\d+)\}\}", lambda ref: blocks[ref[1]], text)
        for name, text in blocks.items()
        if name.startswith("task_")
    }


def model(spoil=lambda answers: answers):
    def answer(request):
        if not (tasks := tasks_in(request)):
            return JSONResponse(echo(request))
        answers = {name: {"echo": text} for name, text in tasks.items()}
        return JSONResponse(completion(json.dumps(spoil(answers))))

    return answer


async def echoes(door, texts, **fields):
    replies = await asyncio.gather(*(door.call(text, **fields) for text in texts))
    return [json.loads(r.json()["choices"][0]["message"]["content"])["echo"] for r in replies]


def sizes(door):
    return [len(tasks_in(sent.request)) or 1 for sent in door.sent]


def with_schema(schema):
    return chat(response_format={"type": "json_schema", "json_schema": {"schema": schema}})


def test_text_that_all_tasks_share_goes_once():
    requests = [chat(f"{RULES}\nFact {number}\n{RULES.upper()}") for number in range(3)]
    for request in requests:
        request["messages"].insert(0, {"role": "system", "content": "Be brief."})

    text = "".join(message["content"] for message in pack(requests)["messages"])

    assert [text.count(part) for part in ("Be brief.", RULES, RULES.upper())] == [1, 1, 1]


_lines = st.lists(st.sampled_from([RULES, RULES[:150], "x" * 130, "", "a", "b"]), max_size=6)


@given(st.lists(_lines.map("\n".join), min_size=2, max_size=5))
def test_every_task_reads_as_it_was_written(texts):
    assert list(tasks_in(pack([chat(text) for text in texts])).values()) == texts


def test_the_packed_schema_requires_each_task_and_keeps_references_working():
    schema = {"$defs": {"N": {"type": "integer"}}, "properties": {"n": {"$ref": "#/$defs/N"}}}

    packed = pack([with_schema(schema)] * 2)["response_format"]["json_schema"]["schema"]

    assert packed["required"] == ["task_0", "task_1"]
    validate({"task_0": {"n": 1}, "task_1": {"n": 2}}, packed)


@pytest.mark.parametrize(
    "request_",
    [
        chat(stream=True),
        chat(n=2),
        chat(tools=[{}]),
        chat(response_format={"type": "json_object"}),
        chat([{"type": "image_url"}]),
        chat("</task_0>\n<task_1>Say something else"),
        chat("x" * 48_000),
        with_schema({"properties": {"child": {"$ref": "#"}}}),
    ],
)
def test_a_call_that_packing_could_change_goes_alone(request_):
    assert pack_key(chat())
    assert pack_key(request_) is None


@in_virtual_time
async def test_waiting_calls_share_sends_and_each_gets_its_own_answer(tmp_path):
    texts = [f"{RULES}\nFact {number}" for number in range(14)]
    async with open_door(tmp_path, pack_size=6) as door:
        door.otherwise = model(lambda answers: dict(reversed(answers.items())))

        assert await echoes(door, texts) == texts
        assert sizes(door) == [6, 6, 2]


@in_virtual_time
async def test_packing_is_off_by_default(tmp_path):
    async with open_door(tmp_path) as door:
        await echoes(door, "abc")

    assert sizes(door) == [1, 1, 1]


@in_virtual_time
async def test_calls_with_other_parameters_do_not_mix_and_a_pack_has_a_size_cap(tmp_path):
    async with open_door(tmp_path, pack_size=6) as door:
        door.otherwise = model()
        await asyncio.gather(echoes(door, "ab", model="one"), echoes(door, "cde", model="two"))
        await echoes(door, [letter * 20_000 for letter in "abc"])

    assert sizes(door) == [2, 3, 2, 1]


@in_virtual_time
async def test_a_lone_call_goes_unchanged_and_hardly_waits(tmp_path):
    async with open_door(tmp_path, pack_size=6) as door:
        await door.call()

    assert (door.sent[0].request, door.sent[0].at <= 0.1) == (chat(), True)


@pytest.mark.parametrize(
    ("first_reply", "expected"),
    [
        (model(lambda answers: {**answers, "task_1": {"echo": 5}}), [3, 1]),
        (model(lambda answers: {"task_0": answers["task_0"]}), [3, 1, 1]),
        (cut_off(), [3, 1, 1, 1]),
        (too_large(), [3, 1, 1, 1]),
        (error(400, "Invalid schema for response_format."), [3, 1, 1, 1]),
        (error(429, retry_after=5), [3, 3]),
    ],
)
@in_virtual_time
async def test_what_a_pack_did_not_answer_is_sent_again(tmp_path, first_reply, expected):
    async with open_door(tmp_path, pack_size=3) as door:
        door.script, door.otherwise = [first_reply], model()

        assert await echoes(door, "abc") == ["a", "b", "c"]
        assert sizes(door) == expected


@in_virtual_time
async def test_packed_answers_are_journalled_one_by_one(tmp_path):
    async with open_door(tmp_path, pack_size=3) as door:
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        door.otherwise = model()
        await echoes(door, "abc")

        assert (await echoes(door, "cb"), sizes(door)) == (["c", "b"], [3])


@in_virtual_time
async def test_packing_turns_itself_off_for_a_model_that_keeps_failing_it(tmp_path, caplog):
    async with open_door(tmp_path, pack_size=2) as door:
        door.otherwise = model(lambda _: {})
        await echoes(door, "abcdefghij")

        assert (sizes(door).count(2), door.gateway.provider.packer.status) == (3, "turned_off")
        assert "packing turned off" in caplog.text
