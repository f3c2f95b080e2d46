"""`graphiti-gateway demo`: a vault goes through the real stack and a simulated provider."""

import asyncio
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from gateway.common.redaction import excerpt
from gateway.graph import extraction
from gateway.graph.connection import Graph
from gateway.local.neo4j_server import java_command
from gateway.local.processes import stop_signals_interrupt
from gateway.local.simulator import record
from gateway.local.simulator.behaviour import Behaviour, Fault
from gateway.local.stack import SimulatedStack
from gateway.settings import Neo4jSettings, SetupError
from gateway.web.client import error_message

SAMPLE_VAULT = Path(__file__).with_name("sample_vault")
LIMIT_CALLS = 12
PROVIDER = Behaviour(window_seconds=1, script=(None, Fault.WINDOW_FULL))
PROGRESS_SECONDS = 0.5
INTERRUPTED = 130
_INTRODUCTION = """\
Graphiti and Neo4j are real, and run in a scratch folder. The LLM provider is simulated:
it takes capitalised words for entities, and sentences for facts.
It allows {0.window_calls} calls a window, and the gateway sends at most {1}.
The window is shortened from 60 s to {0.window_seconds:g} s. One call gets a 429 on purpose.
"""

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def run(vault: Path | None) -> int:
    try:
        with stop_signals_interrupt(), TemporaryDirectory(prefix="graphiti-demo-") as scratch:
            console.print(_INTRODUCTION.format(PROVIDER, LIMIT_CALLS))
            java_command()  # a download shows its progress here, not in a log
            stack = SimulatedStack(Path(scratch), PROVIDER, {"LIMIT_CALLS": str(LIMIT_CALLS)})
            source = ["--vault", str((vault or SAMPLE_VAULT).absolute())]
            episodes = _scan(stack, source)
            console.print("Starting Neo4j, Graphiti, the gateway and the simulated provider ...")
            with stack.running():
                return _demonstrate(stack, source, episodes)
    except KeyboardInterrupt:
        return INTERRUPTED
    except httpx.TransportError:
        raise SetupError("The demo's gateway has stopped answering.") from None


def _demonstrate(stack: SimulatedStack, source: list[str], episodes: int) -> int:
    _import(stack, source, episodes)
    states = {state: n for state, n in _status(stack, source)["states"].items() if n}
    console.print("Notes: " + ", ".join(f"{n} {state}" for state, n in states.items()))
    _show_provider_log(stack.provider_calls())
    totals, entity = asyncio.run(_look_into_neo4j(stack.neo4j_uri))
    console.print("Neo4j holds: " + ", ".join(f"{n} {what}" for what, n in totals.items()))
    if entity:
        _show_search(stack, entity)
    if list(states) != ["done"]:
        console.print(f"\nNot every note landed:\n{stack.processes.output('importer')}")
        return 1
    return 0


def _scan(stack: SimulatedStack, source: list[str]) -> int:
    """Queue the vault's notes, and return how many episodes they make."""
    console.print(_importer_output(stack, *source, "scan"))
    if not (episodes := _status(stack, source)["estimate"]["episodes"]):
        raise SetupError(f"{source[-1]} holds no Markdown note that could be imported.")
    return int(episodes)


def _importer_output(stack: SimulatedStack, *arguments: str) -> str:
    result = stack.run_importer(*arguments)
    if result.returncode and not result.stdout:
        raise SetupError(f"The importer failed: {result.stderr.strip()}")
    return result.stdout


def _status(stack: SimulatedStack, source: list[str]) -> Any:
    return json.loads(_importer_output(stack, *source, "status", "--json"))


def _import(stack: SimulatedStack, source: list[str], episodes: int) -> None:
    stack.processes.start(stack.importer(*source, "run", "--wait"))
    columns = (TextColumn("Importing"), BarColumn(), MofNCompleteColumn(), TextColumn("episodes"))
    with Progress(*columns, console=console) as progress, _connect(stack) as gateway:
        bar = progress.add_task("", total=episodes)
        finished = False
        while not finished:
            time.sleep(PROGRESS_SECONDS)
            stack.processes.require_running(*stack.programs)
            finished = "importer" in stack.processes.ended()
            progress.update(bar, completed=gateway.get("/episodes/count").json().get("count"))


def _show_provider_log(calls: list[record.Entry]) -> None:
    busiest = record.most_in_a_window(calls, PROVIDER.window_seconds)
    limited = [call for call in calls if call.status == 429]
    console.print(
        f"The simulated provider saw {len(calls)} calls: at most {busiest} in a window, "
        f"{record.most_at_once(calls)} at a time, {len(limited)} answered with 429."
    )
    for refused in limited:
        if later := next((call for call in calls if call.arrived > refused.ended), None):
            pause = later.arrived - refused.ended
            console.print(
                f"After the 429, the gateway sent nothing for {pause:.1f} s, and went on."
            )


async def _look_into_neo4j(uri: str) -> tuple[dict[str, int], str | None]:
    graph = Graph(Neo4jSettings.model_construct(neo4j_uri=uri))  # not the user's own settings
    try:
        return await extraction.totals(graph), await extraction.best_known_entity(graph)
    finally:
        await graph.close()


def _connect(stack: SimulatedStack) -> httpx.Client:
    return httpx.Client(base_url=stack.gateway_url, timeout=60, trust_env=False)


def _show_search(stack: SimulatedStack, query: str) -> None:
    with _connect(stack) as gateway:
        reply = gateway.post("/search", json={"query": query, "limit": 3})
    if not reply.is_success:
        raise SetupError(f"The search failed: {error_message(reply)}")
    console.print(f'\nSearch for "{excerpt(query)}":')
    for fact in reply.json()["facts"]:
        console.print(f"  {excerpt(fact['fact'])}\n    from {excerpt(_sources(fact))}")


def _sources(fact: dict[str, Any]) -> str:
    return ", ".join(note["path"] or note["name"] for note in fact["notes"])
