"""Reads Graphiti's own graph: its entities and facts, and the episodes that have no statements."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gateway.graph.connection import Query
from gateway.graph.values import moment, texts
from gateway.knowledge.adoption import CitedEdge, Edge, Mention, PlainEpisode

_EDGE = """{
    element_id: elementId(r), uuid: r.uuid, source: startNode(r).uuid, target: endNode(r).uuid,
    relation: coalesce(toStringOrNull(r.name), ''), sentence: coalesce(toStringOrNull(r.fact), ''),
    episodes: r.episodes, contradicted_by: r.contradicted_by, outdated: r.outdated IS NOT NULL,
    times: [r.valid_at, r.invalid_at, r.created_at, r.expired_at],
    dormant: type(r) = 'DORMANT_FACT',
    derived_ends: COLLECT { MATCH (s:GatewayStatement {fact: r.uuid}) RETURN DISTINCT s.until }
}"""
_EDGES = f"""
CALL () {{
    MATCH ()-[r:RELATES_TO]->() WHERE r.uuid IN $uuids RETURN r
    UNION
    MATCH ()-[r:DORMANT_FACT]->() WHERE r.uuid IN $uuids RETURN r
}}
RETURN {_EDGE} AS edge
"""
# A span, because one moment in two spellings of its zone is not equal to itself.
_IS_AT = "> at - duration('PT0.001S') AND {0} < at + duration('PT0.001S')"
_ENDING_AT = f"""
UNWIND $moments AS at
MATCH ()-[r:RELATES_TO]->() WHERE r.invalid_at {_IS_AT.format("r.invalid_at")}
WITH r WHERE coalesce(r.group_id, '') = $group AND r.uuid IS NOT NULL
RETURN {_EDGE} AS edge
"""
# An episode of Graphiti's pipeline lists the facts that it ended, unless they arrived after it.
_BEGINNING_AS_IT_ENDS = f"""
UNWIND $rows AS ended
WITH ended, ended.at AS at
MATCH ()-[r:RELATES_TO]->() WHERE r.valid_at {_IS_AT.format("r.valid_at")}
WITH ended, r WHERE r.uuid <> ended.uuid AND coalesce(r.group_id, '') = $group
WITH ended, r, EXISTS {{
    MATCH (e:Episodic) WHERE e.uuid IN r.episodes
    AND ended.uuid IN e.entity_edges AND NOT e.uuid IN ended.episodes
}} AS is_listed
WHERE is_listed OR startNode(r).uuid IN ended.ends OR endNode(r).uuid IN ended.ends
RETURN ended.uuid AS ended, r.uuid AS uuid, is_listed
"""
_ENTITIES = """
CALL () {
    MATCH (n:Entity) WHERE n.uuid IN $uuids RETURN n
    UNION
    MATCH (n:GatewayDormantEntity) WHERE n.uuid IN $uuids RETURN n
}
RETURN elementId(n) AS element_id, n.uuid AS uuid, coalesce(toStringOrNull(n.name), '') AS name,
    NOT n:Entity AS dormant, COLLECT {
        MATCH (n)<-[m:MENTIONS]-() WHERE m.derived IS NULL
        RETURN DISTINCT coalesce(toStringOrNull(m.name), toStringOrNull(n.name), '')
    } + COLLECT {
        WITH n WHERE NOT EXISTS { (n)<-[:MENTIONS]-() } // as Graphiti's `add_triplet` leaves it
        AND NOT EXISTS { (:GatewayName {entity: n.uuid}) }
        RETURN coalesce(toStringOrNull(n.name), '')
    } AS spellings
"""
_ENTITIES_CALLED = """
MATCH (n:Entity {group_id: $group}) WHERE toLower(toStringOrNull(n.name)) IN $names
AND n.uuid IS NOT NULL RETURN n.uuid AS uuid, n.name AS name
"""
_FACTS_WORDED = """
MATCH ()-[r:RELATES_TO {group_id: $group}]->()
WHERE rtrim(toLower(toStringOrNull(r.fact)), '.') IN $sentences AND r.uuid IS NOT NULL
RETURN r.uuid AS uuid, r.fact AS sentence
"""
_EPISODES_ABOUT = """
MATCH (n:Entity) WHERE n.uuid IN $uuids
CALL (n) {
    MATCH (n)<-[m:MENTIONS]-(e:Episodic) WHERE m.derived IS NULL RETURN e.uuid AS uuid
    UNION
    MATCH (n)-[r:RELATES_TO]-() UNWIND r.episodes AS uuid RETURN uuid
}
WITH DISTINCT uuid WHERE uuid IS NOT NULL RETURN uuid
"""
# What another service stored with no uuid is known by its element id.
_GIVE_UUIDS = """
UNWIND $uuids AS id MATCH (e) WHERE elementId(e) = id AND e:Episodic AND e.uuid IS NULL
SET e.uuid = id
"""
_PLAIN_EPISODES = """
MATCH (e:Episodic) WHERE e.uuid IN $uuids AND NOT EXISTS { (:GatewayReading {episode: e.uuid}) }
CALL (e) {
    MATCH (e)-[m:MENTIONS]->(n:Entity)
    SET n.uuid = coalesce(n.uuid, elementId(n))
    WITH m, {
        entity: n.uuid, name: coalesce(toStringOrNull(m.name), toStringOrNull(n.name), ''),
        summary: coalesce(m.summary, ''), facts: m.fact_uuids, sentences: m.fact_sentences
    } AS mention
    SET m.derived = true REMOVE m.fact_uuids, m.fact_sentences
    RETURN collect(mention) AS mentions
}
RETURN e.uuid AS uuid, coalesce(toStringOrNull(e.group_id), '') AS group, e.valid_at AS valid_at,
       mentions
"""
_CITED_EDGES = f"""
MATCH (n:Entity) WHERE n.uuid IN $entities
MATCH (n)-[r:RELATES_TO]-() WHERE any(uuid IN r.episodes WHERE uuid IN $uuids)
WITH DISTINCT r, startNode(r) AS source, endNode(r) AS target
FOREACH (x IN [source, target] | SET x.uuid = coalesce(x.uuid, elementId(x)))
SET r.uuid = coalesce(r.uuid, elementId(r))
RETURN {_EDGE} AS edge, r.stated_invalid_at AS stated_invalid_at, r.end_stated_by AS end_stated_by,
    [x IN [source, target] | coalesce(toStringOrNull(x.name), '')] AS end_names,
    EXISTS {{ MATCH (e:Episodic) WHERE e.uuid IN r.episodes AND e.valid_at = r.valid_at }} AS starts
"""


@dataclass(frozen=True)
class StoredEntity:
    element_id: str
    uuid: str
    name: str
    dormant: bool
    spellings: list[str]
    """In the episodes that have no statements."""


async def edges(query: Query, uuids: Collection[str]) -> list[Edge]:
    return [_edge(row["edge"]) for row in await query(_EDGES, uuids=list(uuids))] if uuids else []


async def edges_ending_at(query: Query, group: str, moments: Collection[datetime]) -> list[Edge]:
    rows = await query(_ENDING_AT, group=group, moments=list(moments)) if moments else []
    return [_edge(row["edge"]) for row in rows]


async def likely_enders(query: Query, group: str, ended: Iterable[Edge]) -> dict[str, list[str]]:
    """Graphiti's pipeline does not record what ended a fact, but ends it as the other begins."""
    rows = [
        {"uuid": e.uuid, "at": e.invalid_at, "ends": [e.source, e.target], "episodes": e.episodes}
        for e in ended
    ]
    listed: dict[str, list[str]] = defaultdict(list)
    others: dict[str, list[str]] = defaultdict(list)
    for row in await query(_BEGINNING_AS_IT_ENDS, group=group, rows=rows) if rows else []:
        (listed if row["is_listed"] else others)[row["ended"]].append(row["uuid"])
    return {**others, **listed}


async def entities(query: Query, uuids: Collection[str]) -> list[StoredEntity]:
    rows = await query(_ENTITIES, uuids=list(uuids)) if uuids else []
    return [StoredEntity(**row) for row in rows]


async def entities_called(query: Query, group: str, names: Collection[str]) -> Mapping[str, str]:
    """Their names, by uuid."""
    wanted = [name.lower().strip() for name in names]
    rows = await query(_ENTITIES_CALLED, group=group, names=wanted) if wanted else []
    return {row["uuid"]: row["name"] for row in rows}


async def facts_worded(query: Query, group: str, sentences: Collection[str]) -> Mapping[str, str]:
    """Their sentences, by uuid. This reads every fact of the group."""
    wanted = [sentence.lower().strip().rstrip(".") for sentence in sentences]
    rows = await query(_FACTS_WORDED, group=group, sentences=wanted) if wanted else []
    return {row["uuid"]: row["sentence"] for row in rows}


async def episodes_about(query: Query, uuids: Collection[str]) -> list[str]:
    rows = await query(_EPISODES_ABOUT, uuids=list(uuids)) if uuids else []
    return [row["uuid"] for row in rows]


async def give_uuids(query: Query, element_ids: Collection[str]) -> None:
    await query(_GIVE_UUIDS, uuids=list(element_ids))


async def take_plain_episodes(
    query: Query, uuids: Collection[str], undated: datetime
) -> list[PlainEpisode]:
    """Those that have no statements yet. Their mentions count as derived from now on."""
    if not uuids or not (rows := await query(_PLAIN_EPISODES, uuids=list(uuids))):
        return []
    cited: dict[str, list[CitedEdge]] = {row["uuid"]: [] for row in rows}
    mentioned = list({mention["entity"] for row in rows for mention in row["mentions"]})
    for row in await query(_CITED_EDGES, entities=mentioned, uuids=list(cited)):
        edge, end = _edge(row["edge"]), moment(row["stated_invalid_at"])
        found = CitedEdge(edge, tuple(row["end_names"]), row["starts"], end, row["end_stated_by"])
        for uuid in cited.keys() & edge.episodes:
            cited[uuid].append(found)
    return [
        PlainEpisode(
            row["uuid"],
            row["group"],
            moment(row["valid_at"]) or undated,
            [_mention(**mention) for mention in row["mentions"]],
            cited[row["uuid"]],
        )
        for row in rows
    ]


def _mention(entity: str, name: str, summary: str, facts: Any, sentences: Any) -> Mention:
    return Mention(entity, name, summary, dict(zip(texts(facts), texts(sentences), strict=False)))


def _edge(row: dict[str, Any]) -> Edge:
    valid_at, invalid_at, created_at, expired_at = map(moment, row["times"])
    return Edge(
        **{key: row[key] for key in ("element_id", "uuid", "source", "target", "sentence")},
        relation=row["relation"] or "RELATES_TO",
        episodes=texts(row["episodes"]),
        valid_at=valid_at,
        invalid_at=invalid_at,
        created_at=created_at,
        expired_at=expired_at,
        contradicted_by=None if row["contradicted_by"] is None else texts(row["contradicted_by"]),
        outdated=row["outdated"],
        dormant=row["dormant"],
        derived_ends=tuple(filter(None, map(moment, row["derived_ends"]))),
    )
