"""Lists what surrounds an entity or a note. Neo4j sorts, and only one page of it is sent."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from gateway.graph.connection import Query
from gateway.graph.entities import IS_SHOWN
from gateway.graph.facts import HELD_ON_THE_DAY, HOLDS, IN_ORDER, IS_CITED, Hidden

# Ends a query whose sorted rows are named `item`.
ONE_PAGE = "WITH collect(item) AS items RETURN size(items) AS total, items[$start..$stop] AS items"

_MOST_MENTIONED = f"""
MATCH (n:Entity) WHERE {IS_SHOWN}
WITH n.uuid AS item ORDER BY COUNT {{ (n)<-[:MENTIONS]-() }} DESC, item
{ONE_PAGE}
"""
_ITS_FACTS = f"MATCH (n:Entity {{uuid: $uuid}})-[r:RELATES_TO]-(other) WHERE {IS_CITED}"
_FACTS = f"""
{_ITS_FACTS} AND {HELD_ON_THE_DAY} AND ($holds IS NULL OR $holds = {HOLDS})
WITH r.uuid AS item ORDER BY {IN_ORDER}
{ONE_PAGE}
"""
_NEIGHBOURS = f"""
{_ITS_FACTS} AND {HELD_ON_THE_DAY} AND other <> n
WITH other, count(*) AS shared
WITH [other, shared] AS item ORDER BY shared DESC, elementId(other)
WITH collect(item) AS items
RETURN size(items) AS total, [item IN items[$start..$stop] |
    {{uuid: item[0].uuid, name: item[0].name, fact_count: item[1]}}] AS items
"""
_EPISODES = f"""
MATCH (:Entity {{uuid: $uuid}})<-[:MENTIONS]-(e:Episodic) WHERE $hidden[e.uuid] IS NULL
OPTIONAL MATCH (d:GatewayDocument)-[:HAS_EPISODE]->(e) USING JOIN ON e
WITH coalesce(d, e) AS note, min(e.uuid) AS item,
     max(coalesce(d.date, toStringOrNull(e.valid_at), '')) AS date
WITH item ORDER BY date DESC, item
{ONE_PAGE}
"""
# Graphiti also lists, among an episode's edges, those that it only ended.
_FACTS_OF_A_NOTE = f"""
MATCH (d:GatewayDocument) WHERE d.relative_path = $relative_path
AND ($group_id IS NULL OR d.group_id = $group_id) AND ($source IS NULL OR d.source = $source)
MATCH (d)-[:HAS_EPISODE]->(e:Episodic)
UNWIND coalesce(e.entity_edges, []) + [(e)-[:STATES]->(s) | s.fact] AS uuid
MATCH ()-[r:RELATES_TO {{uuid: uuid}}]->() WHERE e.uuid IN r.episodes
WITH DISTINCT r
WITH r.uuid AS item ORDER BY {IN_ORDER}
{ONE_PAGE}
"""


class Page(NamedTuple):
    total: int
    items: list[Any]


@dataclass(frozen=True)
class Scope:
    """Runs queries within what one question may see, and for the page that it asks for."""

    query: Query
    group_id: str | None
    hidden: Hidden
    moment: dict[str, Any]
    wanted: slice

    @property
    def parameters(self) -> dict[str, Any]:
        return {"group_id": self.group_id, "hidden": self.hidden, **self.moment}

    async def page(self, cypher: str, **more: Any) -> Page:
        bounds = {"start": self.wanted.start, "stop": self.wanted.stop}
        [row] = await self.query(cypher, **self.parameters, **bounds, **more)
        return Page(**row)


async def most_mentioned(scope: Scope) -> Page:
    return await scope.page(_MOST_MENTIONED)


async def facts_of(scope: Scope, uuid: str, holds: bool | None) -> Page:
    return await scope.page(_FACTS, uuid=uuid, holds=holds)


async def neighbours_of(scope: Scope, uuid: str) -> Page:
    return await scope.page(_NEIGHBOURS, uuid=uuid)


async def episodes_mentioning(scope: Scope, uuid: str) -> Page:
    """One for each note, the newest first."""
    return await scope.page(_EPISODES, uuid=uuid)


async def facts_of_note(scope: Scope, relative_path: str, source: str | None) -> Page:
    return await scope.page(_FACTS_OF_A_NOTE, relative_path=relative_path, source=source)
