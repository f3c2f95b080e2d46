"""The list of commands. Each loads the HTTP client only if it needs it, to keep `scan` quick."""

from pathlib import Path
from typing import Annotated

import typer

from importer.cli import asking, importing, reading, repairing
from importer.cli.session import Session

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def options(
    context: typer.Context,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="JSON or TOML.")] = None,
    vault: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The vault. Alone, it allows all of it.")
    ] = None,
    db: Annotated[Path | None, typer.Option(metavar="FILE", help="The queue's file.")] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="The gateway.")] = None,
) -> None:
    """Import an Obsidian vault and YouTube transcripts into Graphiti, through the gateway."""
    context.obj = Session(config, vault, db, url)


app.command()(importing.scan)
app.command()(importing.run)
app.command()(reading.status)
app.command()(asking.search)
app.command()(asking.entity)
app.command()(asking.path)
app.command()(asking.changes)
app.command("list")(reading.list_records)
app.command()(reading.explain)
app.command()(reading.preview)
app.command()(importing.reconcile)
app.command()(repairing.retry)
app.command()(repairing.refresh)
app.command()(repairing.forget)
app.command()(repairing.verify)
app.command()(repairing.block)
app.command()(repairing.unblock)
app.command()(repairing.adopt)
