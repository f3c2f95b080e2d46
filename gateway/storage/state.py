"""The state folder: one lock, held for life, and one versioned SQLite file."""

import asyncio
import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gateway.common.logs import log
from gateway.failure import Failure, Kind
from gateway.settings import SetupError
from shared.migrations import migrate, version_of

# How long a write waits for another program, and for a scrub of our own.
BUSY_SECONDS = 1
SCRUB_SECONDS = 60

MIGRATIONS = (
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

    -- `usage` has since taken over from these two.
    CREATE TABLE window_sends (name TEXT NOT NULL, item_timestamp INTEGER NOT NULL);
    CREATE INDEX window_sends_by_time ON window_sends (item_timestamp);
    CREATE INDEX window_sends_by_name ON window_sends (name);
    CREATE TABLE day_sends (name TEXT NOT NULL, item_timestamp INTEGER NOT NULL);
    CREATE INDEX day_sends_by_time ON day_sends (item_timestamp);

    CREATE TABLE ledger (
        identity TEXT PRIMARY KEY,
        body_hash TEXT NOT NULL,
        name TEXT NOT NULL,
        group_id TEXT,
        import_key TEXT,
        part TEXT,
        known_uuids TEXT NOT NULL,
        is_open INTEGER NOT NULL,
        episode_uuid TEXT,
        degraded INTEGER NOT NULL DEFAULT 0,
        own_failures INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX ledger_by_uuid ON ledger (episode_uuid);
    CREATE INDEX ledger_open ON ledger (is_open) WHERE is_open;

    CREATE TABLE journal (
        request_hash TEXT PRIMARY KEY,
        episode TEXT NOT NULL,
        stored_at REAL NOT NULL,
        content_type TEXT NOT NULL,
        body BLOB NOT NULL
    );
    CREATE INDEX journal_by_episode ON journal (episode);
    """,
    """
    -- Several providers. What is there belongs to the one that is now called `default`.
    UPDATE facts SET name = 'pause:default' WHERE name = 'pause';
    ALTER TABLE journal ADD COLUMN provider TEXT NOT NULL DEFAULT 'default';

    CREATE TABLE usage (
        provider TEXT NOT NULL,
        sent_at REAL NOT NULL,
        answered INTEGER NOT NULL DEFAULT 1,
        day_tokens INTEGER NOT NULL DEFAULT 0,
        minute_tokens INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX usage_by_time ON usage (provider, sent_at);
    INSERT INTO usage (provider, sent_at) SELECT 'default', item_timestamp / 1000.0 FROM day_sends;
    DROP TABLE day_sends
    """,
    "ALTER TABLE journal ADD COLUMN traces TEXT",
    """
    -- Since when each sentence of a note has stood. All of it is hashes.
    CREATE TABLE note_dates (note TEXT PRIMARY KEY, dates BLOB NOT NULL);
    -- The sentences that have lately left a note or come to one.
    CREATE TABLE moves (
        group_id TEXT NOT NULL,
        has_left INTEGER NOT NULL,
        words TEXT NOT NULL,
        note TEXT NOT NULL,
        until REAL NOT NULL,
        PRIMARY KEY (group_id, has_left, words, note)
    ) WITHOUT ROWID;
    CREATE INDEX moves_by_note ON moves (note);
    CREATE INDEX moves_by_time ON moves (until)
    """,
)


def _create(path: Path) -> None:
    """Create the file whole or not at all, so that an empty one can only be a damaged one."""
    draft = path.with_suffix(".new")
    for leftover in (draft, *path.parent.glob(f"{path.name}-*")):
        leftover.unlink(missing_ok=True)
    draft.touch(0o600)
    with closing(sqlite3.connect(draft)) as db:
        migrate(db, MIGRATIONS)
    draft.rename(path)


def _open(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=BUSY_SECONDS)
    db.row_factory = sqlite3.Row
    if (version := version_of(db)) > len(MIGRATIONS):
        raise SetupError(f"{path} was written by a newer graphiti-gateway. Upgrade this one.")
    if version == 0 or db.execute("PRAGMA quick_check").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError("it is damaged")
    # A commit survives kill -9 without waiting for the disk.
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
    db.executescript("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;")
    if version < len(MIGRATIONS):
        db.execute("VACUUM")  # earlier releases left deleted rows in free pages
    migrate(db, MIGRATIONS)
    return db


def _rewrite(path: Path) -> bool:
    """Rows that moved between pages leave copies, so every page is written anew.

    Returns whether the log could be emptied, which a reader in another program prevents.
    """
    existing = f"{path.absolute().as_uri()}?mode=rw"
    with closing(sqlite3.connect(existing, timeout=BUSY_SECONDS, uri=True)) as db:
        db.executescript("PRAGMA temp_store = MEMORY; VACUUM;")
        is_blocked, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_blocked


class State:
    """Statements run on the event loop: each takes microseconds, and none can be half-cancelled."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "state.db"
        self.fault: Failure | None = None
        # Held during a scrub. Whoever writes without it then waits on the event loop.
        self.writable = asyncio.Lock()
        self._lock = FileLock(folder / "lock", thread_local=False)
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            folder.chmod(0o700)
            self._hold_lock()
            used_before = folder / "used"
            self.was_lost = used_before.exists() and not self.path.exists()
            if not self.path.exists():
                _create(self.path)
            self.db = _open(self.path)
            used_before.touch()
        except (OSError, sqlite3.Error) as error:
            raise SetupError(
                f"The state file {self.path} cannot be used: {error}. Make its folder writable; "
                "if the file is damaged, restore it from a backup or move it away."
            ) from None

    def _hold_lock(self) -> None:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            log("another gateway holds the state folder; waiting for it", logging.WARNING)
            self._lock.acquire(poll_interval=0.2)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self.db:
                yield self.db
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def _unusable(self, error: sqlite3.Error) -> Failure:
        if not self.fault:
            log("state file unusable", logging.ERROR, path=self.path, error=error)
        self.fault = Failure(
            Kind.STATE_UNAVAILABLE,
            f"The state file {self.path} cannot be used ({error}), so nothing is sent. "
            "Check its disk and permissions.",
        )
        return self.fault

    def check(self, now: float) -> None:
        """Find out by writing whether the file works, and lift an earlier fault if it does."""
        with self.transaction():
            if not self.path.exists():
                raise sqlite3.OperationalError("it was removed; restart the gateway")
        self.put("checked_at", now)
        self.fault = None

    def get(self, name: str) -> Any:
        with self.transaction() as db:
            row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return json.loads(row["value"]) if row else None

    def put(self, name: str, value: object) -> None:
        with self.transaction() as db:
            db.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    async def scrub(self) -> None:
        """Leave no deleted text in the file or in its write-ahead log.

        That takes as long as the file is large, so a thread does it, and reading goes on.
        """
        async with self.writable:
            self.db.execute(f"PRAGMA busy_timeout = {SCRUB_SECONDS * 1000}")
            try:
                is_clean = await asyncio.to_thread(_rewrite, self.path)
            except sqlite3.Error as error:
                raise self._unusable(error) from None
            finally:
                self.db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
        if not is_clean:
            problem = f"Another program is reading {self.path}, so deleted text cannot leave it."
            raise Failure(Kind.BUSY, problem)

    def close(self) -> None:
        self.db.close()
        self._lock.release()
