"""The commands with which a person steps in."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from importer.cli import views
from importer.cli.output import show, warn
from importer.cli.session import AsJson, Session
from importer.errors import ExitCode, UsageError
from importer.queue.locks import QueueLock
from importer.queue.lookup import find_record
from importer.queue.overview import Overview
from importer.queue.records import ADOPTED_MISSING, State
from importer.queue.store import Store, open_queue
from importer.repair import requeue
from importer.reports import inspection
from importer.sources.files import normalise

if TYPE_CHECKING:
    from importer.repair.repairer import Repairer

Notes = Annotated[list[str] | None, typer.Argument(metavar="[PATH|ID]...")]


def retry(
    context: typer.Context,
    notes: Notes = None,
    failed: Annotated[
        bool, typer.Option("--failed", help="Every record that failed or waits after a failure.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give records a fresh start in the next run."""
    if not notes and not failed:
        raise UsageError("Name the records to retry, or use --failed.")
    session = Session.of(context)
    with session.own_queue() as store:
        scanner, queue = session.scanner(store), Overview(store)
        records = [find_record(store, scanner, note) for note in notes or ()]
        if failed:
            candidates = queue.in_states((State.RETRY_WAIT, State.FAILED_PERMANENT))
            records += [record for record in candidates if record.error_class != ADOPTED_MISSING]
        queued = requeue.retry(store, dict.fromkeys(records), session.clock.now())
    show([inspection.describe(r, queue.parts(r)) for r in queued], as_json, views.records)


def refresh(
    context: typer.Context,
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
    session = Session.of(context)
    with session.await_queue() as store:
        scanner, queue = session.scanner(store), Overview(store)
        records = [find_record(store, scanner, note) for note in notes or ()]
        records += queue.degraded() if degraded else []
        records += [record for record in queue.records if record.is_live and everything]
        queued = requeue.refresh(store, records, session.clock.now())
    warn(f"{views.count(len(queued), 'note')} queued; `status` says what that will cost")
    show([inspection.describe(r, queue.parts(r)) for r in queued], as_json, views.records)


def forget(
    context: typer.Context,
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
    with _repairer(Session.of(context)) as repairer:
        repairer.adopt_orphans()
        records = [find_record(repairer.store, repairer.scanner, note) for note in notes or ()]
        records += Overview(repairer.store).left_in_graph() if deleted else []
        found = repairer.traces_of(records)
        for traces in found:
            warn(f"{traces.note.path}: {views.count(len(traces.removal.episode_uuids), 'episode')}")
        if found and not yes:
            _confirm()
        repairer.forget(found)
        repairer.claim_group()  # which tells the gateway what is to stay out
    episodes = sum(len(traces.removal.episode_uuids) for traces in found)
    show({"notes": len(found), "episodes": episodes, "provider_calls": 0}, as_json, views.figures)


def verify(
    context: typer.Context,
    repair: Annotated[
        bool, typer.Option("--repair", help="Queue what is missing, and remove orphaned passages.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare the queue with Neo4j. It exits with 1 if they differed."""
    from importer.repair.verify import verify as compare

    session = Session.of(context)
    with session.read_queue() as store, session.connect() as gateway:
        findings = compare(store, gateway, session.config.group_id)
    counts = findings.counts()
    if repair and (findings.lost_parts or any(counts.values())):
        with _repairer(session) as repairer:
            repairer.repair()
    duplicates = [[episode.id for episode in copies] for copies in findings.duplicates]
    report = {"checked": findings.checked, **counts}
    show(report, as_json, views.figures)
    for line in views.verification_advice(counts, duplicates, repaired=repair):
        warn(line)
    if any(counts.values()):
        raise typer.Exit(ExitCode.PERSON_NEEDED)


@contextmanager
def _repairer(session: Session) -> Iterator["Repairer"]:
    from importer.repair.repairer import Repairer

    with session.await_queue() as store, session.connect() as gateway:
        repairer = Repairer(
            session.config, store, session.scanner(store), gateway, session.clock, warn
        )
        repairer.claim_group()
        yield repairer


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise UsageError("Nothing was removed. Add --yes to go ahead.")
    typer.confirm("Go ahead?", abort=True, err=True)


def block(
    context: typer.Context,
    reason: Annotated[str, typer.Argument(help="Shown by `status`.")] = "no reason given",
    as_json: AsJson = False,
) -> None:
    """Keep every run from working until `unblock`. An active run stops after its batch."""
    session = Session.of(context)
    entry = {"at": session.clock.now(), "reason": normalise(reason)}
    with open_queue(session.config.queue_path, create=True) as store:
        _set_block(session, store, entry)
    warn("Runs are blocked until `unblock`.")
    show({"blocked": True, **entry}, as_json, views.nothing)


def unblock(context: typer.Context, as_json: AsJson = False) -> None:
    """Lift the run block."""
    session = Session.of(context)
    with open_queue(session.config.queue_path) as store:
        _set_block(session, store, None)
    warn("Runs are not blocked.")
    show({"blocked": False, "at": None, "reason": None}, as_json, views.nothing)


def _set_block(session: Session, store: Store, entry: dict[str, object] | None) -> None:
    from importer.reports.status import send_report

    store.remember("block", entry)
    active = QueueLock(session.config.queue_path).is_in_use()
    with session.connect() as gateway:
        send_report(session.config, store, gateway, session.clock.now(), run_active=active)


def adopt(
    context: typer.Context,
    old: Annotated[Path, typer.Argument(metavar="OLD.db", help="It is only read.")],
    requeue_missing: Annotated[
        bool, typer.Option("--requeue-missing", help="Import old `done` rows that Neo4j lacks.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Take over a previous importer's history, checked against Neo4j."""
    from importer.repair.adoption.adopt import adopt as take_over
    from importer.repair.adoption.history import read_history

    session, rows = Session.of(context), read_history(old)
    with session.own_queue() as store, session.connect() as gateway:
        scanner, now = session.scanner(store), session.clock.now()
        report = take_over(rows, store, scanner, gateway, now, requeue_missing=requeue_missing)
    show(report, as_json, views.adoption)
    if report["ambiguous"] or (report["missing"] and not requeue_missing):
        raise typer.Exit(ExitCode.PERSON_NEEDED)
