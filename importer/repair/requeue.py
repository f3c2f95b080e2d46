"""Puts records back into the queue: after a failure, or with their new text."""

from collections.abc import Iterable

from importer.errors import UsageError
from importer.queue.changes import current_version, supersede
from importer.queue.records import NEEDS_PERSON, Change, Record, State
from importer.queue.store import Store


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
