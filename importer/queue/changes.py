"""How the queue follows edits, renames, deletions and returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from importer.queue.records import Change, Note, Record, State
from importer.sources.inventory import Found, Inventory
from importer.sources.youtube.ids import route_of
from importer.text.keys import Source


@dataclass(frozen=True)
class Rules:
    on_change: str
    forgets_opt_outs: bool
    are_unchanged: bool  # whether the last scan had the same rules for opting out


def follow(
    notes: Sequence[Note],
    owners: Mapping[str, Note],
    inventory: Inventory,
    rules: Rules,
    now: float,
) -> Iterator[Change]:
    """What must change for `notes` to mirror `inventory`. `owners` says which each file is."""
    for path, found in inventory.found.items():
        if not (note := owners.get(path)):
            yield Change("queued", _new_record(inventory.source, found, now))
            continue
        if note.path != path:
            yield from (moves := _moved(note, path, found.youtube_id))
            note = Note([move.record for move in moves])
        yield from _revisited(note, found, now, supersedes=rules.on_change != "keep")

    places = {note: path for path, note in owners.items()}
    for note in notes:
        path = places.get(note, note.path)
        has_lost_its_place = note not in places and path in inventory.found
        if has_lost_its_place or inventory.proves_gone(path):
            is_taken_back = _is_taken_back(note, path, note in places, inventory, rules)
            yield from _gone(note, path, is_taken_back)


def supersede(record: Record, now: float, refresh: str | None = None) -> list[Change]:
    """Replace a record with one for the text that its source holds now."""
    found = Found(record.relative_path, record.seen_hash, record.size, record.youtube_id)
    old = replace(record, seen_hash=record.content_hash).retired(State.SUPERSEDED)
    refresh = refresh or (None if record.completed_at else record.refresh)
    new = replace(_new_record(record.source, found, now), note=record.note, refresh=refresh)
    return [Change("superseded", old), Change("queued", new)]


def _is_taken_back(
    note: Note, path: str, is_there: bool, inventory: Inventory, rules: Rules
) -> bool:
    """Whether an edit or a move has opted it out, or emptied it. A new rule must erase nothing."""
    head, opt_out = note.head, inventory.opted_out.get(path)
    if not rules.forgets_opt_outs or not (head.is_live or note.is_frozen):
        return False
    if not (opt_out and is_there):
        is_emptied = inventory.emptied.get(path, head.seen_hash) != head.seen_hash
        return is_emptied and head.is_live and rules.on_change == "follow"
    if route_of(path) != "notes":  # it is kept out by a note, which has no earlier text to compare
        return head.is_live and rules.are_unchanged
    return opt_out.content_hash != head.seen_hash or (path != note.path and rules.are_unchanged)


def _gone(note: Note, path: str, is_taken_back: bool) -> Iterator[Change]:
    if note.path != path:
        yield from (moves := _moved(note, path, note.head.youtube_id))
        note = Note([move.record for move in moves])
    if (head := note.head).is_live or (is_taken_back and not head.opted_out):
        deleted = replace(head.retired(State.DELETED), opted_out=is_taken_back)
        yield Change("deleted", deleted, "missing or out of scope")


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


def _moved(note: Note, path: str, youtube_id: str | None) -> list[Change]:
    return [
        Change(
            "renamed" if version is note.head else "moved",
            replace(version, relative_path=path, youtube_id=youtube_id),
            f"from {version.relative_path}",
        )
        for version in note.versions
    ]


def _revisited(note: Note, found: Found, now: float, *, supersedes: bool) -> Iterator[Change]:
    """A note that the queue knows, with the same text, an earlier one or a new one."""
    same_text = [record for record in note.versions if record.content_hash == found.content_hash]
    head = note.head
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
    elif supersedes or _must_not_resume(record):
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
