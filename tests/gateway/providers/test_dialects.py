"""Refusals are paraphrases of real providers'."""

import json

import pytest
from starlette.responses import JSONResponse

from gateway.calls.call import EpisodeCalls
from gateway.providers.classify.output import Wanted
from simulator.dialect import Dialect
from tests.support.scripted_provider import SCHEMA, chat, echo, error
from tests.support.virtual_time import in_virtual_time, open_door, open_pool

ASKED = {"max_tokens": 16_384, "temperature": 0}


def speaking(chars_per_token=4, **dialect):
    def reply(request):
        tokens = sum(len(m["content"]) for m in request["messages"]) // chars_per_token
        objection = Dialect(**dialect).chat_objection(request, tokens)
        return objection and error(*objection)

    return reply


@pytest.mark.parametrize(
    "dialect",
    [
        {"takes_max_tokens": False},
        {"takes_temperature": False},
        {"takes_schemas": False},
        {"max_output_tokens": 4096},
        {"max_request_tokens": 8000},
        {"max_request_tokens": 8000, "chars_per_token": 2},
    ],
    ids=str,
)
@in_virtual_time
async def test_one_refusal_teaches_for_good_and_is_blamed_on_nobody(tmp_path, dialect):
    async with open_door(tmp_path, max_hold_seconds=0) as door:
        door.gateway.provider.attach(calls := EpisodeCalls("episode", "id"))
        door.otherwise = speaking(**dialect)
        first = await door.call("x" * 4400, **ASKED)
        await door.restart()
        second = await door.call("y" * 6000, **ASKED)

    assert (first.status_code, second.status_code, len(door.sent)) == (200, 200, 3)
    assert (calls.provider_calls, calls.failed_calls, calls.failure) == (2, 0, None)


@in_virtual_time
async def test_lessons_use_up_none_of_a_calls_sends(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [error(502)] * 2
        door.otherwise = speaking(
            takes_max_tokens=False, takes_temperature=False, max_output_tokens=999
        )

        assert ((await door.call(**ASKED)).status_code, len(door.sent)) == (200, 6)


@pytest.mark.parametrize(
    ("message", "budgets"),
    [
        ("max_tokens: 16384 > 8192, the most for model-3-5-20241022", [8192]),
        ("`max_tokens` must be less than or equal to `8,192`", [8192]),
        ("Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", [8192]),
        ("maxOutputTokens is 16384; the range is 1 (inclusive) to 8193 (exclusive).", [8192]),
        (
            "The maximum context length is 8192 tokens. You requested 16400 tokens "
            "(16 in the messages, 16384 in the completion).",
            range(8000, 8177),
        ),
        (
            "'max_tokens' or 'max_completion_tokens' is too large: 16384. This model's maximum "
            "context length is 8192 tokens and your request has 16 input tokens.",
            range(8000, 8177),
        ),
    ],
)
@in_virtual_time
async def test_a_ceiling_is_read_from_the_refusal(tmp_path, message, budgets):
    async with open_door(tmp_path) as door:
        door.script = [error(400, message)]
        await door.call(**ASKED)

    assert door.sent[1].request["max_tokens"] in budgets


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "Invalid schema for response_format: 'format' is not supported."),
        error(400, "max_tokens is wrong."),
        error(429, "Request too large: Limit 30000, Requested 47100."),
    ],
)
@in_virtual_time
async def test_a_refusal_that_teaches_nothing_changes_nothing(tmp_path, reply):
    async with open_door(tmp_path) as door:
        door.script = [reply]

        assert (await door.call(**ASKED)).is_error
        assert (len(door.sent), door.first.profiles.of("simulated").dialect.model_fields_set) == (
            1,
            set(),
        )


@in_virtual_time
async def test_a_lesson_is_one_models_and_resume_forgets_it(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [speaking(takes_max_tokens=False)]
        await door.call(**ASKED)
        await door.call(model="another", **ASKED)
        await door.http.post("/admin/resume", json={})
        await door.call(**ASKED)

    assert ["max_tokens" in sent.request for sent in door.sent] == [True, False, True, True]


@in_virtual_time
async def test_a_schema_moves_into_the_system_message_and_still_judges_the_answer(tmp_path):
    entry = 'structured_output = "json_object"\nmax_output_tokens = 300'
    async with open_pool(tmp_path, {"a": entry}) as door:
        reply = await door.call()

    [request] = [sent.request for sent in door.sent]
    assert (request["response_format"], request["max_tokens"]) == ({"type": "json_object"}, 300)
    assert (request["messages"][1:], Wanted.by(request).schema) == (chat()["messages"], SCHEMA)
    assert json.loads(reply.json()["choices"][0]["message"]["content"]) == {"echo": "hello"}


@in_virtual_time
async def test_the_default_provider_takes_its_extra_body_from_a_setting(tmp_path):
    async with open_door(tmp_path, provider_extra_body='{"provider": {"zdr": true}}') as door:
        await door.call()

    assert door.sent[0].request == chat(provider={"zdr": True})


NOT_REPEATING = 'Unknown name "type" at response_schema: Proto field is not repeating.'


def with_schema(**properties):
    schema = {**SCHEMA, "properties": {**SCHEMA["properties"], **properties}}
    return {"type": "json_schema", "json_schema": {"name": "Echo", "schema": schema}}


@pytest.mark.parametrize("message", [NOT_REPEATING, "Invalid schema: nullable types are refused."])
@pytest.mark.parametrize(
    "union", [{"type": ["string", "null"]}, {"anyOf": [{"type": "string"}, {"type": "null"}]}]
)
@in_virtual_time
async def test_a_refusal_of_the_null_type_teaches_nullable(tmp_path, message, union):
    async with open_door(tmp_path) as door:
        door.script = [error(400, message)]
        replies = [await door.call(text, response_format=with_schema(end=union)) for text in "ab"]

    assert [reply.status_code for reply in replies] == [200, 200]
    assert [sent.request["response_format"] for sent in door.sent[1:]] == [
        with_schema(end={"type": "string", "nullable": True})
    ] * 2


@in_virtual_time
async def test_where_nullable_is_refused_too_the_schema_goes_into_the_prompt(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [error(400, NOT_REPEATING), error(400, "Invalid schema: 'nullable'.")]
        reply = await door.call(response_format=with_schema(end={"type": ["string", "null"]}))

    assert reply.status_code == 200
    assert door.sent[2].request["response_format"] == {"type": "json_object"}


OPENROUTER = "https://openrouter.ai/api/v1"
NO_HOST = error(404, "No endpoints found matching your data policy (Free model training).")


@pytest.mark.parametrize(
    ("extra_body", "sent"),
    [
        ({}, {"data_collection": "deny"}),
        ({"provider": {"zdr": True}}, {"zdr": True, "data_collection": "deny"}),
        ({"provider": None}, {"data_collection": "deny"}),
        ({"provider": {"data_collection": "allow"}}, {"data_collection": "allow"}),
    ],
)
@in_virtual_time
async def test_only_the_operator_can_let_hosts_train_on_notes(tmp_path, extra_body, sent):
    settings = {"provider_base_url": OPENROUTER, "provider_extra_body": json.dumps(extra_body)}
    async with open_door(tmp_path, **settings) as door:
        await door.call(provider={"data_collection": "allow"})
        await door.http.post("/v1/embeddings", json={"model": "m", "input": "A note."})

    assert door.sent[0].request["provider"] == sent
    assert door.sent[1].request["provider"] == {"data_collection": sent["data_collection"]}


@in_virtual_time
async def test_with_no_host_left_the_message_gives_a_line_that_allows_them(tmp_path):
    async with open_door(tmp_path, provider_base_url=OPENROUTER) as door:
        door.otherwise = NO_HOST
        failure = (await door.call()).json()["error"]
        assert (failure["class"], failure["scope"]) == ("misconfigured", "global")
        assert "train on them" in failure["message"]
        assert failure["message"] in door.statuses()[0].reason

        value = failure["message"].partition("PROVIDER_EXTRA_BODY=")[2].strip("'")
        door.settings["provider_extra_body"] = value
        await door.restart()
        still_refused = (await door.call()).json()["error"]["message"]

    assert door.sent[1].request["provider"] == {"data_collection": "allow"}
    assert "privacy settings" in still_refused


@in_virtual_time
async def test_behind_a_router_a_refusal_changes_only_the_call_that_met_it(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [speaking(max_output_tokens=2048)]
        for _ in range(2):
            await door.call(model="openrouter/free", **ASKED)

    assert [sent.request["max_tokens"] for sent in door.sent] == [16_384, 2048, 16_384]


GERMAN = "Der Heimserver im Keller hat seit dem Umbau im Juni deutlich mehr Arbeitsspeicher. "
ENGLISH = "The server in the basement has had a lot more memory since it was rebuilt in June. "
RUSSIAN = "После июньской модернизации домашний сервер получил значительно больше памяти. "


def counting(**usage):
    return lambda request: JSONResponse(echo(request) | {"usage": usage})


def with_instructions(text, instructions=ENGLISH * 40):
    return [{"role": "system", "content": instructions}, {"role": "user", "content": text}]


@pytest.mark.parametrize(
    ("text", "counted"),
    [(GERMAN * 135, 2050), (ENGLISH * 170, 2050), (ENGLISH * 400, 4096), (GERMAN * 600, 3500)],
    ids=["German", "English", "a whole context", "an odd context"],
)
@in_virtual_time
async def test_the_answer_to_a_cut_prompt_is_refused_and_the_size_is_learned(
    tmp_path, text, counted
):
    async with open_door(tmp_path) as door:
        door.script = [counting(prompt_tokens=counted)]
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        first = (await door.call(messages=with_instructions(text))).json()["error"]
        await door.restart()
        door.gateway.provider.attach(EpisodeCalls("episode", "id"))
        again = (await door.call(messages=with_instructions(text))).json()["error"]

        assert (first["class"], first["cause"], len(door.sent)) == ("rejected", "too_large", 1)
        assert (again, "OLLAMA_CONTEXT_LENGTH" in first["message"]) == (first, True)
        assert (await door.call(messages=with_instructions(GERMAN * 24))).status_code == 200

        await door.http.post("/admin/resume", json={})
        assert (await door.call(messages=with_instructions(text))).status_code == 200


@pytest.mark.parametrize(
    ("messages", "usage"),
    [
        (with_instructions(ENGLISH * 100, ENGLISH * 300), {"prompt_tokens": 1800}),
        (with_instructions(ENGLISH * 400), {"prompt_tokens": 1}),
        (
            with_instructions(ENGLISH * 400),
            {"prompt_tokens": 1200, "cache_read_input_tokens": 6700},
        ),
        (
            with_instructions(ENGLISH * 400),
            {"prompt_tokens": 1200, "prompt_tokens_details": {"cached_tokens": 6700}},
        ),
        (with_instructions(RUSSIAN * 200), {"prompt_tokens": 3700}),
        (with_instructions(f"| a{' ' * 200}|{'-' * 200}|\n" * 100), {"prompt_tokens": 1600}),
        (with_instructions(ENGLISH * 400), {}),
    ],
    ids=["opening", "whole", "cache read", "cached", "Russian", "padding", "no count"],
)
@in_virtual_time
async def test_a_cache_or_a_thrifty_tokenizer_is_not_taken_for_a_cut(tmp_path, messages, usage):
    async with open_door(tmp_path) as door:
        door.script = [counting(**usage)]

        assert (await door.call(messages=messages)).status_code == 200
