"""Turns a provider's reply into an outcome, reading the body's structure before the status."""

import json
from dataclasses import dataclass, replace

from gateway.common.json_values import dig
from gateway.common.redaction import excerpt
from gateway.failure import PAUSES, Cause, Failure, Kind
from gateway.providers.classify import output
from gateway.providers.classify.mending import json_in, mend
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import (
    STREAM_END,
    ProviderError,
    Reply,
    documents_in,
    find_error,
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
    reply: Reply  # as received, unless requested JSON had to be mended
    is_mended: bool = False


Outcome = Success | Failure


def classify(reply: Reply, wanted: Wanted, now: float) -> Outcome:
    documents = documents_in(reply)
    if error := find_error(reply, documents):
        return _failure(error, reply, now)
    if not wanted.completion:
        has_list = isinstance(documents[0], list) or isinstance(dig(documents[0], "data"), list)
        return Success(reply) if has_list else _no_answer(reply)

    if events := stream_data(reply.body) if reply.is_stream else []:
        answer = output.streamed_answer(documents, saw_the_end=STREAM_END in events)
    else:
        answer = output.answer_in(documents[0])
    if answer is None:
        return _no_answer(reply)
    if not wanted.json or (answer.tool_arguments and wanted.offers_tools):
        return Success(reply)
    if isinstance(text := _requested_json(answer, wanted, is_relayed=bool(events)), Failure):
        return text
    if events or (answer.is_plain and text == answer.text.strip()):
        return Success(reply)
    body = json.dumps(output.with_text(documents[0], text)).encode()
    return Success(replace(reply, body=body), is_mended=True)


def _requested_json(answer: output.Answer, wanted: Wanted, is_relayed: bool) -> str | Failure:
    if str(answer.finish).startswith("content_filter"):
        message = "The provider's content filter stopped the answer."
        return Failure(Kind.REJECTED, message, cause=Cause.CONTENT)
    if answer.is_cut_off:
        message = "The model's answer was cut off at the output limit."
        return Failure(Kind.BAD_OUTPUT, message, cause=Cause.CUT_OFF)
    # A stream has already reached its caller, so it is too late to mend it.
    texts = [answer.text] if is_relayed else answer.places
    for text in texts:
        if (mended := mend(text, wanted, reshape=not is_relayed)) is not None:
            return mended
    fault = "does not follow the schema" if any(map(json_in, texts)) else "is not JSON"
    return Failure(Kind.BAD_OUTPUT, f"The model's answer {fault if any(texts) else 'is empty'}.")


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
