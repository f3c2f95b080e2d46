import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.responses import JSONResponse

from gateway.calls.call import EpisodeCalls
from gateway.providers.classify.mending import mend
from gateway.providers.classify.outcomes import classify
from gateway.providers.classify.output import SCHEMA_SENTENCE, Wanted
from gateway.providers.classify.replies import Reply
from tests.support.scripted_provider import completion
from tests.support.virtual_time import in_virtual_time, open_door

CASES = json.loads((Path(__file__).parents[3] / "data/answers-to-mend.json").read_text())
REQUEST = CASES["request"]
PLANTS = Wanted.by(REQUEST)
LEMON = {"name": "Lemon", "bed": 2}
ITEM, WHOLE = json.dumps(LEMON), json.dumps({"plants": [LEMON]})


def mended(text, wanted=PLANTS):
    return json.loads(mend(text, wanted) or "null")


def reply_with(message, finish="stop"):
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}


def judged(message, finish="stop", **fields):
    body = json.dumps(reply_with(message, finish)).encode()
    return classify(Reply(200, {}, body), Wanted.by(REQUEST | fields), 0)


@pytest.mark.parametrize("case", CASES["answers"], ids=lambda case: case["id"])
@in_virtual_time
async def test_a_sampled_answer_is_mended_after_one_send_or_refused(tmp_path, case):
    async with open_door(tmp_path) as door:
        door.otherwise = JSONResponse(reply_with(case["message"], case["finish_reason"]))
        reply = await door.http.post("/v1/chat/completions", json=REQUEST)

    if case["right"] is None:
        assert reply.headers["x-gateway-outcome"] == "bad_output"
    else:
        [choice] = reply.json()["choices"]
        assert json.loads(choice["message"]["content"]) == case["right"]
        assert (len(door.sent), choice["finish_reason"]) == (1, "stop")
        assert "tool_calls" not in choice["message"]


@pytest.mark.parametrize(
    "text",
    [
        f'{{"type": "object", "title": "Plants", "properties": {WHOLE}}}',
        f'{{"result": {{"properties": {WHOLE}}}}}',
        f'{{"Plants": [{ITEM}]}}',
        f'{{"plants": {ITEM}}}',
        f"[{WHOLE}]",
        '```json\n[{"name": "Lemon", "bed": "2",\n},\n]\n```',
        f'A draft: {{"plants": []}} or {{"plants": [\n</think>{WHOLE}',
        f'<thinking>{{"plants": []}}</thinking> See [1], {{x}} and - [ ] this: {WHOLE} :-[ Bye.',
        f'In the form {{"plants": [...]}}:\n```\n{WHOLE}\n```',
        f"{WHOLE}\nOnce more: {WHOLE}",
    ],
)
def test_other_answers_of_the_same_kinds(text):
    assert mended(text) == {"plants": [LEMON]}


@pytest.mark.parametrize(
    "text",
    [
        f'{{"plants": [{ITEM}, {{"name": "Fi',
        f'{{"plants": [{ITEM}',
        f'{WHOLE} No, rather: {{"plants": [',
        f"{{plants: [{ITEM}], more: 1}}",
        f'{ITEM}\n{{"name": "Fig", "bed": 3}}',
        f'{WHOLE} or {{"plants": []}}',
        f"<think>{WHOLE}",
        f"{WHOLE}</think> I cannot say.",
        f'{{"animals": [{ITEM}]}}',
        '{"plants": [{"name": "Lemon"}]}',
        '{"plants": [{"name": "Lemon", "bed": null}]}',
        '{"plants": [{"name": "Lemon", "bed": "2.5"}]}',
        '{"error": []}',
        "{}",
        "The list is - [ ] not done.",
    ],
)
def test_what_would_take_a_guess_is_refused(text):
    assert mended(text) is None


def test_numbers_and_lists_are_mended_through_references_and_unions_and_strings_are_not():
    ids = {"type": "array", "items": {"type": "integer"}}
    inner = {
        "ids": {"anyOf": [ids, {"type": "null"}]},
        "none": {"anyOf": [ids, {"type": "null"}]},
        "list": ids,
        "share": {"type": ["number", "null"]},
        "either": {"anyOf": [{"type": "integer"}, {"type": "string"}]},
    }
    schema = {"$defs": {"I": {"properties": inner}}, "properties": {"in": {"$ref": "#/$defs/I"}}}
    said = {"ids": ["1", "-2"], "none": None, "list": None, "share": "0.5", "either": "7"}

    found = mended(json.dumps({"properties": {"in": said}}), Wanted(json=True, schema=schema))

    assert found == {"in": said | {"ids": [1, -2], "list": [], "share": 0.5}}


_names = st.lists(st.sampled_from([*'{}[],"\\\n 2é', "</think>", "<think>", "```"])).map("".join)


@given(_names, st.sampled_from(["{}", "Here:\n```json\n{}\n```\nDone.", "Hm.</think>{}"]))
def test_no_string_is_changed(name, frame):
    text = frame.format(f'{{"plants": [{{"name": {json.dumps(name)}, "bed": "2"}},]}}')

    assert mended(text) == {"plants": [{"name": name, "bed": 2}]}


@given(st.integers(0, 2 * len(WHOLE) - 15))
def test_an_answer_that_breaks_off_is_never_completed(length):
    assert mended(json.dumps({"plants": [LEMON, LEMON]})[:-1][:length]) is None


def test_thinking_parts_are_left_out():
    parts = [{"type": "thinking", "text": '{"plants": []}'}, {"type": "text", "text": WHOLE}]

    message = json.loads(judged({"content": parts}).reply.body)["choices"][0]["message"]

    assert message["content"] == WHOLE


def test_a_call_of_an_offered_tool_stays_a_tool_call():
    message = {"content": None, "tool_calls": [{"function": {"name": "f", "arguments": WHOLE}}]}

    outcome = judged(message, "tool_calls", tools=[{"type": "function"}])

    assert json.loads(outcome.reply.body) == reply_with(message, "tool_calls")


@pytest.mark.parametrize(("content", "finish"), [("", "length"), ("I cannot say.", "stop")])
def test_reasoning_is_no_answer_if_it_was_cut_off_or_the_model_said_otherwise(content, finish):
    assert judged({"content": content, "reasoning": WHOLE}, finish).kind == "bad_output"


@in_virtual_time
async def test_with_json_object_the_schema_in_the_prompt_keeps_a_bad_answer_out(tmp_path):
    prompt = f"List the plants.\n\n{SCHEMA_SENTENCE}{json.dumps(PLANTS.schema)}"
    messages = [{"role": "user", "content": prompt}]
    request = {"messages": messages, "response_format": {"type": "json_object"}}
    async with open_door(tmp_path, max_hold_seconds=0) as door:
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        door.script = [JSONResponse(completion(text)) for text in ('{"trees": ["Lemon"]}', ITEM)]
        first, second = [await door.http.post("/v1/chat/completions", json=request) for _ in "ab"]

    assert first.headers["x-gateway-outcome"] == "bad_output"
    assert second.json()["choices"][0]["message"]["content"] == WHOLE
