"""Where the queue and the graph disagree. Pure functions of what each of them holds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from importer.client.inventory import GraphDocument, GraphEpisode
from importer.queue.store import DocumentKey, PartRow, StoredDocument


@dataclass(frozen=True)
class QueueSide:
    live: Mapping[int, DocumentKey]  # by record id
    parts: Sequence[PartRow]
    documents: Mapping[DocumentKey, StoredDocument]


@dataclass(frozen=True)
class GraphSide:
    episodes: Sequence[GraphEpisode]
    documents: Mapping[DocumentKey, GraphDocument]


@dataclass(frozen=True)
class Findings:
    checked: int
    lost_parts: list[PartRow]  # of deleted and superseded records too, since those can revive
    missing_episodes: set[str]
    missing_passages: list[DocumentKey]
    duplicates: list[list[GraphEpisode]]  # each list stands for one part
    orphaned_episodes: list[GraphEpisode]
    orphaned_passages: list[DocumentKey]

    def counts(self) -> dict[str, int]:
        return {
            "missing_episodes": len(self.missing_episodes),
            "missing_passages": len(self.missing_passages),
            "duplicates": sum(len(copies) - 1 for copies in self.duplicates),
            "orphans": len(self.orphaned_episodes) + len(self.orphaned_passages),
        }


def compare(queue: QueueSide, graph: GraphSide, group_id: str) -> Findings:
    """Only `group_id` is searched for what is too much, since other groups have other owners."""
    present = {episode.id for episode in graph.episodes}
    lost = [part for part in queue.parts if part.episode_uuid and part.episode_uuid not in present]
    by_part = _by_part(episode for episode in graph.episodes if episode.group_id == group_id)
    duplicates = [copies for copies in by_part.values() if len(copies) > 1]
    known = {*queue.live.values(), *queue.documents}
    return Findings(
        checked=len(queue.live),
        lost_parts=lost,
        missing_episodes={
            p.episode_uuid for p in lost if p.episode_uuid and p.record_id in queue.live
        },
        missing_passages=[
            key
            for key, stored in queue.documents.items()
            if _is_lost(stored, graph.documents.get(key))
        ],
        duplicates=duplicates,
        orphaned_episodes=_unknown(by_part, queue.parts),
        orphaned_passages=[k for k in graph.documents if k.group_id == group_id and k not in known],
    )


def _by_part(episodes: Iterable[GraphEpisode]) -> dict[tuple[str, str], list[GraphEpisode]]:
    """The episodes that bear this importer's markers."""
    by_part = defaultdict(list)
    for episode in episodes:
        if {"import_key", "part", "path", "content_hash"} <= episode.markers.keys():
            by_part[episode.markers["import_key"], episode.markers["part"]].append(episode)
    return by_part


def _unknown(
    by_part: Mapping[tuple[str, str], list[GraphEpisode]], parts: Collection[PartRow]
) -> list[GraphEpisode]:
    """A part that is there several times is a duplicate, which a person has to look at."""
    planned = {(part.import_key, part.label) for part in parts}
    proofs = {part.episode_uuid for part in parts}
    return [
        copies[0]
        for part, copies in by_part.items()
        if len(copies) == 1 and part not in planned and copies[0].id not in proofs
    ]


def _is_lost(stored: StoredDocument, document: GraphDocument | None) -> bool:
    if stored.import_key is None or stored.refusal:  # never stored, so it cannot be lost
        return False
    return not (
        document and document.has_chunks and stored.import_key.startswith(document.import_key)
    )
