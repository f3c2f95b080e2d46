"""The vectors of passages. `embedder` names the model of each, and is empty while there is none."""

from gateway.graph.connection import Query, Rows

# Two ranges, because the index does not serve `<>`.
_LACKS_VECTOR = "(c.embedder < $embedder OR c.embedder > $embedder)"
_OWED = f"""
MATCH (c:GatewayChunk) WHERE {_LACKS_VECTOR}
WITH c LIMIT $limit
MATCH (d)-[:HAS_CHUNK]->(c)
RETURN elementId(c) AS id, c.vector_key AS vector_key, d.title AS title, c.heading AS heading,
       CASE WHEN c.is_properties THEN '' ELSE substring(c.text, c.overlap) END AS body
"""
_COUNT = "MATCH (c:GatewayChunk) RETURN count(c) AS count"
_COUNT_DONE = "MATCH (c:GatewayChunk) WHERE c.embedder = $embedder RETURN count(c) AS count"
# The key is compared, since Neo4j gives the id of a removed node to a new one.
_SAVE = """
UNWIND $rows AS row
MATCH (c:GatewayChunk) WHERE elementId(c) = row.id AND c.vector_key = row.vector_key
SET c.embedder = $embedder, c.windows = row.windows REMOVE c.vector
WITH c, row WHERE row.vector IS NOT NULL
CALL db.create.setNodeVectorProperty(c, 'vector', row.vector)
"""


async def owed(query: Query, embedder: str, limit: int) -> Rows:
    return await query(_OWED, embedder=embedder, limit=limit)


async def count_passages(query: Query) -> int:
    return int((await query(_COUNT))[0]["count"])


async def count_done(query: Query, embedder: str) -> int:
    return int((await query(_COUNT_DONE, embedder=embedder))[0]["count"])


async def save(query: Query, embedder: str, rows: Rows) -> None:
    """A row with no vector is a passage that this embedder cannot read. It is not asked again."""
    await query(_SAVE, embedder=embedder, rows=rows)
