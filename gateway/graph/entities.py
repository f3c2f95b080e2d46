"""Finds entities and notes by their names.

Only the lean pipeline stores more than one name for an entity.
"""

from gateway.graph.connection import Query, Rows
from gateway.graph.facts import WITH_WANTED, Wanted
from gateway.graph.passages import IN_SCOPE, PLACE, Filters
from gateway.knowledge.corrections import Match

MOST_CANDIDATES = 300
_MOST_NAMESAKES = 1000

INDEXES = (
    "CREATE FULLTEXT INDEX gateway_entity_names IF NOT EXISTS FOR (n:Entity|GatewayName)"
    " ON EACH [n.name, n.text]"
    " OPTIONS {indexConfig: {`fulltext.analyzer`: 'standard-no-stop-words'}}",
)
IN_GROUP = "($group_id IS NULL OR n.group_id = $group_id)"
_BY_WORDS = f"""
CALL db.index.fulltext.queryNodes('gateway_entity_names', $words) YIELD node
WHERE ($group_id IS NULL OR node.group_id = $group_id) AND NOT coalesce(node.dormant, false)
RETURN CASE WHEN node:Entity THEN node.uuid ELSE node.entity END AS uuid,
       CASE WHEN node:Entity THEN node.name ELSE node.text END AS name
LIMIT {MOST_CANDIDATES}
"""
_BY_UUID = f"""
{WITH_WANTED} UNWIND $uuids AS uuid
MATCH (n:Entity {{uuid: uuid}}) WHERE {IN_GROUP}
AND (wanted IS NULL OR EXISTS {{ (n)<-[:MENTIONS]-(e) WHERE e.uuid IN wanted }})
RETURN uuid, coalesce(toStringOrNull(n.name), '') AS name,
    COLLECT {{
        MATCH (s:GatewayName {{entity: uuid}}) WHERE NOT coalesce(s.dormant, false)
        RETURN s.text ORDER BY s.text
    }} AS aliases,
    coalesce(toStringOrNull(n.summary), '') AS summary,
    COUNT {{ (n)-[:RELATES_TO]-() }} AS fact_count, toStringOrNull(n.group_id) AS group_id
"""
_NOTE = f"d {{{PLACE}, .key, aliases: coalesce(d.aliases, [])}} AS note"
_NOTES_BY_WORDS = f"""
CALL db.index.fulltext.queryNodes('gateway_chunk_words', $words) YIELD node
MATCH (d)-[:HAS_CHUNK]->(node) WHERE {IN_SCOPE}
WITH DISTINCT d LIMIT {_MOST_NAMESAKES}
RETURN {_NOTE} ORDER BY size(d.relative_path), d.relative_path
"""
_NOTE_BY_KEY = f"MATCH (d:GatewayDocument {{key: $key}}) WHERE {IN_SCOPE} RETURN {_NOTE}"
_CORRECTED_GROUPS = "MATCH (c:GatewayCorrections) RETURN c.group_id AS group_id"
_HEIR = "MATCH (n:GatewayName) WHERE $uuid IN n.former RETURN n.entity AS uuid LIMIT 1"
# An entity's own name counts only where an episode without statements has written it.
_NAMES_IN = """
RETURN COLLECT {
    MATCH (n:GatewayName {group_id: $group})
    RETURN DISTINCT [n.text, NOT coalesce(n.dormant, false), n.entity] AS row
    UNION
    MATCH (n:Entity {group_id: $group}) WHERE n.name IS :: STRING NOT NULL AND (
        NOT EXISTS { (:GatewayName {entity: n.uuid}) }
        OR EXISTS { (n)<-[m:MENTIONS]-() WHERE m.derived IS NULL })
    RETURN [n.name, true, n.uuid] AS row
} AS rows
"""
_WITHOUT_STATEMENTS = """
MATCH ()-[r:RELATES_TO {group_id: $group}]->()
WHERE r.fact IS :: STRING NOT NULL AND NOT EXISTS { (:GatewayStatement {fact: r.uuid}) }
RETURN collect([r.fact, true, r.uuid]) AS rows
"""


async def corrected_groups(query: Query) -> list[str]:
    return [row["group_id"] for row in await query(_CORRECTED_GROUPS)]


async def heir_of(query: Query, uuid: str) -> str | None:
    """The uuid of the entity that this one was joined with."""
    return next((row["uuid"] for row in await query(_HEIR, uuid=uuid)), None)


async def names_in(query: Query, group: str) -> list[Match]:
    return [Match(*row) for row in (await query(_NAMES_IN, group=group))[0]["rows"]]


async def facts_without_statements(query: Query, group: str) -> list[Match]:
    return [Match(*row) for row in (await query(_WITHOUT_STATEMENTS, group=group))[0]["rows"]]


async def names_with(query: Query, words: str, group_id: str | None) -> list[tuple[str, str]]:
    """Pairs of an entity's uuid and one of its names. `words` is a Lucene query."""
    rows = await query(_BY_WORDS, words=words, group_id=group_id)
    return [(row["uuid"], row["name"]) for row in rows if isinstance(row["name"], str)]


async def by_uuid(query: Query, uuids: list[str], group_id: str | None, wanted: Wanted) -> Rows:
    return await query(_BY_UUID, uuids=uuids, group_id=group_id, episodes=wanted)


async def notes_by_words(query: Query, words: str, filters: Filters) -> Rows:
    """`words` is a Lucene query. The shortest path comes first."""
    return [row["note"] for row in await query(_NOTES_BY_WORDS, words=words, **vars(filters))]


async def note_by_key(query: Query, key: str, filters: Filters) -> Rows:
    return [row["note"] for row in await query(_NOTE_BY_KEY, key=key, **vars(filters))]
