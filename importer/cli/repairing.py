"""The commands with which a person steps in."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from importer.cli import views
from importer.cli.output import show, warn
from importer.cli.session import AsJson, Context, Session
from importer.errors import ExitCode, UsageError
from importer.queue.locks import QueueLock
from importer.queue.records import ADOPTED_MISSING, State
from importer.queue.store import Overview, Store, open_queue
from importer.repair import adoption, ownership, requeue
from importer.repair import verify as verifying
from importer.repair.old_history import read_history
from importer.repair.syncer import Syncer
from importer.reports.inspection import describe, find_record
from importer.reports.status import graph_warnings, send_report
from importer.sources.files import normalise
from shared.report import counted

Notes = Annotated[list[str] | None, typer.Argument(metavar="[PATH|ID]...")]


def retry(
    context: Context,
    notes: Notes = None,
    failed: Annotated[
        bool, typer.Option("--failed", help="Every record that failed or waits after a failure.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give records a fresh start in the next run."""
    if not notes and not failed:
        raise UsageError("Name the records to retry, or use --failed.")
    session = context.obj
    with session.own_queue() as store:
        scanner, queue = session.scanner(store), Overview(store)
        records = [find_record(scanner, note) for note in notes or ()]
        if failed:
            candidates = queue.in_states((State.RETRY_WAIT, State.FAILED_PERMANENT))
            records += [record for record in candidates if record.error_class != ADOPTED_MISSING]
        queued = requeue.retry(store, dict.fromkeys(records), session.clock.now())
    show([describe(r, queue.parts[r.id]) for r in queued], as_json, views.records)


def refresh(
    context: Context,
    notes: Notes = None,
    degraded: Annotated[
        bool, typer.Option("--degraded", help="Every note that `list --degraded` shows.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="Every note in the graph.")] = False,
    as_json: AsJson = False,
) -> None:
    """Queue notes for a new extraction. Their old facts stay until the new ones land."""
    if not (notes or degraded or everything):
        raise UsageError("Name the notes to refresh, or use --degraded or --all.")
    session = context.obj
    with session.await_queue() as store:
        scanner, queue = session.scanner(store), Overview(store)
        records = [find_record(scanner, note) for note in notes or ()]
        records += queue.degraded() if degraded else []
        records += [record for record in queue.records if record.is_live and everything]
        queued = requeue.refresh(store, records, session.clock.now())
    warn(f"{counted(len(queued), 'note')} queued; `status` says what that will cost")
    show([describe(r, queue.parts[r.id]) for r in queued], as_json, views.records)


def forget(
    context: Context,
    notes: Notes = None,
    deleted: Annotated[
        bool, typer.Option("--deleted", help="Every deleted note that still has episodes.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remove all that only these notes have put into the graph. It makes no LLM call."""
    if not notes and not deleted:
        raise UsageError("Name the notes to forget, or use --deleted.")
    with _claimed(context.obj) as syncer:
        ownership.adopt_orphans(syncer)
        records = [find_record(syncer.scanner, note) for note in notes or ()]
        records += Overview(syncer.store).left_in_graph() if deleted else []
        records = list(dict.fromkeys(records))
        for record in records:
            landed = sum(bool(episode.uuid) for episode in syncer.store.episodes(record))
            warn(f"{record.relative_path}: {counted(landed, 'episode')}")
        if records and not yes:
            _confirm()
        episodes = syncer.forget(records)
        ownership.claim_group(syncer)  # which tells the gateway what is to stay out
    show({"notes": len(records), "episodes": episodes, "provider_calls": 0}, as_json, views.figures)


def verify(
    context: Context,
    repair: Annotated[
        bool, typer.Option("--repair", help="Queue what is missing, and remove orphaned passages.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare the queue with Neo4j. It exits with 1 if they differed."""
    session = context.obj
    with session.read_queue() as store, session.connect() as gateway:
        findings = verifying.verify(store, gateway, session.config.group_id)
    counts = findings.counts()
    if repair and (findings.lost or any(counts.values())):
        with _claimed(session) as syncer:
            ownership.repair(syncer)
    with session.read_queue() as store:
        _tell_the_gateway(session, store)
    duplicates = [[episode.id for episode in copies] for copies in findings.duplicates]
    show({"checked": findings.checked, **counts}, as_json, views.figures)
    for line in views.verification_advice(counts, duplicates, repaired=repair):
        warn(line)
    if any(counts.values()):
        raise typer.Exit(ExitCode.PERSON_NEEDED)


@contextmanager
def _claimed(session: Session) -> Iterator[Syncer]:
    with session.await_queue() as store, session.connect() as gateway:
        syncer = Syncer(session.config, store, gateway, session.clock, warn)
        ownership.claim_group(syncer)
        yield syncer


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise UsageError("Nothing was removed. Add --yes to go ahead.")
    typer.confirm("Go ahead?", abort=True, err=True)


def block(
    context: Context,
    reason: Annotated[str, typer.Argument(help="Shown by `status`.")] = "no reason given",
    as_json: AsJson = False,
) -> None:
    """Keep every run from working until `unblock`. An active run stops after its batch."""
    session = context.obj
    entry = {"at": session.clock.now(), "reason": normalise(reason)}
    _set_block(session, entry)
    warn("Runs are blocked until `unblock`.")
    show({"blocked": True, **entry}, as_json, views.nothing)


def unblock(context: Context, as_json: AsJson = False) -> None:
    """Lift the run block."""
    _set_block(context.obj, None)
    warn("Runs are not blocked.")
    show({"blocked": False, "at": None, "reason": None}, as_json, views.nothing)


def _set_block(session: Session, entry: dict[str, object] | None) -> None:
    path = session.config.queue_path
    with open_queue(path, create=bool(entry) or path.exists()) as store:
        store.remember("block", entry)
        _tell_the_gateway(session, store)


def _tell_the_gateway(session: Session, store: Store) -> None:
    active = QueueLock(session.config.queue_path).is_in_use()
    with session.connect() as gateway:
        send_report(session.config, store, gateway, session.clock.now(), run_active=active)


def adopt(
    context: Context,
    old: Annotated[Path, typer.Argument(metavar="OLD.db", help="It is only read.")],
    requeue_missing: Annotated[
        bool, typer.Option("--requeue-missing", help="Import old `done` rows that Neo4j lacks.")
    ] = False,
    keep_newest: Annotated[
        bool,
        typer.Option(
            "--keep-newest", help="Of a note's several episodes, remove all but the newest."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Take over a previous importer's history, checked against Neo4j."""
    session, rows = context.obj, read_history(old)
    with session.own_queue() as store, session.connect() as gateway:
        syncer = Syncer(session.config, store, gateway, session.clock, warn)
        report = adoption.adopt(
            rows, syncer, requeue_missing=requeue_missing, keep_newest=keep_newest
        )
        report["hints"] = graph_warnings(session.config, store)
    show(report, as_json, views.adoption)
    if report["ambiguous"] or (report["missing"] and not requeue_missing):
        raise typer.Exit(ExitCode.PERSON_NEEDED)
