"""Finds the shortest chains of facts between entities."""

from typing import NamedTuple

from gateway.graph.facts import HELD_ON_THE_DAY, HOLDS, IN_ORDER
from gateway.graph.surroundings import HAS_THE_NAME, ITS_FACTS, Scope

MOST_STEPS = 6
_MOST_WALKS = 2000  # two entities may share many facts, and each makes a walk of its own
_READ_FOR_NAMES, _MOST_NAMED = 100, 5

# The facts of `n` that lead to another entity. Neo4j knows each degree without counting, and a
# value, which is an edge to `n` itself, is in all three once.
_LINKS = """(2 * COUNT { (n)-[:RELATES_TO]-() }
    - COUNT { (n)-[:RELATES_TO]->() } - COUNT { (n)<-[:RELATES_TO]-() })"""
_SHORTEST = f"""
MATCH (a:Entity) WHERE a.uuid IN $starts
MATCH (b:Entity) WHERE b.uuid IN $ends AND a <> b
WITH a, b
MATCH walk = allShortestPaths((a)-[:RELATES_TO*..{MOST_STEPS}]-(b))
WHERE all(n IN nodes(walk) WHERE n = a OR n = b OR {_LINKS} < $fewer_links_than)
AND all(r IN relationships(walk) WHERE {HELD_ON_THE_DAY})
WITH nodes(walk) AS entities LIMIT {_MOST_WALKS}
WITH DISTINCT entities
WITH entities, [n IN entities[1..-1] | {_LINKS}] AS links
ORDER BY size(links), reduce(ways = 1.0, count IN links | ways * count) LIMIT $most
RETURN [n IN entities | n {{.uuid, .name}}] AS entities, links
"""
_BETWEEN = f"""
UNWIND $pairs AS pair
MATCH (a:Entity {{uuid: pair[0]}}) MATCH (b:Entity {{uuid: pair[1]}})
RETURN pair, COLLECT {{
    MATCH (a)-[r:RELATES_TO]-(b) WHERE {HELD_ON_THE_DAY}
    RETURN [r.uuid, {HOLDS}] ORDER BY {IN_ORDER} LIMIT $most
}} AS facts
"""
# The sentence of `r` as a Lucene query for any of its words. That may not be blank.
_ITS_WORDS = r"""'x ' + reduce(
    words = toLower(left(r.fact, 1000)), mark IN split('+-&|!(){}[]^"~*?:/\\', '')
    | replace(words, mark, ' '))"""
# The entities `other` of the fact `r`: its ends, and those that it names.
_ITS_ENTITIES = rf"""CALL (r) {{
    UNWIND [startNode(r), endNode(r)] AS other RETURN other
    UNION
    CALL (r) {{
        UNWIND r.episodes AS uuid
        MATCH (:Episodic {{uuid: uuid}})-[m:MENTIONS]->(other:Entity)
        RETURN other, coalesce(m.name, other.name) AS name
        UNION
        CALL db.index.fulltext.queryNodes('gateway_entity_names', {_ITS_WORDS}, {{limit: 40}})
        YIELD node WHERE node:Entity AND node.group_id = r.group_id
        WITH collect(node) AS found UNWIND found AS other
        WITH found, other WHERE single(one IN found WHERE one.name CONTAINS other.name)
        RETURN other, other.name AS name
    }}
    WITH other, name WHERE {HAS_THE_NAME}
    WITH other, name WHERE NOT name IN [startNode(r).name, endNode(r).name]
    AND r.fact =~ '(?siu).*(?<!\\w)\\Q' + replace(name, '\\', ' ') + '\\Es?(?![\\w+#]).*'
    RETURN other
}}"""
_BY_NAME = f"""
MATCH (n:Entity) WHERE n.uuid IN $uuids {ITS_FACTS}
WITH n, r WHERE {HELD_ON_THE_DAY}
WITH n, r, n IN [startNode(r), endNode(r)] AS is_an_end ORDER BY is_an_end LIMIT {_READ_FOR_NAMES}
{_ITS_ENTITIES}
WITH n, r, other WHERE other <> n AND NOT (is_an_end AND other IN [startNode(r), endNode(r)])
WITH n AS own, r, other AS n ORDER BY {IN_ORDER}
WITH own, n, collect([r.uuid, {HOLDS}])[0] AS step
RETURN [own {{.uuid, .name}}, n {{.uuid, .name}}] AS entities, step, {_LINKS} AS links
ORDER BY n.uuid IN $wanted DESC, links, n.uuid LIMIT {_MOST_NAMED}
"""
_COUNT = """
MATCH ()-[r:RELATES_TO]->() WHERE r.group_id = $group_id
WITH r LIMIT $most RETURN count(r) AS count
"""


class Step(NamedTuple):
    fact: str
    holds: bool


class Path(NamedTuple):
    entities: list[dict[str, str]]
    steps: list[Step]
    busiest: int = 0  # the most links of an entity between its ends


async def by_name(scope: Scope, uuids: list[str], wanted: list[str]) -> list[Path]:
    """Single steps along a fact that names one of the two, and does not have it as an end.

    Those to a `wanted` entity come first, and then those to the least connected.
    """
    rows = await scope.rows(_BY_NAME, uuids=uuids, wanted=wanted)
    return [Path(row["entities"], [Step(*row["step"])], row["links"]) for row in rows]


async def shortest(
    scope: Scope, starts: list[str], ends: list[str], fewer_links_than: float, most: int
) -> list[Path]:
    """Without their steps. Those through the least connected entities come first."""
    asked = {"starts": starts, "ends": ends, "fewer_links_than": fewer_links_than, "most": most}
    rows = await scope.rows(_SHORTEST, **asked)
    return [Path(row["entities"], [], max(row["links"], default=0)) for row in rows]


async def between(
    scope: Scope, pairs: set[tuple[str, str]], most: int
) -> dict[tuple[str, str], list[Step]]:
    """The facts that join each pair, those that hold first."""
    rows = await scope.rows(_BETWEEN, pairs=list(pairs), most=most)
    return {tuple(row["pair"]): [Step(*fact) for fact in row["facts"]] for row in rows}


async def count_facts(scope: Scope, group_id: str | None, most: int) -> int:
    [row] = await scope.query(_COUNT, group_id=group_id, most=most)
    return int(row["count"])
