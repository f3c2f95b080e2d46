"""Finds entities by their names. Only the lean pipeline stores more than one name for each."""

from gateway.graph.connection import Query, Rows
from gateway.graph.facts import IS_CITED, Hidden

MOST_CANDIDATES = 300

INDEXES = (
    "CREATE FULLTEXT INDEX gateway_entity_names IF NOT EXISTS FOR (n:Entity|GatewayName)"
    " ON EACH [n.name, n.text]"
    " OPTIONS {indexConfig: {`fulltext.analyzer`: 'standard-no-stop-words'}}",
)
# Whether the entity `n` is in the group, and known from more than the `$hidden` episodes.
IS_SHOWN = f"""($group_id IS NULL OR n.group_id = $group_id) AND (
    isEmpty($hidden) OR NOT EXISTS {{ (n)<-[:MENTIONS]-() }}
    OR EXISTS {{ (n)<-[:MENTIONS]-(e) WHERE $hidden[e.uuid] IS NULL }}
    OR EXISTS {{ (n)-[r:RELATES_TO]-() WHERE {IS_CITED} }})"""
_BY_WORDS = f"""
CALL db.index.fulltext.queryNodes('gateway_entity_names', $words) YIELD node
WHERE ($group_id IS NULL OR node.group_id = $group_id) AND NOT coalesce(node.dormant, false)
RETURN CASE WHEN node:Entity THEN node.uuid ELSE node.entity END AS uuid,
       CASE WHEN node:Entity THEN node.name ELSE node.text END AS name
LIMIT {MOST_CANDIDATES}
"""
_BY_UUID = f"""
UNWIND $uuids AS uuid
MATCH (n:Entity {{uuid: uuid}}) WHERE {IS_SHOWN}
RETURN uuid, coalesce(toStringOrNull(n.name), '') AS name,
    COLLECT {{
        MATCH (s:GatewayName {{entity: uuid}}) WHERE NOT coalesce(s.dormant, false)
        RETURN s.text ORDER BY s.text
    }} AS aliases,
    coalesce(toStringOrNull(n.summary), '') AS summary,
    CASE WHEN isEmpty($hidden) THEN COUNT {{ (n)-[:RELATES_TO]-() }}
        ELSE COUNT {{ (n)-[r:RELATES_TO]-() WHERE {IS_CITED} }} END AS fact_count,
    toStringOrNull(n.group_id) AS group_id
"""
_CORRECTED_GROUPS = "MATCH (c:GatewayCorrections) RETURN c.group_id AS group_id"


async def corrected_groups(query: Query) -> list[str]:
    return [row["group_id"] for row in await query(_CORRECTED_GROUPS)]


async def names_with(query: Query, words: str, group_id: str | None) -> list[tuple[str, str]]:
    """Pairs of an entity's uuid and one of its names. `words` is a Lucene query."""
    rows = await query(_BY_WORDS, words=words, group_id=group_id)
    return [(row["uuid"], row["name"]) for row in rows if isinstance(row["name"], str)]


async def by_uuid(query: Query, uuids: list[str], group_id: str | None, hidden: Hidden) -> Rows:
    return await query(_BY_UUID, uuids=uuids, group_id=group_id, hidden=hidden)
