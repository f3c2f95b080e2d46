"""The commands that change nothing. They work while a run is active."""

from contextlib import suppress
from typing import Annotated

import typer

from importer.cli import views
from importer.cli.output import show
from importer.cli.session import AsJson, Context
from importer.client.replies import Health
from importer.errors import Failure, GatewayError
from importer.queue.locks import QueueLock
from importer.queue.records import State
from importer.queue.store import Overview
from importer.repair.verify import check_sample
from importer.reports import inspection
from importer.reports.status import status as summarise
from importer.sources.files import normalise
from shared.sources import Source

NotePath = Annotated[str, typer.Argument(metavar="PATH", help="Vault-relative or absolute.")]


def status(context: Context, as_json: AsJson = False) -> None:
    """Count the queue, say why it waits, and estimate when it is through."""
    session = context.obj
    active = QueueLock(session.config.queue_path).is_in_use()
    with session.read_queue() as store, session.connect() as gateway:
        try:
            health: Health | Failure = gateway.health()
        except GatewayError as error:
            health = error.failure
        if isinstance(health, Health) and health.neo4j:
            with suppress(GatewayError):
                check_sample(store, gateway)
        report = summarise(session.config, store, health, session.clock.now(), run_active=active)
    show(report, as_json, views.status)


def list_records(
    context: Context,
    state: Annotated[list[State] | None, typer.Option(help="May be repeated.")] = None,
    source: Annotated[Source | None, typer.Option()] = None,
    path: Annotated[str, typer.Option(metavar="TEXT", help="The path contains this.")] = "",
    error: Annotated[str | None, typer.Option(metavar="CLASS", help="The last error.")] = None,
    changed: Annotated[bool, typer.Option("--changed", help="Edited since the import.")] = False,
    degraded: Annotated[
        bool,
        typer.Option("--degraded", help="Prose without a fact, or landed despite a failed call."),
    ] = False,
    left_in_graph: Annotated[
        bool, typer.Option("--left-in-graph", help="Deleted, with episodes until `forget`.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List the records that match every filter."""
    with context.obj.read_queue() as store:
        queue = Overview(store)
    records = [
        inspection.describe(record, queue.parts[record.id])
        for record in (queue.left_in_graph() if left_in_graph else queue.records)
        if record.state in (state or State)
        and source in (None, record.source)
        and normalise(path).lower() in record.relative_path.lower()
        and error in (None, record.error_class)
        and (record.is_changed or not changed)
        and (queue.parts[record.id].degraded or not degraded)
    ]
    show(records, as_json, views.records)


def explain(context: Context, path: NotePath, as_json: AsJson = False) -> None:
    """Name the rule that decides on a file, and show its history."""
    session = context.obj
    with session.read_queue() as store:
        report = inspection.explain(session.scanner(store), path)
    show(report, as_json, views.explanation)


def preview(context: Context, path: NotePath, as_json: AsJson = False) -> None:
    """Show the chunks and the exact episodes of a note, offline."""
    session = context.obj
    with session.read_queue() as store:
        report = inspection.preview(session.scanner(store), path)
    show(report, as_json, views.preview)
