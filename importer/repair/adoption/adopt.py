"""Gives the queue the state that the old history and Neo4j together support."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from importer.client.gateway import Gateway
from importer.client.preflight import found_part, several_matches
from importer.errors import ImporterError
from importer.queue.records import ADOPTED_MISSING, PENDING, Change, Record, State, current_version
from importer.queue.scanner import Scanner
from importer.queue.store import Store
from importer.repair.adoption.history import OldRow
from importer.repair.adoption.matching import Match, Matcher

_MISSING = (
    "a previous importer called this done, but no episode matches; "
    "`adopt --requeue-missing` or `retry` imports it"
)


def adopt(
    rows: Sequence[OldRow],
    store: Store,
    scanner: Scanner,
    gateway: Gateway,
    now: float,
    *,
    requeue_missing: bool,
) -> dict[str, Any]:
    scan = scanner.survey()
    if scan.outages:
        raise ImporterError(f"Nothing was adopted: cannot read {scan.outages[0]}")
    matches = list(map(Matcher(scanner, scan, gateway).match, rows))
    by_note: dict[tuple[str, str], list[Match]] = defaultdict(list)
    for match in matches:
        by_note[match.row.source, match.path].append(match)

    # One transaction with the scan, or a timer could import what is about to be adopted.
    events = Counter[str]()
    with store.transaction():
        scanner.commit(scan)
        for candidates in by_note.values():
            events[_adopt_note(store, max(candidates, key=_weight), now, requeue_missing)] += 1

    not_found = (match for match in matches if match.row.succeeded and not match.episodes)
    missing = [match for match in not_found if not _is_imported_since(store, match)]
    ambiguous = [match for match in matches if len(match.episodes) > 1]
    return {
        "rows": len(rows),
        "matched": sum(len(match.episodes) == 1 for match in matches),
        "missing": len(missing),
        "ambiguous": len(ambiguous),
        "revived": events["revived"],
        "requeued": events["requeued"],
        "missing_paths": sorted({match.path for match in missing}),
        "ambiguous_paths": sorted({match.path for match in ambiguous}),
    }


def _is_imported_since(store: Store, match: Match) -> bool:
    versions = store.records_at(match.path, match.row.source)
    return any(v.completed_at and any(part.sent for part in store.parts(v)) for v in versions)


def _weight(match: Match) -> tuple[bool, bool, bool]:
    """Of several rows for one note, the one that says most about it."""
    return bool(match.episodes), match.is_current, match.row.succeeded


def _adopt_note(store: Store, match: Match, now: float, requeue_missing: bool) -> str:
    versions = store.records_at(match.path, match.row.source)
    record = current_version(versions) if versions else None
    if any(version.frozen or version.forgotten for version in versions):
        return "known"
    if len(match.episodes) == 1:
        _adopt_episode(store, record, match, now)
        return "matched"
    change = _without_proof(record, match, requeue_missing) if record else None
    if change is None:
        return "unchanged"
    store.apply([change], now)
    return change.event


def _adopt_episode(store: Store, record: Record | None, match: Match, now: float) -> None:
    """A note edited since then ends up `done` and changed, and a vanished one `deleted`."""
    in_scope = record is not None and record.is_live
    old_hash = match.content_hash
    record = record or Record(match.row.source, match.path, old_hash, old_hash, 0, now)
    done = replace(
        record.completed(now),
        content_hash=old_hash or record.content_hash,
        youtube_id=record.youtube_id or match.youtube_id,
    )
    [episode] = match.episodes
    change = Change("adopted", done if in_scope else done.retired(State.DELETED), episode.uuid)
    [saved] = store.apply([change], now)
    store.set_parts(saved, [found_part(episode, saved.import_key)])


def _without_proof(record: Record, match: Match, requeue_missing: bool) -> Change | None:
    if record.error_class == ADOPTED_MISSING and record.is_live and requeue_missing:
        return Change("requeued", record.requeued())
    if record.state not in PENDING:
        return None
    if match.episodes:
        message = several_matches(match.episodes).message
        held = replace(record, state=State.DUPLICATE, error_class="duplicate")
        return Change("adopted", replace(held, error_message=message), message)
    if match.row.succeeded and requeue_missing:
        return Change("requeued", record)
    if match.row.succeeded:
        held = replace(record, state=State.FAILED_PERMANENT, error_class=ADOPTED_MISSING)
        return Change("adopted", replace(held, error_message=_MISSING), _MISSING)
    # The old importers treated a 429 as permanent, so every old failure is tried again.
    return Change("revived", record, f"it was {match.row.status}") if match.row.failed else None
