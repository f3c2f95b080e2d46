"""Finds a provider's refusal in the error of a Graphiti service that called it directly."""

import json
import re

from gateway.failure import PAUSES, Failure, Kind
from gateway.providers.classify.outcomes import classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply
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


def provider_failure_in(reply: Reply, episode_body: bytes, now: float) -> Failure | None:
    """A provider's refusal that Graphiti met on its own, and passed on or hid in a 500."""
    text = reply.body[:_MAX_ERROR_BYTES].decode(errors="replace")
    status = 429 if reply.status == 429 else None
    if reply.status >= 500 or reply.status in (401, 402):
        status = _hidden_status(text.lower(), episode_body.decode(errors="replace").lower())
    if status is None or lacks_our_token(reply):
        return None
    # In pieces, since the rules read only the start of each field, and a traceback ends with it.
    pieces = [text[max(0, end - 2000) : end] for end in range(len(text), 0, -1500)]
    body = json.dumps({"error": {"message": pieces}}).encode()
    headers = {**reply.headers, "content-type": "application/json"}
    outcome = classify(Reply(status, headers, body), Wanted(), now)
    is_refusal = isinstance(outcome, Failure) and outcome.kind in (*PAUSES, Kind.AUTH)
    return outcome if isinstance(outcome, Failure) and is_refusal else None


def lacks_our_token(reply: Reply) -> bool:
    """Whether the 401 inside Graphiti's error is the provider door's, not the provider's."""
    return reply.status >= 500 and TOKEN_WANTED.encode() in reply.body


def _hidden_status(error: str, episode: str) -> int | None:
    for status, sign in _HIDDEN_SIGNS:
        # An error can quote the note, so words that the note holds too prove nothing.
        if any(words not in episode for words in set(sign.findall(error))):
            return status
    return None
