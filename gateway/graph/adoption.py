"""Reads Graphiti's own graph, and adopts what release 0.2 or Graphiti's pipeline wrote into it.

An adopted episode gets statements with no quotes. They say what the graph says, so that deriving
them changes nothing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, NamedTuple

from gateway.graph import statements
from gateway.graph.connection import Query
from gateway.graph.values import Read, Write, moment, texts
from gateway.knowledge.statements import Name, Outcome, Statement, Verdict, claim_key
from shared.keys import digest

UNDATED = datetime(1970, 1, 1, tzinfo=UTC)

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
    MATCH ()-[r:RELATES_TO]->() WHERE r.uuid IN $keys RETURN r
    UNION
    MATCH ()-[r:DORMANT_FACT]->() WHERE r.uuid IN $keys RETURN r
}}
RETURN collect({_EDGE}) AS found
"""
# A span, because one moment in two spellings of its zone is not equal to itself.
_IS_AT = "> at - duration('PT0.001S') AND {0} < at + duration('PT0.001S')"
_ENDING_AT = f"""
UNWIND $keys AS at
MATCH ()-[r:RELATES_TO]->() WHERE r.invalid_at {_IS_AT.format("r.invalid_at")}
WITH r WHERE coalesce(r.group_id, '') = $group AND r.uuid IS NOT NULL
RETURN collect({_EDGE}) AS found
"""
# An episode of Graphiti's pipeline lists the facts that it ended, unless they arrived after it.
_BEGINNING_AS_IT_ENDS = f"""
UNWIND $keys AS ended
WITH ended, ended.at AS at
MATCH ()-[r:RELATES_TO]->() WHERE r.valid_at {_IS_AT.format("r.valid_at")}
WITH ended, r WHERE r.uuid <> ended.uuid AND coalesce(r.group_id, '') = $group
WITH ended, r, EXISTS {{
    MATCH (e:Episodic) WHERE e.uuid IN r.episodes
    AND ended.uuid IN e.entity_edges AND NOT e.uuid IN ended.episodes
}} AS is_listed
WHERE is_listed OR startNode(r).uuid IN ended.ends OR endNode(r).uuid IN ended.ends
RETURN collect([ended.uuid, r.uuid, is_listed]) AS found
"""
_ENTITIES = """
CALL () {
    MATCH (n:Entity) WHERE n.uuid IN $keys RETURN n
    UNION
    MATCH (n:GatewayDormantEntity) WHERE n.uuid IN $keys RETURN n
}
WITH n, coalesce(toStringOrNull(n.name), '') AS name
WITH n, name, COLLECT {
    MATCH (n)<-[m:MENTIONS]-() WHERE m.derived IS NULL
    RETURN DISTINCT coalesce(toStringOrNull(m.name), name)
} + COLLECT {
    WITH n WHERE NOT EXISTS { (n)<-[:MENTIONS]-() } // as Graphiti's `add_triplet` leaves it
    AND NOT EXISTS { (:GatewayName {entity: n.uuid}) } RETURN name
} AS spellings
RETURN collect([elementId(n), n.uuid, name, NOT n:Entity, spellings]) AS found
"""
_ENTITIES_CALLED = """
MATCH (n:Entity {group_id: $group}) WHERE toLower(toStringOrNull(n.name)) IN $keys
AND n.uuid IS NOT NULL RETURN collect([n.uuid, n.name]) AS found
"""
episodes_about = Read[str]("""
MATCH (n:Entity) WHERE n.uuid IN $keys
CALL (n) {
    MATCH (n)<-[m:MENTIONS]-(e:Episodic) WHERE m.derived IS NULL RETURN e.uuid AS uuid
    UNION
    MATCH (n)-[r:RELATES_TO]-() UNWIND r.episodes AS uuid RETURN uuid
}
RETURN collect(DISTINCT uuid) AS found
""")
# What another service stored with no uuid is known by its element id.
give_uuids = Write[str]("""
UNWIND $rows AS id MATCH (e) WHERE elementId(e) = id AND e:Episodic AND e.uuid IS NULL
SET e.uuid = id
""")
_place_names = Write[str]("""
MATCH (n:GatewayName) WHERE n.key IN $rows AND n.entity IS NULL
SET n.entity = n.origin, n.dormant = false
""")
# Their mentions count as derived from now on.
_PLAIN_EPISODES = """
MATCH (e:Episodic) WHERE e.uuid IN $keys AND NOT EXISTS { (:GatewayReading {episode: e.uuid}) }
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
RETURN collect([e.uuid, coalesce(toStringOrNull(e.group_id), ''), e.valid_at, mentions]) AS found
"""
_CITED_EDGES = f"""
MATCH (n:Entity) WHERE n.uuid IN $entities
MATCH (n)-[r:RELATES_TO]-() WHERE any(uuid IN r.episodes WHERE uuid IN $uuids)
WITH DISTINCT r, startNode(r) AS source, endNode(r) AS target
FOREACH (x IN [source, target] | SET x.uuid = coalesce(x.uuid, elementId(x)))
SET r.uuid = coalesce(r.uuid, elementId(r))
RETURN {_EDGE} AS edge, r.stated_invalid_at AS stated_invalid_at, r.end_stated_by AS end_stated_by,
    [x IN [source, target] | coalesce(toStringOrNull(x.name), '')] AS end_names,
    EXISTS {{ MATCH (e:Episodic) WHERE e.uuid IN r.episodes AND e.valid_at = r.valid_at }}
    AS starts_with_an_episode
"""


@dataclass(frozen=True)
class Edge:
    """A fact as the graph has it."""

    element_id: str
    uuid: str
    source: str
    target: str
    relation: str
    sentence: str
    episodes: tuple[str, ...]
    valid_at: datetime | None
    invalid_at: datetime | None
    created_at: datetime | None
    expired_at: datetime | None
    contradicted_by: tuple[str, ...] | None
    outdated: bool
    dormant: bool
    derived_ends: tuple[datetime, ...] = ()
    """The ends that its statements were last derived with."""

    @property
    def has_a_foreign_end(self) -> bool:
        return self.invalid_at is not None and self.invalid_at not in self.derived_ends

    def is_fixed_like(self, other: "Edge") -> bool:
        """Whether it can become the other in place."""
        fixed = attrgetter("source", "target", "relation", "sentence", "dormant")
        return bool(fixed(self) == fixed(other))

    def differs_in_state_from(self, other: "Edge") -> bool:
        state = attrgetter("episodes", "valid_at", "invalid_at", "contradicted_by", "outdated")
        return bool(state(self) != state(other))


class StoredEntity(NamedTuple):
    element_id: str
    uuid: str
    name: str
    dormant: bool
    spellings: list[str]
    """In the episodes that have no statements."""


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


edges = Read(_EDGES, _edge)
edges_ending_at = Read(_ENDING_AT, _edge)
entities = Read(_ENTITIES, StoredEntity._make)


async def likely_enders(query: Query, group: str, ended: Iterable[Edge]) -> dict[str, list[str]]:
    """Graphiti's pipeline does not record what ended a fact, but ends it as the other begins."""
    rows = [
        {"uuid": e.uuid, "at": e.invalid_at, "ends": [e.source, e.target], "episodes": e.episodes}
        for e in ended
    ]
    listed, others = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for uuid, ender, is_listed in await Read[Any](_BEGINNING_AS_IT_ENDS)(query, rows, group=group):
        (listed if is_listed else others)[uuid].append(ender)
    return {**others, **listed}


async def entities_called(query: Query, group: str, names: Collection[str]) -> Mapping[str, str]:
    """Their names, by uuid."""
    wanted = [name.lower().strip() for name in names]
    return dict(await Read[tuple[str, str]](_ENTITIES_CALLED)(query, wanted, group=group))


async def adopt(query: Query, uuids: Iterable[str]) -> bool:
    """Give statements to those of the episodes that have none. Returns whether there were any."""
    found = await Read(_PLAIN_EPISODES, lambda row: _PlainEpisode(*row))(query, uuids)
    if not (episodes := {episode.uuid: episode for episode in found}):
        return False
    said = [statement for episode in found for statement in episode.mentioning()]
    same, mentioned = set(), list({statement.source.origin for statement in said})
    for row in await query(_CITED_EDGES, entities=mentioned, uuids=list(episodes)):
        edge = _edge(row["edge"])
        for uuid in episodes.keys() & edge.episodes:
            said.append(own := episodes[uuid].stating(edge, row))
            if own.claim and own.claim != (key := claim_key(own.group, edge.sentence)):
                same.add(Verdict.on(own.claim, key, Outcome.SAME))
    await statements.put(query, said)
    await statements.place(query, said)
    await statements.put_readings(query, dict.fromkeys(episodes))
    await statements.put_verdicts(query, same)
    await _place_names(query, {name.key for statement in said for name in statement.ends})
    return True


class _PlainEpisode:
    """One that has no statements yet."""

    def __init__(self, uuid: str, group: str, valid_at: Any, mentions: list[Any]) -> None:
        self.uuid, self._group, self._mentions = uuid, group, mentions
        self._dated = moment(valid_at) or UNDATED
        self._spellings = {mention["entity"]: mention["name"] for mention in mentions}
        self._wordings: dict[str, str] = {}  # its own sentence for each fact, which only 0.2 kept
        for mention in mentions:
            self._wordings |= zip(
                texts(mention["facts"]), texts(mention["sentences"]), strict=False
            )

    def mentioning(self) -> Iterator[Statement]:
        for mention in self._mentions:
            name = self._name(mention["entity"], mention["name"])
            yield self._statement(mention["entity"], source=name, sentence=mention["summary"])

    def stating(self, edge: Edge, row: Mapping[str, Any]) -> Statement:
        """`row` has what else `_CITED_EDGES` tells of the fact."""
        source, target = map(self._name, (edge.source, edge.target), row["end_names"])
        start, end, stated_end = edge.valid_at, edge.invalid_at, moment(row["stated_invalid_at"])
        holds_on_its_day = start and start <= self._dated and (not end or self._dated < end)
        gave_the_end = self.uuid == (row["end_stated_by"] or edge.episodes[0])
        is_end_stated = stated_end == end and not edge.contradicted_by
        return self._statement(
            edge.uuid,
            source=source,
            target=target if edge.target != edge.source else None,
            relation=edge.relation,
            sentence=self._wordings.get(edge.uuid, edge.sentence),
            valid_at=None if row["starts_with_an_episode"] and holds_on_its_day else start,
            invalid_at=stated_end if gave_the_end else None,
            fact=edge.uuid,
            until=stated_end.isoformat() if stated_end and is_end_stated else None,
        )

    def _name(self, entity: str, called: str) -> Name:
        return Name(self._group, self._spellings.get(entity, called), origin=entity)

    def _statement(self, about: str, **fields: Any) -> Statement:
        return Statement(digest(self.uuid, about)[:32], self.uuid, self._dated, **fields)
