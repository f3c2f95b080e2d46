"""Folds several chat requests into one, and takes the answer apart again.

It knows nothing of the prompts. Text that all of them hold is found by comparing them.
"""

import json
import re
from itertools import groupby, takewhile
from typing import Any

from gateway.common.json_values import dig, parse_json
from gateway.providers.classify import output
from gateway.providers.classify.mending import mend
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply

Request = dict[str, Any]

MAX_PACK_CHARS = 48_000
MIN_SHARED_CHARS = 120  # shorter passages cost less than referring to them
MAX_SHARED_PASSAGES = 12

_INSTRUCTION = (
    "Below are {count} separate tasks. Do each one as if the others were not there: nothing in "
    "one task applies to another. Reply with one JSON object that holds the answer to each task "
    "under that task's name."
)
_ABOUT_SHARED = (
    " Passages that all tasks have in common are given once, before the tasks. Where a task names"
    " such a passage in double braces, read the passage in that place."
)
# A text that holds one of our markers could pass for another caller's task.
_MARKER = re.compile(r"(?:</?|\{\{)\s*(?:task|shared)_[0-9]", re.IGNORECASE)
_LABEL = re.compile(r"<[^<>]{1,60}>|.{1,60}:")
# Only these references still point to the same place once the schema is nested.
_UNMOVABLE_REFERENCE = re.compile(r'"\$ref": "(?!#/\$defs/)|"\$(?:id|anchor|dynamicRef)"')


def pack_key(request: Request) -> str | None:
    """Requests with the same key can share a send. None: this one goes alone."""
    schema = dig(request, "response_format", "json_schema", "schema")
    messages = request.get("messages")
    if not isinstance(schema, dict) or not isinstance(messages, list) or not messages:
        return None
    if any(request.get(name) for name in ("stream", "tools", "functions", "logprobs", "stop")):
        return None
    if request.get("n") not in (None, 1) or not all(map(_is_plain_text, messages)):
        return None
    key = json.dumps({**request, "messages": None}, sort_keys=True)
    return None if _UNMOVABLE_REFERENCE.search(key) else key


def _is_plain_text(message: Any) -> bool:
    return (
        dig(message, "role") in ("system", "developer", "user")
        and isinstance(content := dig(message, "content"), str)
        and len(content) < MAX_PACK_CHARS
        and not _MARKER.search(content)
    )


def prompt_chars(request: Request) -> int:
    return sum(len(message["content"]) for message in request["messages"])


def _shared_passages(texts: list[str]) -> list[str]:
    """The longest runs of whole lines that every text holds, in the order of the first text."""
    first, *others = [text.split("\n") for text in texts]
    everywhere = set(first).intersection(*others)
    own = {number for number, line in enumerate(first) if line not in everywhere}

    def can_move(number: int) -> bool:
        """A label stays with the text that it names, or the model would have to look it up."""
        is_label = own & {number - 1, number + 1} and _LABEL.fullmatch(first[number].strip())
        return number not in own and not is_label

    stretches = groupby(range(len(first)), can_move)
    runs = ("\n".join(first[n] for n in numbers) for moves, numbers in stretches if moves)
    candidates = list(dict.fromkeys(run for run in runs if len(run) >= MIN_SHARED_CHARS))
    longest = sorted(candidates, key=len, reverse=True)[:MAX_SHARED_PASSAGES]
    return [run for run in candidates if run in longest and all(run in text for text in texts)]


def _task_text(messages: list[dict[str, str]]) -> str:
    if len(messages) == 1:
        return messages[0]["content"]
    return "\n\n".join(f"{message['role']}:\n{message['content']}" for message in messages)


def pack(requests: list[Request]) -> Request:
    """One request that asks for the answers to all, as `task_0`, `task_1`, ..."""
    conversations = [request["messages"] for request in requests]
    openings = zip(*(messages[:-1] for messages in conversations), strict=False)
    same = takewhile(lambda group: group.count(group[0]) == len(group), openings)
    preamble = [group[0] for group in same]
    tasks = [_task_text(messages[len(preamble) :]) for messages in conversations]

    shared = {f"shared_{n}": text for n, text in enumerate(_shared_passages(tasks), start=1)}
    for name, text in sorted(shared.items(), key=lambda entry: -len(entry[1])):
        tasks = [task.replace(text, f"{{{{{name}}}}}") for task in tasks]
    named_tasks = {f"task_{index}": task for index, task in enumerate(tasks)}
    blocks = [f"<{name}>\n{text}\n</{name}>" for name, text in (shared | named_tasks).items()]
    instruction = _INSTRUCTION.format(count=len(tasks)) + (_ABOUT_SHARED if shared else "")

    form = requests[0]["response_format"]
    schema = _packed_schema(form["json_schema"]["schema"], list(named_tasks))
    return {
        **requests[0],
        "messages": [*preamble, {"role": "user", "content": "\n\n".join([instruction, *blocks])}],
        "response_format": {**form, "json_schema": {**form["json_schema"], "schema": schema}},
    }


def _packed_schema(schema: dict[str, Any], names: list[str]) -> dict[str, Any]:
    task = {key: value for key, value in schema.items() if key != "$defs"}
    hoisted = {"$defs": schema["$defs"]} if "$defs" in schema else {}
    return {
        **hoisted,
        "type": "object",
        "properties": dict.fromkeys(names, task),
        "required": names,
        "additionalProperties": False,
    }


def unpack(reply: Reply, requests: list[Request]) -> list[Reply | None]:
    """Each request's own reply, or None where its answer is missing or off its schema."""
    document = parse_json(reply.body)
    answer = output.answer_in(document)
    answers = parse_json(answer.text) if answer else None
    replies: list[Reply | None] = []
    for index, request in enumerate(requests):
        value = json.dumps(dig(answers, f"task_{index}"), ensure_ascii=False)
        if (content := mend(value, Wanted.by(request))) is None:
            replies.append(None)
            continue
        message = {"role": "assistant", "content": content}
        # Built afresh, since other fields (reasoning, usage) are about the whole pack.
        own = {name: dig(document, name) for name in ("id", "object", "created", "model")}
        own["choices"] = [{"index": 0, "message": message, "finish_reason": "stop"}]
        replies.append(Reply(200, {"content-type": "application/json"}, json.dumps(own).encode()))
    return replies
