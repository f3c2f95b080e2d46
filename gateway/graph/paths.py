"""Finds the shortest chains of facts between entities."""

from typing import NamedTuple

from gateway.graph.facts import HELD_ON_THE_DAY, HOLDS, IN_ORDER, IS_CITED
from gateway.graph.surroundings import Scope

MOST_STEPS = 6
_MOST_WALKS = 2000  # two entities may share many facts, and each makes a walk of its own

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
AND all(r IN relationships(walk) WHERE {IS_CITED} AND {HELD_ON_THE_DAY})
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
    MATCH (a)-[r:RELATES_TO]-(b) WHERE {IS_CITED} AND {HELD_ON_THE_DAY}
    RETURN [r.uuid, {HOLDS}] ORDER BY {IN_ORDER} LIMIT $most
}} AS facts
"""
_COUNT = """
MATCH ()-[r:RELATES_TO]->() WHERE r.group_id = $group_id
WITH r LIMIT $most RETURN count(r) AS count
"""


class Chain(NamedTuple):
    entities: list[dict[str, str]]
    links: list[int]  # of each entity between its ends: how many facts lead to others


class Step(NamedTuple):
    fact: str
    holds: bool


async def shortest(
    scope: Scope, starts: list[str], ends: list[str], fewer_links_than: float, most: int
) -> list[Chain]:
    """Those through the least connected entities first."""
    asked = {"starts": starts, "ends": ends, "fewer_links_than": fewer_links_than, "most": most}
    return [Chain(**row) for row in await scope.query(_SHORTEST, **scope.parameters, **asked)]


async def between(
    scope: Scope, pairs: set[tuple[str, str]], most: int
) -> dict[tuple[str, str], list[Step]]:
    """The facts that join each pair, those that hold first."""
    rows = await scope.query(_BETWEEN, **scope.parameters, pairs=list(pairs), most=most)
    return {tuple(row["pair"]): [Step(*fact) for fact in row["facts"]] for row in rows}


async def count_facts(scope: Scope, group_id: str | None, most: int) -> int:
    [row] = await scope.query(_COUNT, group_id=group_id, most=most)
    return int(row["count"])
