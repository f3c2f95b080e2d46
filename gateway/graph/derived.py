"""Writes episodes, entities and facts in the shape that graphiti-core gives them.

What is dormant has another label or type, so that no query of Graphiti's or ours meets it.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, NamedTuple

from gateway.graph.adoption import Edge
from gateway.graph.connection import Query
from gateway.graph.values import Read, Write, moment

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
_HAS_EPISODE = "MATCH (e:Episodic {uuid: $uuid}) RETURN 1 LIMIT 1"
_LAST_ARRIVAL = """
MATCH (e:Episodic) WHERE e.created_at > datetime({epochSeconds: 0})
RETURN e.created_at AS at ORDER BY at DESC LIMIT 1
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
_BY_ID = "UNWIND {} AS id MATCH (n) WHERE elementId(n) = id"


@dataclass(frozen=True)
class NewEpisode:
    uuid: str
    name: str
    group_id: str
    source_description: str
    content: str
    valid_at: datetime
    created_at: datetime


class NewEdge(NamedTuple):
    edge: Edge
    source: str
    target: str
    twin: str | None
    """An edge with the same sentence, whose other properties it takes. These are element ids."""
    reference_time: datetime
    vector: Sequence[float] | None


# Episodes are given by their uuids.
create_episodes = Write[NewEpisode](
    "UNWIND $rows AS row CREATE (e:Episodic {source: 'text', entity_edges: []}) SET e += row",
    asdict,
)
delete_episodes = Read[str]("""
MATCH (e:Episodic) WHERE e.uuid IN $keys
WITH e, e.uuid AS uuid DETACH DELETE e RETURN collect(uuid) AS found
""")
# One for each episode and entity, since Graphiti's `remove_episode` counts them. Its `summary` is
# the sentence that 0.2 kept, and null while the entity has a summary that Graphiti wrote from it.
write_mentions = Write[str]("""
MATCH (e:Episodic) WHERE e.uuid IN $rows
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
""")
list_facts = Write[str]("""
MATCH (e:Episodic) WHERE e.uuid IN $rows
SET e.entity_edges = COLLECT {
    MATCH (e)-[:STATES]->(s) WHERE NOT s.dormant
    MATCH ()-[r:RELATES_TO {uuid: s.fact}]->() RETURN DISTINCT r.uuid
}
""")
# And sagas. Nothing brings back what they said, so this is only for text that is erased.
# It goes by the names, since a deleted note's episodes mention nothing.
blank_communities = Write[str]("""
MATCH (e:Episodic) WHERE e.uuid IN $rows
CALL (e) { MATCH (saga:Saga)-[:HAS_EPISODE]->(e) SET saga.summary = '' }
MATCH (e)-[:STATES]->(s)
MATCH (name:GatewayName) WHERE name.key IN [s.source, s.target]
WITH collect(DISTINCT name.entity) AS entities
MATCH (c:Community)-[:HAS_MEMBER]->(n) WHERE n.uuid IN entities SET c.name = '', c.summary = ''
""")
# Gives up what Graphiti's pipeline has said of entities with these episodes in sight.
disown_summaries = Write[str]("""
MATCH (e:Episodic) WHERE e.uuid IN $rows
MATCH (e)-[:MENTIONS]->(n:Entity)
WITH n, min(e.created_at) AS since
WITH n, since, [(n)<-[m:MENTIONS]-() WHERE m.summary IS NULL | m] AS by_graphiti
WHERE any(m IN by_graphiti WHERE coalesce(since <= startNode(m).created_at, true))
FOREACH (m IN by_graphiti | SET m.summary = '')
""")

# Entities are given by their element ids, which this returns with the uuids.
create_entities = Read[tuple[str, str]]("""
UNWIND $keys AS uuid
CREATE (n:Entity {uuid: uuid, group_id: $group, summary: '', labels: ['Entity'], created_at: $now})
RETURN collect([uuid, elementId(n)]) AS found
""")
name_entities = Write[dict[str, Any]]("""
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row.element_id
SET n.name = row.name REMOVE n.name_embedding
WITH n, row WHERE row.vector IS NOT NULL
CALL db.create.setNodeVectorProperty(n, 'name_embedding', row.vector)
""")
wake_entities = Write[str](f"{_BY_ID.format('$rows')} SET n:Entity REMOVE n:GatewayDormantEntity")
# A fact with no episode, which Graphiti's `add_triplet` writes, keeps its entities.
retire_entities = Write[str](f"""
{_BY_ID.format("$rows")} AND NOT EXISTS {{ (n)-[:MENTIONS|RELATES_TO]-() }}
SET n:GatewayDormantEntity, n.summary = '' REMOVE n:Entity
""")
delete_entities = Read[str](f"""
{_BY_ID.format("$keys")} AND NOT EXISTS {{ (n)-[:MENTIONS|RELATES_TO|DORMANT_FACT]-() }}
DETACH DELETE n RETURN collect(id) AS found
""")
_HOLDS = "coalesce(r.invalid_at > $now, true) AND r.outdated IS NULL AND r.fact IS :: STRING!"
_NEWEST_OF_A_HUB = f"""
        WITH n, is_a_hub WHERE is_a_hub
        MATCH ()-[r:RELATES_TO]->() WHERE r.{{0}} = n.uuid AND r.valid_at <= $now AND {_HOLDS}
        RETURN r ORDER BY r.{{0}} DESC, r.valid_at DESC LIMIT {_NEWEST_SENTENCES}"""
# Each entity whose summary is not Graphiti's, with that summary and the sentences that hold.
sentences_about = Read[tuple[str, str, list[str]]](f"""
{_BY_ID.format("$keys")} AND n:Entity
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
WITH n, facts + COLLECT {{
    UNWIND older AS m
    RETURN m.summary ORDER BY startNode(m).valid_at DESC, m.summary LIMIT {_NEWEST_SENTENCES}
}} AS newest_first
RETURN collect([elementId(n), n.summary, newest_first]) AS found
""")
set_summaries = Write[tuple[str, str]](
    "UNWIND $rows AS row MATCH (n) WHERE elementId(n) = row[0] SET n.summary = row[1]"
)
update_facts = Write[Edge](
    "UNWIND $rows AS row MATCH ()-[r]->() WHERE elementId(r) = row[0] SET r += row[1]",
    lambda edge: (edge.element_id, _state(edge)),
)
delete_facts = Write[Edge](
    "UNWIND $rows AS id MATCH ()-[r]->() WHERE elementId(r) = id DELETE r", lambda e: e.element_id
)


async def has_episode(query: Query, uuid: str) -> bool:
    return bool(await query(_HAS_EPISODE, uuid=uuid))


async def last_arrival(query: Query) -> datetime | None:
    return next((moment(row["at"]) for row in await query(_LAST_ARRIVAL)), None)


async def entities_changed_by_time(query: Query, since: datetime, now: datetime) -> list[str]:
    """The element ids of those with a fact whose start or end, once in the future, has come."""
    return [row["element_id"] for row in await query(_CHANGED_BY_TIME, since=since, now=now)]


async def create_facts(query: Query, group: str, edges: Collection[NewEdge]) -> None:
    def row(new: NewEdge) -> dict[str, Any]:
        fixed = {
            "uuid": new.edge.uuid,
            "group_id": group,
            "name": new.edge.relation,
            "fact": new.edge.sentence,
            "source_node_uuid": new.edge.source,
            "target_node_uuid": new.edge.target,
            "created_at": new.edge.created_at,
            "reference_time": new.reference_time,
        }
        return {**new._asdict(), "edge": None, "properties": fixed | _state(new.edge)}

    for dormant, kind in ((False, "RELATES_TO"), (True, "DORMANT_FACT")):
        own = (new for new in edges if new.edge.dormant is dormant)
        await Write(_CREATE_FACTS.format(type=kind), row)(query, own)


def _state(edge: Edge) -> dict[str, Any]:
    changing = ("episodes", "valid_at", "invalid_at", "expired_at", "contradicted_by")
    state = {key: vars(edge)[key] for key in changing} | {"outdated": edge.outdated or None}
    return state | dict.fromkeys(("stated_invalid_at", "end_stated_by"))  # format 1 had these
