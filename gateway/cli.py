"""The `graphiti-gateway` command. Each command imports its own code, so each starts quickly."""

import sys
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from gateway.settings import ClientSettings, Settings, SettingsWithoutKey, SetupError, load

app = typer.Typer(
    help="Limit Graphiti's LLM calls, report failures truthfully, prove each episode in Neo4j.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they can show local variables, the key among them
)


Vault = Annotated[
    Path | None, typer.Option(metavar="DIR", exists=True, file_okay=False, help="The vault.")
]
Config = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The importer's configuration. Default: the one `up` wrote."),
]


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


def _require_extra(extra: str) -> None:
    if not find_spec({"graphiti": "graphiti_core"}.get(extra, extra)):
        raise SetupError(f"This command needs the extra: pip install 'graphiti-gateway[{extra}]'")


def _require_unix() -> None:
    if sys.platform == "win32":
        raise SetupError("On Windows, run this command inside WSL: `wsl --install` sets it up.")


@app.command()
def serve(without_key: Annotated[bool, typer.Option("--without-key", hidden=True)] = False) -> None:
    """Run the gateway: the provider door and the episode door."""
    from gateway.app import run

    run(load(SettingsWithoutKey if without_key else Settings))


@app.command()
def graphiti() -> None:
    """Run the bundled Graphiti service."""
    _require_extra("graphiti")
    from gateway.graphiti_service.main import run

    run()


@app.command()
def neo4j(
    data: Annotated[Path, typer.Option(help="The folder for the database.")],
    port: Annotated[int, typer.Option(min=1, max=65_535, help="The Bolt port.")] = 7687,
) -> None:
    """Run Neo4j Community in the foreground, on loopback."""
    _require_unix()
    from gateway.local.neo4j_server import run

    run(data, port)


@app.command()
def up(vault: Vault = None, config: Config = None) -> None:
    """Run everything, import a vault and follow it. Without a provider key, search works."""
    _require_unix()
    _require_extra("graphiti")
    from gateway.local.up import run

    run(vault, config)


@app.command()
def backup(file: Path, vault: Vault = None, config: Config = None) -> None:
    """Save all that `up` stores in a new ZIP file. A running `up` stops meanwhile."""
    _require_unix()
    from gateway.local.backup import back_up

    back_up(file.expanduser(), vault, config)


@app.command()
def restore(file: Path, vault: Vault = None, config: Config = None) -> None:
    """Put a backup where `up` looks for its stores. Nothing is overwritten."""
    _require_unix()
    from gateway.local.backup import restore

    restore(file.expanduser(), vault, config)


@app.command()
def demo(
    vault: Annotated[
        Path | None, typer.Argument(exists=True, file_okay=False, help="A vault of your own.")
    ] = None,
    stay: Annotated[bool, typer.Option("--stay", help="Then stay up, to be browsed.")] = False,
) -> None:
    """Import a vault into a scratch Neo4j through a simulated provider. Needs no key."""
    _require_unix()
    _require_extra("graphiti")
    from gateway.local.demo import run

    raise typer.Exit(run(vault, stay=stay))


@app.command()
def doctor(
    live: Annotated[
        bool, typer.Option("--live", help="Spend three calls at each provider to test its model.")
    ] = False,
    model: Annotated[str | None, typer.Option(help="For --live, instead of MODEL_NAME.")] = None,
) -> None:
    """Check the settings, the key and every service, and say how to mend what fails."""
    from gateway.monitoring.doctor import examine

    levels = set()
    for finding in examine(live, model):
        typer.echo(finding)
        levels.add(finding.level)
    raise typer.Exit(1 if "FAIL" in levels else 0)


@app.command()
def pack_check(
    model: Annotated[str | None, typer.Option(help="Instead of MODEL_NAME.")] = None,
    tasks: Annotated[int, typer.Option(min=4, max=24, help="Fewer tasks cost fewer calls.")] = 24,
    size: Annotated[int, typer.Option(min=2, max=12, help="The PACK_SIZE to try.")] = 6,
    yes: Annotated[bool, typer.Option("--yes", help="Spend the calls without asking.")] = False,
) -> None:
    """Compare your model's answers to single and packed calls. Costs 28 calls by default."""
    _require_extra("graphiti")
    from gateway.graphiti_service.pack_check import run

    raise typer.Exit(run(model, tasks, size, confirmed=yes))


@app.command()
def mcp(
    group: Annotated[
        str | None, typer.Option(metavar="ID", help="Read this group alone. Default: all.")
    ] = None,
    inbox: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Let the agent add notes to this folder.")
    ] = None,
) -> None:
    """Let an agent ask the notes, over MCP on stdio. Needs a running gateway, and reads no .env."""
    _require_extra("mcp")
    from gateway.mcp.server import create_server

    # A client starts this without a shell, and in a folder that may be anyone's project.
    inbox = inbox and inbox.expanduser()
    if inbox and not inbox.is_dir():
        raise SetupError(f"--inbox: {inbox.absolute()} is not a folder. Create it first.")
    create_server(load(ClientSettings, env_file=None), group, inbox).run()


@app.command()
def resume() -> None:
    """End the pause and every other block now, for example after buying credit."""
    from gateway.web.client import command

    command(load(ClientSettings), "/admin/resume", {})
    typer.echo("All blocks are cleared.")


@app.command()
def maintenance(switch: Switch) -> None:
    """Refuse new episodes (on) or take them again (off). A running episode finishes."""
    from gateway.web.client import command

    answer = command(load(ClientSettings), "/admin/maintenance", {"on": switch is Switch.ON})
    running = " An episode is still running." if answer["episode_running"] else ""
    typer.echo(f"Maintenance is {switch}.{running}")


def main() -> None:
    try:
        app(prog_name="graphiti-gateway")
    except SetupError as error:
        typer.echo(error, err=True)
        sys.exit(2)
