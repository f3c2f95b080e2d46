"""How the demo operates its stack: the importer's commands, and a look into Neo4j."""

import json
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from gateway.common.redaction import excerpt
from gateway.local import neo4j_server
from gateway.local.demo.provider import DemoStack
from gateway.local.programs import health_of
from gateway.settings import SetupError

SAMPLE_VAULT = Path(__file__).absolute().parents[1] / "sample_vault"
PROGRESS_SECONDS = 0.5

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def require(claim: object, otherwise: str) -> None:
    if not claim:
        raise SetupError(f"The demo failed: {otherwise}")


def _show_command(*arguments: str) -> None:
    console.print(f"$ {excerpt(shlex.join(['graphiti-import', *arguments]))}", style="cyan")


@dataclass(frozen=True)
class Stage:
    stack: DemoStack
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
        is_hidden = not console.is_terminal
        with Progress(*columns, console=console, transient=True, disable=is_hidden) as progress:
            bar = progress.add_task("", total=episodes)
            while (code := processes.ended().get("importer")) is None:
                time.sleep(PROGRESS_SECONDS)
                processes.require_running(*self.stack.programs)
                progress.update(bar, completed=health_of(self.stack.gateway_url).get("episodes"))
        require(code == 0, f"`run` ended with {code}.\n{processes.output('importer')}")

    def in_neo4j(self, query: str, **parameters: object) -> Any:
        """The one value that the query returns."""
        password = self.stack.settings.get("NEO4J_PASSWORD")
        with neo4j_server.connect(self.stack.neo4j_uri, password) as driver:
            return driver.execute_query(query, parameters).records[0].value()
