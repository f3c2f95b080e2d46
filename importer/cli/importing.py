"""The commands that import: `scan`, `run` and `reconcile`."""

import re
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, replace
from typing import Annotated

import typer

from importer.cli import views
from importer.cli.output import show, warn
from importer.cli.session import AsJson, Context, Session, gateway_at, parse_duration
from importer.clock import Clock
from importer.config import http_url
from importer.delivery.runner import Runner, RunOptions
from importer.errors import ExitCode, ImporterError, RunActive, UsageError
from importer.queue.locks import QueueLock
from importer.queue.records import Outcome, Run
from importer.queue.store import Store
from importer.repair import requeue
from importer.reports.estimate import estimate_queue
from importer.reports.inspection import find_record
from importer.sources.files import normalise
from importer.sources.watch import Watch
from shared.folders import default_config

_URL_IN_A_BROKEN_FILE = re.compile(
    r"""^[^#\n]*graphiti_url"?\s*[=:]\s*["'](.*?)["']""", re.MULTILINE
)


def scan(
    context: Context,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Write nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Judge every file, update the queue, and say what the import will cost. Sends nothing."""
    session = context.obj
    with session.read_queue() if dry_run else session.own_queue() as store:
        scanner = session.scanner(store)
        result = scanner.survey() if dry_run else scanner.scan()
        records = result.applied_to(store.records())
        forecast = estimate_queue(session.config, store, records, None, session.clock.now())
    show(result.summary() | {"estimate": asdict(forecast)}, as_json, views.scan)
    for line in result.notices():
        warn(line)
    if result.outages:
        raise typer.Exit(ExitCode.PERSON_NEEDED)


def run(
    context: Context,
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
        str | None,
        typer.Option(metavar="DURATION", help="Run again after this time, or when a file changes."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Scan, bring search up to date, and send what is due."""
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

    watch = Watch(warn)
    # `--limit 10 --every 1d` is a budget, which an edit must not raise.
    watches = (every or wait) and not (ids or limit or max_time)

    def once() -> Run:
        session = replace(context.obj)  # each run reads the configuration afresh
        try:
            if watches:
                watch.start(session.config)
                session.clock = watch
            lock = QueueLock(session.config.queue_path, for_run=True)
            with session.own_queue(lock) as store:
                return _run(session, store, lock, options, as_json, watch.take_news)
        except Exception as error:
            if not (ids or isinstance(error, RunActive)):
                _report_failure(session, error)
            raise

    with closing(watch):
        if every is not None:
            repeat(once, parse_duration("--every", every), watch)
        elif once().needs_person:
            raise typer.Exit(ExitCode.PERSON_NEEDED)


def _report_failure(session: Session, error: Exception) -> None:
    """Nobody watches a timer's output, so the status page has to say why nothing is imported."""
    is_explained = isinstance(error, ImporterError | OSError)  # other messages may quote a note
    reason = str(error) if is_explained else f"{type(error).__name__}; see its log"
    url, file = session.url, session.file or default_config()
    if not (session.file or session.vault or file.exists()):
        return  # no import was named, so none has failed
    with suppress(OSError):
        text = file.read_text(errors="replace")
        url = url or next(iter(_URL_IN_A_BROKEN_FILE.findall(text)), None)
    with suppress(ImporterError, ValueError), gateway_at(url and http_url(url)) as gateway:
        gateway.report_failure(normalise(reason))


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
    context: Context,
    notes: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH|ID]...", help="Default: all changed notes.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Send the edits now, however `on_change` is set."""
    session = context.obj
    lock = QueueLock(session.config.queue_path)
    with session.own_queue(lock) as store:
        scanner = session.scanner(store)
        scanner.scan()
        named = [find_record(scanner, note) for note in notes or ()]
        queued = requeue.reconcile(store, named or store.records(), session.clock.now())
        warn(f"changed notes queued: {len(queued)}")
        options = RunOptions(ids=frozenset(record.id for record in queued))
        if _run(session, store, lock, options, as_json).needs_person:
            raise typer.Exit(ExitCode.PERSON_NEEDED)


def _run(
    session: Session,
    store: Store,
    lock: QueueLock,
    options: RunOptions,
    as_json: bool,
    has_news: Callable[[], bool] = lambda: False,
) -> Run:
    with session.connect() as gateway:
        config, clock = session.config, session.clock
        result = Runner(config, store, lock, gateway, clock, options, warn, has_news).run()
    show(asdict(result), as_json, views.run)
    return result
