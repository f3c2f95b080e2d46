"""The commands that import: `scan`, `run` and `reconcile`."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from importer.cli import views
from importer.cli.output import show, warn
from importer.cli.session import AsJson, Session, parse_duration
from importer.clock import Clock
from importer.errors import ExitCode, ImporterError, UsageError
from importer.queue.locks import QueueLock
from importer.queue.lookup import find_record
from importer.queue.runs import Outcome, Run
from importer.queue.store import Store
from importer.repair import requeue

if TYPE_CHECKING:
    from importer.delivery.runner import RunOptions


def scan(
    context: typer.Context,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Write nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Judge every file and update the queue. Sends nothing."""
    session = Session.of(context)
    with session.read_queue() if dry_run else session.own_queue() as store:
        scanner = session.scanner(store)
        result = scanner.survey() if dry_run else scanner.scan()
    show(result.summary(), as_json, views.scan)
    for line in result.notices():
        warn(line)
    if result.outages:
        raise typer.Exit(ExitCode.PERSON_NEEDED)


def run(
    context: typer.Context,
    records: Annotated[
        list[int] | None, typer.Argument(metavar="[N]...", help="The ids for --ids.")
    ] = None,
    ids: Annotated[bool, typer.Option("--ids", help="Only the records N..., and no scan.")] = False,
    force_id: Annotated[
        int | None,
        typer.Option(metavar="N", help="With --ids N: despite failure, backoff and block."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after N records.")
    ] = None,
    max_time: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="Start no episode or batch after this time."),
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Stay until nothing is pending.")] = False,
    every: Annotated[
        str | None, typer.Option(metavar="DURATION", help="Run again and again, this far apart.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Scan, write the chunk graph, and send what is due."""
    from importer.delivery.runner import RunOptions

    if ids != bool(records):
        raise UsageError("Name records as --ids N...")
    if force_id is not None and (records != [force_id] or every):
        raise UsageError(f"--force-id {force_id} needs exactly --ids {force_id}, and no --every.")
    options = RunOptions(
        ids=frozenset(records) if records else None,
        force=force_id is not None,
        limit=limit,
        max_seconds=None if max_time is None else parse_duration("--max-time", max_time),
        wait=wait,
    )

    def once() -> Run:
        session = replace(Session.of(context))  # each run reads the configuration afresh
        lock = QueueLock(session.config.queue_path, for_run=True)
        with session.own_queue(lock) as store:
            return _run(session, store, lock, options, as_json)

    if every is not None:
        repeat(once, parse_duration("--every", every), Session.of(context).clock)
    elif once().needs_person:
        raise typer.Exit(ExitCode.PERSON_NEEDED)


def repeat(once: Callable[[], Run], seconds: float, clock: Clock) -> None:
    """What a timer does. Only a signal or a wrong configuration ends it."""
    with suppress(KeyboardInterrupt):
        while True:
            try:
                if once().outcome is Outcome.INTERRUPTED:
                    return
            except UsageError:
                raise
            except (ImporterError, OSError) as error:
                warn(str(error))
            clock.sleep(seconds)


def reconcile(
    context: typer.Context,
    notes: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH|ID]...", help="Default: all changed notes.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Send the edits now, however `on_change` is set."""
    from importer.delivery.runner import RunOptions

    session = Session.of(context)
    lock = QueueLock(session.config.queue_path)
    with session.own_queue(lock) as store:
        scanner = session.scanner(store)
        scanner.scan()
        named = [find_record(store, scanner, note) for note in notes or ()]
        queued = requeue.reconcile(store, named or store.records(), session.clock.now())
        warn(f"changed notes queued: {len(queued)}")
        options = RunOptions(ids=frozenset(record.id for record in queued))
        if _run(session, store, lock, options, as_json).needs_person:
            raise typer.Exit(ExitCode.PERSON_NEEDED)


def _run(
    session: Session, store: Store, lock: QueueLock, options: "RunOptions", as_json: bool
) -> Run:
    from importer.delivery.runner import Runner

    with session.connect() as gateway:
        result = Runner(session.config, store, lock, gateway, session.clock, options, warn).run()
    show(asdict(result), as_json, views.run)
    return result
