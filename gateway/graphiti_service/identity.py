"""When two episodes are the same one: by the importer's markers, or else by all that they hold."""

from collections.abc import Hashable

from gateway.graph import episodes, extraction, statements
from gateway.graph.connection import Graph
from gateway.graph.episode_markers import part_identity
from gateway.graph.episodes import Lookup, StoredEpisode
from gateway.graphiti_service.messages import Episode
from gateway.knowledge.edits import Version
from gateway.web.messages import validate


def identity(episode: Episode) -> Hashable:
    return episode.group, episode.part or (
        episode.name,
        episode.source_description,
        episode.content,
        episode.moment,
    )


async def stored_parts_of_note(graph: Graph, episode: Episode) -> list[StoredEpisode]:
    return await _stored_under(graph, episode.part[0], episode.group) if episode.part else []


async def replaced_by(graph: Graph, episode: Episode) -> list[Version]:
    """All parts of the note's earlier versions, oldest first."""
    stored = [await _stored_under(graph, key, episode.group) for key in episode.replaces]
    uuids = {part.uuid for parts in stored for part in parts}
    return await statements.versions(graph.query, uuids, episode.moment)


async def _stored_under(graph: Graph, import_key: str, group: str) -> list[StoredEpisode]:
    return await episodes.find(
        graph, validate(Lookup, {"import_key": import_key, "group_id": group})
    )


async def stored_uuid(graph: Graph, episode: Episode) -> str | None:
    if episode.part:
        parts = await stored_parts_of_note(graph, episode)
        return next((p.uuid for p in parts if part_identity(p.markers) == episode.part), None)
    alike = [
        stored.uuid
        for stored in await episodes.find(graph, Lookup(name=episode.name, group_id=episode.group))
        if stored.source_description == episode.source_description
    ]
    return await extraction.first_with_content(graph, alike, episode.content, episode.moment)
