"""The commands that change nothing. They work while a run is active."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from importer.cli import views
from importer.cli.output import show, warn
from importer.cli.session import AsJson, Session
from importer.errors import ExitCode, Failure, GatewayError, UsageError
from importer.queue.locks import QueueLock
from importer.queue.overview import Overview
from importer.queue.records import State
from importer.reports import inspection
from importer.sources.files import normalise

NotePath = Annotated[str, typer.Argument(metavar="PATH", help="Vault-relative or absolute.")]


class SourceName(StrEnum):
    OBSIDIAN = "obsidian"
    YOUTUBE = "youtube"


def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Count the queue, say why it waits, and estimate when it is through."""
    from importer.client.replies import Health
    from importer.reports.status import status as summarise

    session = Session.of(context)
    with session.connect() as gateway:
        try:
            health: Health | Failure = gateway.health()
        except GatewayError as error:
            health = error.failure
    active = QueueLock(session.config.queue_path).is_in_use()
    with session.read_queue() as store:
        report = summarise(session.config, store, health, session.clock.now(), run_active=active)
    show(report, as_json, views.status)


def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="QUERY")],
    limit: Annotated[
        int, typer.Option(min=1, max=50, metavar="N", help="Results of each kind.")
    ] = 5,
    group: Annotated[str | None, typer.Option(metavar="ID", help="Default: group_id.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show Graphiti's facts and the notes' own passages for a query."""
    session = Session.of(context)
    query, group_id = normalise(" ".join(words)).strip(), group or session.config.group_id
    if not query:
        raise UsageError("The query is empty.")
    report: dict[str, Any] = {"query": query, "facts": [], "passages": [], "errors": {}}
    with session.connect() as gateway:
        try:
            answer = gateway.search_facts(query, group_id, limit)
            report["facts"] = answer.get("facts", answer) if isinstance(answer, dict) else answer
        except GatewayError as error:
            report["errors"]["facts"] = str(error)
        try:
            passages = gateway.search_passages(query, group_id, limit)
            report["passages"] = [passage.model_dump() for passage in passages]
        except GatewayError as error:
            report["errors"]["passages"] = str(error)
    show(report, as_json, views.search)
    for kind, problem in report["errors"].items():
        warn(f"no {kind}: {problem}")
    if len(report["errors"]) == 2:
        raise typer.Exit(ExitCode.PERSON_NEEDED)


def list_records(
    context: typer.Context,
    state: Annotated[list[State] | None, typer.Option(help="May be repeated.")] = None,
    source: Annotated[SourceName | None, typer.Option()] = None,
    path: Annotated[str, typer.Option(metavar="TEXT", help="The path contains this.")] = "",
    error: Annotated[str | None, typer.Option(metavar="CLASS", help="The last error.")] = None,
    changed: Annotated[bool, typer.Option("--changed", help="Edited since the import.")] = False,
    degraded: Annotated[
        bool, typer.Option("--degraded", help="Landed despite a failed call.")
    ] = False,
    left_in_graph: Annotated[
        bool, typer.Option("--left-in-graph", help="Deleted, with episodes until `forget`.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List the records that match every filter."""
    with Session.of(context).read_queue() as store:
        queue = Overview(store)
    records = [
        inspection.describe(record, queue.parts(record))
        for record in (queue.left_in_graph() if left_in_graph else queue.records)
        if record.state in (state or State)
        and source in (None, record.source)
        and normalise(path).lower() in record.relative_path.lower()
        and error in (None, record.error_class)
        and (record.is_changed or not changed)
        and (queue.parts(record).degraded or not degraded)
    ]
    show(records, as_json, views.records)


def explain(context: typer.Context, path: NotePath, as_json: AsJson = False) -> None:
    """Name the rule that decides on a file, and show its history."""
    session = Session.of(context)
    with session.read_queue() as store:
        report = inspection.explain(store, session.scanner(store), path)
    show(report, as_json, views.explanation)


def preview(context: typer.Context, path: NotePath, as_json: AsJson = False) -> None:
    """Show the chunks and the exact episodes of a note, offline."""
    session = Session.of(context)
    with session.read_queue() as store:
        report = inspection.preview(session.config, store, session.scanner(store), path)
    show(report, as_json, views.preview)
