"""The whole queue in memory, and the groups of records that a person asks about."""

from collections.abc import Collection

from importer.queue.records import Record, State, notes_of
from importer.queue.store import PartCounts, Store


class Overview:
    def __init__(self, store: Store) -> None:
        self.records = store.records()
        self._parts = store.part_counts()
        self._half_forgotten = {note["id"] for note in store.recall("forgetting") or ()}

    def parts(self, record: Record) -> PartCounts:
        return self._parts.get(record.id, PartCounts())

    def in_states(self, states: Collection[State]) -> list[Record]:
        return [record for record in self.records if record.state in states]

    def changed(self) -> list[Record]:
        return [record for record in self.records if record.is_changed]

    def degraded(self) -> list[Record]:
        return [record for record in self.records if record.is_live and self.parts(record).degraded]

    def left_in_graph(self) -> list[Record]:
        """Deleted or opted-out notes of which some version may still have episodes."""
        gone = (note for note in notes_of(self.records) if not note.head.is_live)
        return [note.head for note in gone if any(map(self._left_trace, note.versions))]

    def _left_trace(self, record: Record) -> bool:
        parts = self.parts(record)
        return bool(parts.sent or parts.landed) or record.id in self._half_forgotten
