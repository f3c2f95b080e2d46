"""Which record a run takes next. The queue is sorted after a scan, not for each send."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from importer.clock import Clock
from importer.queue.interruption import Interrupted
from importer.queue.order import due_in_order
from importer.queue.records import PENDING, Record
from importer.queue.store import Store


class Schedule:
    def __init__(
        self,
        store: Store,
        clock: Clock,
        priorities: Sequence[str],
        only: Collection[int] | None,
        *,
        gathers: bool,
    ) -> None:
        self._store = store
        self._clock = clock
        self._priorities = priorities
        self._only = only
        self._gathers = gathers
        self._skipped: set[int] = set()
        self._begun: list[int] = []  # records with parts left over from the last batch
        self._ids: deque[int] = deque()

    def __bool__(self) -> bool:
        return bool(self._ids)

    def sort(self) -> None:
        self._ids = deque(record.id for record in self.due())

    def due(self) -> list[Record]:
        first = [*self.interrupted.record_ids, *self._begun]
        last_source = self._store.recall("last_source")
        return due_in_order(
            self._waiting(), self._clock.now(), self._priorities, first, last_source
        )

    def next_due_at(self) -> float | None:
        first = self.interrupted.record_ids
        times = (0 if r.id in first else r.next_attempt_at or 0 for r in self._waiting())
        return min(times, default=None)

    def pop(self) -> Record | None:
        while self._ids:
            if record := self._pending(self._ids.popleft()):
                return record
        return None

    def put_back(self, records: Sequence[Record]) -> None:
        self._ids.extendleft(record.id for record in reversed(records))

    def continue_with(self, begun: Sequence[Record]) -> None:
        self._begun = [record.id for record in begun]
        self.put_back(begun)

    def skip(self, record: Record) -> None:
        """For the rest of this run."""
        self._skipped.add(record.id)

    @property
    def interrupted(self) -> Interrupted:
        stored = Interrupted(**self._store.recall("interrupted") or {})
        return stored.without({n for n in stored.record_ids if not self._pending(n)})

    @interrupted.setter
    def interrupted(self, batch: Interrupted) -> None:
        self._store.remember("interrupted", asdict(batch) if batch else None)

    def _pending(self, record_id: int) -> Record | None:
        record = None if record_id in self._skipped else self._store.record(record_id)
        return record if record and record.state in PENDING else None

    def _waiting(self) -> list[Record]:
        return [
            replace(record, next_attempt_at=None)
            if record.is_gathering and not self._gathers
            else record
            for record in self._store.waiting(self._only)
            if record.id not in self._skipped
        ]
