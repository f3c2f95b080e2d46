"""Finds what the notes still say although it has ended, and what the graph holds twice."""

from dataclasses import asdict
from typing import Any

from gateway.graph.connection import Query, Rows
from gateway.graph.entities import IN_GROUP
from gateway.graph.facts import HAS_ENDED, HOLDS
from gateway.graph.passages import IN_SCOPE, PLACE, Filters

# The statement's own end rules out a sentence about the past. And a value may have come back.
_STILL_SAID = f"""
AND {IN_SCOPE} AND ($with_diaries OR NOT coalesce(d.is_one_day, false))
MATCH (d)-[:HAS_EPISODE]->()-[:STATES]->(s)
WHERE s.until IS NOT NULL AND s.quote <> '' AND NOT s.dormant AND NOT s.outdated
AND s.retracted_at IS NULL AND NOT coalesce(s.invalid_at <= s.dated, false)
MATCH ()-[r:RELATES_TO {{uuid: s.fact}}]->() WHERE {HAS_ENDED} AND size(r.contradicted_by) > 0
WITH d, s, r.uuid AS fact, r.invalid_at AS since
WITH d, s, fact, since WHERE NOT EXISTS {{
    UNWIND [s.claim] + COLLECT {{
        MATCH (v:GatewayVerdict {{one: s.claim, outcome: 'same'}}) RETURN v.other AS claim
        UNION MATCH (v:GatewayVerdict {{other: s.claim, outcome: 'same'}}) RETURN v.one AS claim
    }} AS claim
    MATCH (again:GatewayStatement {{claim: claim}})
    MATCH ()-[r:RELATES_TO {{uuid: again.fact}}]->() WHERE {HOLDS}
}}
WITH d, fact, since, min(s.quote) AS quote ORDER BY since DESC, d.relative_path, fact
RETURN d {{{PLACE}}} AS note, fact, quote
"""
_IN_ANY_NOTE = f"MATCH (d:GatewayDocument) WHERE true {_STILL_SAID}"
_IN_THESE_NOTES = f"MATCH (d:GatewayDocument) WHERE d.key IN $keys {_STILL_SAID}"
_IS_OPEN = f"{HOLDS} AND r.outdated IS NULL AND ($group_id IS NULL OR r.group_id = $group_id)"
# Pairs of facts that both hold, although the judge found that they contradict.
CONFLICTS = f"""
MATCH (v:GatewayVerdict {{outcome: 'contradicts'}})
MATCH (s:GatewayStatement {{claim: v.one}})
MATCH (a)-[r:RELATES_TO {{uuid: s.fact}}]->(b) WHERE {_IS_OPEN}
WITH DISTINCT v, r AS one, [a, b] AS ends
MATCH (s:GatewayStatement {{claim: v.other}})
MATCH (a)-[r:RELATES_TO {{uuid: s.fact}}]->(b)
WHERE {_IS_OPEN} AND r <> one AND (a IN ends OR b IN ends)
RETURN DISTINCT one.uuid AS one, r.uuid AS other ORDER BY one, other
"""
# The uuid, group, name and descriptions of each of these, or of all.
ENTITIES = f"""
MATCH (n:Entity) WHERE {IN_GROUP} AND n.name IS :: STRING NOT NULL
AND ($uuids IS NULL OR n.uuid IN $uuids)
RETURN collect([n.uuid, toStringOrNull(n.group_id), n.name,
    COLLECT {{ MATCH (name:GatewayName {{entity: n.uuid}}) RETURN coalesce(name.kind, '') }}
]) AS rows
"""
# The pairs of entities that no fact joins, and that the judge did not call namesakes.
NOT_TOLD_APART = """
UNWIND $pairs AS pair
MATCH (a:Entity {uuid: pair[0]}) MATCH (b:Entity {uuid: pair[1]})
WHERE NOT EXISTS { (a)-[:RELATES_TO]-(b) } AND NOT EXISTS {
    MATCH (one:GatewayName) WHERE one.entity IN pair
    MATCH (v:GatewayVerdict {one: one.key, outcome: 'contradicts'})
    MATCH (other:GatewayName {key: v.other}) WHERE other.entity IN pair
}
RETURN toStringOrNull(a.group_id) AS group_id, [n IN [a, b] | n {.uuid, .name}] AS entities
"""
_MOST_SAID = """
UNWIND $uuids AS uuid
RETURN uuid, head(COLLECT {
    MATCH (:Entity {uuid: uuid})-[r:RELATES_TO]-()
    RETURN r.uuid ORDER BY size([] + r.episodes) DESC, r.valid_at, r.uuid LIMIT 1
}) AS fact
"""


async def still_said(
    query: Query,
    filters: Filters,
    moment: dict[str, Any],
    keys: list[str] | None,
    with_diaries: bool,
) -> Rows:
    """Each `note`, with a `fact` that another has ended and its `quote`. The latest end first."""
    cypher = _IN_ANY_NOTE if keys is None else _IN_THESE_NOTES
    return await query(cypher, keys=keys, with_diaries=with_diaries, **moment, **asdict(filters))


async def most_said(query: Query, uuids: list[str]) -> dict[str, str]:
    """For each entity that has facts, the uuid of the one that most notes say."""
    return {r["uuid"]: r["fact"] for r in await query(_MOST_SAID, uuids=uuids) if r["fact"]}
