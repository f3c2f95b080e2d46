"""Asks each batch of tasks twice through the provider door: as one pack, and one by one."""

from dataclasses import dataclass
from enum import Enum, auto

import httpx

from gateway.calls.packing import packs
from gateway.calls.packing.check.tasks import Task
from gateway.common.json_values import parse_json
from gateway.failure import Kind
from gateway.providers.classify import output
from gateway.providers.classify.replies import Reply
from gateway.web.client import error_message

_FAULTS_OF_ONE_CALL = (Kind.BAD_OUTPUT, Kind.REJECTED)


class Stopped(Exception):
    """No further call would get an answer either."""


class Mark(Enum):
    RIGHT = auto()
    WRONG = auto()
    UNANSWERED = auto()


@dataclass(frozen=True)
class Round:
    singly: list[Mark]
    packed: list[Mark]
    single_chars: list[int]
    pack_chars: int


def play(gateway: httpx.Client, batch: list[Task]) -> Round:
    requests = [task.request for task in batch]
    # The gateway will not repack these: it skips packs, and single calls are sent one at a time.
    pack = packs.pack(requests)
    reply = _ask(gateway, pack)
    shares = packs.unpack(reply, requests) if reply else [None for _ in batch]
    return Round(
        singly=[_mark(task, _ask(gateway, task.request)) for task in batch],
        packed=[_mark(task, share) for task, share in zip(batch, shares, strict=True)],
        single_chars=[packs.prompt_chars(request) for request in requests],
        pack_chars=packs.prompt_chars(pack),
    )


def _ask(gateway: httpx.Client, request: packs.Request) -> Reply | None:
    try:
        # No time limit: the call waits in the limiter's line, and the gateway has its own.
        response = gateway.post("/v1/chat/completions", json=request, timeout=None)
    except httpx.HTTPError:
        raise Stopped(f"No gateway answers at {gateway.base_url}.") from None
    outcome = response.headers.get("x-gateway-outcome")
    if outcome == "ok":
        return Reply(response.status_code, response.headers, response.content)
    if outcome in _FAULTS_OF_ONE_CALL:
        return None
    raise Stopped(error_message(response))


def _mark(task: Task, reply: Reply | None) -> Mark:
    answer = output.answer_in(parse_json(reply.body)) if reply else None
    value = parse_json(answer.text) if answer else None
    if value is None or not output.Wanted.by(task.request).accepts(value):
        return Mark.UNANSWERED
    return Mark.RIGHT if task.is_right(value) else Mark.WRONG
