"""Puts records back into the queue: after a failure, with their new text, or to be read anew."""

import secrets
from collections.abc import Iterable
from dataclasses import replace

from importer.documents.parts import Part
from importer.errors import UsageError
from importer.queue.changes import supersede
from importer.queue.records import NEEDS_PERSON, PENDING, Change, Note, Record, State
from importer.queue.store import Store


def retry(store: Store, records: Iterable[Record], now: float) -> list[Record]:
    """A fresh start. Preflight still runs, so what is in Neo4j is not sent again."""
    changes = []
    for record in records:
        current = store.note_at(record.relative_path, record.source)
        forgotten = record.forgotten and current and record == current.head
        if not forgotten and record.state not in (State.QUEUED, State.RETRY_WAIT, *NEEDS_PERSON):
            raise UsageError(f"{record.relative_path} is {record.state}: nothing to retry.")
        changes.append(Change("retried", record.requeued()))
    return store.apply(changes, now)


def reconcile(store: Store, records: Iterable[Record], now: float) -> list[Record]:
    """Queue the new text of those records that changed. Returns all edits among them that wait."""
    records = list(dict.fromkeys(records))
    changes = [change for r in records if r.is_changed for change in supersede(r, now)]
    waiting = [r for r in records if r.is_edit and r.state in PENDING and not r.is_changed]
    return waiting + [record for record in store.apply(changes, now) if record.is_live]


def refresh(store: Store, records: Iterable[Record], now: float) -> list[Record]:
    """Queue these notes for a new extraction. Returns the records of those that had an old one."""
    token, queued = secrets.token_hex(8), []
    with store.transaction():
        for note in map(store.note_of, {record.note: record for record in records}.values()):
            if not note.head.is_live:
                raise UsageError(f"{note.path} is {note.head.state}: nothing to refresh.")
            if note.is_frozen:
                queued.append(send_again(store, note, store.latest_parts(note), now, token).head)
    return queued


def send_again(
    store: Store, note: Note, parts: Iterable[Part], now: float, refresh: str | None = None
) -> Note:
    """These parts stay until others have landed in their place."""
    chosen = {part.identity for part in parts}

    def is_chosen(part: Part) -> bool:
        return part.identity in chosen

    with store.transaction():
        if any(map(is_chosen, store.parts(head := note.head))):
            store.apply(supersede(head, now, refresh), now)
        elif refresh:
            store.save(replace(head.requeued(), refresh=refresh))
        return store.change_parts(
            store.note_of(head),
            lambda part: replace(part, replaced=part.replaced or is_chosen(part)),
        )
