"""Stores what the graph is derived from: statements, names, readings, verdicts and corrections."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from gateway.graph.connection import Query
from gateway.graph.values import Read, Write
from gateway.knowledge.corrections import Corrections
from gateway.knowledge.statements import Name, Outcome, Reading, Statement, Verdict

FORMAT = 3  # of the lean graph. In format 1 an episode has no reading, and in 2 no sections.

_INDEXED = {
    "Statement": ("id", "episode", "claim", "fact", "source", "target"),
    "Name": ("key", "plain", "entity"),
    "Verdict": ("one", "other"),
    "Reading": ("episode",),
}
INDEXES = tuple(
    f"CREATE INDEX gateway_{label.lower()}_{key} IF NOT EXISTS FOR (n:Gateway{label}) ON (n.{key})"
    for label, keys in _INDEXED.items()
    for key in keys
)
_STATEMENTS = """
UNWIND $keys AS key
MATCH (s:GatewayStatement {{{by}: key}})
MATCH (source:GatewayName {{key: s.source}})
OPTIONAL MATCH (target:GatewayName {{key: s.target}})
RETURN collect(s {{
    .*,
    source: source {{group: source.group_id, .text, .kind, .origin}},
    target: target {{group: target.group_id, .text, .kind, .origin}}
}}) AS found
"""
# A name remembers the entities that it has left, so that their addresses still lead to it.
_PUT_NAMES = """
UNWIND $rows AS row MERGE (n:GatewayName {key: row.key})
SET n.former = CASE WHEN n.entity <> row.entity THEN [n.entity] + coalesce(n.former, [])[..20]
    ELSE n.former END
SET n += row
"""
_PUT_STATEMENTS = """
UNWIND $rows AS row
MATCH (e:Episodic {uuid: row.episode})
MERGE (s:GatewayStatement {id: row.id}) SET s += row
WITH e, s WHERE NOT EXISTS { (s)<-[:STATES]-() }
CREATE (e)-[:STATES]->(s)
"""
_USES = """(EXISTS {{ MATCH (s:GatewayStatement {{source: n.key}}) {where} }}
    OR EXISTS {{ MATCH (s:GatewayStatement {{target: n.key}}) {where} }})"""
_NAMES = f"""
CALL () {{
    MATCH (n:GatewayName) WHERE n.key IN $keys RETURN n
    UNION
    MATCH (n:GatewayName) WHERE n.plain IN $plains AND n.group_id = $group RETURN n
    UNION
    MATCH (n:GatewayName) WHERE n.entity IN $entities RETURN n
}}
WITH n, {_USES.format(where="WHERE NOT s.dormant")} AS is_live
RETURN collect([n.group_id, n.text, n.kind, n.origin, n.entity, n.dormant, is_live,
                is_live OR {_USES.format(where="")}]) AS found
"""
_PUT_READINGS = "UNWIND $rows AS row MERGE (r:GatewayReading {episode: row.episode}) SET r += row"
_READING = "MATCH (r:GatewayReading {episode: $episode}) RETURN r.record AS record"
_WITHOUT_EPISODE = """
MATCH (r:GatewayReading) WHERE NOT EXISTS { (:Episodic {uuid: r.episode}) } RETURN r.episode AS uuid
"""
_CORRECTIONS = "MATCH (c:GatewayCorrections {group_id: $group}) RETURN c.record AS record"
_PUT_CORRECTIONS = """
MERGE (c:GatewayCorrections {group_id: $group}) SET c.record = $record, c.format = $format
WITH c WHERE $record IS NULL DELETE c
"""
_VERDICT = "(v:GatewayVerdict {one: row[0], other: row[1], outcome: row[2]})"

place = Write[Statement](
    "UNWIND $rows AS row MATCH (s:GatewayStatement {id: row.id}) SET s += row",
    lambda s: {"id": s.id, "fact": s.fact, "until": s.until},
)
delete = Write[Statement](
    "UNWIND $rows AS id MATCH (s:GatewayStatement {id: id}) DETACH DELETE s", lambda s: s.id
)
# Of these statements' episodes, those that Graphiti has removed.
lost_episodes = Read[str]("""
MATCH (s:GatewayStatement) WHERE s.id IN $keys AND NOT EXISTS { (s)<-[:STATES]-() }
RETURN collect(DISTINCT s.episode) AS found
""")
# A row has the `key` of a name, the uuid of its `entity`, and whether it is `dormant`.
place_names = Write[dict[str, Any]](_PUT_NAMES)
# A row has the keys of two names, and the second gets the entity of the first if it has none.
pass_on_entities = Write[tuple[str, str]]("""
UNWIND $rows AS row MATCH (old:GatewayName {key: row[0]}), (new:GatewayName {key: row[1]})
SET new.entity = coalesce(new.entity, old.entity)
""")
delete_names = Write[Name]("MATCH (n:GatewayName) WHERE n.key IN $rows DELETE n", lambda n: n.key)
_VERDICTS = """
CALL () {
    MATCH (v:GatewayVerdict) WHERE v.one IN $keys RETURN v
    UNION
    MATCH (v:GatewayVerdict) WHERE v.other IN $keys RETURN v
}
RETURN collect([v.one, v.other, v.outcome]) AS found
"""
verdicts = Read(_VERDICTS, lambda row: Verdict(row[0], row[1], Outcome(row[2])))
put_verdicts = Write[Verdict](f"UNWIND $rows AS row MERGE {_VERDICT}", lambda v: [*map(str, v)])
delete_verdicts = Write[Verdict](
    f"UNWIND $rows AS row MATCH {_VERDICT} DELETE v", put_verdicts.as_row
)
delete_readings = Write[str]("MATCH (r:GatewayReading) WHERE r.episode IN $rows DELETE r")

_statement = TypeAdapter(Statement)
_reading = TypeAdapter(Reading)


class StoredName(NamedTuple):
    name: Name
    entity: str | None
    dormant: bool | None
    is_live: bool
    is_used: bool


async def find(
    query: Query, by: Literal["episode", "claim", "fact", "source", "target"], keys: Iterable[str]
) -> list[Statement]:
    return await Read(_STATEMENTS.format(by=by), _statement.validate_python)(query, keys)


async def put(query: Query, statements: Collection[Statement]) -> None:
    """With their names. Their facts stay as they are until `place`."""
    used = dict.fromkeys(name for statement in statements for name in statement.ends)
    await Write(_PUT_NAMES, _name_row)(query, used)
    await Write(_PUT_STATEMENTS, _statement_row)(query, statements)


def _name_row(n: Name) -> dict[str, str]:
    stated = {"group_id": n.group, "text": n.text, "kind": n.kind, "origin": n.origin}
    return stated | {"key": n.key, "plain": n.plain}


def _statement_row(s: Statement) -> dict[str, Any]:
    keys = {"source": s.source.key, "target": s.target and s.target.key, "claim": s.claim}
    return {**_statement.dump_python(s, mode="json", exclude={"fact", "until"}), **keys}


async def names(
    query: Query,
    group: str,
    *,
    keys: Iterable[str] = (),
    plains: Iterable[str] = (),
    entities: Iterable[str] = (),
) -> list[StoredName]:
    wanted = {"keys": list(keys), "plains": list(plains), "entities": list(entities)}
    rows = await query(_NAMES, **wanted, group=group) if any(wanted.values()) else []
    return [StoredName(Name(*found[:4]), *found[4:]) for row in rows for found in row["found"]]


async def put_readings(query: Query, readings: Mapping[str, Reading | None]) -> None:
    """By episode. None marks one whose statements have no quotes."""
    rows = (
        {"episode": uuid, "format": FORMAT, "record": own and _reading.dump_json(own).decode()}
        for uuid, own in readings.items()
    )
    await Write[object](_PUT_READINGS)(query, rows)


async def reading(query: Query, episode: str) -> Reading | None:
    rows = await query(_READING, episode=episode)
    return _reading.validate_json(rows[0]["record"]) if rows and rows[0]["record"] else None


async def removed_episodes(query: Query) -> list[str]:
    """Those that another program has deleted, such as Graphiti's own `remove_episode`."""
    return [row["uuid"] for row in await query(_WITHOUT_EPISODE)]


async def corrections(query: Query, group: str) -> Corrections:
    rows = await query(_CORRECTIONS, group=group)
    return Corrections.model_validate_json(rows[0]["record"]) if rows else Corrections()


async def put_corrections(query: Query, group: str, new: Corrections) -> None:
    record = new.model_dump_json() if new.model_dump(exclude_defaults=True) else None
    await query(_PUT_CORRECTIONS, group=group, record=record, format=FORMAT)
