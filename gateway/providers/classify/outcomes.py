"""Turns a provider's reply into an outcome, reading the body's structure before the status."""

import json
from dataclasses import dataclass, replace
from typing import Any

from gateway.common.redaction import excerpt
from gateway.failure import PAUSES, Cause, Failure, Kind
from gateway.providers.classify import output
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import (
    STREAM_END,
    ProviderError,
    Reply,
    dig,
    find_error,
    parse_json,
    stream_data,
)
from gateway.providers.classify.rules import rule_for
from gateway.providers.classify.waits import named_wait

# A wait of this length is a quota, whatever the provider calls it.
QUOTA_WAIT_SECONDS = 3600
# Providers echo the key in these errors, so none of their words are passed on.
AUTH_MESSAGE = "The provider refuses the API key."


@dataclass(frozen=True)
class Success:
    reply: Reply  # as received, but for wrapping stripped from requested JSON
    prompt_tokens: int = 0
    completion_tokens: int = 0


Outcome = Success | Failure


def classify(reply: Reply, wanted: Wanted, now: float) -> Outcome:
    data = stream_data(reply.body) if reply.is_stream else []
    documents = [parse_json(text) for text in data or [reply.body]]
    if error := find_error(reply, documents):
        return _failure(error, reply, now)
    if not wanted.completion:
        has_list = isinstance(documents[0], list) or isinstance(dig(documents[0], "data"), list)
        return _success(reply, documents) if has_list else _no_answer(reply)

    if data:
        answer = output.streamed_answer(documents, saw_the_end=STREAM_END in data)
    else:
        answer = output.answer_in(documents[0])
    if answer is None:
        return _no_answer(reply)
    if not wanted.json or answer.calls_a_tool:
        return _success(reply, documents)
    if str(answer.finish).startswith("content_filter"):
        message = "The provider's content filter stopped the answer."
        return Failure(Kind.REJECTED, message, cause=Cause.CONTENT)
    if fault := output.fault_in(answer, wanted):
        cause = Cause.CUT_OFF if answer.is_cut_off else None
        return Failure(Kind.BAD_OUTPUT, f"The model's answer {fault}.", cause=cause)
    if not data and (text := output.unwrapped(answer.text)) != answer.text.strip():
        for index, (holder, key) in enumerate(output.text_slots(documents[0])):
            holder[key] = "" if index else text
        reply = replace(reply, body=json.dumps(documents[0]).encode())
    return _success(reply, documents)


def _failure(error: ProviderError, reply: Reply, now: float) -> Failure:
    rule = rule_for(error)
    kind = rule.kind
    if kind is Kind.AUTH:
        return Failure(kind, AUTH_MESSAGE)
    wait = None
    if kind in PAUSES:
        wait = named_wait(error, reply.headers, now)
        if wait is not None and wait >= QUOTA_WAIT_SECONDS:
            kind = Kind.QUOTA_EXHAUSTED
        elif error.status == 402 and ("retry-after" in reply.headers or error.get("retry-after")):
            kind = Kind.RATE_LIMITED
    elif kind is Kind.UNAVAILABLE:
        # Rate-limit headers come with every reply, and say nothing about an outage.
        advice = {k: v for k, v in reply.headers.items() if k.startswith(("retry-after", "date"))}
        wait = named_wait(error, advice, now)
    said = excerpt(error.message)
    message = f"The provider answered {error.status}{f': {said}' if said else '.'}"
    return Failure(kind, message, retry_after=wait, cause=rule.cause)


def _no_answer(reply: Reply) -> Failure:
    return Failure(Kind.UNAVAILABLE, f"The provider's {reply.status} holds no complete answer.")


def _success(reply: Reply, documents: list[Any]) -> Success:
    usages = (dig(last, "usage") or dig(last, "response", "usage") for last in reversed(documents))
    usage = next(filter(None, usages), None)

    def tokens(*names: str) -> int:
        counts = (dig(usage, name) for name in names)
        return next((n for n in counts if isinstance(n, int) and 0 <= n < 2**32), 0)

    return Success(
        reply, tokens("prompt_tokens", "input_tokens"), tokens("completion_tokens", "output_tokens")
    )
