"""Lists what surrounds an entity or a note. Neo4j sorts, and only one page of it is sent."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from gateway.graph.connection import Query, Rows
from gateway.graph.entities import IN_GROUP
from gateway.graph.facts import HELD_ON_THE_DAY, HOLDS, IN_ORDER, IS_CITED, WITH_WANTED, Wanted
from gateway.graph.passages import PLACE

# Ends a query whose sorted rows are named `item`.
_ONE_PAGE = "WITH collect(item) AS items RETURN size(items) AS total, items[$start..$stop] AS items"
# Whether the sentence of `r` has the `name`. A single word must match in case: Will is not "will".
HAS_THE_NAME = """(r.fact CONTAINS name
    OR (name CONTAINS ' ' OR name = toLower(name)) AND toLower(r.fact) CONTAINS toLower(name))"""
# The facts `r` of the entity `n`: those that have it as an end, and those that name it. A name that
# others share counts where the episode mentions `n`.
ITS_FACTS = rf"""CALL (n) {{
    MATCH (n)-[r:RELATES_TO]-() RETURN r
    UNION
    UNWIND [n.name] + COLLECT {{
        MATCH (s:GatewayName {{entity: n.uuid}}) WHERE NOT coalesce(s.dormant, false) RETURN s.text
    }} AS name
    WITH DISTINCT name WHERE name IS :: STRING NOT NULL AND size(name) > 1
    WITH name, '"' + replace(replace(name, '\\', ' '), '"', ' ') AS opened
    WITH name, opened, EXISTS {{
        CALL db.index.fulltext.queryNodes('gateway_entity_names', opened + '"') YIELD node
        WHERE node.group_id = n.group_id AND coalesce(node.entity, node.uuid) <> n.uuid
        RETURN node
    }} AS is_shared
    CALL db.index.fulltext.queryRelationships('gateway_fact_words', reduce(
        words = '', ending IN ['', 's', "'s", '\u2019s'] | words + opened + ending + '" '
    )) YIELD relationship AS r
    WITH r, name, is_shared WHERE startNode(r) <> n AND endNode(r) <> n
    WITH r, name, is_shared WHERE r.group_id = n.group_id AND {HAS_THE_NAME}
    AND (NOT is_shared OR NOT name IN [startNode(r).name, endNode(r).name] AND EXISTS {{
        UNWIND r.episodes AS uuid MATCH (:Episodic {{uuid: uuid}})-[:MENTIONS]->(n)
    }})
    RETURN r
}}"""
MOST_MENTIONED = f"""
MATCH (n:Entity) WHERE {IN_GROUP}
WITH n.uuid AS item ORDER BY COUNT {{ (n)<-[:MENTIONS]-() }} DESC, item
{_ONE_PAGE}
"""
_DAY = "left(toStringOrNull(coalesce(r.valid_at, r.invalid_at, r.created_at)), 10)"
_CHOSEN = f"""{WITH_WANTED}
MATCH (n:Entity {{uuid: $uuid}}) {ITS_FACTS}
WITH n, r WHERE {IS_CITED} AND {HELD_ON_THE_DAY} AND ($holds IS NULL OR $holds = {HOLDS})
AND all(word IN $words WHERE toLower(toStringOrNull(r.fact)) CONTAINS word)
AND ($since IS NULL OR {_DAY} >= $since) AND ($until IS NULL OR {_DAY} <= $until)
AND ($neighbour IS NULL OR $neighbour IN [startNode(r).uuid, endNode(r).uuid])"""
FACTS_IN_ORDER = {
    # With a limit, Neo4j need not sort all the facts of a hub.
    "newest": f"""{_CHOSEN}
WITH collect(r) AS facts
RETURN size(facts) AS total,
    COLLECT {{ UNWIND facts AS r RETURN r.uuid ORDER BY {IN_ORDER} LIMIT $stop }}[$start..] AS items
""",
    # The best fact about each neighbour, before the second best about any. The best is the one
    # that most notes say, and then the shortest, which tends to say what the two are to each other.
    "main": f"""{_CHOSEN}
WITH r, CASE startNode(r) WHEN n THEN endNode(r) ELSE startNode(r) END AS other
ORDER BY r.outdated DESC, size([] + r.episodes) DESC, startNode(r) = n DESC,
    size(toStringOrNull(r.fact)), r.uuid
WITH other, collect(r.uuid) AS uuids, sum(size([] + r.episodes)) AS said
UNWIND range(0, size(uuids) - 1) AS place
WITH uuids[place] AS item ORDER BY place, said DESC, item
{_ONE_PAGE}""",
}
MONTHS = f"""{_CHOSEN}
WITH left({_DAY}, 7) AS month, count(*) AS fact_count WHERE month IS NOT NULL
RETURN month, fact_count ORDER BY month DESC
"""
NEIGHBOURS = f"""{WITH_WANTED}
MATCH (n:Entity {{uuid: $uuid}})-[r:RELATES_TO]-(other)
WHERE {IS_CITED} AND {HELD_ON_THE_DAY} AND other <> n
WITH n, other, count(*) AS shared
WITH [n, other, shared] AS item ORDER BY shared DESC, elementId(other)
WITH collect(item) AS items
RETURN size(items) AS total, COLLECT {{
    UNWIND items[$start..$stop] AS item
    WITH item[0] AS n, item[1] AS other, item[2] AS shared
    RETURN other {{
        .uuid, .name, fact_count: shared,
        holds: EXISTS {{ MATCH (n)-[r:RELATES_TO]-(other) WHERE {HOLDS} }}
    }}
}} AS items
"""
# One for each note, the newest first. `also` is another entity that the note must mention.
EPISODES = f"""{WITH_WANTED}
MATCH (:Entity {{uuid: $uuid}})<-[:MENTIONS]-(e:Episodic) WHERE wanted IS NULL OR e.uuid IN wanted
OPTIONAL MATCH (d:GatewayDocument)-[:HAS_EPISODE]->(e) USING JOIN ON e
WITH d, e WHERE $also IS NULL OR EXISTS {{
    (d)-[:HAS_EPISODE]->()-[:MENTIONS]->(:Entity {{uuid: $also}})
}} OR EXISTS {{ (e)-[:MENTIONS]->(:Entity {{uuid: $also}}) }}
WITH coalesce(d, e) AS note, min(e.uuid) AS item,
     max(coalesce(d.date, toStringOrNull(e.valid_at), '')) AS date
WITH item ORDER BY date DESC, item
{_ONE_PAGE}
"""
# Graphiti also lists, among an episode's edges, those that it only ended.
FACTS_OF_A_NOTE = f"""
MATCH (d:GatewayDocument) WHERE d.relative_path = $path
AND ($group_id IS NULL OR d.group_id = $group_id) AND ($source IS NULL OR d.source = $source)
MATCH (d)-[:HAS_EPISODE]->(e:Episodic)
UNWIND coalesce(e.entity_edges, []) + [(e)-[:STATES]->(s) | s.fact] AS uuid
MATCH ()-[r:RELATES_TO {{uuid: uuid}}]->() WHERE e.uuid IN r.episodes
WITH DISTINCT r
WITH r.uuid AS item ORDER BY {IN_ORDER}
{_ONE_PAGE}
"""
_PROPERTIES = """
MATCH (:GatewayDocument {key: $key})-[:HAS_CHUNK]->(c) WHERE c.is_properties
RETURN c.text AS text ORDER BY c.chunk_index
"""
BACKLINKS = f"""
MATCH (:GatewayDocument {{key: $key}})<-[:LINKS_TO]-(d)
WITH d {{{PLACE}}} AS item ORDER BY coalesce(d.date, '') DESC, d.relative_path
{_ONE_PAGE}
"""


class Page(NamedTuple):
    total: int
    items: list[Any]


@dataclass(frozen=True)
class Scope:
    """Runs queries within what one question may see, and for the page that it asks for."""

    query: Query
    group_id: str | None
    episodes: Wanted
    moment: dict[str, Any]
    wanted: slice

    async def rows(self, cypher: str, **more: Any) -> Rows:
        seen = {"group_id": self.group_id, "episodes": self.episodes, **self.moment}
        return await self.query(cypher, **seen, **more)

    async def page(self, cypher: str, **more: Any) -> Page:
        bounds = {"start": self.wanted.start, "stop": self.wanted.stop}
        [row] = await self.rows(cypher, **bounds, **more)
        return Page(**row)


async def properties(query: Query, key: str) -> str:
    return "\n".join(row["text"] for row in await query(_PROPERTIES, key=key))
