"""Why an episode is not in Neo4j, from what Graphiti said and what the provider door saw."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from gateway.common.redaction import excerpt
from gateway.episodes.graphiti import CutOff
from gateway.failure import PAUSES, Cause, Failure, Kind
from gateway.providers.classify.outcomes import classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply, dig, parse_json
from gateway.web.guards import TOKEN_WANTED

_MAX_ERROR_BYTES = 64 * 1024
_SAYS_STATUS = r"(?:error code|status(?:[ _]code)?|http|code)\W{0,5}"
# How SDKs, HTTP clients and Graphiti itself word a provider's refusal.
_HIDDEN_SIGNS = (
    (
        429,
        re.compile(
            rf"{_SAYS_STATUS}429\b|too many requests|free-models-per"
            r"|rate[ _-]?limit(?:[ _]?(?:error|exceeded|reached))?"
        ),
    ),
    (402, re.compile(rf"{_SAYS_STATUS}402\b|payment required|insufficient[ _](?:quota|credit)")),
    (
        401,
        re.compile(
            rf"{_SAYS_STATUS}401\b|401 unauthorized|authentication ?error"
            r"|(?:invalid|incorrect)[ _]api[ _]key"
            r"|(?:no|missing) auth(?:entication)? (?:cred|header)"
        ),
    ),
)


@dataclass(frozen=True)
class Verdict:
    failure: Failure | None = None
    episode_uuid: str | None = None
    duplicate: bool = False
    degraded: bool = False
    provider_calls: int = 0
    replayed_calls: int = 0
    graphiti_fields: dict[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        if self.failure:
            return self.failure.kind
        return "already_there" if self.duplicate else "landed"


def receipt_in(answer: Reply | Failure) -> dict[str, Any] | None:
    """The fields of Graphiti's answer, if it claims success."""
    if isinstance(answer, Failure) or not answer.is_success:
        return None
    return fields if isinstance(fields := parse_json(answer.body), dict) else {}


def may_still_land(answer: Reply | Failure) -> bool:
    """Whether Graphiti may be working on. 202 says so; 504 is a proxy that tired of waiting."""
    return answer.status in (202, 504) if isinstance(answer, Reply) else isinstance(answer, CutOff)


def provider_failure_in(reply: Reply, episode_body: bytes, now: float) -> Failure | None:
    """A provider's refusal that Graphiti met on its own, and passed on or hid in a 500."""
    text = reply.body[:_MAX_ERROR_BYTES].decode(errors="replace")
    status = 429 if reply.status == 429 else None
    if reply.status >= 500 or reply.status in (401, 402):
        status = _hidden_status(text.lower(), episode_body.decode(errors="replace").lower())
    if status is None or _turned_away_by_us(reply):
        return None
    # In pieces, since the rules read only the start of each field, and a traceback ends with it.
    pieces = [text[max(0, end - 2000) : end] for end in range(len(text), 0, -1500)]
    body = json.dumps({"error": {"message": pieces}}).encode()
    headers = {**reply.headers, "content-type": "application/json"}
    outcome = classify(Reply(status, headers, body), Wanted(), now)
    is_refusal = isinstance(outcome, Failure) and outcome.kind in (*PAUSES, Kind.AUTH)
    return outcome if isinstance(outcome, Failure) and is_refusal else None


def _turned_away_by_us(reply: Reply) -> bool:
    """Whether the 401 inside Graphiti's error is the provider door's, not the provider's."""
    return reply.status >= 500 and TOKEN_WANTED.encode() in reply.body


def _hidden_status(error: str, episode: str) -> int | None:
    for status, sign in _HIDDEN_SIGNS:
        # An error can quote the note, so words that the note holds too prove nothing.
        if any(words not in episode for words in set(sign.findall(error))):
            return status
    return None


def failure_of(answer: Reply | Failure, seen: Failure | None) -> Failure:
    """The verdict on an episode that has not landed. `seen` is a provider failure that it met."""
    if seen and (seen.is_global or isinstance(answer, Reply)):
        return seen
    if isinstance(answer, Failure):
        return answer
    status = answer.status
    if answer.is_success:
        return Failure(Kind.NOT_STORED, f"Graphiti answered {status}, but stored nothing in Neo4j.")
    said = f"Graphiti answered {status}: {excerpt(answer.body[:8000].decode(errors='replace'))}"
    # The bundled service says which of its neighbours is the trouble.
    error = dig(parse_json(answer.body), "error")
    if (kind := dig(error, "class")) in (Kind.NEO4J_UNAVAILABLE, Kind.GRAPHITI_UNAVAILABLE):
        return Failure(Kind(kind), excerpt(str(dig(error, "message"))))
    if _turned_away_by_us(answer):
        return Failure(Kind.GRAPHITI_UNAVAILABLE, "Graphiti's LLM API key must be GATEWAY_TOKEN.")
    if status == 503:
        wait = answer.headers.get("retry-after", "")
        seconds = float(wait) if re.fullmatch("[0-9]{1,5}", wait) else None
        return Failure(Kind.MAINTENANCE, said, retry_after=seconds)
    if status in (400, 413, 422):
        cause = Cause.TOO_LARGE if status == 413 else None
        return Failure(Kind.INVALID_REQUEST, said, cause=cause, status=status)
    if status in (401, 403, 404, 405) or status < 400:
        message = f"Graphiti answered {status} for the route. Check GRAPHITI_URL and its token."
        return Failure(Kind.GRAPHITI_UNAVAILABLE, message)
    return Failure(Kind.TIMEOUT if status in (408, 504) else Kind.GRAPHITI_ERROR, said)
