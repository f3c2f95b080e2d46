"""Finds the facts that may answer a query. Each lookup filters before its limit, and is bounded."""

from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple

from gateway.graph.connection import Query
from gateway.graph.facts import HELD_ON_THE_DAY, HOLDS, IS_CITED, WITH_WANTED, Wanted

# The same for every page, or the pages would not fit together.
WORD_HITS = 100
NEAREST = 30
COMMON = 300  # a word is not counted further
_MOST_COMPARED = 600
_NEAREST_BEFORE_FILTERS = 300
_READ_OF_AN_ENTITY = 150
_KEPT_OF_AN_ENTITY = 30

# The facts stay as Graphiti stores them, since the graph may be another service's.
INDEXES = (
    "CREATE FULLTEXT INDEX gateway_fact_words IF NOT EXISTS FOR ()-[r:RELATES_TO]-()"
    " ON EACH [r.fact] OPTIONS {indexConfig: {`fulltext.analyzer`: 'standard-folding'}}",
)
VECTOR_INDEX = (
    "CREATE VECTOR INDEX gateway_fact_vectors IF NOT EXISTS"
    " FOR ()-[r:RELATES_TO]-() ON r.fact_embedding"
)
# Neo4j allows one vector index on a property, so the operator may have made it under another name.
_VECTOR_INDEX_NAME = """
SHOW VECTOR INDEXES YIELD name, state, labelsOrTypes, properties
WHERE labelsOrTypes = ['RELATES_TO'] AND properties = ['fact_embedding'] AND state = 'ONLINE'
RETURN name
"""
_COUNTS = f"""
RETURN COUNT {{ ()-[:RELATES_TO]->() }} AS facts, [words IN $each | COUNT {{
    CALL db.index.fulltext.queryRelationships('gateway_fact_words', words, {{limit: {COMMON}}})
    YIELD score RETURN score
}}] AS counts
"""
_IS_WANTED = f"{IS_CITED} AND ($group_id IS NULL OR r.group_id = $group_id) AND {HELD_ON_THE_DAY}"
_COSINE = """CASE WHEN size(r.fact_embedding) = size($vector)
    THEN 2 * vector.similarity.cosine(r.fact_embedding, $vector) - 1 END"""
# As one row, which the driver reads many times faster than one for each.
_AS_CANDIDATES = f"""
WITH r WHERE r.uuid IS NOT NULL AND r.fact IS :: STRING NOT NULL
RETURN collect([r.uuid, r.fact, startNode(r).uuid, endNode(r).uuid, {HOLDS}, {_COSINE}]) AS found
"""
_BY_WORDS = f"""{WITH_WANTED}
CALL db.index.fulltext.queryRelationships('gateway_fact_words', $words) YIELD relationship AS r
WHERE {_IS_WANTED}
WITH r LIMIT $most
{_AS_CANDIDATES}
"""
_BY_VECTOR = f"""{WITH_WANTED}
CALL db.index.vector.queryRelationships($index, 2 * $most, $vector) YIELD relationship AS r
WHERE {_IS_WANTED}
WITH r LIMIT $most
{_AS_CANDIDATES}
"""
# The index cannot filter. A small scope is read whole, and a large one is among the nearest.
_BY_VECTOR_IN_SCOPE = f"""{WITH_WANTED}
WITH wanted, COLLECT {{
    CALL (wanted) {{
        UNWIND wanted AS uuid MATCH (e:Episodic {{uuid: uuid}}) RETURN e
        UNION ALL
        WITH wanted WHERE wanted IS NULL MATCH (e:Episodic {{group_id: $group_id}}) RETURN e
    }}
    UNWIND e.entity_edges AS uuid RETURN uuid LIMIT {_MOST_COMPARED}
}} AS some
WITH wanted, some, size(some) < {_MOST_COMPARED} AS is_small
CALL (wanted, some, is_small) {{
    UNWIND CASE WHEN is_small THEN some END AS uuid
    MATCH ()-[r:RELATES_TO {{uuid: uuid}}]->() RETURN r
    UNION
    WITH wanted WHERE wanted IS NULL OR NOT is_small
    CALL db.index.vector.queryRelationships($index, {_NEAREST_BEFORE_FILTERS}, $vector)
    YIELD relationship RETURN relationship AS r
}}
WITH r WHERE {_IS_WANTED}
WITH r, {_COSINE} AS cosine WHERE cosine IS NOT NULL
WITH r ORDER BY cosine DESC LIMIT $most
{_AS_CANDIDATES}
"""
_OF_ENTITIES = f"""{WITH_WANTED}
MATCH (n:Entity) WHERE n.uuid IN $uuids
CALL (n, wanted) {{
    MATCH (n)-[r:RELATES_TO]-() WHERE {_IS_WANTED}
    WITH r LIMIT {_READ_OF_AN_ENTITY}
    RETURN r ORDER BY coalesce({_COSINE}, 0) DESC, {HOLDS} DESC LIMIT {_KEPT_OF_AN_ENTITY}
}}
{_AS_CANDIDATES}
"""
# Graphiti's own pipeline records no successor, but ends a fact at the moment when that begins.
_SUCCESSORS = f"""{WITH_WANTED}
UNWIND $uuids AS uuid
MATCH (a)-[old:RELATES_TO {{uuid: uuid}}]->(b)
CALL (a, b, old, wanted) {{
    CALL (a, b, old) {{
        UNWIND old.contradicted_by AS next
        MATCH ()-[r:RELATES_TO {{uuid: next}}]->() RETURN r
        UNION
        WITH old WHERE old.contradicted_by IS NULL AND old.expired_at IS NOT NULL
        UNWIND [a, b] AS n
        CALL (n) {{ MATCH (n)-[r:RELATES_TO]-() RETURN r LIMIT {_READ_OF_AN_ENTITY} }}
        WITH r WHERE r.valid_at = old.invalid_at AND r <> old
        RETURN r ORDER BY r.name = old.name DESC LIMIT 1
    }}
    WITH r WHERE {_IS_WANTED}
    {_AS_CANDIDATES}
}}
RETURN uuid, found
"""


class Candidate(NamedTuple):
    uuid: str
    sentence: str
    source: str
    target: str
    holds: bool
    cosine: float | None


async def vector_index(query: Query) -> str | None:
    """Its name, once it is built."""
    return next((row["name"] for row in await query(_VECTOR_INDEX_NAME)), None)


async def count(query: Query, each: list[str]) -> tuple[int, list[int]]:
    """How many facts there are, and how many each Lucene query finds."""
    [row] = await query(_COUNTS, each=each)
    return row["facts"], row["counts"]


class Lookup:
    """Finds candidates among the facts that one search may show."""

    def __init__(self, query: Query, *, episodes: Wanted, **scope: Any) -> None:
        """`scope` is the `group_id`, the query's `vector`, and the parameters of its moment."""
        self._query = partial(query, episodes=episodes, **scope)
        self._is_filtered = episodes is not None

    async def by_words(self, words: str) -> list[Candidate]:
        """`words` is a Lucene query."""
        return await self._find(_BY_WORDS, words=words, most=WORD_HITS)

    async def by_vector(self, index: str) -> list[Candidate]:
        if not self._is_filtered:
            found = await self._find(_BY_VECTOR, index=index, most=NEAREST)
            if len(found) >= NEAREST // 2:
                return found
        return await self._find(_BY_VECTOR_IN_SCOPE, index=index, most=NEAREST)

    async def of_entities(self, uuids: Collection[str]) -> list[Candidate]:
        return await self._find(_OF_ENTITIES, uuids=list(uuids)) if uuids else []

    async def successors(self, uuids: list[str]) -> dict[str, list[Candidate]]:
        """For each of these facts, those that ended it."""
        rows = await self._query(_SUCCESSORS, uuids=uuids)
        return {row["uuid"]: list(map(Candidate._make, row["found"])) for row in rows}

    async def _find(self, cypher: str, **more: Any) -> list[Candidate]:
        [row] = await self._query(cypher, **more)
        return list(map(Candidate._make, row["found"]))
