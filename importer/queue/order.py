"""The order in which waiting records are sent."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import zip_longest

from importer.queue.records import Record
from importer.text.keys import SOURCES, Source

GATHER_SECONDS = 90 * 60


def matches(pattern: str, source: Source, path: str) -> bool:
    """A source's name, a part of the path as in `deny_patterns`, or a glob for the whole path."""
    pattern, path = pattern.lower(), path.lower()
    if pattern in SOURCES:
        return pattern == source
    return pattern in path or fnmatchcase(path, pattern.replace("**/", "*"))


def priority_warnings(priorities: Sequence[str], notes: Sequence[tuple[Source, str]]) -> list[str]:
    return [
        f"priorities names {pattern!r}, which matches no note or video"
        for pattern in priorities
        if notes and not any(matches(pattern, *note) for note in notes)
    ]


def gathered(record: Record, edits_sent_at: float | None, now: float) -> Record:
    """Once edits have cost a request, further ones wait, so that a day of writing costs few."""
    if record.is_edit and edits_sent_at and 0 <= now - edits_sent_at < GATHER_SECONDS:
        return replace(record, next_attempt_at=edits_sent_at + GATHER_SECONDS)
    return record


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
    """The sources alternate. Within each, edits go first, and what has failed goes last."""
    by_source: dict[Source, list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda r: (r.has_failed, not r.is_edit, r.id)):
        by_source[record.source].append(record)
    queues = sorted(by_source.values(), key=lambda queue: queue[0].source == last_source)
    return [record for turn in zip_longest(*queues) for record in turn if record]
