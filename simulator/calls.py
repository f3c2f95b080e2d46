"""Reads a chat call in either of OpenAI's protocols, packed or not, and works out its answer."""

import json
import re
from dataclasses import dataclass
from typing import Any

from gateway.common.json_values import Json
from simulator.answers import answer, is_known

# In `json_object` mode, the schema ends a message.
_SCHEMA_IN_PROMPT = re.compile(r"in the following format:\n\n(\{[^\n]*\})\s*\Z")


@dataclass(frozen=True)
class Call:
    model: str
    messages: list[str]
    schema: Json | None
    """None if the caller wants prose."""
    stream: bool
    schema_name: str | None = None
    tokens_read: int | None = None
    """What the reply reports, if not the whole prompt."""

    @property
    def prompt(self) -> str:
        return "\n".join(self.messages)

    @property
    def task_names(self) -> list[str]:
        """The tasks of a packed call; none for a single one."""
        required = (self.schema or {}).get("required", [])
        return required if required == [f"task_{n}" for n in range(len(required))] else []


def read_call(body: Json) -> Call:
    given = body["messages"] if "messages" in body else body["input"]
    messages = [given] if isinstance(given, str) else [_text(m["content"]) for m in given]
    wanted = body.get("response_format") or body.get("text", {}).get("format") or {}
    schema = name = None
    if wanted.get("type") == "json_schema":
        form = wanted.get("json_schema") or wanted
        schema, name = form["schema"], form.get("name")
    elif wanted.get("type") == "json_object":
        found = next(filter(None, map(_SCHEMA_IN_PROMPT.search, reversed(messages))), None)
        schema = json.loads(found[1]) if found else {}
    return Call(body["model"], messages, schema, bool(body.get("stream")), name)


def _text(content: str | list[Json] | None) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


def completion(call: Call) -> str:
    if call.schema is None:
        return f"A simulated answer to: {call.messages[-1][:80]}"
    definitions = call.schema.get("$defs", {})
    result: Any
    if call.task_names:
        tasks, schemas = unpack_prompt(call.messages[-1]), call.schema["properties"]
        result = {name: answer(tasks[name], schemas[name], definitions) for name in call.task_names}
    elif call.schema_name and not is_known(call.schema_name, call.schema):
        # An empty answer would let a test or a benchmark pass with nothing extracted.
        raise ValueError(f"The schema {call.schema_name} is unknown.")
    else:
        result = answer(call.prompt, call.schema, definitions)
    return json.dumps(result, ensure_ascii=False)


def unpack_prompt(message: str) -> dict[str, str]:
    """Each block of a packed prompt, with the shared texts put back."""
    pattern = r"^<((?:shared|task)_\d+)>\n(.*?)\n</\1>$"
    blocks = dict(re.findall(pattern, message, re.DOTALL | re.MULTILINE))
    return {
        name: re.sub(r"\{\{(shared_\d+)\}\}", lambda use: blocks.get(use[1], use[0]), text)
        for name, text in blocks.items()
    }
