"""The queue's SQLite file. It decides nothing: the rules hand it finished records."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from importer.documents.parts import Part
from importer.errors import ImporterError
from importer.queue import sql
from importer.queue.locks import QueueLock
from importer.queue.migrations import migrate, refuse_foreign_file
from importer.queue.records import (
    NO_HASH,
    UNSAVED,
    Change,
    Note,
    Phase,
    Record,
    State,
    current_version,
)
from importer.queue.runs import Outcome, Post, Run
from importer.text.keys import Source

Memo = Literal[
    "block",
    "interrupted",
    "last_source",
    "last_scan",
    "videos",
    "limits",
    "batches",
    "forgetting",
    "missing",
    "vault_id",
    "opt_out_rules",
    "opt_outs",
    "edits_sent_at",
    "must_compact",
]

_EVENTS_PER_RECORD = 50
_RUNS_KEPT = 10_000
_POSTS_KEPT = 500
_BUSY_SECONDS = 30
_PART_FLAGS = ("sent", "may_land", "degraded", "quoted", "replaced", "dormant")


class PartCounts(NamedTuple):
    total: int = 0
    sent: int = 0
    landed: int = 0
    degraded: int = 0


class PartRow(NamedTuple):
    record_id: int
    import_key: str
    label: str
    episode_uuid: str | None


@dataclass(frozen=True)
class DocumentKey:
    source: Source
    group_id: str
    relative_path: str


class StoredDocument(NamedTuple):
    import_key: str | None
    refusal: str | None = None


@contextmanager
def open_queue(path: Path, *, create: bool = False) -> Iterator["Store"]:
    """Without `create`, a missing file reads as an empty queue and stays missing."""
    try:
        refuse_foreign_file(path)
        if create and not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # it will hold the text of notes
        target = path if path.exists() else ":memory:"
        with closing(sqlite3.connect(target, _BUSY_SECONDS, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA secure_delete = ON")  # deleted text is overwritten
            migrate(database, path)
            yield Store(database)
    except sqlite3.Error as error:
        raise ImporterError(f"The queue {path} cannot be used: {error}") from error


@contextmanager
def own_queue(path: Path, now: float, lock: QueueLock | None = None) -> Iterator["Store"]:
    """The queue for its one writer. A run passes the lock that it lends out while it sleeps."""
    refuse_foreign_file(path)  # before a lock file appears beside it
    lock = lock or QueueLock(path)
    with lock.held(), open_queue(path, create=True) as store:
        store.release_abandoned(now)  # a run has nothing `processing` while it sleeps
        if not lock.is_another_run_alive():
            store.close_dead_runs()
        yield store


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction, it is part of that one."""
        if self._database.in_transaction:
            yield
            return
        with self._database:
            self._execute("BEGIN IMMEDIATE")
            yield

    def compact(self) -> None:
        """Leaves no deleted text in the file, not even what an earlier release has deleted."""
        self._execute(sql.DROP_OLD_REASONS)
        self._execute("VACUUM")

    # Records

    def record(self, record_id: int) -> Record | None:
        fits_sqlite = record_id.bit_length() < 64
        return next(self._records(sql.RECORD, id=record_id), None) if fits_sqlite else None

    def records(self, source: Source | None = None) -> list[Record]:
        return list(self._records(sql.RECORDS, source=source))

    def records_at(self, path: str, source: Source | None = None) -> list[Record]:
        """Of every note that is or last was at this path."""
        return list(self._records(sql.RECORDS_AT, path=path, source=source))

    def note_at(self, path: str, source: Source | None = None) -> Note | None:
        records = self.records_at(path, source)
        return self.note_of(current_version(records)) if records else None

    def note_of(self, record: Record) -> Note:
        return Note(list(self._records(sql.VERSIONS, note=record.note)))

    def out_of_step(self) -> list[Record]:
        return list(self._records(sql.OUT_OF_STEP))

    def done_with_replaced_parts(self) -> list[Record]:
        return list(self._records(sql.DONE_WITH_REPLACED_PARTS))

    def waiting(self, only: Collection[int] | None = None) -> list[Record]:
        ids = None if only is None else json.dumps(list(only))
        return list(self._records(sql.WAITING, only=ids))

    def opted_out(self) -> list[Record]:
        return list(self._records(sql.OPTED_OUT))

    def forgotten_hashes(self) -> list[str]:
        return [row[0] for row in self._rows(sql.FORGOTTEN_HASHES)]

    def has_begun(self) -> bool:
        """Whether this queue has ever written to the graph."""
        return bool(self._rows(sql.ANY_BEGUN))

    def last_completed_at(self) -> float:
        return float(self._rows(sql.LAST_COMPLETED_AT)[0][0] or 0)

    def save(self, record: Record) -> Record:
        if record.id == UNSAVED:
            with self.transaction():
                new_id = self._execute(sql.INSERT_RECORD, **asdict(record))
                saved = replace(record, id=new_id, note=record.note or new_id)
                return saved if record.note else self.save(saved)
        self._execute(sql.UPDATE_RECORD, **asdict(record))
        return record

    def apply(self, changes: Iterable[Change], now: float) -> list[Record]:
        """Save each record with a line in its history."""
        saved = []
        with self.transaction():
            for change in changes:
                record = self.save(change.record)
                if record.error_message is None:
                    self._execute(sql.DROP_ERROR_MESSAGES, record_id=record.id)
                event = {"at": now, "event": change.event, "detail": change.detail}
                self._execute(sql.INSERT_EVENT, record_id=record.id, **event)
                self._execute(sql.TRIM_EVENTS, record_id=record.id, keep=_EVENTS_PER_RECORD)
                saved.append(record)
        return saved

    def erase_text(self, record: Record) -> None:
        with self.transaction():
            self.set_parts(record, [])
            self._execute(sql.DROP_DETAILS, record_id=record.id)

    def delete(self, record: Record, heir: Record | None = None) -> None:
        """Its history goes to the `heir`."""
        with self.transaction():
            if heir:
                self._execute(sql.MOVE_EVENTS, record_id=record.id, heir=heir.id)
            for statement in (sql.DELETE_PARTS, sql.DELETE_EVENTS, sql.DELETE_RECORD):
                self._execute(statement, record_id=record.id)

    def history(self, record: Record) -> list[dict[str, Any]]:
        return [dict(row) for row in self._rows(sql.EVENTS, record_id=record.id)]

    def release_abandoned(self, now: float) -> None:
        with self.transaction():
            abandoned = self._records(sql.PROCESSING)
            self.apply([Change("released", r.released(), "its run ended") for r in abandoned], now)

    # Parts

    def parts(self, record: Record) -> list[Part]:
        rows = self._rows(sql.PARTS, record_id=record.id)
        return [Part(**_typed(row, **dict.fromkeys(_PART_FLAGS, bool))) for row in rows]

    def parts_of(self, note: Note) -> list[Part]:
        """Of all its versions, the newest first, and each once."""
        parts: dict[tuple[str, str, str | None], Part] = {}
        for version in (note.head, *reversed(note.versions)):
            for part in self.parts(version):
                parts.setdefault((*part.identity, None if part.text else part.episode_uuid), part)
        return list(parts.values())

    def latest_parts(self, note: Note) -> list[Part]:
        """Without those that `reconcile` keeps as history."""
        parts = [part for part in self.parts_of(note) if part.replaced]
        for version in dict.fromkeys((note.head, *reversed(note.versions))):
            parts += self.parts(version)
            if version.frozen and version.completed_at:
                break
        return list(dict.fromkeys(parts))

    def change_parts(self, note: Note, change: Callable[[Part], Part | None]) -> Note:
        """In every version. None drops a part. A version that loses any can never revive."""
        with self.transaction():
            for version in note.versions:
                before = self.parts(version)
                spelled_out = (replace(p, told=p.told or version.content_hash) for p in before)
                if (after := list(filter(None, map(change, spelled_out)))) != before:
                    is_whole = sum(not part.replaced for part in after) == len(before)
                    if version.state is State.SUPERSEDED and not is_whole:
                        version = replace(version, content_hash=NO_HASH, seen_hash=NO_HASH)
                    self.set_parts(version, after)
        return self.note_of(note.head)

    def has_part(self, part: Part) -> bool:
        return bool(self._rows(sql.HAS_PART, import_key=part.import_key, label=part.label))

    def text_of(self, note: Note) -> str:
        return "".join(row[0] for row in self._rows(sql.TEXT_OF_NOTE, note=note.head.note))

    def texts_of_notes(self) -> list[str]:
        return [row[0] for row in self._rows(sql.TEXTS_OF_NOTES)]

    def set_parts(self, record: Record, parts: Sequence[Part]) -> Record:
        with self.transaction():
            record = self.save(replace(record, frozen=bool(parts)))
            self._execute(sql.DELETE_PARTS, record_id=record.id)
            for index, part in enumerate(parts):
                self._execute(sql.INSERT_PART, record_id=record.id, position=index, **asdict(part))
        return record

    def save_part(self, record: Record, part: Part) -> None:
        self._execute(sql.UPDATE_PART, record_id=record.id, **asdict(part))

    def has_all_parts_landed(self, record: Record) -> bool:
        return not self._rows(sql.OPEN_PART, record_id=record.id)

    def part_counts(self) -> dict[int, PartCounts]:
        return {row[0]: PartCounts(*row[1:]) for row in self._rows(sql.PART_COUNTS)}

    def part_rows(self) -> list[PartRow]:
        return [PartRow(*row) for row in self._rows(sql.PART_ROWS)]

    def sample_episodes(self, size: int, uuids: Sequence[str]) -> list[str]:
        return [
            row[0] for row in self._rows(sql.SAMPLE_EPISODES, size=size, named=json.dumps(uuids))
        ]

    def other_groups(self, group_id: str) -> dict[str, int]:
        """How many live records were sent to each other group."""
        return {row[0]: row[1] for row in self._rows(sql.OTHER_GROUPS, group_id=group_id)}

    def claimants(self, episode_uuid: str) -> list[Record]:
        """The records for which this episode is the proof."""
        return list(self._records(sql.CLAIMANTS, uuid=episode_uuid))

    # Costs

    def add_post(self, post: Post) -> None:
        if post.landed or post.provider_calls:
            with self.transaction():
                self._execute(sql.INSERT_POST, **asdict(post))
                self._execute(sql.TRIM_POSTS, keep=_POSTS_KEPT)

    def posts(self) -> list[Post]:
        return [Post(**_typed(row, batches=bool)) for row in self._rows(sql.POSTS)]

    # The chunk graph

    def live_notes(self) -> list[tuple[Source, str, str, list[str]]]:
        """Source, path, the hash of the current text, and the uuids of the landed episodes."""
        rows = self._rows(sql.LIVE_NOTES)
        return [
            (source, path, seen, uuids.split("\n") if uuids else [])
            for source, path, seen, uuids in rows
        ]

    def documents(self) -> dict[DocumentKey, StoredDocument]:
        rows = self._rows(sql.DOCUMENTS)
        return {DocumentKey(*row[:3]): StoredDocument(*row[3:]) for row in rows}

    def document_groups(self, record: Record) -> list[str]:
        rows = self._rows(sql.DOCUMENT_GROUPS, source=record.source, path=record.relative_path)
        return [row[0] for row in rows]

    def sample_documents(self, size: int, paths: Sequence[str]) -> list[DocumentKey]:
        rows = self._rows(sql.SAMPLE_DOCUMENTS, size=size, named=json.dumps(paths))
        return [DocumentKey(*row) for row in rows]

    def save_document(self, key: DocumentKey, document: StoredDocument) -> None:
        self._execute(sql.SAVE_DOCUMENT, **vars(key), **document._asdict())

    def delete_document(self, key: DocumentKey) -> None:
        self._execute(sql.DELETE_DOCUMENT, **vars(key))

    # Runs and memos

    def save_run(self, run: Run) -> None:
        with self.transaction():
            if run.id == UNSAVED:
                self._execute(sql.DROP_OLD_REASONS)  # they may quote a note
                run.id = self._execute(sql.INSERT_RUN, **asdict(run))
                self._execute(sql.TRIM_RUNS, keep=_RUNS_KEPT)
            else:
                self._execute(sql.UPDATE_RUN, **asdict(run))

    def close_dead_runs(self) -> None:
        self._execute(sql.CLOSE_DEAD_RUNS)

    def last_run(self) -> Run | None:
        rows = self._rows(sql.LAST_RUN)
        return Run(**_typed(rows[0], outcome=Outcome, needs_person=bool)) if rows else None

    def recall(self, name: Memo) -> Any:
        rows = self._rows(sql.MEMO, name=name)
        return json.loads(rows[0][0]) if rows else None

    def remember(self, name: Memo, value: Any) -> None:
        if value != self.recall(name):
            self._execute(sql.SAVE_MEMO, name=name, value=json.dumps(value))

    def _execute(self, statement: str, /, **parameters: Any) -> int:
        return self._database.execute(statement, parameters).lastrowid or UNSAVED

    def _rows(self, statement: str, /, **parameters: Any) -> list[sqlite3.Row]:
        # Fetched in full, because an open cursor would keep other processes from writing.
        return self._database.execute(statement, parameters).fetchall()

    def _records(self, statement: str, /, **parameters: Any) -> Iterator[Record]:
        return map(_record, self._rows(statement, **parameters))


def _record(row: sqlite3.Row) -> Record:
    return Record(
        **_typed(
            row,
            state=State,
            former_state=State,
            phase=Phase,
            frozen=bool,
            forgotten=bool,
            opted_out=bool,
            singly=bool,
        )
    )


def _typed(row: sqlite3.Row, **types: Callable[[Any], object]) -> dict[str, Any]:
    return dict(row) | {name: to(row[name]) for name, to in types.items() if row[name] is not None}
