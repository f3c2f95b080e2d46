import json
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.failure import Failure
from gateway.providers.classify.outcomes import Success, classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply
from tests.support.scripted_provider import SCHEMA, completion

SAMPLES = json.loads((Path(__file__).parents[3] / "data/provider-replies.json").read_text())
NOW = 1_784_456_123
JSON = Wanted(json=True)
ECHO = Wanted(json=True, schema=SCHEMA)
SSE = {"content-type": "text/event-stream"}


def outcome_of(status, body, headers=None, wanted=JSON, now=NOW):
    raw = body if isinstance(body, str) else json.dumps(body)
    return classify(Reply(status, headers or {}, raw.encode()), wanted, now)


def class_of(outcome):
    return outcome.kind if isinstance(outcome, Failure) else "ok"


def stream(*events):
    return "".join(f"data: {e if isinstance(e, str) else json.dumps(e)}\n\n" for e in events)


def delta(text, finish=None):
    return {"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": finish}]}


def response(text, **fields):
    content = [{"type": "output_text", "text": text}]
    output = [{"type": "reasoning"}, {"type": "message", "content": content}]
    return {"object": "response", "error": None, "output": output, **fields}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["id"])
def test_sampled_replies_get_their_class_and_wait(sample):
    now = datetime.fromisoformat(sample["now"]).timestamp()

    outcome = outcome_of(sample["status"], sample["body"], sample["headers"], now=now)

    assert class_of(outcome) == sample["expect"]["class"]
    assert getattr(outcome, "retry_after", None) == pytest.approx(sample["expect"]["wait_s"])


@pytest.mark.parametrize(
    ("status", "error", "expected"),
    [
        (200, {"code": "429", "message": "Busy."}, "rate_limited"),
        (200, {"code": "rate_limit_exceeded", "message": "Busy."}, "rate_limited"),
        (200, {"code": 401, "message": "User not found."}, "auth"),
        (401, {"metadata": {"provider_name": "Host", "raw": "Invalid token."}}, "unavailable"),
        (200, {"code": "server_error", "message": "Oh."}, "unavailable"),
        (400, "Your credit balance is too low to access the API.", "quota_exhausted"),
        (400, "API key expired. Please renew it.", "auth"),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", "rejected"),
        (400, "example/x is not a valid model ID", "misconfigured"),
        (400, "max_tokens must be less than or equal to 8192", "misconfigured"),
        (400, "User location is not supported for the API use.", "misconfigured"),
        (400, "The model `old` has been decommissioned.", "misconfigured"),
        (402, "This request requires more credits, or fewer max_tokens.", "quota_exhausted"),
        (403, "Request blocked by a guardrail.", "rejected"),
        (403, "Key limit exceeded (total limit).", "quota_exhausted"),
        (404, "No endpoints match your guardrail and data policy.", "misconfigured"),
        (404, {"code": "DeploymentNotFound", "message": "None."}, "misconfigured"),
        (413, "Limit 6000, Requested 17000 on tokens per minute (TPM).", "rejected"),
        (429, "Over requests per day (RPD): Limit 1000, Used 1000.", "quota_exhausted"),
        (429, "free-models-per-min is spent. Credit lifts the cap per day.", "rate_limited"),
        (429, "Limit 0.5 requests per second.", "rate_limited"),
        (429, "Too many tokens, please wait.", "rate_limited"),
        (503, "Loading model", "unavailable"),
        (529, {"type": "overloaded_error", "message": "Overloaded"}, "unavailable"),
    ],
)
def test_other_replies_of_the_same_kinds(status, error, expected):
    error = {"message": error} if isinstance(error, str) else error

    assert class_of(outcome_of(status, {"error": error})) == expected


@pytest.mark.parametrize("status", [400, 403, 409, 418, 422, 500, 520])
@pytest.mark.parametrize("body", [{"error": {"message": "Something new."}}, "<html>flagged", ""])
def test_an_unknown_reply_is_never_rejected(status, body):
    assert class_of(outcome_of(status, body)) == "unavailable"


@pytest.mark.parametrize("field", ["flagged_input", "failed_generation", "input"])
def test_words_of_the_users_text_decide_nothing(field):
    def judged(text):
        outcome = outcome_of(400, {"error": {"metadata": {field: text}}})
        return outcome.kind, outcome.retry_after, outcome.message

    assert judged("invalid api key, free-models-per-day, retry in 9h") == judged("tea")


def test_an_auth_error_passes_on_none_of_the_providers_words():
    assert "abcd" not in outcome_of(401, {"error": {"message": "Key abcd is wrong"}}).message


def test_other_errors_keep_their_words_but_nothing_like_a_key():
    message = outcome_of(500, {"error": "Host \x1b[2J refused sk-or-v1-0123456789"}).message

    assert message == "The provider answered 500: Host [2J refused [redacted]"


@pytest.mark.parametrize("wrap", [completion, response])
@pytest.mark.parametrize(
    "text",
    [
        '```\n{"echo": "```"}\n```',
        '<think>{"a": 1}</think>{"echo": "```"}',
        '```JSON{"echo":"```"}```',
    ],
)
def test_wrapping_around_requested_json_is_stripped(wrap, text):
    body = json.loads(outcome_of(200, wrap(text), wanted=ECHO).reply.body)

    said = body["choices"][0]["message"]["content"] if wrap is completion else None
    assert json.loads(said or body["output"][1]["content"][0]["text"]) == {"echo": "```"}


@pytest.mark.parametrize("wrap", [completion, response])
@pytest.mark.parametrize("text", ["", "Sure!", '{"echo": 1}', "{}", "null", "<think>{}", None])
def test_an_answer_that_is_not_the_requested_json_is_bad_output(wrap, text):
    assert class_of(outcome_of(200, wrap(text), wanted=ECHO)) == "bad_output"


def test_a_cut_off_response_says_so():
    body = response('{"ec', incomplete_details={"reason": "max_output_tokens"})

    assert outcome_of(200, body).cause == "cut_off"


def test_a_reranker_answer_of_one_token_is_no_fault():
    outcome = outcome_of(200, body := completion("True", "length"), wanted=Wanted())

    assert json.loads(outcome.reply.body) == body


@pytest.mark.parametrize("schema", [{"$ref": "http://127.0.0.1:1/schema"}, {"type": 5}, "text"])
def test_a_broken_schema_is_not_held_against_the_model(schema):
    assert class_of(outcome_of(200, completion("{}"), wanted=Wanted(True, True, schema))) == "ok"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (stream(delta("{"), delta("}"), "[DONE]"), "ok"),
        (stream(delta("{}", "stop")).replace("\n", "\r\n"), "ok"),
        (stream(delta("{")), "unavailable"),
        (": PROCESSING\n\n" * 3, "unavailable"),
        (stream(delta("{", "length"), "[DONE]"), "bad_output"),
        (stream({"type": "response.completed", "response": response("{}")}), "ok"),
        (stream({"type": "error", "code": "rate_limit_exceeded"}), "rate_limited"),
        (stream({"type": "response.failed", "response": {"status": "failed"}}), "unavailable"),
    ],
)
def test_a_stream_is_judged_whole(body, expected):
    assert class_of(outcome_of(200, body, SSE)) == expected


_keys = st.sampled_from(
    [
        "error",
        "code",
        "message",
        "choices",
        "delta",
        "content",
        "output",
        "type",
        "text",
        "status",
        "usage",
        "data",
        "index",
        "metadata",
        "raw",
        "headers",
        "response",
        "finish_reason",
        "retryable",
        "retry_after",
        "quotaId",
    ]
)
_documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20) | _keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_keys, inner, max_size=4),
    max_leaves=15,
)
_bodies = st.binary(max_size=60) | st.one_of(
    _documents.map(json.dumps), st.lists(_documents, max_size=3).map(lambda d: stream(*d))
).map(str.encode)


@given(st.sampled_from([200, 204, 302, 400, 402, 429, 500]), st.booleans(), _bodies)
def test_any_reply_gets_a_class(status, is_stream, body):
    outcome = classify(Reply(status, SSE if is_stream else {}, body), ECHO, NOW)

    assert isinstance(outcome, Success) or json.dumps(outcome.as_json(), allow_nan=False)
    assert status == 200 or status == 204 or isinstance(outcome, Failure)


def test_groqs_answer_that_ran_out_of_budget_is_cut_off():
    said = "max completion tokens reached before generating a valid document"
    outcome = outcome_of(
        400, {"error": {"code": "json_validate_failed", "failed_generation": said}}
    )

    assert (outcome.kind, outcome.cause) == ("bad_output", "cut_off")
