"""The vectors of passages, entities and facts.

A passage's `embedder` names the model of its vector, and is empty while there is none. An episode's
names the model of its entities and facts, and thereby shows that the bundled service wrote it.
"""

from typing import NamedTuple

from gateway.graph.connection import Query, Rows

# Two ranges, because the index does not serve `<>`.
_LACKS_VECTOR = "(c.embedder < $embedder OR c.embedder > $embedder)"
_OWED = f"""
MATCH (c:GatewayChunk) WHERE {_LACKS_VECTOR}
WITH c LIMIT $limit
MATCH (d)-[:HAS_CHUNK]->(c)
RETURN elementId(c) AS id, c.vector_key AS vector_key, d.title AS title, c.heading AS heading,
       CASE WHEN c.is_properties THEN '' ELSE substring(c.text, c.overlap) END AS body,
       d.local IS NOT NULL AS is_local
"""
_OWE_LOCAL = """
MATCH (:GatewayDocument {is_local: true})-[:HAS_CHUNK]->(c) WHERE c.vector IS NULL
SET c.embedder = ''
"""
_COUNT = """
RETURN COUNT { (:GatewayChunk) } AS passages,
       COUNT { MATCH (c:GatewayChunk) WHERE c.embedder = $embedder } AS embedded
"""
# The key is compared, since Neo4j gives the id of a removed node to a new one.
_SAVE = """
UNWIND $rows AS row
MATCH (c:GatewayChunk) WHERE elementId(c) = row.id AND c.vector_key = row.vector_key
SET c.embedder = $embedder, c.windows = row.windows REMOVE c.vector
WITH c, row WHERE row.vector IS NOT NULL
CALL db.create.setNodeVectorProperty(c, 'vector', row.vector)
"""

_SAMPLES = 3
_ERASED_AT_ONCE = 1000
_LISTED_AT_ONCE = 5000

# Lean extraction is also known by what it leaves, and Graphiti's pipeline is not.
_IS_OURS = """(e.embedder IS NOT NULL OR EXISTS { (:GatewayReading {episode: e.uuid}) }
    OR EXISTS { (e)-[:MENTIONS]->() }
    AND NOT EXISTS { (e)-[m:MENTIONS]->() WHERE m.summary IS NULL })"""
_OWN_GROUPS = f"""
MATCH (e:Episodic) WHERE e.group_id IS NOT NULL
WITH e, {_IS_OURS} AS is_ours
WHERE is_ours OR EXISTS {{ (e)-[:MENTIONS]->() }} OR e.entity_edges <> []
WITH e.group_id AS group, min(is_ours) AS all_are WHERE all_are
RETURN group
"""
_IS_ADOPTED = """
RETURN EXISTS {
    (:GatewayNote)-[:READ_AS]->(e:Episodic {group_id: $group}) WHERE e.embedder IS NULL
} AS yes
"""
_RECORDED = """
MATCH (e:Episodic {group_id: $group}) WHERE e.embedder IS NOT NULL
RETURN DISTINCT e.embedder AS embedder
"""
_RECORD = "MATCH (e:Episodic) WHERE e.uuid IN $uuids SET e.embedder = $embedder"
_RECORD_IN_GROUP = f"""
MATCH (e:Episodic {{group_id: $group}}) WHERE coalesce(e.embedder, '') <> $embedder
AND ($whole OR {_IS_OURS} OR toStringOrNull(e.source_description) CONTAINS 'import_key=')
SET e.embedder = $embedder
"""


async def owed(query: Query, embedder: str, limit: int) -> Rows:
    return await query(_OWED, embedder=embedder, limit=limit)


async def owe_local(query: Query) -> None:
    """The passages of local notes that were passed over are owed again."""
    await query(_OWE_LOCAL)


async def count(query: Query, embedder: str | None) -> tuple[int, int]:
    """All passages, and those that have this embedder's vector."""
    [row] = await query(_COUNT, embedder=embedder)
    return row["passages"], row["embedded"]


async def save(query: Query, embedder: str, rows: Rows) -> None:
    """A row with no vector is a passage that this embedder cannot or may not read."""
    await query(_SAVE, embedder=embedder, rows=rows)


class Place(NamedTuple):
    """Where a kind of vector is kept."""

    live: str  # a pattern that binds `x`
    dormant: str
    text: str
    vector: str
    setter: str

    async def samples(self, query: Query, group: str) -> dict[str, list[float]]:
        rows = await query(
            f"""MATCH {self.live} WHERE x.group_id = $group AND x.{self.vector} IS NOT NULL
            AND x.{self.text} <> ''
            RETURN x.{self.text} AS text, x.{self.vector} AS vector LIMIT {_SAMPLES}""",
            group=group,
        )
        return {row["text"]: row["vector"] for row in rows}

    async def erase(self, query: Query, group: str) -> None:
        for pattern in (self.live, self.dormant):
            [row] = await query(
                f"""MATCH {pattern} WHERE x.group_id = $group AND x.{self.vector} IS NOT NULL
                RETURN collect(x.uuid) AS uuids""",
                group=group,
            )
            for start in range(0, len(row["uuids"]), _ERASED_AT_ONCE):
                await query(
                    f"MATCH {pattern} WHERE x.uuid IN $uuids REMOVE x.{self.vector}",
                    uuids=row["uuids"][start : start + _ERASED_AT_ONCE],
                )

    async def lacking(self, query: Query, group: str, but: list[str]) -> list[str]:
        """The uuids of some that have no vector."""
        [row] = await query(
            f"""MATCH {self.live} WHERE x.group_id = $group AND x.{self.vector} IS NULL
            AND x.{self.text} <> '' AND NOT x.uuid IN $but
            WITH x LIMIT {_LISTED_AT_ONCE} RETURN collect(x.uuid) AS uuids""",
            group=group,
            but=but,
        )
        return list(row["uuids"])

    async def texts(self, query: Query, uuids: list[str]) -> list[tuple[str, str]]:
        cypher = f"MATCH {self.live} WHERE x.uuid IN $uuids RETURN x.uuid, x.{self.text}"
        return [tuple(row.values()) for row in await query(cypher, uuids=uuids)]

    async def save(self, query: Query, rows: list[tuple[str, str, list[float]]]) -> None:
        """Each row is a uuid, a text and its vector. One whose text has changed is left out."""
        await query(
            f"""UNWIND $rows AS row
            MATCH {self.live} WHERE x.uuid = row[0] AND x.{self.text} = row[1]
            CALL db.create.{self.setter}(x, '{self.vector}', row[2])""",
            rows=rows,
        )


PLACES = (
    Place(
        "(x:Entity)", "(x:GatewayDormantEntity)", "name", "name_embedding", "setNodeVectorProperty"
    ),
    Place(
        "()-[x:RELATES_TO]->()",
        "()-[x:DORMANT_FACT]->()",
        "fact",
        "fact_embedding",
        "setRelationshipVectorProperty",
    ),
)


async def own_groups(query: Query) -> list[str]:
    """Those that only the bundled service has written to."""
    return [row["group"] for row in await query(_OWN_GROUPS)]


async def is_adopted(query: Query, group: str) -> bool:
    """Whether a note has taken over an episode that another service wrote into this group."""
    [row] = await query(_IS_ADOPTED, group=group)
    return bool(row["yes"])


async def recorded(query: Query, group: str) -> set[str]:
    return {row["embedder"] for row in await query(_RECORDED, group=group)}


async def record(query: Query, episodes: list[str], embedder: str) -> None:
    await query(_RECORD, uuids=episodes, embedder=embedder)


async def record_in_group(query: Query, group: str, embedder: str, *, whole: bool) -> None:
    """Also for the importer's episodes, whichever service it sent them to before."""
    await query(_RECORD_IN_GROUP, group=group, embedder=embedder, whole=whole)
