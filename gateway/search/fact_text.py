"""Facts as people read them, whatever shape the Graphiti service gave them."""

import json
from typing import Any, NamedTuple

from gateway.common.json_values import dig, items

_UNKNOWN_SHAPE_CHARS = 1000


class Citation(NamedTuple):
    name: str
    url: str | None


class Statement(NamedTuple):
    text: str
    ended: str | None  # the day on which it stopped being true
    notes: list[Citation]


def statements(facts: Any) -> list[Statement]:
    return [_statement(fact) for fact in (facts if isinstance(facts, list) else [facts]) if fact]


def _statement(fact: Any) -> Statement:
    if not isinstance(text := fact if isinstance(fact, str) else dig(fact, "fact"), str):
        return Statement(json.dumps(fact, ensure_ascii=False)[:_UNKNOWN_SHAPE_CHARS], None, [])
    ended = dig(fact, "invalid_at")
    notes = [
        Citation(str(name), _safe(dig(note, "url")))
        for note in items(dig(fact, "notes"))
        if (name := dig(note, "path") or dig(note, "name"))
    ]
    return Statement(" ".join(text.split()), str(ended)[:10] if ended else None, notes)


def _safe(url: Any) -> str | None:
    return (
        url if isinstance(url, str) and url.startswith(("obsidian://open?", "https://")) else None
    )
