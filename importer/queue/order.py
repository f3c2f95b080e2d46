"""The order in which waiting records are sent."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import zip_longest
from typing import Any

from importer.config import Config, keeps_local, matches
from importer.queue.records import Record
from importer.queue.retry import Interrupted
from importer.queue.store import Store
from shared.sources import Source

LONGEST_GATHER_SECONDS = 90 * 60
# Of the requests left today: with the first, edits wait that long, and with the second not at all.
SCARCE_CALLS, AMPLE_CALLS = 50, 200


def pattern_warnings(config: Config, notes: Sequence[tuple[Source, str]]) -> list[str]:
    return [
        f"{key} names {pattern!r}, which matches no note or video"
        for key, patterns, applies in (
            ("local_only", config.local_only, keeps_local),
            ("priorities", config.priorities, matches),
        )
        for pattern in patterns
        if notes and not any(applies(pattern, *note) for note in notes)
    ]


def edits_due_at(
    sent_at: float | None, limits: Mapping[str, Any] | None, now: float
) -> float | None:
    """Once edits have cost a request, further ones are gathered as far as the day's quota needs."""
    left = (limits or {}).get("calls_left_today")
    if sent_at is None or left is None:
        return None
    scarcity = min((AMPLE_CALLS - left) / (AMPLE_CALLS - SCARCE_CALLS), 1)
    due: float = sent_at + scarcity * LONGEST_GATHER_SECONDS
    return due if sent_at <= now < due else None


def due_in_order(
    waiting: Iterable[Record],
    now: float,
    priorities: Sequence[str] = (),
    first: Sequence[int] = (),
    last_source: Source | None = None,
) -> list[Record]:
    """The ids in `first` lead, due or not. The rest follow by priority."""
    by_id = {record.id: record for record in waiting}
    ordered = [by_id.pop(record_id) for record_id in first if record_id in by_id]
    by_priority: dict[int, list[Record]] = defaultdict(list)
    for record in by_id.values():
        if (record.next_attempt_at or 0) <= now:
            note = record.source, record.relative_path
            ranks = (n for n, pattern in enumerate(priorities) if matches(pattern, *note))
            by_priority[next(ranks, len(priorities))].append(record)
    for rank in sorted(by_priority):
        ordered += _in_turns(by_priority[rank], ordered[-1].source if ordered else last_source)
    return ordered


def _in_turns(records: Iterable[Record], last_source: Source | None) -> list[Record]:
    """The sources alternate. Within each, edits lead, then new notes, refreshes, failures."""
    by_source: dict[Source, list[Record]] = defaultdict(list)
    for record in sorted(
        records, key=lambda r: (r.has_failed, not r.is_edit, bool(r.refresh), r.id)
    ):
        by_source[record.source].append(record)
    queues = sorted(by_source.values(), key=lambda queue: queue[0].source == last_source)
    return [record for turn in zip_longest(*queues) for record in turn if record]


@dataclass
class Schedule:
    """Which record a run takes next. The queue is sorted after a scan, not for each send."""

    store: Store
    now: Callable[[], float]
    priorities: Sequence[str]
    only: Collection[int] | None = None
    gathers: bool = True  # whether edits wait for their time
    _skipped: set[int] = field(default_factory=set)
    _begun: list[int] = field(default_factory=list)  # with parts left over from the last batch
    _ids: deque[int] = field(default_factory=deque)

    def __bool__(self) -> bool:
        return bool(self._ids)

    def sort(self) -> None:
        self._ids = deque(record.id for record in self.due())

    def due(self) -> list[Record]:
        first = [*self.interrupted.record_ids, *self._begun]
        last_source = self.store.recall("last_source")
        return due_in_order(self._waiting(), self.now(), self.priorities, first, last_source)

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
        stored = Interrupted(**self.store.recall("interrupted") or {})
        return stored.without({n for n in stored.record_ids if not self._pending(n)})

    @interrupted.setter
    def interrupted(self, batch: Interrupted) -> None:
        self.store.remember("interrupted", asdict(batch) if batch else None)

    def _pending(self, record_id: int) -> Record | None:
        record = None if record_id in self._skipped else self.store.record(record_id)
        return record if record and record.is_pending else None

    def _waiting(self) -> list[Record]:
        return [
            replace(record, next_attempt_at=None)
            if record.is_gathering and not self.gathers
            else record
            for record in self.store.waiting()
            if record.id not in self._skipped and (self.only is None or record.id in self.only)
        ]
