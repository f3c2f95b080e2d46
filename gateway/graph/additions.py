"""Writes episodes with their entities and facts, in the shape that graphiti-core gives them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from gateway.failure import Failure, Kind
from gateway.graph.candidates import Edge, Vector
from gateway.graph.connection import Query
from gateway.graph.summaries import summary_of

# Far more than fit into a summary.
_NEWEST_SENTENCES = 200

_EXISTS = "MATCH (e:Episodic {uuid: $uuid}) RETURN e.uuid"
_CREATE_EPISODES = """
UNWIND $rows AS row CREATE (e:Episodic {source: 'text'}) SET e += row RETURN count(*) AS count
"""
_CREATE_ENTITIES = """
UNWIND $rows AS row
CREATE (n:Entity {uuid: row.uuid, name: row.name, group_id: row.episode.group_id, summary: '',
                  labels: ['Entity'], created_at: row.episode.created_at})
WITH n, row CALL db.create.setNodeVectorProperty(n, 'name_embedding', row.vector)
RETURN count(*) AS count
"""
_CREATE_MENTIONS = """
UNWIND $rows AS row
MATCH (e:Episodic {uuid: row.episode}) MATCH (n:Entity {uuid: row.entity})
CREATE (e)-[m:MENTIONS {uuid: randomUUID(), group_id: e.group_id, created_at: e.created_at}]->(n)
SET m += row {.name, .summary, .fact_uuids, .fact_sentences}
RETURN count(*) AS count
"""
_CREATE_FACTS = """
UNWIND $rows AS row
MATCH (source:Entity {uuid: row.source}) MATCH (target:Entity {uuid: row.target})
CREATE (source)-[r:RELATES_TO {
    uuid: row.uuid, name: row.relation, fact: row.sentence, episodes: [],
    source_node_uuid: row.source, target_node_uuid: row.target, group_id: row.episode.group_id,
    created_at: row.episode.created_at, reference_time: row.episode.valid_at
}]->(target)
WITH r, row CALL db.create.setRelationshipVectorProperty(r, 'fact_embedding', row.vector)
RETURN count(*) AS count
"""
_UPDATE_FACTS = """
UNWIND $rows AS row
MATCH ()-[r:RELATES_TO {uuid: row.uuid}]->()
SET r += row {.valid_at, .invalid_at, .stated_invalid_at, .end_stated_by, .contradicted_by},
    r.episodes = coalesce(r.episodes, []) + row.episodes,
    r.expired_at = coalesce(r.expired_at, row.expired_at)
RETURN count(*) AS count
"""
# A mention with no sentence is one of Graphiti's pipeline, whose summary is kept.
_SENTENCES = f"""
MATCH (n:Entity) WHERE n.uuid IN $uuids
  AND NOT EXISTS {{ (n)<-[m:MENTIONS]-() WHERE m.summary IS NULL }}
  AND (n.summary = '' OR COUNT {{ (n)<-[:MENTIONS]-() }} > $new_mentions[n.uuid])
RETURN n.uuid AS uuid, COLLECT {{
    MATCH (n)<-[m:MENTIONS]-(e) WHERE m.summary <> ''
    RETURN m.summary ORDER BY e.valid_at DESC, e.created_at DESC LIMIT {_NEWEST_SENTENCES}
}} AS newest_first
"""
_SET_SUMMARIES = """
UNWIND $rows AS row MATCH (n:Entity {uuid: row.uuid}) SET n.summary = row.summary
RETURN count(*) AS count
"""


@dataclass(eq=False)
class NewEpisode:
    uuid: str
    name: str
    group_id: str
    source_description: str
    content: str
    valid_at: datetime
    created_at: datetime


@dataclass
class NewEntity:
    uuid: str
    name: str
    vector: Vector
    episode: NewEpisode


@dataclass
class NewFact:
    edge: Edge
    vector: Vector
    episode: NewEpisode


@dataclass
class Mention:
    """What one episode says of one entity, in its own words, so that forgetting needs no LLM."""

    name: str
    summary: str
    facts: dict[str, str] = field(default_factory=dict)
    """The uuid and the wording of each fact whose source is this entity."""


@dataclass
class Additions:
    episodes: list[NewEpisode] = field(default_factory=list)
    entities: list[NewEntity] = field(default_factory=list)
    facts: list[NewFact] = field(default_factory=list)
    mentions: dict[tuple[str, str], Mention] = field(default_factory=dict)
    """By the uuids of episode and entity: Graphiti's `remove_episode` counts on just one."""
    touched: dict[str, Edge] = field(default_factory=dict)
    """Every fact that is new, stated again or ended."""


async def write(query: Query, additions: Additions, now: datetime) -> None:
    """Call this inside a transaction."""
    if not additions.episodes or await query(_EXISTS, uuid=additions.episodes[0].uuid):
        return  # the transaction is being repeated, although its commit went through

    async def for_each(cypher: str, rows: list[dict[str, Any]]) -> None:
        if rows and (await query(cypher, rows=rows))[0]["count"] < len(rows):
            raise Failure(Kind.BUSY, "An entity or fact was removed during the extraction.")

    facts_of: dict[str, list[str]] = {episode.uuid: [] for episode in additions.episodes}
    episodes_of: dict[str, list[str]] = {uuid: [] for uuid in additions.touched}
    new_mentions: dict[str, int] = {}
    mentions = []
    for (episode, entity), mention in additions.mentions.items():
        new_mentions[entity] = new_mentions.get(entity, 0) + 1
        facts_of[episode] += mention.facts
        for fact in mention.facts:
            episodes_of[fact].append(episode)
        own_words = {"name": mention.name, "summary": mention.summary}
        facts = {"fact_uuids": list(mention.facts), "fact_sentences": list(mention.facts.values())}
        mentions.append({"episode": episode, "entity": entity, **own_words, **facts})

    await for_each(
        _CREATE_EPISODES,
        [{**vars(e), "entity_edges": facts_of[e.uuid]} for e in additions.episodes],
    )
    await for_each(
        _CREATE_ENTITIES, [{**vars(n), "episode": _origin(n.episode)} for n in additions.entities]
    )
    await for_each(_CREATE_MENTIONS, mentions)
    await for_each(
        _CREATE_FACTS,
        [
            {**vars(f.edge), "vector": f.vector, "episode": _origin(f.episode)}
            for f in additions.facts
        ],
    )
    await for_each(
        _UPDATE_FACTS,
        [
            {
                **vars(edge),
                "episodes": episodes_of[uuid],
                "contradicted_by": list(edge.contradicted_by) or None,
                "expired_at": now if edge.is_expired else None,
            }
            for uuid, edge in additions.touched.items()
        ],
    )
    said = await query(_SENTENCES, uuids=list(new_mentions), new_mentions=new_mentions)
    await for_each(
        _SET_SUMMARIES,
        [{"uuid": row["uuid"], "summary": summary_of(row["newest_first"][::-1])} for row in said],
    )


def _origin(episode: NewEpisode) -> dict[str, Any]:
    return {key: vars(episode)[key] for key in ("group_id", "created_at", "valid_at")}
