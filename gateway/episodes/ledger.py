"""The record, written before an episode is forwarded, by which its landing is recognised."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from gateway.episodes.submission import Submission
from gateway.storage.state import State

# An entry goes once this many newer ones exist. Neo4j alone proves an episode with markers.
KEPT_WITH_MARKERS = 5_000
KEPT_WITHOUT_MARKERS = 100_000

_OPEN = """
INSERT INTO ledger (identity, body_hash, name, group_id, import_key, part, known_uuids, is_open)
VALUES (?, ?, ?, ?, ?, ?, ?, 1)
ON CONFLICT DO UPDATE
SET known_uuids = excluded.known_uuids, is_open = 1, episode_uuid = NULL, degraded = 0
"""
_LAND = """
UPDATE ledger SET episode_uuid = ?, is_open = 0, known_uuids = '[]', own_failures = 0
WHERE identity = ?
"""
_DEGRADE = "UPDATE ledger SET degraded = 1 WHERE identity = ? AND episode_uuid IS NULL"
_BLAME = """
UPDATE ledger SET own_failures = own_failures + 1 WHERE identity = ? RETURNING own_failures
"""
_CLAIMED = "SELECT episode_uuid FROM ledger WHERE episode_uuid IN (SELECT value FROM json_each(?))"
_OF_A_NOTE = """
FROM ledger WHERE episode_uuid IN (SELECT value FROM json_each(?))
OR import_key IN (SELECT value FROM json_each(?))
"""
_TRIM = """
DELETE FROM ledger WHERE NOT is_open AND rowid <= (SELECT max(rowid) FROM ledger) - ?
AND (import_key IS NOT NULL OR rowid <= (SELECT max(rowid) FROM ledger) - ?)
"""


@dataclass(frozen=True)
class Entry:
    episode: Submission
    known_uuids: frozenset[str]  # what Neo4j held under its name before it was forwarded
    episode_uuid: str | None
    degraded: bool


def _json(values: Iterable[str]) -> str:
    return json.dumps(list(values))


def _entry(row: sqlite3.Row) -> Entry:
    part = (row["import_key"], row["part"]) if row["import_key"] else None
    return Entry(
        Submission(row["identity"], row["body_hash"], row["name"], row["group_id"], part),
        frozenset(json.loads(row["known_uuids"])),
        row["episode_uuid"],
        bool(row["degraded"]),
    )


class Ledger:
    def __init__(self, state: State) -> None:
        self._state = state

    def _run(self, statement: str, *parameters: object) -> list[sqlite3.Row]:
        with self._state.transaction() as db:
            return db.execute(statement, parameters).fetchall()

    def get(self, identity: str) -> Entry | None:
        rows = self._run("SELECT * FROM ledger WHERE identity = ?", identity)
        return _entry(rows[0]) if rows else None

    def open_entries(self) -> list[Entry]:
        """The episodes that Graphiti may still be working on."""
        return [_entry(row) for row in self._run("SELECT * FROM ledger WHERE is_open")]

    def claimed(self, uuids: Iterable[str]) -> set[str]:
        """The nodes among these that the ledger has already assigned to an episode."""
        return {row[0] for row in self._run(_CLAIMED, _json(uuids))}

    def open(self, episode: Submission, known_uuids: Iterable[str]) -> None:
        identity = (episode.identity, episode.body_hash, episode.name, episode.group_id)
        self._run(_OPEN, *identity, *(episode.part or (None, None)), _json(known_uuids))

    def land(self, identity: str, uuid: str) -> None:
        self._run(_LAND, uuid, identity)

    def degrade(self, identity: str) -> None:
        """A call of this attempt has failed, so whatever it stores may lack facts."""
        self._run(_DEGRADE, identity)

    def close(self, identity: str) -> None:
        """Stop waiting for it. If its node turns up after all, a retry still recognises that."""
        self._run("UPDATE ledger SET is_open = 0 WHERE identity = ?", identity)

    def blame(self, identity: str) -> int:
        """Count a failure that had no cause outside the episode, and return their number."""
        return int(self._run(_BLAME, identity)[0][0])

    def of_a_note(self, uuids: Iterable[str], import_keys: Iterable[str]) -> list[Entry]:
        rows = self._run(f"SELECT * {_OF_A_NOTE}", _json(uuids), _json(import_keys))
        return list(map(_entry, rows))

    def forget(self, uuids: Iterable[str], import_keys: Iterable[str] = ()) -> None:
        self._run(f"DELETE {_OF_A_NOTE}", *map(_json, (uuids, import_keys)))

    def trim(self) -> None:
        self._run(_TRIM, KEPT_WITH_MARKERS, KEPT_WITHOUT_MARKERS)
