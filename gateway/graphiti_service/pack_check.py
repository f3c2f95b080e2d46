"""`graphiti-gateway pack-check`: what packing does to the answers of the user's own model.

It asks each batch of tasks twice through the provider door: as one pack, and one by one.
"""

from collections import Counter
from typing import Literal

import httpx
import typer

from gateway.calls import packs
from gateway.common.json_values import dig, parse_json
from gateway.failure import Kind
from gateway.graphiti_service import pack_tasks
from gateway.graphiti_service.pack_tasks import Task
from gateway.providers.classify import output
from gateway.providers.classify.replies import Reply
from gateway.settings import ModelSettings, SetupError, load
from gateway.web.client import connect, error_message

# Below this share of right answers, equal scores say nothing about packing.
USABLE_ACCURACY = 0.5
# Graphiti samples at temperature 1, so two runs of the same model differ by about this share.
CHANCE = 1 / 12
_ROW = "{:<8}{:>14}{:>7}{:>12}{:>7}{:>19}"
Column = Literal["tasks", "right", "wrong", "unanswered", "calls", "chars"]
Score = Counter[Column]


class Stopped(Exception):
    """No further call would get an answer either."""


def _compare(gateway: httpx.Client, batch: list[Task]) -> tuple[Score, Score]:
    """Singly and packed. What a pack leaves open is charged to it: the gateway would ask again."""
    requests = [task.request for task in batch]
    # The gateway will not repack these: it skips packs, and single calls are sent one at a time.
    pack = packs.pack(requests)
    reply = _ask(gateway, pack)
    shares = packs.unpack(reply, requests) if reply else [None for _ in batch]
    singly, packed = Score(), Score({"calls": 1, "chars": packs.prompt_chars(pack)})
    for task, share in zip(batch, shares, strict=True):
        cost = Score({"calls": 1, "chars": packs.prompt_chars(task.request)})
        singly += Score({"tasks": 1, _mark(task, _ask(gateway, task.request)): 1}) + cost
        packed += Score({"tasks": 1, (mark := _mark(task, share)): 1})
        if mark == "unanswered":
            packed += cost
    return singly, packed


def _ask(gateway: httpx.Client, request: packs.Request) -> Reply | None:
    try:
        # No time limit: the call waits in the limiter's line, and the gateway has its own.
        response = gateway.post("/v1/chat/completions", json=request, timeout=None)
    except httpx.HTTPError:
        raise Stopped(f"No gateway answers at {gateway.base_url}.") from None
    outcome = response.headers.get("x-gateway-outcome")
    if outcome == "ok":
        return Reply(response.status_code, response.headers, response.content)
    if outcome in (Kind.BAD_OUTPUT, Kind.REJECTED):  # the next call may do better
        return None
    raise Stopped(error_message(response))


def _mark(task: Task, reply: Reply | None) -> Column:
    answer = output.answer_in(parse_json(reply.body)) if reply else None
    value = parse_json(answer.text) if answer else None
    if value is None or not output.Wanted.by(task.request).accepts(value):
        return "unanswered"
    return "right" if task.case.is_right(value) else "wrong"


def _advice(singly: Score, packed: Score, pack_size: int) -> str:
    tasks, loss = singly["tasks"], singly["right"] - packed["right"]
    if singly["right"] < USABLE_ACCURACY * tasks:
        return "This model gets most tasks wrong even singly, so the check cannot judge packing."
    if loss > CHANCE * tasks:
        return "This model does worse with packs. Leave packing off, or try a smaller --size."
    if loss > 0:
        return (
            "Packs did slightly worse, which can be chance. "
            f"Run the check again before you set PACK_SIZE={pack_size}."
        )
    return f"Packs did no worse in this small sample. PACK_SIZE={pack_size} turns packing on."


def _report(singly: Score, packed: Score, pack_size: int) -> None:
    typer.echo("\n" + _ROW.format("", "right", "wrong", "unanswered", "calls", "prompt characters"))
    for name, score in (("singly", singly), ("packed", packed)):
        right = f"{score['right']}/{score['tasks']} ({score['right'] / score['tasks']:.0%})"
        counts = score["wrong"], score["unanswered"], score["calls"], f"{score['chars']:,}"
        typer.echo(_ROW.format(name, right, *counts))
    if (gain := singly["calls"] / packed["calls"]) > 1:
        typer.echo(
            f"\nThese tasks take {gain:.1f} times fewer calls when packed. "
            "A whole import saves less: about four calls of each episode go alone."
        )
    else:
        typer.echo("\nPacking saves no calls here.")
    typer.echo(f"{_advice(singly, packed, pack_size)}\nThe expected answers are model-labelled.")


def run(model: str | None, task_count: int, pack_size: int, *, confirmed: bool) -> int:
    """Returns the exit code: 1 if the check was cut short."""
    settings = load(ModelSettings)
    if not (model := model or settings.model_name):
        raise SetupError("Name the model with --model or MODEL_NAME.")
    if settings.structured_output != "json_schema":
        raise SetupError("Only calls with a schema are packed: STRUCTURED_OUTPUT=json_schema.")
    batches = pack_tasks.batches(model, settings.max_output_tokens, task_count, pack_size)
    singles = sum(map(len, batches))
    with connect(settings) as gateway:
        _require_gateway(gateway)
        typer.echo(
            f"This asks {model} {singles} of Graphiti's questions about duplicate facts and dates, "
            f"singly and in {len(batches)} packs.\nIt costs {singles + len(batches)} provider "
            "calls, and more if the gateway has to resend some."
        )
        if not confirmed and not typer.confirm("Go on?"):
            return 0
        singly, packed, done = Score(), Score(), 0
        try:
            for batch in batches:
                alone, together = _compare(gateway, batch)
                singly, packed, done = singly + alone, packed + together, done + 1
                typer.echo(f"Pack {done} of {len(batches)} is compared.")
        except (Stopped, KeyboardInterrupt) as stop:  # what is paid for is still reported
            typer.echo(f"Stopped after {done} of {len(batches)} packs. {stop}".strip(), err=True)
    if done:
        _report(singly, packed, max(map(len, batches)))
    return 0 if done == len(batches) else 1


def _require_gateway(gateway: httpx.Client) -> None:
    try:
        health = parse_json(gateway.get("/health").content)
    except httpx.HTTPError:
        health = None
    if dig(health, "packing") is None:
        raise SetupError(
            f"No gateway answers at {gateway.base_url}. Start `graphiti-gateway serve` or `up`."
        )
