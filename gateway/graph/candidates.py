"""Finds the entities and facts that a new one may be. No lookup reads more than a bounded part."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gateway.graph.connection import Graph

# An entity with more facts is a hub, of which only the likeliest are read, through indexes.
HUB_FACTS = 100
MAX_INDEXED_DIMENSIONS = 4096  # Neo4j's limit
MAX_QUERY_WORDS = 8
_LOOKUPS_IN_A_QUERY = 25

_INDEXES = (
    "CREATE VECTOR INDEX gateway_entity_vectors IF NOT EXISTS FOR (n:Entity) ON n.name_embedding",
    "CREATE VECTOR INDEX gateway_fact_vectors IF NOT EXISTS"
    " FOR ()-[r:RELATES_TO]-() ON r.fact_embedding",
    "CREATE INDEX gateway_fact_relation IF NOT EXISTS"
    " FOR ()-[r:RELATES_TO]-() ON (r.source_node_uuid, r.name)",
    "CREATE INDEX gateway_fact_ends IF NOT EXISTS"
    " FOR ()-[r:RELATES_TO]-() ON (r.source_node_uuid, r.target_node_uuid)",
)
# Neo4j allows one vector index on a property, so the operator may have made ours under other names.
_INDEX_NAMES = """
SHOW VECTOR INDEXES YIELD name, labelsOrTypes, properties
RETURN name, labelsOrTypes[0] + '.' + properties[0] AS place
"""
_DIMENSIONS = """
MATCH (n:Entity {group_id: $group}) WHERE n.name_embedding IS NOT NULL
RETURN size(n.name_embedding) AS dimensions LIMIT 1
"""
# Entities that still have the name which lean extraction embedded when it created them.
_EMBEDDED_NAMES = """
MATCH ()-[m:MENTIONS {group_id: $group}]->(n:Entity) WITH m, n LIMIT 20
WITH m, n WHERE m.name = n.name AND m.created_at = n.created_at AND n.name_embedding IS NOT NULL
RETURN DISTINCT n.name AS name, n.name_embedding AS vector LIMIT 3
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
        cosine: {_cosine("n.name_embedding")}
    }}) AS found
}}
RETURN found
"""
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
        MATCH ()-[r:RELATES_TO]->() USING INDEX r:RELATES_TO(source_node_uuid, name)
        WHERE r.source_node_uuid IN new.sources AND r.name = new.relation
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
    WITH r WHERE r.uuid IS NOT NULL AND r.fact IS NOT NULL
    WITH r, {_cosine("r.fact_embedding")} AS cosine
    ORDER BY cosine DESC, r.fact, r.valid_at LIMIT 20
    RETURN collect(r {{
        cosine, .uuid, .valid_at, .invalid_at, .reference_time, .created_at, .stated_invalid_at,
        .contradicted_by, .end_stated_by, .expired_at, sentence: r.fact,
        relation: coalesce(r.name, ''), source: startNode(r).uuid, target: endNode(r).uuid
    }}) AS found
}}
RETURN found
"""

Vector = list[float]


@dataclass(frozen=True)
class NameLookup:
    name: str
    words: Sequence[str]
    """Letters and digits only, in lower case. So are `initials` and `acronym`."""
    initials: Sequence[str]
    acronym: str | None
    vector: Vector


@dataclass(frozen=True)
class FactLookup:
    sources: list[str]
    """The uuids of the entities that its source may be. So with `targets`."""
    relation: str
    targets: list[str]
    vector: Vector


@dataclass(frozen=True)
class FoundEntity:
    uuid: str
    name: str
    summary: str
    cosine: float


@dataclass(eq=False)
class Edge:
    """A fact in the graph, or on its way there."""

    uuid: str
    source: str
    relation: str
    target: str
    sentence: str
    valid_at: datetime | None
    invalid_at: datetime | None
    stated_invalid_at: str | None = None
    end_stated_by: str | None = None
    """The episode that gave the end, if that was not the first to state the fact."""
    contradicted_by: tuple[str, ...] = ()
    is_expired: bool = False


class Candidates:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._indexes: dict[str, str] = {}

    async def prepare(self) -> None:
        for statement in _INDEXES:
            await self._graph.query(statement)
        self._indexes = {row["place"]: row["name"] for row in await self._graph.query(_INDEX_NAMES)}

    async def dimensions(self, group: str) -> int | None:
        rows = await self._graph.query(_DIMENSIONS, group=group)
        return rows[0]["dimensions"] if rows else None

    async def embedded_names(self, group: str) -> dict[str, Vector]:
        rows = await self._graph.query(_EMBEDDED_NAMES, group=group)
        return {row["name"]: row["vector"] for row in rows}

    async def entities(self, group: str, names: Sequence[NameLookup]) -> list[list[FoundEntity]]:
        """For each name: those that share a word or initials with it, or are close in meaning."""
        lookups = [
            {"name": name.name, "vector": name.vector, "searches": _searches(name, group)}
            for name in names
        ]
        index = self._indexes["Entity.name_embedding"]
        found = await self._each(_ENTITIES, lookups, group=group, index=index)
        return [[FoundEntity(**row) for row in rows] for rows in found]

    async def facts(self, wanted: Sequence[FactLookup]) -> list[list[tuple[Edge, float]]]:
        """For each fact: the closest that share an entity with it, and their cosines."""
        lookups = [vars(lookup) for lookup in wanted]
        found = await self._each(_FACTS, lookups, index=self._indexes["RELATES_TO.fact_embedding"])
        return [[(_edge(row), row["cosine"]) for row in rows] for rows in found]

    async def _each(self, cypher: str, lookups: Sequence[object], **parameters: str) -> list[Any]:
        found = []
        for start in range(0, len(lookups), _LOOKUPS_IN_A_QUERY):
            some = lookups[start : start + _LOOKUPS_IN_A_QUERY]
            rows = await self._graph.query(cypher, lookups=some, **parameters)
            found += [row["found"] for row in rows]
        return found


def _searches(name: NameLookup, group: str) -> list[str]:
    """Lucene queries. They hold nothing of the name but letters and digits."""
    words = name.words[:MAX_QUERY_WORDS]
    misspelt = [f"{word}~1" for word in words if word.isalpha() and 4 < len(word) < 30]
    searches = [" ".join([*(f'"{word}"' for word in words), *misspelt])]
    # Apart, or a crowd of longer names with a word in common would hide the short forms.
    searches.append(" ".join(f'"{short}"' for short in name.initials))
    searches.append(" ".join(f"+{letter}*" for letter in name.acronym or ""))
    in_group = f' +group_id:"{group}"' if any(map(str.isalnum, group)) else ""
    return [f"+name:({search}){in_group}" for search in searches if search]


def _edge(row: dict[str, Any]) -> Edge:
    start, end = _moment(row["valid_at"]), _moment(row["invalid_at"])
    if not start and not end:  # Graphiti leaves some facts undated
        start = _moment(row["reference_time"]) or _moment(row["created_at"])
    # An end that Graphiti's pipeline set has to outlast the forgetting of a later contradiction.
    inherited = end.isoformat() if end and not row["contradicted_by"] else None
    return Edge(
        **{field: row[field] for field in ("uuid", "source", "relation", "target", "sentence")},
        valid_at=start,
        invalid_at=end,
        stated_invalid_at=row["stated_invalid_at"] or inherited,
        end_stated_by=row["end_stated_by"],
        contradicted_by=tuple(row["contradicted_by"] or ()),
        is_expired=row["expired_at"] is not None,
    )


def _moment(value: Any) -> datetime | None:
    return value.to_native() if getattr(value, "tzinfo", None) else None
