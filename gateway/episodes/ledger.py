"""Decides from Neo4j, and never from Graphiti's word, whether an episode has landed.

The ledger is the record, written before an episode is forwarded, by which its node is recognised.
"""

import asyncio
import json
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass

from gateway.calls.journal import Journal
from gateway.episodes.results import EpisodeResult
from gateway.episodes.submission import Submission
from gateway.failure import Failure, Kind
from gateway.graph.connection import Graph
from gateway.graph.episodes import Lookup, StoredEpisode, find, part_identity
from gateway.storage.state import State

TRIM_SECONDS = 3600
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

    def _run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        """A list is passed as JSON."""
        parameters = [json.dumps(value) if isinstance(value, list) else value for value in values]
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
        return {row[0] for row in self._run(_CLAIMED, list(uuids))}

    def open(self, episode: Submission, known_uuids: Iterable[str]) -> None:
        identity = (episode.identity, episode.body_hash, episode.name, episode.group_id)
        self._run(_OPEN, *identity, *(episode.part or (None, None)), list(known_uuids))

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
        rows = self._run(f"SELECT * {_OF_A_NOTE}", list(uuids), list(import_keys))
        return list(map(_entry, rows))

    def forget(self, uuids: Iterable[str], import_keys: Iterable[str] = ()) -> None:
        self._run(f"DELETE {_OF_A_NOTE}", list(uuids), list(import_keys))

    def trim(self) -> None:
        self._run(_TRIM, KEPT_WITH_MARKERS, KEPT_WITHOUT_MARKERS)

    async def keep_trimming(self) -> None:
        while True:
            with suppress(Failure):
                self.trim()
            await asyncio.sleep(TRIM_SECONDS)


def is_landing(
    node: StoredEpisode, episode: Submission, entry: Entry | None, claimed: Collection[str]
) -> bool:
    """Whether `node`, which has the episode's name or import key, is that episode."""
    part = part_identity(node.markers)
    if part and episode.part:
        if part != episode.part:
            return False
        if episode.group_id in (None, node.group_id):
            return True
    elif node.name != episode.name:
        return False
    if entry is None:
        return False
    if entry.episode_uuid:
        return node.uuid == entry.episode_uuid
    return node.uuid not in entry.known_uuids and node.uuid not in claimed


@dataclass(frozen=True)
class Proof:
    graph: Graph
    ledger: Ledger
    journal: Journal

    async def look_alikes(self, episode: Submission) -> list[StoredEpisode]:
        """In every group, since a service may choose the group itself."""
        nodes = await find(self.graph, Lookup(name=episode.name))
        if episode.part:
            nodes += await find(self.graph, Lookup(import_key=episode.part[0]))
        return list(dict.fromkeys(nodes))

    def result_among(self, nodes: list[StoredEpisode], episode: Submission) -> EpisodeResult | None:
        """None if the episode is not among the nodes. A landing is booked as it is found."""
        entry = self.ledger.get(episode.identity)
        claimed = self.ledger.claimed(node.uuid for node in nodes)
        uuids = [node.uuid for node in nodes if is_landing(node, episode, entry, claimed)]
        if not uuids:
            return None
        if len(uuids) > 1:
            message = f"Neo4j holds this episode {len(uuids)} times: {', '.join(uuids[:5])}."
            return EpisodeResult(Failure(Kind.DUPLICATE, message))
        if entry and entry.episode_uuid != uuids[0]:
            with suppress(Failure):  # it has landed, whether or not that can be written down
                self.ledger.land(episode.identity, uuids[0])
                self.journal.drop(episode.identity)
        degraded = bool(entry and entry.degraded)
        return EpisodeResult(episode_uuid=uuids[0], duplicate=True, degraded=degraded)

    async def result(self, episode: Submission) -> EpisodeResult | None:
        return self.result_among(await self.look_alikes(episode), episode)

    async def resolve(self, episodes: Iterable[Submission]) -> None:
        """Take a last look, and close the entries. While Neo4j cannot be asked, they stay open."""
        for episode in episodes:
            await self.result(episode)
            self.ledger.close(episode.identity)
