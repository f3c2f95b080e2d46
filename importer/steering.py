"""What a person can ask of single records: find them, retry them, reconcile them."""

from collections.abc import Iterable
from pathlib import Path

from importer.errors import UsageError
from importer.keys import Source
from importer.queue.changes import current_version, supersede
from importer.queue.records import NEEDS_PERSON, Change, Record, State
from importer.queue.store import Store
from importer.scanner import Scanner
from importer.sources.files import normalise
from importer.sources.youtube.ids import route_of


def resolve_path(scanner: Scanner, typed: str) -> tuple[Source, str]:
    """The source and relative path for an absolute or vault-relative path, or `downloads:ID`."""
    notes = scanner.videos.notes
    path = normalise(typed)
    if route_of(path) != "notes":
        return "youtube", path
    given = Path(typed)
    if given.is_absolute() or ".." in given.parts:
        file = given.parent.resolve() / given.name
        for folder in filter(None, (notes, scanner.vault)):
            root = folder.root.resolve()
            if file.is_relative_to(root):
                return folder.source, folder.prefix + normalise(file.relative_to(root).as_posix())
        raise UsageError(f"{typed} is outside the vault {scanner.vault.root}.")
    path = normalise(given.as_posix())
    return "youtube" if notes and path.startswith(notes.prefix) else "obsidian", path


def find_record(store: Store, scanner: Scanner, name: str) -> Record:
    """The record with this id, or the current one at this path."""
    if name.isdecimal() and (record := store.record(int(name))):
        return record
    source, path = resolve_path(scanner, name)
    if versions := store.versions(path, source) or store.versions(path):
        return current_version(versions)
    raise UsageError(f"The queue has no record {name}; `list` shows ids and paths.")


def retry(store: Store, records: Iterable[Record], now: float) -> list[Record]:
    """A fresh start. Preflight still runs, so what is in Neo4j is not sent again."""
    changes = []
    for record in records:
        head = current_version(store.versions(record.relative_path, record.source))
        forgotten = record.forgotten and record == head
        if not forgotten and record.state not in (State.QUEUED, State.RETRY_WAIT, *NEEDS_PERSON):
            raise UsageError(f"{record.relative_path} is {record.state}: nothing to retry.")
        changes.append(Change("retried", record.requeued()))
    return store.apply(changes, now)


def reconcile(store: Store, records: Iterable[Record], now: float) -> list[Record]:
    """Queue the new text of those records that changed. Returns the new records."""
    changed = dict.fromkeys(record for record in records if record.is_changed)
    saved = store.apply([change for record in changed for change in supersede(record, now)], now)
    return [record for record in saved if record.is_live]
