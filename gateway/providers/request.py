"""A caller's request, before any provider's dialect is applied to it."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any

from gateway.common.json_values import dig
from gateway.providers.classify.output import Wanted

BUDGET_NAMES = ("max_tokens", "max_completion_tokens", "max_output_tokens")
# Cautious for English, and about right for German and for scripts of several bytes a character.
_BYTES_PER_TOKEN = 3.5
_PROMPT_FIELDS = ("messages", "input", "instructions", "tools", "response_format", "text")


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
    body: bytes
    fields: dict[str, Any]  # the body, parsed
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
