"""Takes a note out of the graph: the episodes of all its versions, and its chunks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import filterfalse

from importer.client.gateway import Gateway
from importer.client.preflight import foreign_among
from importer.queue.changes import current_version
from importer.queue.records import Change, Record, State
from importer.queue.store import Store, StoredDocument

CALLS_PER_REMOVAL = (15, 25)


@dataclass(frozen=True)
class Traces:
    """What Neo4j holds of one note."""

    versions: list[Record]
    episodes: list[str]

    @property
    def path(self) -> str:
        return self.versions[0].relative_path


def find_traces(store: Store, gateway: Gateway, note: Record) -> Traces:
    versions = store.versions(note.relative_path, note.source)
    unfinished: dict[str, list[str]] = store.recall("removals") or {}
    uuids = [uuid for version in versions for uuid in unfinished.get(str(version.id), ())]
    for version in versions:
        parts = store.parts(version)
        uuids += [part.episode_uuid for part in parts if part.episode_uuid]
        # A part may have landed after its run stopped listening, or be there several times.
        for import_key, group_id in sorted({(p.import_key, p.group_id) for p in parts if p.text}):
            found = gateway.find_episodes(import_key=import_key, group_id=group_id)
            uuids += [episode.uuid for episode in found]
        if version.error_class == "duplicate":
            uuids += _duplicates(gateway, version)

    def proves_another_note(uuid: str) -> bool:
        return any(other.is_live and other not in versions for other in store.claimants(uuid))

    return Traces(versions, list(filterfalse(proves_another_note, dict.fromkeys(uuids))))


def forget(
    store: Store, gateway: Gateway, traces: Traces, now: float, say: Callable[[str], None]
) -> int:
    """Returns the provider calls spent. After a failure, the same command finishes the job."""
    head = current_version(traces.versions)
    # The queue lets go first, so that no run counts on an episode that is about to vanish.
    with store.transaction():
        _note_removals(store, head, traces.episodes)
        for version in traces.versions:
            [withdrawn] = store.apply([Change("forgotten", _withdrawn(version, head))], now)
            store.set_parts(withdrawn, [])

    for key in store.documents():
        if (key.source, key.relative_path) == (head.source, head.relative_path):
            store.save_document(key, StoredDocument(import_key=None))
            gateway.remove_document(key)
            store.delete_document(key)

    calls = 0
    for removed, uuid in enumerate(traces.episodes, start=1):
        calls += gateway.remove_episode(uuid).provider_calls
        _note_removals(store, head, traces.episodes[removed:])
        say(f"removed episode {uuid} of {traces.path}")
    return calls


def _note_removals(store: Store, record: Record, uuids: list[str]) -> None:
    removals = (store.recall("removals") or {}) | {str(record.id): uuids}
    store.remember("removals", {record_id: left for record_id, left in removals.items() if left})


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
