"""The dialogue of `pack-check`: name the price, ask, play the rounds, report."""

import httpx
import typer

from gateway.calls.packing.check import tasks, trial
from gateway.calls.packing.check.report import report
from gateway.common.json_values import dig, parse_json
from gateway.settings import ModelSettings, SetupError, load
from gateway.web.client import connect


def run(model: str | None, task_count: int, pack_size: int, *, confirmed: bool) -> int:
    """Returns the exit code: 1 if the check was cut short."""
    settings = load(ModelSettings)
    if not (model := model or settings.model_name):
        raise SetupError("Name the model with --model or MODEL_NAME.")
    if settings.structured_output != "json_schema":
        raise SetupError("Only calls with a schema are packed: STRUCTURED_OUTPUT=json_schema.")
    batches = tasks.batches(model, settings.max_output_tokens, task_count, pack_size)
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
        rounds = _play_until_stopped(gateway, batches)
    if rounds:
        typer.echo(f"\n{report(rounds, max(map(len, batches)))}")
    return 0 if len(rounds) == len(batches) else 1


def _require_gateway(gateway: httpx.Client) -> None:
    try:
        health = parse_json(gateway.get("/health").content)
    except httpx.HTTPError:
        health = None
    if dig(health, "packing") is None:
        raise SetupError(
            f"No gateway answers at {gateway.base_url}. Start `graphiti-gateway serve` or `up`."
        )


def _play_until_stopped(
    gateway: httpx.Client, batches: list[list[tasks.Task]]
) -> list[trial.Round]:
    """Rounds that are paid for are reported, whatever ends the check."""
    rounds = []
    try:
        for batch in batches:
            rounds.append(trial.play(gateway, batch))
            typer.echo(f"Pack {len(rounds)} of {len(batches)} is compared.")
    except (trial.Stopped, KeyboardInterrupt) as stop:
        typer.echo(f"Stopped after {len(rounds)} of {len(batches)} packs. {stop}".strip(), err=True)
    return rounds
