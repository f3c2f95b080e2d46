"""A caller's request, before any provider's dialect is applied to it."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any

from gateway.common.json_values import dig, items
from gateway.providers.classify.output import Wanted, text_of

BUDGET_NAMES = ("max_tokens", "max_completion_tokens", "max_output_tokens")
# Cautious for English, and about right for German and for scripts of several bytes a character.
_BYTES_PER_TOKEN = 3.5
_PROMPT_FIELDS = ("messages", "input", "instructions", "tools", "response_format", "text")
# Pieces of text that hardly any tokenizer joins: CJK characters, digits, punctuation, letters.
_CJK, _PUNCTUATION = r"\u3040-\u9fff", r"!-/:-@\[-`{-~"
_LETTER = rf"[^\s\d{_CJK}{_PUNCTUATION}]"
_PIECE = re.compile(rf"[{_CJK}]{{1,2}}|\d{{1,3}}|[{_PUNCTUATION}]+|{_LETTER}{{1,8}}")
_SMALLEST_CUT = 1000  # tokens; a lower count is that of a prompt which was cached nearly whole


def estimated_tokens(size_in_bytes: int) -> int:
    return math.ceil(size_in_bytes / _BYTES_PER_TOKEN)


class Task(Enum):
    """What a model is asked to do. Lean extraction's two are known by their schemas' names."""

    PROSE = "prose"
    JSON = "json"
    EXTRACTION = "NoteGraphs"
    JUDGING = "Verdicts"

    @property
    def is_lean(self) -> bool:
        return self in (Task.EXTRACTION, Task.JUDGING)


@dataclass(frozen=True)
class ProviderRequest:
    path: str
    body: bytes = b""
    fields: dict[str, Any] = field(default_factory=dict)  # the body, parsed
    headers: Mapping[str, str] = field(default_factory=dict)

    def with_fields(self, fields: dict[str, Any]) -> "ProviderRequest":
        return replace(self, body=json.dumps(fields, ensure_ascii=False).encode(), fields=fields)

    @cached_property
    def wanted(self) -> Wanted:
        return Wanted.by(self.fields)

    @cached_property
    def task(self) -> Task:
        name = self.wanted.name or dig(self.wanted.schema, "title")
        other = Task.JSON if self.wanted.json else Task.PROSE
        return next((task for task in Task if task.is_lean and task.value == name), other)

    @cached_property
    def prompt_tokens(self) -> int:
        """An estimate, since every model counts in its own way."""
        return estimated_tokens(sum(_sizes([self.fields.get(name) for name in _PROMPT_FIELDS])))

    @property
    def is_own(self) -> bool:
        """Whether it is one of our prompts, whose thinking and temperature are ours to set."""
        return self.task.is_lean or self.wanted.name == "Answer"

    @cached_property
    def message_tokens(self) -> int:
        """Without the schema, which a local server enforces outside of the prompt."""
        return estimated_tokens(sum(_sizes(self.fields.get("messages"))))

    def was_cut(self, counted: int, cached: int) -> bool:
        """Whether the server's count of the prompt shows that it read only a part.

        A server may leave cached tokens out of its count without saying so. So the count is held
        against the last message alone, unless it is a context's size: about a power of two.
        """
        texts = [text_of(dig(m, "content")) for m in items(self.fields.get("messages"))]
        if not texts or not _SMALLEST_CUT <= counted < self.message_tokens:
            return False
        fewest = [min(len(_PIECE.findall(text)), len(text.encode()) / 4) for text in texts]
        is_a_context = abs(counted - 2 ** round(math.log2(counted))) <= 4
        return counted + cached < (0.8 * sum(fewest) if is_a_context else 0.7 * fewest[-1])

    @property
    def budget(self) -> int | None:
        """The most tokens that the caller allows the answer."""
        given = (self.fields.get(name) for name in BUDGET_NAMES)
        return next((n for n in given if isinstance(n, int) and 0 < n < 2**32), None)

    @property
    def model(self) -> str:
        return str(self.fields.get("model") or "")[:200]

    @property
    def is_streamed(self) -> bool:
        return self.fields.get("stream") is True


def _sizes(value: Any) -> Iterator[int]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield len(name) + 4
            yield from _sizes(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _sizes(inner)
    elif isinstance(value, str):
        is_a_picture = value.startswith("data:") and ";base64," in value[:100]
        yield 0 if is_a_picture else len(value.encode())
