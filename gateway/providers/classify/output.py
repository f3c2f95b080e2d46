"""What a request asks the model for, and where in a reply the model's answer is."""

import json
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry

from gateway.common.json_values import dig, items, parse_json

# With `json_object`, Graphiti ends a message with this sentence and the schema.
SCHEMA_SENTENCE = "Respond with a JSON object in the following format:\n\n"
_TEXT_PARTS = (None, "text", "output_text")


@dataclass(frozen=True)
class Wanted:
    """What a request asks for: a completion or a list, and if JSON, in which schema."""

    completion: bool = True
    json: bool = False
    schema: Any = None
    name: Any = None  # of the schema
    offers_tools: bool = False

    @classmethod
    def by(cls, request: dict[str, Any]) -> "Wanted":
        form = request.get("response_format") or dig(request, "text", "format")
        described = dig(form, "json_schema") or form
        schema = dig(described, "schema")
        if schema is None and dig(form, "type") == "json_object":
            schema = _schema_in_prompt(request)
        return cls(
            json=dig(form, "type") in ("json_object", "json_schema"),
            schema=schema or None,
            name=dig(described, "name"),
            offers_tools=bool(request.get("tools") or request.get("functions")),
        )

    def accepts(self, value: Any, part: Any = None) -> bool:
        """Whether a value follows the schema, or this part of it."""
        if self.schema is None:
            return isinstance(value, dict)
        try:
            if part is not None:
                return self._validator.evolve(schema=part).is_valid(value)
            return value is not None and self._validator.is_valid(value)
        except Exception:
            # The caller's schema is broken, in any of many ways. That is not the model's fault.
            return True

    @cached_property
    def _validator(self) -> Draft202012Validator:
        # With an empty registry, a `$ref` to a URL is never fetched.
        return Draft202012Validator(self.schema, registry=Registry())


def _schema_in_prompt(request: dict[str, Any]) -> Any:
    for message in items(request.get("messages")):
        _, sentence, rest = text_of(dig(message, "content")).rpartition(SCHEMA_SENTENCE)
        if sentence and isinstance(schema := parse_json(rest), dict):
            return schema
    return None


@dataclass(frozen=True)
class Answer:
    """A model's answer, whichever of the two APIs it came by, streamed or not."""

    text: str
    finish: Any
    tool_arguments: tuple[str, ...] = ()  # one for each tool that it calls
    reasoning: str = ""
    is_plain: bool = True  # all of it is in `text`, and that is where a client looks

    @property
    def is_cut_off(self) -> bool:
        cut_off = ("length", "max_output_tokens", "max_tokens", "model_length")
        return str(self.finish).lower() in cut_off

    @property
    def places(self) -> list[str]:
        """Where requested JSON may be. Reasoning holds drafts, so it counts only if it is all."""
        said = [self.text, "\n".join(self.tool_arguments)]
        return [text for text in said if text.strip()] or [self.reasoning]


def text_of(content: Any) -> str:
    """A message's content as one string, without its thinking parts."""
    if isinstance(content, str):
        return content
    parts = (part for part in items(content) if dig(part, "type") in _TEXT_PARTS)
    texts = (part if isinstance(part, str) else dig(part, "text") for part in parts)
    return "".join(text for text in texts if isinstance(text, str))


def _arguments(function: Any) -> str:
    given = dig(function, "arguments")
    return given if isinstance(given, str) else json.dumps(given)


def answer_in(document: Any) -> Answer | None:
    if isinstance(choice := dig(document, "choices", 0), dict):
        message = choice.get("message")
        content = dig(message, "content")
        functions = [dig(call, "function") for call in items(dig(message, "tool_calls"))]
        functions += filter(None, [dig(message, "function_call")])
        reasoning = dig(message, "reasoning_content") or dig(message, "reasoning")
        return Answer(
            text_of(content),
            choice.get("finish_reason"),
            tuple(map(_arguments, functions)),
            "" if dig(message, "refusal") else text_of(reasoning),
            is_plain=isinstance(content, str) and not functions,
        )
    if isinstance(output := dig(document, "output"), list):
        return Answer(
            "".join(text_of(dig(item, "content")) for item in _of_type(output, "message")),
            dig(document, "incomplete_details", "reason"),
            tuple(map(_arguments, _of_type(output, "function_call"))),
        )
    return None


def _of_type(output: list[Any], kind: str) -> list[Any]:
    return [item for item in output if dig(item, "type") == kind]


def with_text(document: dict[str, Any], text: str) -> dict[str, Any]:
    """The reply, with `text` as the model's whole answer."""
    document = deepcopy(document)
    if isinstance(choice := dig(document, "choices", 0), dict):
        message = choice["message"]
        message.pop("tool_calls", None)
        message.pop("function_call", None)
        message["content"] = text
        if choice.get("finish_reason") in ("tool_calls", "function_call"):
            choice["finish_reason"] = "stop"
        return document
    output = document["output"]
    first = dig(_of_type(output, "message"), 0) or {"type": "message", "role": "assistant"}
    others = [item for item in output if dig(item, "type") not in ("message", "function_call")]
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {**document, "output": [*others, {**first, "content": content}]}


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
    deltas = [dig(choice, "delta") for choice in choices]
    calls = (call for delta in deltas for call in items(dig(delta, "tool_calls")))
    text = "".join(text_of(dig(delta, "content")) for delta in deltas)
    return Answer(text, finish, tuple(_arguments(dig(call, "function")) for call in calls))
