"""When two episodes are the same one: by the importer's markers, or else by all that they hold."""

from collections.abc import Hashable

from gateway.graph import episodes, extraction
from gateway.graph.connection import Graph
from gateway.graph.episode_markers import part_identity
from gateway.graph.episodes import Lookup, StoredEpisode
from gateway.graphiti_service.messages import Episode
from gateway.web.messages import validate


def identity(episode: Episode) -> Hashable:
    return episode.group, episode.part or (
        episode.name,
        episode.source_description,
        episode.content,
        episode.moment,
    )


async def stored_parts_of_note(graph: Graph, episode: Episode) -> list[StoredEpisode]:
    if not episode.part:
        return []
    lookup = validate(Lookup, {"import_key": episode.part[0], "group_id": episode.group})
    return await episodes.find(graph, lookup)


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
