"""Writes episodes, entities and facts in the shape that graphiti-core gives them.

What is dormant has another label or type, so that no query of Graphiti's or ours meets it.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from gateway.graph.connection import Query, Rows
from gateway.graph.values import moment
from gateway.knowledge.adoption import Edge

_NEWEST_SENTENCES = 60  # more than fit into a summary
_HUB_FACTS = 200  # beyond that, an entity's newest facts are read through indexes

INDEXES = (
    "CREATE INDEX gateway_dormant_entity IF NOT EXISTS FOR (n:GatewayDormantEntity) ON (n.uuid)",
    "CREATE INDEX gateway_dormant_fact IF NOT EXISTS FOR ()-[r:DORMANT_FACT]-() ON (r.uuid)",
    *(
        f"CREATE INDEX gateway_newest_by_{end} IF NOT EXISTS"
        f" FOR ()-[r:RELATES_TO]-() ON (r.{end}_node_uuid, r.valid_at)"
        for end in ("source", "target")
    ),
)
_CREATE_EPISODES = """
UNWIND $rows AS row CREATE (e:Episodic {source: 'text', entity_edges: []}) SET e += row
"""
_HAS_EPISODE = "MATCH (e:Episodic {uuid: $uuid}) RETURN 1 LIMIT 1"
_LAST_ARRIVAL = """
MATCH (e:Episodic) WHERE e.created_at > datetime({epochSeconds: 0})
RETURN e.created_at AS at ORDER BY at DESC LIMIT 1
"""
# An episode is named after its title, so the name goes if that does.
_SET_CONTENTS = """
UNWIND $rows AS row MATCH (e:Episodic {uuid: row[0]})
WITH e, row, rtrim(split(e.content, '\\n')[0]) AS title
SET e.content = row[1], e.name = CASE
    WHEN title STARTS WITH '# ' AND NOT row[1] STARTS WITH title THEN 'Untitled' ELSE e.name
END
"""
_DELETE_EPISODES = """
MATCH (e:Episodic) WHERE e.uuid IN $uuids DETACH DELETE e RETURN count(*) AS count
"""
_CREATE_ENTITIES = """
UNWIND $uuids AS uuid
CREATE (n:Entity {uuid: uuid, group_id: $group, summary: '', labels: ['Entity'], created_at: $now})
RETURN uuid, elementId(n) AS element_id
"""
_NAME_ENTITIES = """
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row.element_id
SET n.name = row.name REMOVE n.name_embedding
WITH n, row WHERE row.vector IS NOT NULL
CALL db.create.setNodeVectorProperty(n, 'name_embedding', row.vector)
"""
_BY_ID = "UNWIND $ids AS id MATCH (n) WHERE elementId(n) = id"
_WAKE_ENTITIES = f"{_BY_ID} SET n:Entity REMOVE n:GatewayDormantEntity"
# A fact with no episode, which Graphiti's `add_triplet` writes, keeps its entities.
_RETIRE_ENTITIES = f"""
{_BY_ID} AND NOT EXISTS {{ (n)-[:MENTIONS|RELATES_TO]-() }}
SET n:GatewayDormantEntity, n.summary = '' REMOVE n:Entity
"""
_DELETE_ENTITIES = f"""
{_BY_ID} AND NOT EXISTS {{ (n)-[:MENTIONS|RELATES_TO|DORMANT_FACT]-() }}
DETACH DELETE n RETURN count(*) AS count
"""
_CREATE_FACTS = """
UNWIND $rows AS row
MATCH (source) WHERE elementId(source) = row.source
MATCH (target) WHERE elementId(target) = row.target
CREATE (source)-[r:{type}]->(target)
WITH r, row
CALL (r, row) {{ MATCH ()-[twin]->() WHERE elementId(twin) = row.twin SET r = properties(twin) }}
SET r += row.properties
WITH r, row WHERE row.vector IS NOT NULL
CALL db.create.setRelationshipVectorProperty(r, 'fact_embedding', row.vector)
"""
_UPDATE_FACTS = """
UNWIND $rows AS row MATCH ()-[r]->() WHERE elementId(r) = row.element_id SET r += row.properties
"""
_DELETE_FACTS = "UNWIND $ids AS id MATCH ()-[r]->() WHERE elementId(r) = id DELETE r"
# One for each episode and entity, since Graphiti's `remove_episode` counts them. Its `summary` is
# the sentence that 0.2 kept, and null while the entity has a summary that Graphiti wrote from it.
_WRITE_MENTIONS = """
MATCH (e:Episodic) WHERE e.uuid IN $episodes
CALL (e) {
    MATCH (e)-[:STATES]->(s) WHERE NOT s.dormant
    UNWIND [s.source, s.target] AS key
    MATCH (name:GatewayName {key: key})
    MATCH (n:Entity {uuid: name.entity})
    WITH n, min(name.text) AS name, min(s.outdated) OR null AS outdated, max(
        CASE WHEN s.claim IS NULL AND NOT s.outdated AND s.retracted_at IS NULL THEN s.sentence END
    ) AS summary
    RETURN collect({n: n, name: name, outdated: outdated, summary: summary}) AS wanted
}
CALL (e, wanted) { MATCH (e)-[m:MENTIONS]->(n:Entity) WHERE NOT n IN [w IN wanted | w.n] DELETE m }
UNWIND wanted AS mention
WITH e, mention, mention.n AS n
MERGE (e)-[m:MENTIONS]->(n)
ON CREATE SET m += {uuid: randomUUID(), group_id: e.group_id, created_at: e.created_at, summary: ''}
SET m.derived = true, m.name = mention.name, m.outdated = mention.outdated,
    m.summary = CASE WHEN m.summary IS NOT NULL THEN coalesce(mention.summary, '') END
"""
_LIST_FACTS = """
MATCH (e:Episodic) WHERE e.uuid IN $episodes
SET e.entity_edges = COLLECT {
    MATCH (e)-[:STATES]->(s) WHERE NOT s.dormant
    MATCH ()-[r:RELATES_TO {uuid: s.fact}]->() RETURN DISTINCT r.uuid
}
"""
_DISOWN_SUMMARIES = """
MATCH (e:Episodic) WHERE e.uuid IN $episodes
CALL (e) { MATCH (saga:Saga)-[:HAS_EPISODE]->(e) SET saga.summary = '' }
MATCH (e)-[:MENTIONS]->(n:Entity)
WITH n, min(e.created_at) AS since
CALL (n) { MATCH (c:Community)-[:HAS_MEMBER]->(n) SET c.name = '', c.summary = '' }
WITH n, since, [(n)<-[m:MENTIONS]-() WHERE m.summary IS NULL | m] AS by_graphiti
WHERE any(m IN by_graphiti WHERE coalesce(since <= startNode(m).created_at, true))
FOREACH (m IN by_graphiti | SET m.summary = '')
"""
_HOLDS = "coalesce(r.invalid_at > $now, true) AND r.outdated IS NULL AND r.fact IS :: STRING!"
_NEWEST_OF_A_HUB = f"""
        WITH n, is_a_hub WHERE is_a_hub
        MATCH ()-[r:RELATES_TO]->() WHERE r.{{0}} = n.uuid AND r.valid_at <= $now AND {_HOLDS}
        RETURN r ORDER BY r.{{0}} DESC, r.valid_at DESC LIMIT {_NEWEST_SENTENCES}"""
_SENTENCES = f"""
{_BY_ID} AND n:Entity
WITH n, [(n)<-[m:MENTIONS]-() WHERE coalesce(m.summary <> '', true) | m] AS older
WHERE none(m IN older WHERE m.summary IS NULL)
WITH n, older, COUNT {{ (n)-[:RELATES_TO]-() }} > {_HUB_FACTS} AS is_a_hub
CALL (n, is_a_hub) {{
    CALL (n, is_a_hub) {{
        WITH n, is_a_hub WHERE NOT is_a_hub
        MATCH (n)-[r:RELATES_TO]-() WHERE coalesce(r.valid_at <= $now, true) AND {_HOLDS} RETURN r
        UNION {_NEWEST_OF_A_HUB.format("source_node_uuid")}
        UNION {_NEWEST_OF_A_HUB.format("target_node_uuid")}
    }}
    WITH r ORDER BY r.valid_at DESC, r.fact DESC LIMIT {_NEWEST_SENTENCES}
    RETURN collect(r.fact) AS facts
}}
RETURN elementId(n) AS element_id, n.summary AS summary, facts + COLLECT {{
    UNWIND older AS m
    RETURN m.summary ORDER BY startNode(m).valid_at DESC, m.summary LIMIT {_NEWEST_SENTENCES}
}} AS newest_first
"""
_CHANGED_BY_TIME = """
CALL () {
    MATCH ()-[r:RELATES_TO]->() WHERE $since < r.valid_at <= $now RETURN r, r.valid_at AS at
    UNION
    MATCH ()-[r:RELATES_TO]->() WHERE $since < r.invalid_at <= $now RETURN r, r.invalid_at AS at
}
WITH r WHERE r.created_at < at AND EXISTS { (:GatewayStatement {fact: r.uuid}) }
UNWIND [startNode(r), endNode(r)] AS n
RETURN DISTINCT elementId(n) AS element_id
"""
_SET_SUMMARIES = "UNWIND $rows AS row MATCH (n) WHERE elementId(n) = row[0] SET n.summary = row[1]"


@dataclass(frozen=True)
class NewEpisode:
    uuid: str
    name: str
    group_id: str
    source_description: str
    content: str
    valid_at: datetime
    created_at: datetime


@dataclass(frozen=True)
class NewEdge:
    edge: Edge
    source: str
    target: str
    twin: str | None
    """An edge with the same sentence, whose other properties it takes. These are element ids."""
    reference_time: datetime
    vector: Sequence[float] | None


async def create_episodes(query: Query, episodes: Iterable[NewEpisode]) -> None:
    await query(_CREATE_EPISODES, rows=list(map(asdict, episodes)))


async def has_episode(query: Query, uuid: str) -> bool:
    return bool(await query(_HAS_EPISODE, uuid=uuid))


async def last_arrival(query: Query) -> datetime | None:
    return next((moment(row["at"]) for row in await query(_LAST_ARRIVAL)), None)


async def set_contents(query: Query, contents: Mapping[str, str]) -> None:
    await _each(query, _SET_CONTENTS, rows=list(contents.items()))


async def delete_episodes(query: Query, uuids: Collection[str]) -> int:
    return int((await query(_DELETE_EPISODES, uuids=list(uuids)))[0]["count"])


async def create_entities(
    query: Query, group: str, uuids: Collection[str], now: datetime
) -> dict[str, str]:
    """Returns their element ids."""
    rows = await query(_CREATE_ENTITIES, uuids=list(uuids), group=group, now=now) if uuids else []
    return {row["uuid"]: row["element_id"] for row in rows}


async def name_entities(
    query: Query, names: Mapping[str, str], vectors: Mapping[str, Sequence[float]]
) -> None:
    rows = [
        {"element_id": i, "name": name, "vector": vectors.get(name)} for i, name in names.items()
    ]
    await _each(query, _NAME_ENTITIES, rows=rows)


async def wake_entities(query: Query, element_ids: Iterable[str]) -> None:
    await _each(query, _WAKE_ENTITIES, ids=list(element_ids))


async def retire_entities(query: Query, element_ids: Iterable[str]) -> None:
    await _each(query, _RETIRE_ENTITIES, ids=list(element_ids))


async def delete_entities(query: Query, element_ids: Iterable[str]) -> int:
    return sum(row["count"] for row in await _each(query, _DELETE_ENTITIES, ids=list(element_ids)))


async def create_facts(query: Query, group: str, edges: Collection[NewEdge]) -> None:
    for dormant, kind in ((False, "RELATES_TO"), (True, "DORMANT_FACT")):
        rows = [
            {**vars(new), "edge": None, "properties": _fixed(new, group) | _state(new.edge)}
            for new in edges
            if new.edge.dormant is dormant
        ]
        await _each(query, _CREATE_FACTS.format(type=kind), rows=rows)


async def update_facts(query: Query, edges: Mapping[str, Edge]) -> None:
    """By element id."""
    rows = [{"element_id": id_, "properties": _state(edge)} for id_, edge in edges.items()]
    await _each(query, _UPDATE_FACTS, rows=rows)


async def delete_facts(query: Query, element_ids: Iterable[str]) -> None:
    await _each(query, _DELETE_FACTS, ids=list(element_ids))


async def write_mentions(query: Query, episodes: Iterable[str]) -> None:
    await _each(query, _WRITE_MENTIONS, episodes=list(episodes))


async def list_facts(query: Query, episodes: Iterable[str]) -> None:
    await _each(query, _LIST_FACTS, episodes=list(episodes))


async def disown_summaries(query: Query, episodes: Iterable[str]) -> None:
    """Give up what Graphiti's pipeline has summed up with these episodes in sight."""
    await _each(query, _DISOWN_SUMMARIES, episodes=list(episodes))


async def sentences_about(query: Query, element_ids: Collection[str], now: datetime) -> Rows:
    """For each entity whose summary is not Graphiti's: that `summary`, and what holds."""
    return await query(_SENTENCES, ids=list(element_ids), now=now) if element_ids else []


async def entities_changed_by_time(query: Query, since: datetime, now: datetime) -> list[str]:
    """The element ids of those with a fact whose start or end, once in the future, has come."""
    return [row["element_id"] for row in await query(_CHANGED_BY_TIME, since=since, now=now)]


async def set_summaries(query: Query, summaries: Mapping[str, str]) -> None:
    await _each(query, _SET_SUMMARIES, rows=list(summaries.items()))


def _fixed(new: NewEdge, group: str) -> dict[str, Any]:
    return {
        "uuid": new.edge.uuid,
        "group_id": group,
        "name": new.edge.relation,
        "fact": new.edge.sentence,
        "source_node_uuid": new.edge.source,
        "target_node_uuid": new.edge.target,
        "created_at": new.edge.created_at,
        "reference_time": new.reference_time,
    }


def _state(edge: Edge) -> dict[str, Any]:
    changing = ("episodes", "valid_at", "invalid_at", "expired_at", "contradicted_by")
    of_format_1 = dict.fromkeys(("stated_invalid_at", "end_stated_by"))
    return (
        {key: vars(edge)[key] for key in changing}
        | of_format_1
        | {"outdated": edge.outdated or None}
    )


async def _each(query: Query, cypher: str, **parameters: list[Any]) -> Rows:
    return await query(cypher, **parameters) if any(parameters.values()) else []
