"""Puts records back into the queue: after a failure, with their new text, or to be read anew."""

import secrets
from collections.abc import Iterable
from dataclasses import replace

from importer.errors import UsageError
from importer.queue.changes import edited
from importer.queue.records import NEEDS_PERSON, Change, Record, State
from importer.queue.store import Store


def retry(store: Store, records: Iterable[Record], now: float) -> list[Record]:
    """A fresh start. What is in Neo4j already is not sent again."""
    changes = []
    for record in records:
        may_return = record.forgotten and record == store.record_at(record.relative_path)
        if not may_return and record.state not in (State.QUEUED, State.RETRY_WAIT, *NEEDS_PERSON):
            raise UsageError(f"{record.relative_path} is {record.state}: nothing to retry.")
        changes.append(Change("retried", record.requeued()))
    return store.apply(changes, now)


def reconcile(store: Store, records: Iterable[Record], now: float) -> list[Record]:
    """Queue the new text of those records that changed. Returns all edits among them that wait."""
    records = list(dict.fromkeys(records))
    changes = [change for r in records if r.is_changed for change in edited(r, "reconcile")]
    waiting = [record for record in records if record.is_edit and not record.is_changed]
    return waiting + [record for record in store.apply(changes, now) if record.is_live]


def refresh(store: Store, records: Iterable[Record], now: float) -> list[Record]:
    """Queue these notes for a new extraction. Returns those that had an old one."""
    token, changes = secrets.token_hex(8), []
    for record in dict.fromkeys(records):
        if not record.is_live:
            raise UsageError(f"{record.relative_path} is {record.state}: nothing to refresh.")
        if record.was_sent:
            anew = replace(record.requeued(), queued_at=now, refresh=token, synced="")
            anew = replace(anew, content_hash=record.seen_hash)
            changes.append(Change("queued", anew, "to be extracted anew"))
    return store.apply(changes, now)
