"""How the queue follows edits, renames, deletions and returns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from importer.queue.records import Change, Record, State
from importer.sources.inventory import Found, Inventory
from importer.sources.youtube.ids import route_of
from importer.text.keys import Source


def follow(
    records: Sequence[Record], inventory: Inventory, now: float, *, reconcile: bool
) -> Iterator[Change]:
    """What must change for `records` to mirror `inventory`. A path has one live record at most."""
    versions: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        versions[record.relative_path].append(record)
    gone = {path: versions[path] for path in versions if inventory.proves_gone(path)}
    left_behind: dict[str, list[str]] = defaultdict(list)
    for path in sorted(gone, key=lambda path: not current_version(gone[path]).frozen):
        left_behind[current_version(gone[path]).seen_hash].append(path)

    for path, found in inventory.found.items():
        own = versions.get(path, [])
        if _is_new_here(own, found) and (origins := left_behind.get(found.content_hash)):
            moved = gone.pop(origins.pop(0))
            yield from _renamed(moved, own, found)
        elif own:
            yield from _revisited(own, found, now, reconcile)
        else:
            yield Change("queued", _new_record(inventory.source, found, now))

    for abandoned in gone.values():
        if (record := current_version(abandoned)).is_live:
            yield Change("deleted", record.retired(State.DELETED), "missing or out of scope")


def noting_opt_out(change: Change, inventory: Inventory, *, same_rules: bool) -> Change:
    """Marks a deletion for `forget` if an edit caused it. A new rule must erase nothing."""
    record = change.record
    opt_out = inventory.opted_out.get(record.relative_path)
    if change.event != "deleted" or not opt_out:
        return change
    # A video can be kept out by a note that has no record, and so no earlier text to compare.
    is_own = route_of(record.relative_path) == "notes"
    is_edit = opt_out.content_hash != record.seen_hash if is_own else same_rules
    return replace(change, record=replace(record, opted_out=is_edit))


def current_version(versions: Iterable[Record]) -> Record:
    return max(versions, key=lambda r: (r.is_live, r.state is State.DELETED, r.id))


def supersede(record: Record, now: float) -> list[Change]:
    """Replace a changed record with one for the text that its source holds now."""
    found = Found(record.relative_path, record.seen_hash, record.size, record.youtube_id)
    old = replace(record, seen_hash=record.content_hash).retired(State.SUPERSEDED)
    return [Change("superseded", old), Change("queued", _new_record(record.source, found, now))]


def _new_record(source: Source, found: Found, now: float) -> Record:
    return Record(
        source=source,
        relative_path=found.relative_path,
        content_hash=found.content_hash,
        seen_hash=found.content_hash,
        size=found.size,
        youtube_id=found.youtube_id,
        queued_at=now,
    )


def _is_new_here(own: Sequence[Record], found: Found) -> bool:
    """Whether the text may have come from another path, with nothing to lose at this one."""
    known = any(found.content_hash in (r.content_hash, r.seen_hash) for r in own)
    return not known and not any(r.is_live and r.frozen for r in own)


def _renamed(moved: Sequence[Record], replaced: Sequence[Record], found: Found) -> Iterator[Change]:
    head = current_version(moved)
    for record in replaced:
        if record.state is not State.SUPERSEDED:
            yield Change("superseded", record.retired(State.SUPERSEDED))
    for record in moved:
        renamed = replace(record, relative_path=found.relative_path, youtube_id=found.youtube_id)
        if record is not head:
            yield Change("moved", renamed, f"from {record.relative_path}")
        else:
            stays = renamed.is_live or renamed.forgotten
            back = renamed if stays else renamed.revived()
            yield Change("renamed", back, f"from {record.relative_path}")


def _revisited(
    own: Sequence[Record], found: Found, now: float, reconcile: bool
) -> Iterator[Change]:
    """A path that the queue knows, with the same text, an earlier one or a new one."""
    same_text = [record for record in own if record.content_hash == found.content_hash]
    head = current_version(own)
    record = max(same_text, key=lambda r: (r.frozen, r is head, r.id), default=head)
    seen = replace(
        record, seen_hash=found.content_hash, size=found.size, youtube_id=found.youtube_id
    )
    if record is not head and head.state is not State.SUPERSEDED:
        yield Change("superseded", head.retired(State.SUPERSEDED))

    if same_text:
        if record.forgotten:
            return
        if not record.is_live:
            yield Change("revived", seen.revived())
        elif record.is_changed:
            yield Change("revived", seen, "the edit was undone")
    elif not record.frozen:
        edited = replace(seen.requeued(), content_hash=found.content_hash)
        yield Change("edited", edited, "queued with the new text")
    elif reconcile or _must_not_resume(record):
        yield from supersede(seen, now)
    elif not record.is_live:
        yield Change("changed", seen.revived(), "it returned with a new text")
    elif record.seen_hash != found.content_hash:
        if record.state is State.RETRY_WAIT and record.attempts:
            seen = seen.requeued()  # the edit may be the remedy
        yield Change("changed", seen, "what has landed is kept until `reconcile`")


def _must_not_resume(record: Record) -> bool:
    """The old text was refused, or withdrawn half way: the edit is probably the remedy."""
    withdrawn = not record.is_live and record.completed_at is None
    return withdrawn or record.state is State.FAILED_PERMANENT
