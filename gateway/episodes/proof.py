"""Decides from Neo4j, and never from Graphiti's word, whether an episode has landed."""

from collections.abc import Collection
from contextlib import suppress

from gateway.calls.journal import Journal
from gateway.episodes.ledger import Entry, Ledger
from gateway.episodes.submission import Submission
from gateway.failure import Failure
from gateway.graph.connection import Graph
from gateway.graph.episode_markers import part_identity
from gateway.graph.episodes import Lookup, StoredEpisode, find


def is_landing(
    node: StoredEpisode, episode: Submission, entry: Entry | None, claimed: Collection[str]
) -> bool:
    """Whether `node`, which has the episode's name or import key, is that episode."""
    part = part_identity(node.markers)
    if part and episode.part:
        if part != episode.part:
            return False
        if episode.group_id in (None, node.group_id):
            return True
    elif node.name != episode.name:
        return False
    if entry is None:
        return False
    if entry.episode_uuid:
        return node.uuid == entry.episode_uuid
    return node.uuid not in entry.known_uuids and node.uuid not in claimed


class Proof:
    def __init__(self, graph: Graph, ledger: Ledger, journal: Journal) -> None:
        self._graph = graph
        self._ledger = ledger
        self._journal = journal

    async def look_alikes(self, episode: Submission) -> list[StoredEpisode]:
        """In every group, since a service may choose the group itself."""
        nodes = await find(self._graph, Lookup(name=episode.name))
        if episode.part:
            nodes += await find(self._graph, Lookup(import_key=episode.part[0]))
        return list(dict.fromkeys(nodes))

    def landings_among(self, nodes: list[StoredEpisode], episode: Submission) -> list[str]:
        """The uuids under which the episode has landed. A single one is booked as it is found."""
        entry = self._ledger.get(episode.identity)
        claimed = self._ledger.claimed(node.uuid for node in nodes)
        uuids = [node.uuid for node in nodes if is_landing(node, episode, entry, claimed)]
        if len(uuids) == 1 and entry and entry.episode_uuid != uuids[0]:
            with suppress(Failure):  # it has landed, whether or not that can be written down
                self._ledger.land(episode.identity, uuids[0])
                self._journal.drop(episode.identity)
        return uuids

    async def landings(self, episode: Submission) -> list[str]:
        return self.landings_among(await self.look_alikes(episode), episode)

    async def resolve(self, episode: Submission) -> None:
        """Take a last look, and close the entry. While Neo4j cannot be asked, it stays open."""
        await self.landings(episode)
        self._ledger.close(episode.identity)
