"""Keeps what the model has said about each note, so that no answer is bought twice.

It is only a cache: a file that is lost, damaged or unwritable costs requests and stops nothing.
"""

import asyncio
import json
import logging
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from gateway.common.clock import Clock
from gateway.common.logs import log
from gateway.failure import Failure, Kind
from gateway.knowledge.answers import NoteGraph
from gateway.settings import DAY, SetupError
from shared.migrations import NewerFormat, migrate

UNLANDED_SECONDS = 7 * DAY
EXPIRE_EVERY_SECONDS = 3600
MIGRATIONS = (
    """
    CREATE TABLE notes (key TEXT PRIMARY KEY, used_at REAL NOT NULL, landed INTEGER NOT NULL);
    CREATE INDEX notes_unlanded ON notes (used_at) WHERE NOT landed;

    -- An owner is an import key or an episode's uuid: what a note is forgotten by.
    CREATE TABLE owners (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        owner TEXT NOT NULL,
        PRIMARY KEY (note, owner)
    ) WITHOUT ROWID;
    CREATE INDEX owners_by_owner ON owners (owner);

    CREATE TABLE pieces (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        graph TEXT NOT NULL,
        PRIMARY KEY (note, start)
    );

    -- A pair is the hash of the two texts that the judge compared.
    CREATE TABLE verdicts (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        pair TEXT NOT NULL,
        verdict TEXT NOT NULL,
        PRIMARY KEY (note, pair)
    ) WITHOUT ROWID;
    """,
    """
    ALTER TABLE notes ADD refresh TEXT;  -- the last request to extract it anew
    ALTER TABLE notes ADD dates TEXT;  -- of an edited note's sentences, by their keys
    ALTER TABLE verdicts ADD prompt TEXT NOT NULL DEFAULT 'Verdicts 1';
    ALTER TABLE verdicts ADD model TEXT;

    -- Episodes with the same text share a note, which stays until its last holder is forgotten.
    ALTER TABLE owners ADD holder TEXT;
    UPDATE owners SET holder = note;
    CREATE INDEX owners_by_holder ON owners (holder);

    -- SQLite leaves copies behind of the rows that it moves between pages, but it never moves the
    -- overflow of a long row. The padding pushes a graph there, so erasing it needs no VACUUM.
    CREATE TABLE padded (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        prompt TEXT NOT NULL,
        model TEXT,
        padding BLOB NOT NULL,
        graph TEXT NOT NULL,
        PRIMARY KEY (note, start)
    );
    INSERT INTO padded
    SELECT note, start, end, 'NoteGraphs 1', NULL, zeroblob(4096), graph FROM pieces;
    DROP TABLE pieces;
    ALTER TABLE padded RENAME TO pieces;
    """,
    "ALTER TABLE notes DROP dates",  # the gateway keeps them
)
_OPEN_NOTE = """
INSERT INTO notes (key, used_at, landed) VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET used_at = ?2
"""
_OUTDATED = "note = ?1 AND ?2 IS NOT (SELECT refresh FROM notes WHERE key = ?1)"
_REFRESH = (
    f"DELETE FROM pieces WHERE {_OUTDATED}",
    f"DELETE FROM verdicts WHERE {_OUTDATED}",
    "UPDATE notes SET refresh = ?2 WHERE key = ?1",
)
# Through `notes`, so that an answer which arrives after its note was forgotten is not kept.
_STORE_PIECE = """
REPLACE INTO pieces SELECT key, ?2, ?3, ?5, ?6, zeroblob(4096), ?4 FROM notes WHERE key = ?1
"""
_STORE_VERDICT = "REPLACE INTO verdicts SELECT key, ?2, ?3, ?4, ?5 FROM notes WHERE key = ?1"
_RELEASE = """
DELETE FROM owners WHERE holder IN (SELECT holder FROM owners WHERE owner = ?1)
AND holder NOT IN (SELECT ?1 || ' ' || value FROM json_each(?2)) RETURNING note
"""
_DROP_UNOWNED = (
    "DELETE FROM notes WHERE key = ?1 AND ?1 NOT IN (SELECT note FROM owners WHERE note = ?1)"
)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

Place = tuple[str, int, int]  # a note's key, and the start and end of a piece of its text
Result = TypeVar("Result")


class Use(NamedTuple):
    """Says that an episode needs the answers about a note."""

    note: str
    owners: Sequence[str]
    holder: str
    """The episode, by a name that all attempts at it share."""
    refresh: str | None = None


class Origin(NamedTuple):
    prompt: str
    model: str | None


class Cache:
    def __init__(self, folder: Path, clock: Clock) -> None:
        self.path = folder / "extractions.db"
        self._clock = clock
        self._is_usable = True
        self.expire()  # so that a file of a newer version stops the start

    def open_notes(self, uses: Iterable[Use]) -> None:
        """Say whose notes these are, before anything is stored."""
        uses = list(uses)
        owners = [(use.note, owner, use.holder) for use in uses for owner in use.owners]

        def work(db: sqlite3.Connection) -> None:
            db.executemany(_OPEN_NOTE, [(use.note, self._clock()) for use in uses])
            db.executemany("INSERT OR IGNORE INTO owners VALUES (?, ?, ?)", owners)
            for step in _REFRESH:
                db.executemany(step, [(use.note, use.refresh) for use in uses if use.refresh])

        self._try(work)

    def pieces(self, note: str) -> dict[tuple[int, int], NoteGraph]:
        """By their start and end."""
        pieces = {}
        for start, end, graph in self._read("SELECT start, end, graph FROM pieces", note):
            with suppress(ValidationError):
                pieces[int(start), int(end)] = NoteGraph.model_validate_json(graph)
        return pieces

    def store_pieces(self, graphs: Mapping[Place, NoteGraph], origin: Origin) -> None:
        rows = ((*place, graph.model_dump_json(), *origin) for place, graph in graphs.items())
        self._write(_STORE_PIECE, *rows)

    def drop_pieces(self, note: str) -> None:
        self._write("DELETE FROM pieces WHERE note = ?", (note,))

    def verdicts(self, note: str) -> dict[str, str]:
        return {row[0]: row[1] for row in self._read("SELECT pair, verdict FROM verdicts", note)}

    def store_verdicts(self, rows: Iterable[tuple[str, str, str]], origin: Origin) -> None:
        """Each row is a note, a pair and its verdict."""
        self._write(_STORE_VERDICT, *((*row, *origin) for row in rows))

    def mark_landed(self, notes: Iterable[str]) -> None:
        self._write("UPDATE notes SET landed = 1 WHERE key = ?", *((note,) for note in notes))

    def expire(self) -> None:
        oldest = self._clock() - UNLANDED_SECONDS
        self._write("DELETE FROM notes WHERE NOT landed AND used_at < ?", (oldest,))

    async def keep_expiring(self) -> None:
        while True:
            await asyncio.sleep(EXPIRE_EVERY_SECONDS)
            self.expire()

    def forget(self, owners: Sequence[str]) -> int:
        """Erase the notes that have no other owner. Unlike other methods, it reports a fault.

        An owner may be followed by the labels of its parts or sections that stay.
        """
        wanted = [(key, json.dumps(staying)) for key, *staying in (o.split(" ") for o in owners)]

        def work(db: sqlite3.Connection) -> int:
            notes = {row for one in wanted for row in db.execute(_RELEASE, one).fetchall()}
            return max(db.executemany(_DROP_UNOWNED, notes).rowcount, 0)

        try:
            return self._run(work) if self.path.exists() else 0
        except (OSError, sqlite3.Error) as error:
            problem = f"{self.path} cannot be changed ({error}). Check its disk and permissions."
            raise Failure(Kind.STATE_UNAVAILABLE, problem) from None

    def _read(self, select: str, note: str) -> list[tuple[str, ...]]:
        rows = self._try(lambda db: db.execute(f"{select} WHERE note = ?", (note,)).fetchall())
        return rows or []

    def _write(self, statement: str, *rows: Sequence[object]) -> None:
        self._try(lambda db: db.executemany(statement, rows))

    def _try(self, work: Callable[[sqlite3.Connection], Result]) -> Result | None:
        try:
            result = self._run(work)
        except (OSError, sqlite3.Error) as error:
            if self._is_usable:
                problem = "extraction cache unusable; check GRAPHITI_STATE_DIR"
                log(problem, logging.WARNING, path=self.path, error=type(error).__name__)
            self._is_usable = False
            return None
        self._is_usable = True
        return result

    def _run(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        try:
            return self._transact(work)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in _DAMAGED:
                raise
        log("extraction cache damaged; starting a new one", logging.WARNING, path=self.path)
        for file in self.path.parent.glob(f"{self.path.name}*"):
            file.unlink()
        return self._transact(work)

    def _transact(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """On a connection of its own, so that a file which was removed is simply made again."""
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.path.touch(0o600)
        with closing(sqlite3.connect(self.path, timeout=1)) as db, db:
            db.text_factory = lambda text: text.decode(errors="replace")
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
            try:
                migrate(db, MIGRATIONS)
            except NewerFormat:
                raise SetupError(
                    f"{self.path} was written by a newer graphiti-gateway. Upgrade this one, or "
                    "remove the file, which costs only requests."
                ) from None
            return work(db)
