"""Judges what the model wrote against what the request asked for."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry

from gateway.providers.classify.replies import dig, items, parse_json


@dataclass(frozen=True)
class Wanted:
    """What a request asks for: a completion or a list, and if JSON, in which schema."""

    completion: bool = True
    json: bool = False
    schema: Any = None

    @classmethod
    def by(cls, request: dict[str, Any]) -> "Wanted":
        form = request.get("response_format") or dig(request, "text", "format")
        return cls(
            json=dig(form, "type") in ("json_object", "json_schema"),
            schema=dig(form, "json_schema", "schema") or dig(form, "schema"),
        )

    def accepts(self, value: Any) -> bool:
        if self.schema is None:
            return isinstance(value, dict)
        try:
            return value is not None and _validator(json.dumps(self.schema)).is_valid(value)
        except Exception:
            # The caller's schema is broken, in any of many ways. That is not the model's fault.
            return True


@lru_cache(maxsize=32)
def _validator(schema: str) -> Draft202012Validator:
    # With an empty registry, a `$ref` to a URL is never fetched.
    return Draft202012Validator(json.loads(schema), registry=Registry())


@dataclass(frozen=True)
class Answer:
    """A model's answer, whichever of the two APIs it came by, streamed or not."""

    text: str
    finish: Any
    calls_a_tool: bool = False

    @property
    def is_cut_off(self) -> bool:
        return self.finish in ("length", "max_output_tokens", "max_tokens", "model_length")


def text_slots(document: Any) -> list[tuple[dict[str, Any], str]]:
    """Where a document holds the model's text, as (object, key)."""
    message = dig(document, "choices", 0, "message")
    parts = items(dig(message, "content")) + [
        part
        for item in items(dig(document, "output"))
        if dig(item, "type") == "message"
        for part in items(dig(item, "content"))
    ]
    slots = [(message, "content"), *((part, "text") for part in parts)]
    return [(holder, key) for holder, key in slots if isinstance(dig(holder, key), str)]


def answer_in(document: Any) -> Answer | None:
    text = "".join(holder[key] for holder, key in text_slots(document))
    if isinstance(choice := dig(document, "choices", 0), dict):
        tool_calls = dig(choice, "message", "tool_calls")
        return Answer(text, choice.get("finish_reason"), bool(tool_calls))
    if isinstance(output := dig(document, "output"), list):
        calls_a_tool = any(dig(item, "type") == "function_call" for item in output)
        return Answer(text, dig(document, "incomplete_details", "reason"), calls_a_tool)
    return None


def streamed_answer(events: list[Any], saw_the_end: bool) -> Answer | None:
    """The answer in a stream, or None if the stream broke off before its end."""
    for event in reversed(events):
        if dig(event, "type") in ("response.completed", "response.incomplete"):
            return answer_in(event.get("response"))
    choices = [dig(event, "choices", 0) for event in events]
    choices = [choice for choice in choices if choice and not dig(choice, "index")]
    finish = next(filter(None, (dig(choice, "finish_reason") for choice in choices)), None)
    if not choices or not (finish or saw_the_end):
        return None
    pieces = (dig(choice, "delta", "content") for choice in choices)
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    return Answer(text, finish, any(dig(choice, "delta", "tool_calls") for choice in choices))


def unwrapped(text: str) -> str:
    """The text without a leading `<think>` block and without a code fence around it."""
    text = text.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    if text.endswith("```") and (fence := re.match(r"```[A-Za-z]*", text)):
        text = text[fence.end() : -3].strip()
    return text


def fault_in(answer: Answer, wanted: Wanted) -> str | None:
    """Why an answer is not the JSON that was asked for."""
    if answer.is_cut_off:
        return "was cut off at the output limit"
    if not (text := unwrapped(answer.text)):
        return "is empty"
    if (value := parse_json(text)) is None:
        return "is not JSON"
    return None if wanted.accepts(value) else "does not follow the schema"
