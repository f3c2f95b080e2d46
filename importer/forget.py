"""Takes a note out of the graph: the episodes of all its versions, and its chunks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from importer.gateway import Gateway
from importer.preflight import foreign_among
from importer.queue.changes import current_version
from importer.queue.records import Change, Record, State
from importer.queue.store import Store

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
    uuids: list[str] = []
    for version in versions:
        parts = store.parts(version)
        uuids += [part.episode_uuid for part in parts if part.episode_uuid]
        # A part may have landed after its run stopped listening.
        for import_key, group_id in sorted({(p.import_key, p.group_id) for p in parts if p.sent}):
            found = gateway.find_episodes(import_key=import_key, group_id=group_id)
            uuids += [episode.uuid for episode in found]
        if version.error_class == "duplicate":
            uuids += _duplicates(gateway, version)
    return Traces(versions, list(dict.fromkeys(uuids)))


def forget(
    store: Store, gateway: Gateway, traces: Traces, now: float, say: Callable[[str], None]
) -> int:
    """Returns the provider calls spent. After a failure, the same command finishes the job."""
    # Withdrawn first, so that no run sends or counts on what is about to go.
    withdrawn = store.apply(_withdrawals(traces.versions), now)
    head = current_version(withdrawn)
    for key in store.documents():
        if (key.source, key.relative_path) == (head.source, head.relative_path):
            gateway.remove_document(key)
            store.delete_document(key)

    calls = 0
    for uuid in traces.episodes:
        calls += gateway.remove_episode(uuid).provider_calls
        store.forget_episode(uuid)
        say(f"removed episode {uuid} of {traces.path}")
    with store.transaction():
        for version in withdrawn:
            text = version.seen_hash if version is head else version.content_hash
            store.set_parts(replace(version.without_error(), content_hash=text), [])
    return calls


def _withdrawals(versions: list[Record]) -> list[Change]:
    head = current_version(versions)
    changes = []
    for version in versions:
        withdrawn = replace(
            version,
            state=State.DELETED if version is head else State.SUPERSEDED,
            former_state=State.QUEUED,
            phase=None,
            completed_at=None,
            # A note that is still in scope would otherwise come back with the next scan.
            forgotten=version.is_live or version.forgotten,
        )
        changes.append(Change("forgotten", withdrawn))
    return changes


def _duplicates(gateway: Gateway, record: Record) -> list[str]:
    episodes = gateway.find_episodes(import_key=record.import_key)
    episodes += gateway.find_episodes(
        relative_path=record.relative_path, content_hash=record.content_hash
    )
    if not episodes and record.youtube_id:
        episodes = gateway.find_episodes(youtube_id=record.youtube_id)
    return [episode.uuid for episode in foreign_among(episodes)]
