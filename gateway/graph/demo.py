"""What the demo asks of its scratch Neo4j, to check the product's claims without its help."""

from gateway.graph.connection import Query

_TOTALS = """
RETURN COUNT { (:Episodic) } AS episodes, COUNT { (:Entity) } AS entities,
       COUNT { ()-[:RELATES_TO]->() } AS facts, COUNT { (:GatewayChunk) } AS passages
"""
_EPISODES_OF = """
MATCH (:GatewayDocument {relative_path: $path})-[:HAS_EPISODE]->(e) RETURN e.uuid AS uuid
"""
_TRACES = """
RETURN COUNT { (e:Episodic) WHERE e.uuid IN $uuids }
     + COUNT { ()-[f:RELATES_TO]->() WHERE any(uuid IN f.episodes WHERE uuid IN $uuids) }
     + COUNT { (:GatewayDocument {relative_path: $path}) } AS traces
"""
_HOLDERS = """
CALL () { MATCH (holder) RETURN holder UNION ALL MATCH ()-[holder]->() RETURN holder }
UNWIND [key IN keys(holder) | holder[key]] AS value
WITH value WHERE value IS :: STRING | LIST<STRING>
UNWIND value AS text
WITH text WHERE toLower(text) CONTAINS toLower($word) RETURN count(*) AS count
"""
_BEST_KNOWN = """
MATCH (n:Entity)-[fact:RELATES_TO]-()
RETURN n.name AS name, count(fact) AS facts ORDER BY facts DESC, name LIMIT 1
"""


async def totals(query: Query) -> dict[str, int]:
    """How many `episodes`, `entities`, `facts` and `passages` there are in all."""
    return (await query(_TOTALS))[0]


async def episodes_of(query: Query, path: str) -> list[str]:
    return [row["uuid"] for row in await query(_EPISODES_OF, path=path)]


async def traces(query: Query, path: str, episode_uuids: list[str]) -> int:
    """How many of a note's document, its episodes and the facts that cite them there are."""
    return int((await query(_TRACES, path=path, uuids=episode_uuids))[0]["traces"])


async def holders_of(query: Query, word: str) -> int:
    """How many properties of any node or edge hold the word."""
    return int((await query(_HOLDERS, word=word))[0]["count"])


async def best_known_entity(query: Query) -> str | None:
    """The name of the entity with the most facts."""
    rows = await query(_BEST_KNOWN)
    return rows[0]["name"] if rows else None


async def empty(query: Query) -> None:
    await query("MATCH (n) DETACH DELETE n")
