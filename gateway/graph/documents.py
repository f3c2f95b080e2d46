"""The chunk graph: a note's passages under labels of our own, joined to its links and episodes."""

import json
from typing import Any

from gateway.graph import links
from gateway.graph.connection import Query, Rows
from shared import wire
from shared.keys import sha256

FORMAT = 3

INDEXES = (
    "CREATE CONSTRAINT gateway_document_key IF NOT EXISTS"
    " FOR (d:GatewayDocument) REQUIRE d.key IS UNIQUE",
    "CREATE INDEX gateway_document_note IF NOT EXISTS FOR (d:GatewayDocument) ON (d.note)",
)
_STORED = """
MATCH (d:GatewayDocument {key: $key})
RETURN d {.format, .fingerprint, .passages_hash, .link_key, .link_terms} AS stored
"""
_WRITE = """
MERGE (d:GatewayDocument {key: $key}) ON CREATE SET d.added_at = datetime()
SET d += CASE WHEN d.content_hash <> $properties.content_hash
    THEN {edited_at: datetime(), edited_before: coalesce(d.edited_at, d.added_at)} ELSE {} END
SET d += $properties
WITH d WHERE $episodes IS NOT NULL
SET d.episode_count = size($episodes)
WITH d
CALL (d) { MATCH (d)-[old:HAS_EPISODE]->() DELETE old }
UNWIND $episodes AS uuid
MATCH (e:Episodic {uuid: uuid})
CREATE (d)-[:HAS_EPISODE]->(e)
"""
_VECTORS = """
MATCH (:GatewayDocument {key: $key})-[:HAS_CHUNK]->(c)
WHERE c.vector IS NOT NULL AND c.embedder <> ''
RETURN c.vector_key AS vector_key, elementId(c) AS id
"""
_REPLACE_CHUNKS = """
MATCH (d:GatewayDocument {key: $key})
WITH d, [(d)-[:HAS_CHUNK]->(old) | old] AS outdated
CALL (d) {
    UNWIND $chunks AS chunk
    OPTIONAL MATCH (twin:GatewayChunk) WHERE elementId(twin) = chunk.twin
    CREATE (d)-[:HAS_CHUNK]->(c:GatewayChunk)
    SET c = chunk.properties, c.vector = twin.vector, c.windows = twin.windows,
        c.embedder = coalesce(twin.embedder, '')
    WITH c ORDER BY c.chunk_index
    RETURN collect(c) AS chunks
}
CALL (chunks) {
    UNWIND range(1, size(chunks) - 1) AS i
    WITH chunks[i - 1] AS previous, chunks[i] AS next
    CREATE (previous)-[:NEXT_CHUNK]->(next)
}
FOREACH (old IN outdated | DETACH DELETE old)
"""
_REMOVE = """
MATCH (d:GatewayDocument {key: $key})
WITH d, d.link_key AS link_key, [(other)-[:LINKS_TO]->(d) | other.key] AS backlinks,
     [d] + [(d)-[:HAS_CHUNK]->(c) | c] AS nodes
FOREACH (node IN nodes | DETACH DELETE node)
RETURN size(nodes) AS removed, link_key, backlinks
"""
# One of an earlier format does not name its note.
_OF_NOTE = """
CALL () {
    MATCH (d:GatewayDocument {note: $note}) RETURN d
    UNION
    MATCH (d:GatewayDocument {key: $unnamed}) WHERE d.note IS NULL RETURN d
}
RETURN d {.source, .group_id, .relative_path} AS address,
       [(d)-[:LINKS_TO]->(target) | target.relative_path] AS links
"""
_READ = """
MATCH (d:GatewayDocument) WHERE d.relative_path = $relative_path
AND ($group_id IS NULL OR d.group_id = $group_id) AND ($source IS NULL OR d.source = $source)
RETURN d {.source, .group_id, .relative_path, .title, .date, .vault, .youtube_id, .local,
          tags: coalesce(d.tags, []), aliases: coalesce(d.aliases, [])} AS document,
    COLLECT {
        MATCH (d)-[:HAS_CHUNK]->(c)
        RETURN c {.text, .gap, .second, .captions, .is_properties} AS chunk ORDER BY c.chunk_index
    } AS chunks,
    COLLECT { MATCH (d)-[:LINKS_TO]->(t) RETURN t.relative_path AS path ORDER BY path } AS links,
    COLLECT { MATCH (d)<-[:LINKS_TO]-(t) RETURN t.relative_path AS path ORDER BY path } AS backlinks
"""
_NOT_LOCAL = """
MATCH (d:GatewayDocument) WHERE NOT coalesce(d.is_local, false) RETURN collect(d.key) AS keys
"""
_TITLES_WITH_ALIASES = """
MATCH (d:GatewayDocument) WHERE coalesce(d.group_id, '') = $group AND size(d.aliases) > 0
AND d.local IS NULL
RETURN [d.title] + d.aliases AS names
"""
_WITHOUT_TERMS = """
MATCH (d:GatewayDocument) WHERE d.format < $format OR d.lacks_terms
RETURN d.key AS key LIMIT 1000
"""
_CHUNKS = """
MATCH (d:GatewayDocument {key: $key})
RETURN d.relative_path AS relative_path, d.title AS title, coalesce(d.aliases, []) AS aliases,
    COLLECT {
        MATCH (d)-[:HAS_CHUNK]->(c)
        RETURN c {.heading, .text, .gap, .is_properties, id: elementId(c),
                  has_terms: c.stems IS NOT NULL AND d.format = $format} AS chunk
        ORDER BY c.chunk_index
    } AS chunks
"""
_ADD_TERMS = """
UNWIND $chunks AS chunk
MATCH (c:GatewayChunk) WHERE elementId(c) = chunk.id AND c.text = chunk.text
SET c += chunk.properties, c.embedder = coalesce(c.embedder, '')
"""
_HAS_TERMS = """
MATCH (d:GatewayDocument {key: $key}) SET d += $properties REMOVE d.lacks_terms
SET d.episode_count = coalesce(d.episode_count, COUNT { (d)-[:HAS_EPISODE]->() })
"""


class Address(wire.Address, frozen=True):
    """A new version of a document replaces the one at its address."""

    @property
    def key(self) -> str:
        address = json.dumps([self.source, self.group_id or "", self.relative_path])
        return sha256(address)


async def stored(query: Query, key: str) -> dict[str, Any]:
    """What tells whether a document has changed. Empty if there is none."""
    rows = await query(_STORED, key=key)
    return dict(rows[0]["stored"]) if rows else {}


async def write(
    query: Query,
    key: str,
    before: dict[str, Any],
    properties: dict[str, Any],
    episodes: list[str] | None,
) -> None:
    """Write a document's own node and edges. With `episodes` None, it keeps those it has."""
    link_key = properties["link_key"]
    awaiting = [] if before.get("link_key") else await links.awaiting(query, link_key)
    await query(_WRITE, key=key, properties=properties | {"format": FORMAT}, episodes=episodes)
    await links.resolve(query, awaiting, named_like=link_key)
    if properties["link_terms"] != (before.get("link_terms") or ""):
        await links.resolve(query, [key])


async def replace_chunks(query: Query, key: str, chunks: Rows) -> None:
    """A chunk takes over the vector of an old one with the same `vector_key`."""
    twins = {row["vector_key"]: row["id"] for row in await query(_VECTORS, key=key)}
    rows = [{"properties": chunk, "twin": twins.get(chunk["vector_key"])} for chunk in chunks]
    await query(_REPLACE_CHUNKS, key=key, chunks=rows)


async def remove(query: Query, address: Address) -> int:
    """Returns the number of nodes removed. Links to it go to a namesake, if there is one."""
    for row in await query(_REMOVE, key=address.key):
        await links.resolve(query, row["backlinks"], named_like=row["link_key"] or "")
        return int(row["removed"])
    return 0


async def of_note(query: Query, note: str, known: wire.Address | None) -> dict[Address, list[str]]:
    """Where the note's document stands, with the paths that it links to."""
    rows = await query(_OF_NOTE, note=note, unnamed=Address(**vars(known)).key if known else "")
    return {Address(**row["address"]): row["links"] for row in rows}


async def read(query: Query, relative_path: str, group_id: str | None, source: str | None) -> Rows:
    return await query(_READ, relative_path=relative_path, group_id=group_id, source=source)


async def not_local(query: Query) -> set[str]:
    return set((await query(_NOT_LOCAL))[0]["keys"])


async def titles_with_aliases(query: Query, group: str) -> list[list[str]]:
    """Not of local notes, since the judge is shown what entities are called."""
    return [
        row["names"] for row in await query(_TITLES_WITH_ALIASES, group=group) if row["names"][0]
    ]


async def without_terms(query: Query) -> list[str]:
    """The keys of some documents whose chunks are not all in the word index yet."""
    return [row["key"] for row in await query(_WITHOUT_TERMS, format=FORMAT)]


async def with_chunks(query: Query, key: str) -> Rows:
    return await query(_CHUNKS, key=key, format=FORMAT)


async def add_terms(query: Query, chunks: Rows) -> None:
    await query(_ADD_TERMS, chunks=chunks)


async def mark_complete(query: Query, key: str, properties: dict[str, Any]) -> None:
    await query(_HAS_TERMS, key=key, properties=properties | {"format": FORMAT})
