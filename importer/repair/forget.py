"""Takes a note back: out of the graph, the gateway and the queue, with no LLM call."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from importer.client import inventory
from importer.client.gateway import Gateway
from importer.client.inventory import Removal
from importer.client.preflight import foreign_among
from importer.queue.changes import current_version
from importer.queue.records import Change, Record, State
from importer.queue.store import DocumentKey, Store

_CACHE_PENDING = (
    "The Graphiti service does not answer. If it keeps an extraction of the note, the gateway "
    "has that removed as soon as it does."
)


@dataclass(frozen=True)
class Traces:
    """What there is of one note."""

    versions: list[Record]
    removal: Removal

    @property
    def path(self) -> str:
        return self.versions[0].relative_path


def find_traces(store: Store, gateway: Gateway, note: Record, group_id: str) -> Traces:
    versions = store.versions(note.relative_path, note.source)
    parts = [part for version in versions for part in store.parts(version)]
    uuids = [part.episode_uuid for part in parts if part.episode_uuid]
    # A part may have landed after its run stopped listening, or be there several times.
    keys = {(part.import_key, part.group_id) for part in parts if part.text}
    keys |= {(version.import_key, group_id) for version in versions}
    lookups = [{"import_key": key, "group_id": group} for key, group in sorted(keys)]
    uuids += [episode.uuid for lookup in lookups for episode in gateway.find_episodes(**lookup)]
    for version in versions:
        uuids += _duplicates(gateway, version) if version.error_class == "duplicate" else []

    def proves_another_note(uuid: str) -> bool:
        return any(other.is_live and other not in versions for other in store.claimants(uuid))

    shared = set(filter(proves_another_note, uuids))
    groups = {group_id, *store.document_groups(note)}
    removal = Removal(
        episode_uuids=sorted(set(uuids) - shared),
        versions=lookups,
        shared_uuids=sorted(shared),
        addresses=[DocumentKey(note.source, group, note.relative_path) for group in sorted(groups)],
    )
    return Traces(versions, removal)


def withdraw(store: Store, notes: Iterable[Traces], now: float) -> None:
    """The queue lets go first, so that no run counts on an episode that is about to vanish."""
    with store.transaction():
        owed = store.recall("forgetting") or []
        for traces in notes:
            head = current_version(traces.versions)
            owed.append({"id": head.id, "removal": traces.removal.model_dump()})
            for version in traces.versions:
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
    cache_pending = False
    for done, note in enumerate(owed, start=1):
        cache_pending = inventory.forget(gateway, Removal(**note["removal"])).cache_pending
        store.remember("forgetting", owed[done:] or None)
        if record := store.record(note["id"]):
            say(f"forgotten: {record.relative_path}")
    if cache_pending:
        say(_CACHE_PENDING)


def _withdrawn(version: Record, head: Record) -> Record:
    fresh = replace(version.requeued(), completed_at=None)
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
