"""What the graph holds of the importer's notes, in bulk and with none of their text."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from gateway.graph.connection import Graph
from gateway.graph.documents import Address
from gateway.graph.episodes import read_markers

PAGE_SIZE = 2_000

# An item's `id` is its place in the order of pages. A page is one row, since the driver spends more
# time on a row than on its values.
_PAGES = {
    "episodes": """
        MATCH (e:Episodic) WHERE e.uuid > $after
        WITH e ORDER BY e.uuid LIMIT $size
        RETURN collect({
            id: e.uuid, group_id: toStringOrNull(e.group_id),
            markers: coalesce(toStringOrNull(e.source_description), ''),
            created_at: toStringOrNull(e.created_at)
        }) AS items
    """,
    "documents": """
        MATCH (d:GatewayDocument) WHERE d.key > $after
        WITH d ORDER BY d.key LIMIT $size
        RETURN collect(d {
            id: d.key, .source, .group_id, .relative_path, .import_key, .content_hash, .note,
            has_chunks: EXISTS { (d)-[:HAS_CHUNK]->() },
            episodes: [(d)-[:HAS_EPISODE]->(e) | e.uuid]
        }) AS items
    """,
}
_PRESENT = """
RETURN COLLECT { MATCH (e:Episodic) WHERE e.uuid IN $uuids RETURN e.uuid }
     + COLLECT { MATCH (e:Episodic) WHERE elementId(e) IN $uuids RETURN elementId(e) } AS uuids,
       COLLECT { MATCH (d:GatewayDocument)
                 WHERE d.key IN $keys AND EXISTS { (d)-[:HAS_CHUNK]->() } RETURN d.key } AS keys
"""


class Page(BaseModel):
    of: Literal["episodes", "documents"]
    after: str = ""


class Expected(BaseModel):
    episode_uuids: list[str] = Field(default=[], max_length=PAGE_SIZE)
    documents: list[Address] = Field(default=[], max_length=PAGE_SIZE)


async def page(graph: Graph, wanted: Page) -> dict[str, Any]:
    [row] = await graph.query(_PAGES[wanted.of], after=wanted.after, size=PAGE_SIZE)
    items = row["items"]
    if wanted.of == "episodes":
        items = [{**item, "markers": read_markers(item["markers"])} for item in items]
    return {"items": items, "next": items[-1]["id"] if len(items) == PAGE_SIZE else None}


async def missing(graph: Graph, expected: Expected) -> Expected:
    keys = [address.key for address in expected.documents]
    [present] = await graph.query(_PRESENT, uuids=expected.episode_uuids, keys=keys)
    found = {*present["uuids"], *present["keys"]}
    return Expected(
        episode_uuids=[uuid for uuid in expected.episode_uuids if uuid not in found],
        documents=[address for address in expected.documents if address.key not in found],
    )
