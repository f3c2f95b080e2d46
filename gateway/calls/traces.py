"""The words by which an answer is known to quote another note than its own."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

from gateway.common.json_values import parse_json
from gateway.knowledge.likeness import words_of


def words_in(value: object) -> set[str]:
    """Of the texts in a JSON value, also where those are JSON in turn. Keys are no texts."""
    return {word for text in _texts(value) for word in words_of(text)}


def borrowed_words(request: Mapping[str, Any], answer: bytes, own: Set[str]) -> set[str]:
    """What the request took from the graph, and the answer repeats."""
    messages = request.get("messages") or request.get("input")
    if isinstance(messages, list):
        messages = [
            m.get("content") for m in messages if isinstance(m, dict) and m.get("role") != "system"
        ]
    borrowed = words_in(messages) - own
    whole = parse_json(answer)  # a stream is none, and cuts words in two
    return borrowed if whole is None else borrowed & words_in(whole)


def _texts(value: object) -> Iterator[str]:
    stack = [value]
    while stack:
        match stack.pop():
            case dict() as fields:
                stack += fields.values()
            case list() as items:
                stack += items
            case str() as text if text.startswith("{") and (
                inner := parse_json(text.encode(errors="replace"))
            ):
                stack.append(inner)
            case str() as text:
                yield text
