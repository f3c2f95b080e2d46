"""The list of commands, and the options that all of them take."""

from pathlib import Path
from typing import Annotated

import typer

from importer.cli import asking, importing, reading, repairing
from importer.cli.session import Context, Session

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def options(
    context: Context,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSON or TOML. Default: the one `up` wrote.")
    ] = None,
    vault: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Without a configuration, all of it is read.")
    ] = None,
    db: Annotated[Path | None, typer.Option(metavar="FILE", help="The queue's file.")] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="The gateway.")] = None,
) -> None:
    """Import an Obsidian vault and YouTube transcripts into Graphiti, through the gateway."""
    context.obj = Session(config, vault, db, url)


@app.command(hidden=True)
def queue_path(context: Context) -> None:
    """For `graphiti-gateway backup`."""
    typer.echo(context.obj.config.queue_path)


app.command()(importing.scan)
app.command()(importing.run)
app.command()(reading.status)
app.command()(asking.search)
app.command()(asking.ask)
app.command()(asking.entity)
app.command()(asking.path)
app.command()(asking.changes)
app.command()(asking.review)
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
