"""How the queue follows edits, renames, deletions and returns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from importer.config import Config
from importer.queue.records import UNSAVED, Change, Record, State, Step
from importer.sources.inventory import Found, Inventory
from importer.sources.scope import local_by_path
from importer.sources.youtube.ids import route_of


def follow(
    records: Sequence[Record],
    owners: Mapping[str, Record],
    inventory: Inventory,
    config: Config,
    same_rules: bool,
    new_record: Callable[[Found], Record],
) -> Iterator[Change]:
    """What must change for `records` to mirror `inventory`. `owners` says which each file is.

    `same_rules`: whether the last scan had the same rules for opting out.
    """
    for path, found in inventory.found.items():
        if not (record := owners.get(path)):
            new = new_record(found)
            yield _kept_local(new, found.local.detail) if found.local else Change("queued", new)
            continue
        if record.relative_path != path:
            yield (moved := _moved(record, path, found.youtube_id))
            record = moved.record
        yield from _revisited(record, found, config.on_change)
    places = {record.id: path for path, record in owners.items()}
    for record in records:
        path = places.get(record.id, record.relative_path)
        has_lost_its_place = record.id not in places and path in inventory.found
        is_sent_and_absent = record.was_sent and path not in inventory.found
        if is_sent_and_absent and local_by_path(inventory.source, path, config):
            yield from _gone(record, path, is_taken_back=True)  # even if it cannot be read
        elif has_lost_its_place or inventory.proves_gone(path):
            may_erase = config.on_opt_out == "forget" and record.id in places
            is_taken_back = may_erase and _is_taken_back(record, path, inventory, same_rules)
            yield from _gone(record, path, is_taken_back)


def edited(record: Record, on_change: str) -> Iterator[Change]:
    """Queues the text that its source holds now."""
    if record.state is State.DONE and on_change != "follow":
        old = record.after(Step.SUPERSEDE, id=UNSAVED, seen_hash=record.content_hash)
        yield Change("superseded", old)
    queued = replace(record.requeued(), content_hash=record.seen_hash)
    yield Change("edited", queued, "queued with the new text")


def _is_taken_back(record: Record, path: str, inventory: Inventory, same_rules: bool) -> bool:
    """Whether an edit or a move has opted it out. A new rule erases nothing."""
    opt_out = inventory.opted_out.get(path)
    if not (opt_out and (record.is_live or record.was_sent)):
        return False
    if route_of(path) != "notes":  # it is kept out by a note, which has no earlier text to compare
        return record.is_live and same_rules
    has_moved = path != record.relative_path
    return opt_out.content_hash != record.seen_hash or (has_moved and same_rules)


def _gone(record: Record, path: str, is_taken_back: bool) -> Iterator[Change]:
    if record.relative_path != path:
        yield (moved := _moved(record, path, record.youtube_id))
        record = moved.record
    if record.is_live or (is_taken_back and not record.opted_out):
        yield Change("deleted", record.deleted(opted_out=is_taken_back), "missing or out of scope")


def _moved(record: Record, path: str, youtube_id: str | None) -> Change:
    """Its history does not name the old path, which may be what the user is taking back."""
    return Change("renamed", replace(record, relative_path=path, youtube_id=youtube_id))


def _kept_local(record: Record, why: str) -> Change:
    """Whatever `on_change` says, the gateway is told of its text, and erases what was read."""
    done = record.requeued().after(Step.LAND, local=why, completed_at=None, refresh=None)
    return Change("local", replace(done, content_hash=record.seen_hash), why)


def _revisited(record: Record, found: Found, on_change: str) -> Iterator[Change]:
    """A note that the queue knows, with the same text or another."""
    why_local = found.local.detail if found.local else None
    if record.was_sent and not (found.has_prose or why_local):  # an editor may not be through
        yield from _gone(record, found.relative_path, is_taken_back=False)
        return
    seen = replace(
        record, seen_hash=found.content_hash, size=found.size, youtube_id=found.youtube_id
    )
    is_same = found.content_hash == record.content_hash
    is_kept_out = on_change == "keep" and State.DONE in (record.state, record.former_state)
    stays_forgotten = record.forgotten and is_same
    if why_local and not stays_forgotten:
        if (change := _kept_local(seen, why_local)).record != record:
            yield change
    elif record.local and not stays_forgotten:
        shared = replace(seen.requeued(), content_hash=found.content_hash, local=None)
        yield Change("queued", shared, "it is no longer local")
    elif not (is_same or (is_kept_out and record.was_sent)):
        yield from edited(seen, on_change)
    elif not (record.is_live or record.forgotten):
        yield Change("revived" if is_same else "changed", seen.after(Step.RETURN, opted_out=False))
    elif is_same and record.is_changed:
        yield Change("revived", seen, "the edit was undone")
    elif record.seen_hash != found.content_hash:
        yield Change("changed", seen, "what has landed is kept until `reconcile`")
