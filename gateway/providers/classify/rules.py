"""Which class an error has. The first rule that fits decides; to extend, add a line."""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass

from gateway.failure import Cause, Kind
from gateway.providers.classify.replies import OUT_OF_BUDGET, ProviderError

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
)

# No record is ever blamed for a reply that no rule knows.
_UNKNOWN = Rule(Kind.UNAVAILABLE, lambda _: True)


def rule_for(error: ProviderError) -> Rule:
    return next((rule for rule in RULES if rule.fits(error)), _UNKNOWN)
