"""Turns a provider's reply into an outcome, reading the body's structure before the status."""

import json
import re
from collections.abc import Callable, Container
from dataclasses import dataclass, replace

from gateway.common.json_values import dig
from gateway.common.redaction import excerpt
from gateway.failure import PAUSES, Cause, Failure, Kind
from gateway.providers.classify import output
from gateway.providers.classify.mending import json_in, mend
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import (
    OUT_OF_BUDGET,
    STREAM_END,
    ProviderError,
    Reply,
    documents_in,
    find_error,
    stream_data,
)
from gateway.providers.classify.waits import named_wait

# A wait of this length is a quota, whatever the provider calls it.
QUOTA_WAIT_SECONDS = 3600
# Providers echo the key in these errors, so none of their words are passed on.
AUTH_MESSAGE = "The provider refuses the API key."
_HOSTS_KEY = "The model's host refuses the key that the provider sends it."

Test = Callable[[ProviderError], bool]

# An error inside a 200 that states no status of its own keeps the 200.
_REFUSALS = (200, *range(400, 500))
_LIMITS = (200, 400, 402, 403, 429)
_BAD_REQUESTS = (200, 400, 403, 404, 422)


@dataclass(frozen=True)
class Rule:
    kind: Kind
    fits: Test
    cause: Cause | None = None


def status(*statuses: int) -> Test:
    return lambda error: error.status in statuses


def has(field: str, value: str | None = None) -> Test:
    return lambda error: (found := error.get(field)) is not None and value in (None, found)


def says(*patterns: str, on: Container[int] = range(1000)) -> Test:
    """One of the patterns is in the error's text. A space stands for `_` and `-` too."""
    pattern = re.compile("|".join(patterns).replace(" ", "[ _-]"))
    return lambda error: error.status in on and pattern.search(error.text) is not None


def both(first: Test, second: Test) -> Test:
    return lambda error: first(error) and second(error)


def _asks_for_more_than_the_limit(error: ProviderError) -> bool:
    amounts = re.search(r"limit:? ([0-9]{1,12}),.{0,30}requested:? ~?([0-9]{1,12})", error.text)
    return amounts is not None and int(amounts[2]) > int(amounts[1])


def _is_a_refusal_of_the_request(error: ProviderError) -> bool:
    """A 4xx, but for those that ask to try again, and for a proxy's wordless 403."""
    is_passing = error.status in (408, 409, 423, 424, 425, 498, 499)
    is_a_proxys = error.status in (403, 407) and not error.text.strip()
    return 400 <= error.status < 500 and not is_passing and not is_a_proxys


_BAD_KEY = says(
    "(invalid|incorrect|wrong|missing|expired|a valid|no) (x )?(api ?key|authori[sz]ation)",
    "api ?key( is| was| has| has been)? (invalid|not valid|expired|revoked|disabled|missing)",
    "authentication (error|fail)",
    "unauthenticated",
    r"\b(account|organization|consumer|access|key).{0,20}"
    "(deactivated|suspended|terminated|banned|disabled|revoked|leaked)",
    r"\b(account|organization|key)( is| was| has been)? (flagged|restricted|blocked)",
    on=(200, 400, 403),
)
_OVER_THE_CONTEXT = says(
    "context (length|size|window)( is| was| has been)? (exceeded|error)",
    "(exceed|longer than|larger than|more than).{0,40}context (length|size|window|limit)",
    "max(imum)? (context|model|prompt) len",
    "(request|prompt|input|message|payload|string)s?( entity)?( is| was)? too (large|long)",
    on=(*_BAD_REQUESTS, 429, 500, 502),
)
_DAY_LIMIT = says("-per-day", "perday", r"\b[rt]pd\b", "free tier daily", on=_LIMITS)
_SHORT_LIMIT = says("per ?(min|sec)", r"\b[rt]pm\b", on=_LIMITS)
_NO_CREDIT = says(
    "insufficient (quota|balance|credit|funds)",
    r"\b(credits?|balance|budget)\b.{0,40}\b(low|exhausted|depleted|used up|spent)",
    r"\b(out of|no|enough) credits?",
    "(spend|spending|usage|budget|credit|billing|hard) (limit|cap|alert)",
    "(daily|weekly|monthly).{0,20}(limit|quota|cap|allowance|allocation)",
    "per (day|week|month)",
    "payment required|billing not active",
    on=_LIMITS,
)
_CAP = says(
    "key (limit|cap)",
    "more credit",
    "(quota|budget).{0,40}exceed",
    "out of.{0,20}quota",
    on=_LIMITS,
)
_WRONG_MODEL = says(
    "(model|deployment).{0,80}(not ?found|not exist|decommissioned|deprecated)",
    "(model|deployment).{0,80}not (supported|allowed|permitted)",
    "(invalid|unknown|not a valid|unsupported|access to( the| this)?) model",
    on=_BAD_REQUESTS,
)
_OUTAGE = says("temporarily|timed out|overloaded", "(service|server)( is)? (unavailable|down)")
_FLAGGED = says(
    "content (filter|policy|management)",
    "content exists risk",
    "moderation",
    "flagged",
    "guardrail",
    "prompt injection",
    "(prohibited|inappropriate|unsafe) content",
    "(policy|safety) ?(violation|system|filter)",
    on=(200, 400, 403, 422, 451),
)
_TOO_LONG = says(
    r"\b(input|prompt|payload)s?\b.{0,60}exceed.{0,30}(max|limit)",
    r"\b(input length|inputs?\W+tokens).{0,40}(should|must) be",
    "token limit exceeded|too many tokens|reduce the length",
    on=(200, 400, 422),
)
_WRONG_SETUP = says(
    "response format|schema|structured output|json mode|grammar",
    "(unsupported|unknown|unrecognized) (parameter|value|request argument|name)",
    "not ?support|not enabled|not found error|extra forbidden|terms (required|acceptance)",
    "max (completion |output )?tokens",
    r"\b(region|country|location)\b|unsupported country",
    "permission (denied|error)",
    on=_BAD_REQUESTS,
)

# The first rule that fits decides. To extend, add a line.
RULES = (
    Rule(Kind.AUTH, status(401)),
    # OpenRouter says whether waiting helps, and that outranks the status.
    Rule(Kind.UNAVAILABLE, both(has("retryable", "True"), lambda e: e.status not in (402, 429))),
    Rule(Kind.BAD_OUTPUT, has("failed_generation", OUT_OF_BUDGET), Cause.CUT_OFF),
    Rule(Kind.BAD_OUTPUT, has("failed_generation")),
    Rule(Kind.BAD_OUTPUT, says("json validate failed", "output parse failed", "tool use failed")),
    Rule(Kind.REJECTED, has("flagged_input"), Cause.CONTENT),
    Rule(Kind.AUTH, _BAD_KEY),
    Rule(Kind.MISCONFIGURED, says(r"\blimit:? 0(?![0-9]|\.[0-9])", on=_LIMITS)),
    Rule(Kind.MISCONFIGURED, has("quota_limit_value", "0")),
    # A 402 with a wait means that running calls hold the credit. `classify` handles that.
    Rule(Kind.QUOTA_EXHAUSTED, status(402)),
    Rule(Kind.REJECTED, status(413), Cause.TOO_LARGE),
    Rule(Kind.REJECTED, _OVER_THE_CONTEXT, Cause.TOO_LARGE),
    Rule(Kind.REJECTED, _asks_for_more_than_the_limit, Cause.TOO_LARGE),
    Rule(Kind.MISCONFIGURED, both(has("retryable", "False"), lambda e: e.status != 429)),
    # A limit's own name comes before the prose around it, which often advertises credit.
    Rule(Kind.QUOTA_EXHAUSTED, _DAY_LIMIT),
    Rule(Kind.RATE_LIMITED, _SHORT_LIMIT),
    Rule(Kind.QUOTA_EXHAUSTED, _NO_CREDIT),
    Rule(Kind.RATE_LIMITED, status(429)),
    Rule(Kind.RATE_LIMITED, says("rate limit", "resource exhausted", "throttl", on=_REFUSALS)),
    Rule(Kind.QUOTA_EXHAUSTED, _CAP),
    Rule(Kind.MISCONFIGURED, status(301, 302, 303, 307, 308, 404, 405, 410, 501)),
    Rule(Kind.MISCONFIGURED, _WRONG_MODEL),
    Rule(Kind.UNAVAILABLE, _OUTAGE),
    # Vague wording blames the record, so these come after all rules for global causes.
    Rule(Kind.REJECTED, _FLAGGED, Cause.CONTENT),
    Rule(Kind.REJECTED, _TOO_LONG, Cause.TOO_LARGE),
    Rule(Kind.MISCONFIGURED, _WRONG_SETUP),
    Rule(Kind.UNAVAILABLE, _is_a_refusal_of_the_request, Cause.UNEXPLAINED),
    Rule(Kind.UNAVAILABLE, lambda _: True),  # no record is blamed for a reply that no rule knows
)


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
    rule = next(rule for rule in RULES if rule.fits(error))
    kind = rule.kind
    if kind is Kind.AUTH and error.get("provider_name"):
        return Failure(Kind.UNAVAILABLE, _HOSTS_KEY)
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
