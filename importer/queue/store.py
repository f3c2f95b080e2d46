"""The queue's SQLite file. It decides nothing: the rules hand it finished records."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from importer.errors import ImporterError
from importer.queue.locks import QueueLock
from importer.queue.migrations import MIGRATIONS, refuse_foreign_file, upgrade
from importer.queue.records import UNSAVED, Change, Post, Record, Run, State
from importer.sources.inventory import Entry
from importer.text.phrases import packed_phrases, unpacked_phrases
from shared.migrations import version_of
from shared.sources import Source
from shared.wire import Address, Episode

Memo = Literal[
    "block",
    "interrupted",
    "last_source",
    "last_scan",
    "videos",
    "limits",
    "batches",
    "stale_documents",
    "missing",
    "vault_id",
    "opt_out_rules",
    "opt_outs",
    "edits_sent_at",
    "is_compact",
]

_EVENTS_PER_RECORD = 50
_RUNS_KEPT = 10_000
_POSTS_KEPT = 500
_BUSY_SECONDS = 30
_RECORD, _RUN, _POST = TypeAdapter(Record), TypeAdapter(Run), TypeAdapter(Post)

_OF_SOURCE = "(:source IS NULL OR source = :source)"
_LANDED = """
    episodes JOIN records ON id = record_id
    WHERE uuid IS NOT NULL AND state NOT IN ('deleted', 'superseded')
"""
_SYNCED = """
    SELECT source, synced_group AS group_id, synced_path AS relative_path FROM records
    WHERE synced_path IS NOT NULL AND synced != '' AND refusal IS NULL AND state != 'superseded'
"""
_TRIM_EVENTS = """
    DELETE FROM events WHERE record_id = :id AND id <= (
        SELECT id FROM events WHERE record_id = :id ORDER BY id DESC LIMIT 1 OFFSET :keep
    )
"""
# An error's message may quote a note. It stands in a run's reason, and in events after the class.
_DROP_REASONS = "UPDATE runs SET reason = NULL WHERE reason IS NOT NULL"
_DROP_ERROR_MESSAGES = """
    UPDATE events SET detail = substr(detail, 1, instr(detail, ': ') - 1)
    WHERE record_id = :id AND event IN ('failed', 'deferred', 'halved') AND instr(detail, ': ')
"""


class PartCounts(NamedTuple):
    total: int = 0
    landed: int = 0
    degraded: int = 0


@contextmanager
def open_queue(path: Path, *, create: bool = False) -> Iterator["Store"]:
    """Without `create`, a missing file stays missing, and one of an older format stays as it is."""
    try:
        refuse_foreign_file(path)
        if create and not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # it will hold the names of notes
        with ExitStack() as connections:
            database = connections.enter_context(_connect(path if path.exists() else ":memory:"))
            if not create and version_of(database) < len(MIGRATIONS):
                database.backup(database := connections.enter_context(_connect(":memory:")))
            database.execute("PRAGMA secure_delete = ON")  # deleted text is overwritten
            upgrade(database, path)
            yield Store(database)
    except sqlite3.Error as error:
        raise ImporterError(f"The queue {path} cannot be used: {error}") from error


def _connect(target: Path | str) -> closing[sqlite3.Connection]:
    database = sqlite3.connect(target, _BUSY_SECONDS, isolation_level=None)
    database.row_factory = sqlite3.Row
    database.execute("PRAGMA temp_store = MEMORY")
    return closing(database)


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
        """Rewrites the file if words were dropped since the last time, or by an earlier release.

        SQLite overwrites what it deletes, but may have left a copy behind when it moved a row.
        """
        self._execute(_DROP_REASONS)
        if not self.recall("is_compact"):
            self._execute("UPDATE events SET detail = '' WHERE event = 'renamed'")  # old paths
            self._execute("VACUUM")
            self.remember("is_compact", True)

    # Records

    def record(self, record_id: int) -> Record | None:
        fits_sqlite = record_id.bit_length() < 64
        return next(iter(self._records("id = :id", id=record_id)), None) if fits_sqlite else None

    def records(self, source: Source | None = None) -> list[Record]:
        return self._records(_OF_SOURCE, source=source)

    def records_at(self, path: str, source: Source | None = None) -> list[Record]:
        """Of every note that is or last was at this path."""
        return self._records(f"relative_path = :path AND {_OF_SOURCE}", path=path, source=source)

    def record_at(self, path: str, source: Source | None = None) -> Record | None:
        """The live one, else the one that was there last."""
        current = (r for r in self.records_at(path, source) if r.state is not State.SUPERSEDED)
        return max(current, key=lambda record: (record.is_live, record.id), default=None)

    def with_key(self, key: str) -> Record | None:
        return next(iter(self._records("key = :key AND state != 'superseded'", key=key)), None)

    def waiting(self) -> list[Record]:
        return self._records("state IN ('queued', 'retry_wait')")

    def to_forget(self, opt_outs: bool) -> list[Record]:
        return self._records("must_forget OR :opt_outs AND opted_out", opt_outs=opt_outs)

    def forgotten_hashes(self) -> list[str]:
        return sorted({r.seen_hash for r in self._records("forgotten AND state = 'deleted'")})

    def has_begun(self) -> bool:
        """Whether this queue has ever written to the graph."""
        begun = "was_sent OR forgotten OR synced_path IS NOT NULL"
        return bool(self._rows(f"SELECT 1 FROM records WHERE {begun} LIMIT 1"))

    def last_completed_at(self) -> float:
        return float(self._rows("SELECT max(completed_at) FROM records")[0][0] or 0)

    def save(self, record: Record) -> Record:
        return replace(record, id=self._save("records", asdict(record)))

    def apply(self, changes: Iterable[Change], now: float) -> list[Record]:
        """Save each record with a line in its history."""
        saved = []
        with self.transaction():
            for change in changes:
                record = self.save(change.record)
                if record.error_message is None:
                    self._drop_words(_DROP_ERROR_MESSAGES, id=record.id)
                if change.event == "renamed":
                    self.remember("is_compact", False)
                event = {"at": now, "event": change.event, "detail": change.detail}
                self._save("events", {"record_id": record.id, **event})
                self._execute(_TRIM_EVENTS, id=record.id, keep=_EVENTS_PER_RECORD)
                saved.append(record)
        return saved

    def drop_details(self, record: Record) -> None:
        self._drop_words("UPDATE events SET detail = '' WHERE record_id = :id", id=record.id)

    def delete(self, record: Record) -> None:
        with self.transaction():
            for table in ("episodes", "phrases", "events"):
                self._execute(f"DELETE FROM {table} WHERE record_id = :id", id=record.id)
            self._execute("DELETE FROM records WHERE id = :id", id=record.id)

    def history(self, record: Record) -> list[dict[str, Any]]:
        events = "SELECT at, event, detail FROM events WHERE record_id = :id ORDER BY id"
        return [dict(row) for row in self._rows(events, id=record.id)]

    def release_abandoned(self, now: float) -> None:
        with self.transaction():
            abandoned = self._records("state = 'processing'")
            self.apply([Change("released", r.released(), "its run ended") for r in abandoned], now)

    # Proof

    def episodes(self, record: Record) -> list[Episode]:
        own = "SELECT * FROM episodes WHERE record_id = :id ORDER BY rowid"
        return [Episode(**row) for row in self._rows(own, id=record.id)]

    def proofs(self) -> dict[Record, list[Episode]]:
        with self.transaction():
            return {r: self.episodes(r) for r in self._records("state != 'superseded'")}

    def set_episodes(self, record: Record, episodes: Iterable[Episode]) -> None:
        with self.transaction():
            self._execute("DELETE FROM episodes WHERE record_id = :id", id=record.id)
            for episode in episodes:
                self._save("episodes", {"record_id": record.id, **dict(episode)})

    def part_counts(self) -> defaultdict[int, PartCounts]:
        """By the record's id."""
        counts = "SELECT record_id, count(*), count(uuid), sum(degraded) FROM episodes GROUP BY 1"
        return defaultdict(PartCounts, {n: PartCounts(*row) for n, *row in self._rows(counts)})

    def other_groups(self, group_id: str) -> dict[str, int]:
        """How many live records have episodes in each other group."""
        others = (
            f"SELECT group_id, count(DISTINCT id) FROM {_LANDED} AND group_id != :own GROUP BY 1"
        )
        return {row[0]: row[1] for row in self._rows(others, own=group_id)}

    def sample_episodes(self, size: int, uuids: Sequence[str]) -> list[str]:
        return [
            uuid for (uuid,) in self._sample(f"SELECT uuid FROM {_LANDED}", size, "uuid", uuids)
        ]

    def sample_documents(self, size: int, paths: Sequence[str]) -> list[Address]:
        return [Address(**row) for row in self._sample(_SYNCED, size, "synced_path", paths)]

    # Phrases and files

    def set_phrases(self, record: Record, text: str) -> None:
        self._save("phrases", {"record_id": record.id, "hashes": packed_phrases(text)})

    def phrases(self, record: Record) -> set[int]:
        """Empty if the queue has none."""
        rows = self._rows("SELECT hashes FROM phrases WHERE record_id = :id", id=record.id)
        return unpacked_phrases(rows[0][0]) if rows else set()

    def all_phrases(self) -> Iterator[set[int]]:
        return (unpacked_phrases(row[0]) for row in self._rows("SELECT hashes FROM phrases"))

    def files(self, source: Source) -> dict[str, Entry]:
        rows = self._rows("SELECT path, stamp, value FROM files WHERE source = :of", of=source)
        return {path: Entry(*entry) for path, *entry in rows}

    def update_files(self, source: Source, new: dict[str, Entry], gone: Iterable[str]) -> None:
        with self.transaction():
            for path, entry in new.items():
                self._save("files", {"source": source, "path": path, **entry._asdict()})
            for path in gone:
                self._execute(
                    "DELETE FROM files WHERE source = :of AND path = :at", of=source, at=path
                )

    # Posts, runs and memos

    def add_post(self, post: Post) -> None:
        if post.landed or post.provider_calls:
            oldest = self._save("posts", asdict(post)) - _POSTS_KEPT
            self._execute("DELETE FROM posts WHERE id <= :oldest", oldest=oldest)

    def posts(self) -> list[Post]:
        rows = self._rows("SELECT * FROM posts ORDER BY id")
        return [_POST.validate_python(_cells(row)) for row in rows]

    def save_run(self, run: Run) -> None:
        with self.transaction():
            if run.id == UNSAVED:
                self._execute(_DROP_REASONS)
            run.id = self._save("runs", asdict(run))
            self._execute("DELETE FROM runs WHERE id <= :oldest", oldest=run.id - _RUNS_KEPT)

    def close_dead_runs(self) -> None:
        self._execute("UPDATE runs SET outcome = 'crashed' WHERE outcome = 'running'")

    def last_run(self) -> Run | None:
        rows = self._rows("SELECT * FROM runs ORDER BY outcome = 'running' DESC, id DESC LIMIT 1")
        return _RUN.validate_python(_cells(rows[0])) if rows else None

    def recall(self, name: Memo) -> Any:
        rows = self._rows("SELECT value FROM memos WHERE name = :name", name=name)
        return json.loads(rows[0][0]) if rows else None

    def remember(self, name: Memo, value: Any) -> None:
        if value != self.recall(name):
            self._save("memos", {"name": name, "value": json.dumps(value)})

    def _execute(self, statement: str, /, **parameters: Any) -> sqlite3.Cursor:
        return self._database.execute(statement, parameters)

    def _rows(self, statement: str, /, **parameters: Any) -> list[sqlite3.Row]:
        # Fetched in full, because an open cursor would keep other processes from writing.
        return self._database.execute(statement, parameters).fetchall()

    def _save(self, table: str, row: dict[str, Any]) -> int:
        """Inserts or updates it, and returns its id."""
        if row_id := row.pop("id", UNSAVED):
            cells = ", ".join(f"{name} = :{name}" for name in row)
            self._execute(f"UPDATE {table} SET {cells} WHERE id = :id", id=row_id, **row)
            return int(row_id)
        # Two records with one key are a fault, and must not replace each other.
        verb = "INSERT" if table == "records" else "REPLACE"
        insert = f"{verb} INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"
        return self._execute(insert, **row).lastrowid or UNSAVED

    def _drop_words(self, statement: str, /, **parameters: Any) -> None:
        if self._execute(statement, **parameters).rowcount:
            self.remember("is_compact", False)

    def _records(self, where: str, /, **parameters: Any) -> list[Record]:
        rows = self._rows(f"SELECT * FROM records WHERE {where} ORDER BY id", **parameters)
        return [_RECORD.validate_python(_cells(row)) for row in rows]

    def _sample(self, rows: str, size: int, column: str, named: Sequence[str]) -> list[sqlite3.Row]:
        """The newest of these rows, as many at random, and those that are named."""
        sample = f"""
            SELECT * FROM ({rows} ORDER BY last_attempt_at DESC, id DESC LIMIT :size)
            UNION SELECT * FROM ({rows} ORDER BY random() LIMIT :size)
            UNION SELECT * FROM ({rows} AND {column} IN (SELECT value FROM json_each(:named)))
        """
        return self._rows(sample, size=size, named=json.dumps(named))


class Overview:
    """The whole queue in memory."""

    def __init__(self, store: Store) -> None:
        self.records = store.records()
        self.parts = store.part_counts()  # by the record's id

    def in_states(self, states: Collection[State]) -> list[Record]:
        return [record for record in self.records if record.state in states]

    def degraded(self) -> list[Record]:
        return [r for r in self.records if r.is_live and self.parts[r.id].degraded]

    def left_in_graph(self) -> list[Record]:
        """Deleted or opted-out notes that may still have episodes."""
        return [r for r in self.in_states([State.DELETED]) if r.was_sent or r.must_forget]


def _cells(row: sqlite3.Row) -> dict[str, Any]:
    return dict(zip(row.keys(), row, strict=True))  # a row finds each name by a search
