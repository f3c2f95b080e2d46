"""Takes a note back: out of the graph, the gateway and the queue, with no LLM call."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from importer.client import inventory
from importer.client.gateway import Gateway
from importer.client.inventory import Removal, Removed
from importer.client.preflight import foreign_among
from importer.errors import CACHE_STUCK, Failure, GatewayError
from importer.queue.records import Change, Note, Record, State
from importer.queue.store import DocumentKey, Store

_CACHE_PENDING = (
    "The Graphiti service does not answer. If it keeps an extraction of the note, the gateway "
    "has that removed as soon as it does."
)


@dataclass(frozen=True)
class Traces:
    """What there is of one note."""

    note: Note
    removal: Removal


def find_traces(store: Store, gateway: Gateway, note: Note, group_id: str) -> Traces:
    head, parts = note.head, store.parts_of(note)
    uuids = [part.episode_uuid for part in parts if part.episode_uuid]
    # A part may have landed after its run stopped listening, or be there several times.
    keys = {(part.import_key, part.group_id) for part in parts if part.origin}
    keys |= {(version.import_key, group_id) for version in note.versions}
    lookups = [{"import_key": key, "group_id": group} for key, group in sorted(keys)]
    uuids += [episode.uuid for lookup in lookups for episode in gateway.find_episodes(**lookup)]
    for version in note.versions:
        uuids += _duplicates(gateway, version) if version.error_class == "duplicate" else []

    shared = shared_among(store, note, uuids)
    successor = any(
        r.is_live and r.note != head.note for r in store.records_at(note.path, head.source)
    )
    groups = set() if successor else {group_id, *store.document_groups(head)}
    removal = Removal(
        episode_uuids=sorted(set(uuids) - shared),
        versions=lookups,
        shared_uuids=sorted(shared),
        addresses=[DocumentKey(head.source, group, note.path) for group in sorted(groups)],
    )
    return Traces(note, removal)


def shared_among(store: Store, note: Note, uuids: Iterable[str]) -> set[str]:
    """The episodes that another note counts on too, such as a video's by another route."""
    return {
        uuid
        for uuid in uuids
        for other in store.claimants(uuid)
        if other.note != note.head.note and store.note_of(other).head.is_live
    }


def withdraw(store: Store, notes: Iterable[Traces], now: float) -> None:
    """The queue lets go first, so that no run counts on an episode that is about to vanish."""
    with store.transaction():
        owed = store.recall("forgetting") or []
        for traces in notes:
            head = traces.note.head
            owed.append({"id": head.id, "removal": traces.removal.model_dump()})
            for version in traces.note.versions:
                [withdrawn] = store.apply([Change("forgotten", _withdrawn(version, head))], now)
                store.erase_text(withdrawn)
            for address in traces.removal.addresses:
                store.delete_document(address)
        store.remember("forgetting", owed or None)


def finish(store: Store, gateway: Gateway, say: Callable[[str], None]) -> None:
    """Removes what `withdraw` has noted, also for an earlier process that was killed."""
    if not (owed := store.recall("forgetting")):
        return
    store.compact()
    removed = Removed()
    for done, note in enumerate(owed, start=1):
        removed = inventory.forget(gateway, Removal(**note["removal"]))
        store.remember("forgetting", owed[done:] or None)
        if record := store.record(note["id"]):
            say(f"forgotten: {record.relative_path}")
    require_clean_cache(removed)
    if removed.cache_pending:
        say(_CACHE_PENDING)


def require_clean_cache(removed: Removed) -> None:
    if removed.cache_problem:
        raise GatewayError(
            Failure(CACHE_STUCK, f"{removed.cache_problem} The gateway keeps trying.")
        )


def _withdrawn(version: Record, head: Record) -> Record:
    fresh = replace(version.requeued(), completed_at=None, refresh=None)
    if version is not head:
        return fresh.retired(State.SUPERSEDED)
    # A note that is still in scope would otherwise come back with the next scan.
    stays_out = head.is_live or head.forgotten
    return replace(fresh, content_hash=head.seen_hash, forgotten=stays_out).retired(State.DELETED)


def _duplicates(gateway: Gateway, record: Record) -> list[str]:
    episodes = gateway.find_episodes(import_key=record.import_key)
    episodes += gateway.find_episodes(
        relative_path=record.relative_path, content_hash=record.content_hash
    )
    if not episodes and record.youtube_id:
        episodes = gateway.find_episodes(youtube_id=record.youtube_id)
    return [episode.uuid for episode in foreign_among(episodes)]
