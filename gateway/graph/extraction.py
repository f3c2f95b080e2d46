"""What Graphiti has made of the episodes: for the bundled service."""

from datetime import datetime

from gateway.graph.connection import Graph
from gateway.graph.episodes import StoredEpisode

_WITH_CONTENT = """
MATCH (e:Episodic) WHERE e.uuid IN $uuids AND e.content = $content AND e.valid_at = $at
RETURN e.uuid AS uuid ORDER BY e.created_at LIMIT 1
"""
_EXTRACTED = """
MATCH (e:Episodic {uuid: $uuid})
RETURN COUNT { (e)-[:MENTIONS]->(:Entity) } AS entities, size(e.entity_edges) AS facts
"""
_BY_UUID = """
MATCH (e:Episodic) WHERE e.uuid IN $uuids
RETURN e.uuid AS uuid, coalesce(e.name, '') AS name, e.group_id AS group_id,
       coalesce(e.source_description, '') AS source_description,
       toString(e.created_at) AS created_at
"""


async def first_with_content(
    graph: Graph, uuids: list[str], content: str, at: datetime
) -> str | None:
    rows = await graph.query(_WITH_CONTENT, uuids=uuids, content=content, at=at)
    return rows[0]["uuid"] if rows else None


async def extracted_from(graph: Graph, uuid: str) -> dict[str, int]:
    """How many `entities` and `facts` one episode has."""
    return (await graph.query(_EXTRACTED, uuid=uuid))[0]


async def by_uuid(graph: Graph, uuids: list[str]) -> dict[str, StoredEpisode]:
    return {row["uuid"]: StoredEpisode(**row) for row in await graph.query(_BY_UUID, uuids=uuids)}


async def await_indexes(graph: Graph) -> None:
    await graph.query("CALL db.awaitIndexes()")
