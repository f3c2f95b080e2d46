"""Finds the entities and facts that a new one may be. No lookup reads more than a bounded part."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gateway.graph import adoption, fact_search, statements
from gateway.graph.connection import Graph
from gateway.graph.values import moment, texts
from gateway.knowledge.likeness import Spelling
from gateway.knowledge.matching import Comparable
from gateway.knowledge.statements import Name, claim_key

# An entity with more facts is a hub, of which only the likeliest are read, through indexes.
HUB_FACTS = 100
MAX_INDEXED_DIMENSIONS = 4096  # Neo4j's limit
MAX_QUERY_WORDS = 8
_LOOKUPS_IN_A_QUERY = 25

_INDEXES = (
    "CREATE VECTOR INDEX gateway_entity_vectors IF NOT EXISTS FOR (n:Entity) ON n.name_embedding",
    fact_search.VECTOR_INDEX,
    "CREATE INDEX gateway_fact_timeline IF NOT EXISTS"
    " FOR ()-[r:RELATES_TO]-() ON (r.source_node_uuid, r.name, r.valid_at)",
    "CREATE INDEX gateway_fact_ends IF NOT EXISTS"
    " FOR ()-[r:RELATES_TO]-() ON (r.source_node_uuid, r.target_node_uuid)",
)
# Neo4j allows one vector index on a property, so the operator may have made ours under other names.
_INDEX_NAMES = """
SHOW VECTOR INDEXES YIELD name, labelsOrTypes, properties
RETURN name, labelsOrTypes[0] + '.' + properties[0] AS place
"""


def _cosine(stored: str) -> str:
    """Neo4j scales it to 0..1, and fails on vectors of different sizes."""
    similarity = f"vector.similarity.cosine({stored}, new.vector)"
    return f"coalesce(CASE WHEN size({stored}) = size(new.vector) THEN 2 * {similarity} - 1 END, 0)"


_ENTITIES = f"""
UNWIND $lookups AS new
CALL (new) {{
    CALL (new) {{
        MATCH (n:Entity {{name: new.name}}) USING INDEX n:Entity(name) RETURN n
        UNION
        MATCH (name:GatewayName {{plain: new.plain}}) WHERE NOT name.dormant
        WITH DISTINCT name.entity AS uuid MATCH (n:Entity {{uuid: uuid}}) RETURN n
        UNION
        UNWIND new.searches AS search
        CALL (search) {{
            CALL db.index.fulltext.queryNodes('node_name_and_summary', search, {{limit: 100}})
            YIELD node WHERE node.group_id = $group RETURN node LIMIT 12
        }}
        RETURN node AS n
        UNION
        WITH new WHERE size(new.vector) <= {MAX_INDEXED_DIMENSIONS}
        CALL db.index.vector.queryNodes($index, 20, new.vector) YIELD node
        WHERE node.group_id = $group RETURN node AS n LIMIT 5
    }}
    WITH n WHERE n.group_id = $group AND n.uuid IS NOT NULL AND n.name IS NOT NULL
    WITH n ORDER BY n.created_at, n.name, n.uuid
    RETURN collect({{
        uuid: n.uuid, name: n.name, summary: left(coalesce(n.summary, ''), 1000),
        cosine: {_cosine("n.name_embedding")}, created_at: n.created_at,
        is_spelt_so: EXISTS {{ (:GatewayName {{plain: new.plain, entity: n.uuid}}) }},
        outdated: NOT EXISTS {{ (n)<-[m:MENTIONS WHERE m.outdated IS NULL]-() }}
            AND EXISTS {{ (n)<-[:MENTIONS]-() }}
    }}) AS found
}}
RETURN found
"""
_COMPARABLE = f"""r {{
    .uuid, .valid_at, .invalid_at, .reference_time, .created_at, .episodes, sentence: r.fact,
    relation: coalesce(r.name, ''), source: startNode(r).uuid, target: endNode(r).uuid,
    cosine: {_cosine("r.fact_embedding")}
}}"""
_MAY_BE_SHOWN = """
r.uuid IS NOT NULL AND r.fact IS NOT NULL AND (r.outdated IS NULL OR r.fact IN $replaced)"""
_IN_TIME = """
        UNWIND new.sources AS source
        CALL (new, source) {{
            MATCH ()-[r:RELATES_TO]->() USING INDEX r:RELATES_TO(source_node_uuid, name, valid_at)
            WHERE r.source_node_uuid = source AND r.name = new.relation AND r.valid_at {0} new.at
            RETURN r ORDER BY r.source_node_uuid {1}, r.name {1}, r.valid_at {1} LIMIT 3
        }}
        RETURN r"""
_FACTS = f"""
UNWIND $lookups AS new
CALL (new) {{
    MATCH (n:Entity) WHERE n.uuid IN new.sources + new.targets
    RETURN collect(n) AS ends, max(COUNT {{ (n)-[:RELATES_TO]-() }}) > {HUB_FACTS} AS has_a_hub
}}
CALL (new, ends, has_a_hub) {{
    CALL (new, ends, has_a_hub) {{
        UNWIND ends AS n
        CALL (n) {{ MATCH (n)-[r:RELATES_TO]-() RETURN r LIMIT {HUB_FACTS} }}
        RETURN r
        UNION
        WITH new WHERE has_a_hub
        MATCH ()-[r:RELATES_TO]->() USING INDEX r:RELATES_TO(source_node_uuid, name, valid_at)
        WHERE r.source_node_uuid IN new.sources AND r.name = new.relation AND r.valid_at IS NOT NULL
        RETURN r LIMIT {HUB_FACTS}
        UNION
        WITH new WHERE has_a_hub
        MATCH ()-[r:RELATES_TO]->() USING INDEX r:RELATES_TO(source_node_uuid, target_node_uuid)
        WHERE r.source_node_uuid IN new.sources AND r.target_node_uuid IN new.targets
        RETURN r LIMIT {HUB_FACTS}
        UNION
        WITH new, ends WHERE has_a_hub AND size(new.vector) <= {MAX_INDEXED_DIMENSIONS}
        CALL db.index.vector.queryRelationships($index, 100, new.vector) YIELD relationship AS r
        WHERE startNode(r) IN ends OR endNode(r) IN ends
        RETURN r
    }}
    WITH r WHERE {_MAY_BE_SHOWN}
    WITH r ORDER BY {_cosine("r.fact_embedding")} DESC, r.fact, r.valid_at
    WITH collect(r) AS ranked
    // A well-known target must not crowd out the facts of its source.
    RETURN ranked[..20] + [r IN ranked[20..] WHERE startNode(r).uuid IN new.sources][..5] AS similar
}}
CALL (new) {{
    CALL (new) {{ {_IN_TIME.format("<=", "DESC")} UNION {_IN_TIME.format(">", "ASC")} }}
    WITH r WHERE {_MAY_BE_SHOWN}
    RETURN collect(r) AS around
}}
RETURN [r IN similar + [r IN around WHERE NOT r IN similar] | {_COMPARABLE}] AS found
"""

Vector = list[float]


@dataclass(frozen=True)
class FactLookup:
    sources: list[str]
    """The uuids of the entities that its source may be. So with `targets`."""
    relation: str
    targets: list[str]
    at: datetime | None
    vector: Vector


@dataclass(frozen=True)
class FoundEntity:
    uuid: str
    name: str
    summary: str
    cosine: float
    created_at: datetime | None
    is_spelt_so: bool
    """One of its other names is the one that was looked for."""
    outdated: bool
    """No note may mention it any more."""


class Candidates:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._indexes: dict[str, str] = {}

    async def prepare(self) -> None:
        for statement in _INDEXES:
            await self._graph.query(statement)
        self._indexes = {row["place"]: row["name"] for row in await self._graph.query(_INDEX_NAMES)}

    async def entities(
        self, group: str, names: Mapping[str, Vector]
    ) -> dict[str, list[FoundEntity]]:
        """For each name: those that share a word or initials with it, or are close in meaning."""
        lookups = [
            {"name": text, "plain": name.plain, "vector": names[text]}
            | {"searches": _searches(name, group)}
            for text, name in zip(names, map(Spelling.of, names), strict=True)
        ]
        index = self._indexes["Entity.name_embedding"]
        found = await self._each(_ENTITIES, lookups, group=group, index=index)
        return {
            text: [FoundEntity(**row | {"created_at": moment(row["created_at"])}) for row in rows]
            for text, rows in zip(names, found, strict=True)
        }

    async def names(self, group: str, entities: Collection[str]) -> dict[str, list[Name]]:
        """By uuid: the names that a derivation of each entity will meet."""
        names = {
            entity.uuid: [Name(group, text, origin=entity.uuid) for text in entity.spellings]
            for entity in await adoption.entities(self._graph.query, entities)
        }
        for stored in await statements.names(self._graph.query, group, entities=entities):
            if stored.is_live and stored.entity:
                names.setdefault(stored.entity, []).append(stored.name)
        return {uuid: sorted(own, key=lambda name: name.key) for uuid, own in names.items() if own}

    async def facts(
        self, group: str, wanted: Sequence[FactLookup], replaced: Iterable[str]
    ) -> list[dict[Comparable, float]]:
        """For each fact: the closest that share an entity with it, and their cosines.

        Of outdated facts, only the `replaced` are known to hold no text that was taken back.
        """
        lookups = [vars(lookup) for lookup in wanted]
        index = self._indexes["RELATES_TO.fact_embedding"]
        found = await self._each(_FACTS, lookups, index=index, replaced=list(replaced))
        return [{_comparable(group, row): row["cosine"] for row in rows} for rows in found]

    async def _each(self, cypher: str, lookups: Sequence[object], **parameters: Any) -> list[Any]:
        found = []
        for start in range(0, len(lookups), _LOOKUPS_IN_A_QUERY):
            some = lookups[start : start + _LOOKUPS_IN_A_QUERY]
            rows = await self._graph.query(cypher, lookups=some, **parameters)
            found += [row["found"] for row in rows]
        return found


def _searches(name: Spelling, group: str) -> list[str]:
    """Lucene queries. They hold nothing of the name but letters and digits."""
    words = name.words[:MAX_QUERY_WORDS]
    misspelt = [f"{word}~1" for word in words if word.isalpha() and 4 < len(word) < 30]
    searches = [" ".join([*(f'"{word}"' for word in words), *misspelt])]
    # Apart, or a crowd of longer names with a word in common would hide the short forms.
    searches.append(" ".join(f'"{short}"' for short in sorted(name.initials)))
    searches.append(" ".join(f"+{letter}*" for letter in name.acronym or ""))
    in_group = f' +group_id:"{group}"' if any(map(str.isalnum, group)) else ""
    return [f"+name:({search}){in_group}" for search in searches if search]


def _comparable(group: str, row: dict[str, Any]) -> Comparable:
    start, end = moment(row["valid_at"]), moment(row["invalid_at"])
    if not start and not end:  # Graphiti leaves some facts undated
        start = moment(row["reference_time"]) or moment(row["created_at"])
    return Comparable(
        claim_key(group, row["sentence"]),
        row["sentence"],
        row["relation"],
        frozenset([row["source"]]),
        frozenset([row["target"]]),
        start,
        end,
        frozenset(texts(row["episodes"])),
        row["uuid"],
        moment(row["created_at"]),
    )
