"""The chunk graph: a note's passages under labels of our own, searchable without an LLM call."""

import hashlib
import json
import unicodedata
from typing import Annotated, Any

from pydantic import BaseModel, Field

from gateway.graph.connection import Graph, Query

FORMAT = 1
MAX_CHUNKS = 20_000
MAX_SEARCH_WORDS = 32

INDEXES = (
    "CREATE CONSTRAINT gateway_document_key IF NOT EXISTS"
    " FOR (d:GatewayDocument) REQUIRE d.key IS UNIQUE",
    "CREATE FULLTEXT INDEX gateway_chunk_text IF NOT EXISTS FOR (c:GatewayChunk) ON EACH [c.text]"
    " OPTIONS {indexConfig: {`fulltext.analyzer`: 'standard-folding'}}",
)
# The first SET takes the node's lock, so two writers of one document run one after the other.
_STORE = """
MERGE (d:GatewayDocument {key: $key}) SET d.format = $format
WITH d WHERE d.fingerprint IS NULL OR d.fingerprint <> $properties.fingerprint
SET d += $properties
WITH d
CALL (d) { MATCH (d)-[:HAS_CHUNK]->(old:GatewayChunk) DETACH DELETE old }
CALL (d) {
    UNWIND $chunks AS fields
    CREATE (d)-[:HAS_CHUNK]->(c:GatewayChunk) SET c = fields
    WITH c ORDER BY c.chunk_index
    RETURN collect(c) AS chunks
}
CALL (chunks) {
    UNWIND range(1, size(chunks) - 1) AS i
    WITH chunks[i - 1] AS previous, chunks[i] AS next
    CREATE (previous)-[:NEXT_CHUNK]->(next)
    RETURN count(*) AS links
}
RETURN size(chunks) + 1 AS created_nodes, size(chunks) + links AS created_relationships
"""
_REMOVE = """
MATCH (d:GatewayDocument {key: $key})-[:HAS_CHUNK*0..1]->(node)
WITH collect(node) AS nodes
FOREACH (node IN nodes | DETACH DELETE node)
RETURN size(nodes) AS removed
"""
_SEARCH = """
CALL db.index.fulltext.queryNodes('gateway_chunk_text', $words) YIELD node AS c, score
MATCH (d:GatewayDocument)-[:HAS_CHUNK]->(c) WHERE $group_id IS NULL OR d.group_id = $group_id
RETURN d.source AS source, d.relative_path AS relative_path, d.title AS title,
       c.heading AS heading, c.chunk_index AS chunk_index, c.text AS text, score
ORDER BY score DESC LIMIT $limit
"""

Int64 = Annotated[int, Field(ge=0, lt=2**63)]


class Chunk(BaseModel):
    chunk_key: str
    chunk_index: Int64
    heading: str | None = None
    text: str
    text_hash: str


class Address(BaseModel):
    """Where a document stands. A new version replaces the one at its address."""

    source: str = "obsidian"
    group_id: str | None = None
    relative_path: str = Field(min_length=1)

    @property
    def key(self) -> str:
        return _digest(json.dumps([self.source, self.group_id or "", self.relative_path]))


class Document(Address):
    queue_id: Int64 | None = None
    title: str
    import_key: str = Field(min_length=1)
    chunks: list[Chunk] = Field(max_length=MAX_CHUNKS)


class Search(BaseModel):
    q: str = Field(min_length=1, max_length=2000)
    group_id: str | None = None
    limit: int = Field(default=10, ge=1, le=100)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


async def store(graph: Graph, document: Document) -> dict[str, int]:
    """Write a document, and count what was created: nothing, if it was there already."""
    fingerprint = _digest(document.model_dump_json(exclude={"queue_id"}))
    rows = await graph.query(
        _STORE,
        key=document.key,
        format=FORMAT,
        properties={**document.model_dump(exclude={"chunks"}), "fingerprint": fingerprint},
        chunks=[chunk.model_dump() for chunk in document.chunks],
    )
    return rows[0] if rows else {"created_nodes": 0, "created_relationships": 0}


async def remove(query: Query, address: Address) -> int:
    return int((await query(_REMOVE, key=address.key))[0]["removed"])


def _quoted_words(text: str) -> str:
    """Each word in quotes, so that nothing a user types is Lucene syntax."""
    plain = unicodedata.normalize("NFC", text).replace("\\", " ").replace('"', " ")
    return " ".join(f'"{word}"' for word in plain.split()[:MAX_SEARCH_WORDS])


async def search(graph: Graph, wanted: Search) -> list[dict[str, Any]]:
    if not (words := _quoted_words(wanted.q)):
        return []
    return await graph.query(_SEARCH, words=words, group_id=wanted.group_id, limit=wanted.limit)
