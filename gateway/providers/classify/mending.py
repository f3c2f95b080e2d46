"""Finds the requested JSON in a model's text, and brings it into the shape of the schema.

Mending only drops what surrounds the data and changes what contains it. It changes no string,
makes nothing up and completes nothing. JSON repair libraries do all three, so none is used.
"""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from gateway.common.json_values import dig, items, parse_json
from gateway.providers.classify.output import Wanted

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_THINKING = r"(?:think|thinking|thought|reasoning)>"
_LANDMARK = re.compile(rf"[{{\[]|</?{_THINKING}", re.IGNORECASE)
_THINKING_ENDS = re.compile(rf"</{_THINKING}", re.IGNORECASE)
_BRACKET = re.compile(rf"{_STRING}|[{{}}\[\]]", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])", re.DOTALL)
_OPENS_JSON = re.compile(r"""[{\[\s]++(?:["']|\w++\s*+:|\Z)""")
_OPENS_FENCE = re.compile(r"(?:\A|```[A-Za-z]*)\s*\Z")
_CLOSES_FENCE = re.compile(r"\s*+(?:```|\Z)")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,15})?")
_MAX_BRACKETED = 50  # past this many, a text is prose or code, and not an answer with remarks
_MAX_DEPTH = 32
_MAX_STEPS = 100_000  # a schema that refers to itself can branch without end


def json_in(text: str) -> list[str]:
    """Each stretch of the text that is meant as JSON, outside of the model's thinking."""
    if parse_json(text) is not None:
        return [text.strip()]
    found: list[str] = []
    start = position = 0
    for _ in range(_MAX_BRACKETED):
        if not (mark := _LANDMARK.search(text, position)):
            return found
        is_tag = mark[0].startswith("<")
        if not is_tag and (end := _closing(text, mark.start())):
            before, stretch = text[start : mark.start()], text[mark.start() : end]
            stands_alone = _OPENS_FENCE.search(before[-200:]) and _CLOSES_FENCE.match(text, end)
            if stands_alone or '":' in stretch:  # unlike the "[1]" or "[ ]" of a sentence
                found.append(stretch)
            position = end
        elif not is_tag and not _OPENS_JSON.match(text, mark.start()):
            position = mark.end()
        elif thought := _THINKING_ENDS.search(text, mark.start()):
            found, start, position = [], thought.end(), thought.end()
        else:
            break  # thinking or JSON that never ends
    return []


def _closing(text: str, start: int) -> int | None:
    """Where the bracket at `start` is closed."""
    depth = 0
    for token in _BRACKET.finditer(text, start):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if not depth:
            return token.end()
    return None


def mend(text: str, wanted: Wanted, reshape: bool = True) -> str | None:
    """The one answer in the text that follows the schema, as JSON. None if there is no such one."""
    stretches = json_in(text)
    answers: list[tuple[Any, str]] = []
    for stretch in stretches:
        if (value := parse_json(stretch)) is None and reshape:
            stretch = _TRAILING_COMMA.sub(lambda match: match[1] or "", stretch)
            value = parse_json(stretch)
        if value is None:
            continue
        # One item among several stretches is a piece of the answer, not all of it.
        readings = _Shaper(wanted).readings(value, may_wrap=len(stretches) == 1)
        for reading in readings if reshape else [value]:
            if wanted.accepts(reading):
                as_text = stretch if reading is value else json.dumps(reading, ensure_ascii=False)
                answers.append((reading, as_text))
                break
    is_unambiguous = answers and all(value == answers[0][0] for value, _ in answers)
    return answers[0][1] if is_unambiguous else None


class _Shaper:
    def __init__(self, wanted: Wanted) -> None:
        self.wanted = wanted
        self._steps = count()

    def readings(self, value: Any, may_wrap: bool) -> Iterator[Any]:
        """What the value may have been meant as, the most literal reading first."""
        schema = self._resolved(self.wanted.schema)
        properties = _properties(schema)
        # A schema that requires nothing accepts a wrapper too, so there the value comes last.
        if _shares_a_key(value, properties):
            yield value
            yield self._conformed(value, schema)
        for inner in self._unwrapped(value, properties):
            yield self._conformed(inner, schema)
        if may_wrap and (name := self._only_list(schema)):
            item = _properties(self._resolved(self._resolved(properties[name]).get("items")))
            for bare in (value, *(dig(value, title) for title in self._titles())):
                if isinstance(bare, list) or _shares_a_key(bare, item):
                    yield self._conformed({name: bare}, schema)
        yield value
        yield self._conformed(value, schema)

    def _titles(self) -> list[str]:
        titles = (self.wanted.name, dig(self.wanted.schema, "title"))
        return [title for title in titles if isinstance(title, str)]

    def _unwrapped(self, value: Any, properties: dict[str, Any]) -> Iterator[Any]:
        """The answer under `properties`, under a single key, or as the only item of a list."""
        while isinstance(value, dict | list):
            if isinstance(dig(value, "properties"), dict):
                value = dig(value, "properties")
            elif len(value) == 1 and not _shares_a_key(value, properties):
                [value] = value.values() if isinstance(value, dict) else value
            else:
                return
            if _shares_a_key(value, properties):
                yield value

    def _only_list(self, schema: dict[str, Any]) -> str | None:
        """The property that a bare list or item must belong to."""
        properties = _properties(schema)
        names = [name for name in properties if name in items(schema.get("required"))]
        if len(names := names or list(properties)) != 1:
            return None
        return names[0] if "array" in _types(self._resolved(properties[names[0]])) else None

    def _resolved(self, schema: Any) -> dict[str, Any]:
        for _ in range(_MAX_DEPTH):
            reference = dig(schema, "$ref")
            if not isinstance(reference, str) or not reference.startswith("#"):
                break
            schema = dig(self.wanted.schema, *reference.split("/")[1:])
        return schema if isinstance(schema, dict) else {}

    def _conformed(self, value: Any, schema: Any, depth: int = 0) -> Any:
        schema = self._resolved(schema)
        if depth > _MAX_DEPTH or next(self._steps) > _MAX_STEPS:
            return value
        for part in items(schema.get("allOf")):
            value = self._conformed(value, part, depth + 1)
        branches = items(schema.get("anyOf") or schema.get("oneOf"))
        if not any(self.wanted.accepts(value, branch) for branch in branches):
            for branch in branches:
                if self.wanted.accepts(fitted := self._conformed(value, branch, depth + 1), branch):
                    return fitted
        value = _retyped(value, _types(schema))
        if isinstance(value, list):
            leading = dict(enumerate(items(schema.get("prefixItems"))))
            return [
                self._conformed(item, leading.get(index, schema.get("items")), depth + 1)
                for index, item in enumerate(value)
            ]
        if isinstance(value, dict):
            properties, other = _properties(schema), schema.get("additionalProperties")
            return {
                name: self._conformed(inner, properties.get(name, other), depth + 1)
                for name, inner in value.items()
            }
        return value


def _retyped(value: Any, types: list[Any]) -> Any:
    """The same data in the type that the schema wants, where that takes no guess."""
    if isinstance(value, str) and "string" not in types and _NUMBER.fullmatch(value):
        return json.loads(value) if "integer" in types or "number" in types else value
    if "array" in types and value is None and "null" not in types:
        return []
    if "array" in types and isinstance(value, dict) and value and "object" not in types:
        return [value]
    return value


def _types(schema: dict[str, Any]) -> list[Any]:
    return items(schema.get("type")) or [schema.get("type")]


def _properties(schema: dict[str, Any]) -> dict[str, Any]:
    return found if isinstance(found := schema.get("properties"), dict) else {}


def _shares_a_key(value: Any, properties: dict[str, Any]) -> bool:
    return isinstance(value, dict) and not value.keys().isdisjoint(properties)
