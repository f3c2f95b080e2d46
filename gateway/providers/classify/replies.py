"""Reads a provider's reply for its structure: documents, events, and the error among them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from gateway.common.json_values import dig, items, parse_json

STREAM_END = b"[DONE]"
# These quote the user's text, whose words say nothing about the error.
_ECHOES = {
    "flagged_input",
    "failed_generation",
    "patterns",
    "input",
    "prompt",
    "messages",
    "content",
}
# What Groq puts there in place of an answer that ran out of budget.
OUT_OF_BUDGET = "max completion tokens reached"
_STATUS_FIELDS = ("code", "http_status", "raw_status_code", "status", "status_code")
_MAX_FIELDS = 200
_MAX_FIELD_CHARS = 2000
_MAX_DEPTH = 12


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_stream(self) -> bool:
        return self.headers.get("content-type", "").startswith("text/event-stream")


@dataclass(frozen=True)
class ProviderError:
    """An error of any provider's shape, flattened so that rules need not know the shape."""

    status: int
    fields: tuple[tuple[str, str], ...]  # (lower-case key, value), from any depth

    def get(self, key: str) -> str | None:
        return next((value for name, value in self.fields if name == key), None)

    @property
    def text(self) -> str:
        return "\n".join(value for _, value in self.fields).lower()

    @property
    def message(self) -> str:
        said = (value for key, value in self.fields if key in ("message", "error", "raw", "detail"))
        return " ".join(islice(said, 2))


class EventSplitter:
    """Cuts a stream of server-sent events, however it arrives, into each event's lines."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._event: list[bytes] = []

    def feed(self, piece: bytes) -> Iterator[list[bytes]]:
        *complete, rest = piece.split(b"\n")
        for tail in complete:
            line = bytes(self._line + tail).rstrip(b"\r")
            self._line.clear()
            if line:
                self._event.append(line)
            elif self._event:
                event, self._event = self._event, []
                yield event
        self._line += rest


def event_data(lines: list[bytes]) -> bytes:
    return b"\n".join(line[5:].strip() for line in lines if line.startswith(b"data:"))


def stream_data(body: bytes) -> list[bytes]:
    events = EventSplitter().feed(body + b"\n\n")
    return [data for event in events if (data := event_data(event))]


def documents_in(reply: Reply) -> list[Any]:
    """The parsed body, or each event of a stream. What is not JSON is None."""
    data = stream_data(reply.body) if reply.is_stream else []
    return [parse_json(text) for text in data or [reply.body]]


class Tokens(NamedTuple):
    """As the provider reports them, or else 0."""

    prompt: int = 0
    completion: int = 0
    cached: int = 0  # of the prompt; some providers leave these out of its count
    thinking: int = 0


def tokens_in(documents: list[Any]) -> Tokens:
    usages = (dig(last, "usage") or dig(last, "response", "usage") for last in reversed(documents))
    usage = next(filter(None, usages), None)

    def tokens(*names: str) -> int:
        counts = (dig(usage, *name.split(".")) for name in names)
        return next((n for n in counts if isinstance(n, int) and 0 <= n < 2**32), 0)

    return Tokens(
        tokens("prompt_tokens", "input_tokens"),
        tokens("completion_tokens", "output_tokens"),
        tokens("cache_read_input_tokens", "prompt_tokens_details.cached_tokens"),
        tokens("completion_tokens_details.reasoning_tokens"),
    )


def error_in(document: Any) -> Any:
    """The part of a document or event that reports an error, if there is one."""
    if isinstance(document, list):
        document = dig(document, 0)
    if not isinstance(document, dict):
        return None
    choices = items(document.get("choices"))
    for holder in (document, document.get("response"), *choices):
        if error := dig(holder, "error"):
            return error
    if "error" in (document.get("object"), document.get("type")):
        return document
    failed = "failed" in (document.get("status"), dig(document, "response", "status"))
    if failed or any(dig(choice, "finish_reason") == "error" for choice in choices):
        return {"message": "The answer broke off with an error."}
    return None


def _flatten(key: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    if key in _ECHOES:
        yield key, OUT_OF_BUDGET if str(value).startswith(OUT_OF_BUDGET) else ""
    elif depth > _MAX_DEPTH:
        return
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _flatten(name.lower(), inner, depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _flatten(key, inner, depth + 1)
    # A router quotes its upstream's error as a string of JSON.
    elif isinstance(value, str) and isinstance(quoted := parse_json(value), dict | list):
        yield from _flatten(key, quoted, depth + 1)
    elif value is not None:
        yield key, str(value)[:_MAX_FIELD_CHARS]


def find_error(reply: Reply, documents: list[Any]) -> ProviderError | None:
    error = next(filter(None, map(error_in, documents)), None)
    if error is None:
        if reply.is_success:
            return None
        error = next(filter(None, documents), None) or _plain_text(reply.body)
    stated = (str(dig(error, field)) for field in _STATUS_FIELDS)
    status = next((int(s) for s in stated if re.fullmatch("[45][0-9][0-9]", s)), reply.status)
    return ProviderError(status, tuple(islice(_flatten("error", error), _MAX_FIELDS)))


def _plain_text(body: bytes) -> str:
    """A body that is no JSON. A web page's words are a proxy's, so they are left unread."""
    text = body[:_MAX_FIELD_CHARS].decode(errors="replace").strip()
    return "" if text.startswith("<") else text
