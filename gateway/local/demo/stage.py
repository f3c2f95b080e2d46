"""How the demo operates its stack: the importer's commands, and a look into Neo4j."""

import asyncio
import json
import shlex
import subprocess
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import httpx
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from gateway.common.redaction import excerpt
from gateway.graph.connection import Graph
from gateway.local.stack import SimulatedStack
from gateway.settings import Neo4jSettings, SetupError

SAMPLE_VAULT = Path(__file__).absolute().parents[1] / "sample_vault"
PROGRESS_SECONDS = 0.5
Result = TypeVar("Result")

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def require(claim: object, otherwise: str) -> None:
    if not claim:
        raise SetupError(f"The demo failed: {otherwise}")


def _show_command(*arguments: str) -> None:
    console.print(f"$ {excerpt(shlex.join(['graphiti-import', *arguments]))}", style="cyan")


@dataclass(frozen=True)
class Stage:
    stack: SimulatedStack
    vault: Path
    options: tuple[str, ...] = ()
    """For the importer, if the vault has a configuration of its own."""

    @property
    def is_sample(self) -> bool:
        return self.vault == SAMPLE_VAULT

    @property
    def _source(self) -> tuple[str, ...]:
        """The sample has a configuration, for its video and its correction."""
        if self.is_sample:
            return "--config", str(SAMPLE_VAULT.with_name("sample.toml"))
        return self.options or ("--vault", str(self.vault))

    def command(self, *arguments: str, exit_code: int = 0) -> subprocess.CompletedProcess[str]:
        """Run a command of the importer, and show it as a user would type it."""
        _show_command(*arguments)
        return self._importer(arguments, exit_code)

    def report(self, command: str, *arguments: str) -> Any:
        """A command's JSON, for the demo's own checks."""
        return json.loads(self._importer((command, "--json", *arguments), exit_code=0).stdout)

    def _importer(
        self, arguments: tuple[str, ...], exit_code: int
    ) -> subprocess.CompletedProcess[str]:
        result = self.stack.run_importer(*self._source, *arguments)
        require(
            result.returncode == exit_code,
            f"`{arguments[0]}` ended with {result.returncode}.\n{result.stderr.strip()}",
        )
        return result

    def run_to_the_end(self, episodes: int) -> None:
        """`run --wait`, with a progress bar."""
        _show_command("run", "--wait")
        processes = self.stack.processes
        processes.start(self.stack.importer(*self._source, "run", "--wait"))
        columns = (BarColumn(), MofNCompleteColumn(), TextColumn("episodes"))
        with (
            Progress(
                *columns, console=console, transient=True, disable=not console.is_terminal
            ) as progress,
            httpx.Client(base_url=self.stack.gateway_url, timeout=60, trust_env=False) as gateway,
        ):
            bar = progress.add_task("", total=episodes)
            while (code := processes.ended().get("importer")) is None:
                time.sleep(PROGRESS_SECONDS)
                processes.require_running(*self.stack.programs)
                progress.update(bar, completed=gateway.get("/episodes/count").json().get("count"))
        require(code == 0, f"`run` ended with {code}.\n{processes.output('importer')}")

    def in_neo4j(self, work: Callable[..., Awaitable[Result]], *arguments: object) -> Result:
        async def connected() -> Result:
            # Not validated, or the user's own settings would be read.
            graph = Graph(Neo4jSettings.model_construct(neo4j_uri=self.stack.neo4j_uri))
            try:
                return await work(graph.query, *arguments)
            finally:
                await graph.close()

        return asyncio.run(connected())
