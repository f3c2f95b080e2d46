"""Stores what the graph is derived from: statements, names, readings, verdicts and corrections."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from gateway.graph.connection import Query
from gateway.graph.values import moment
from gateway.knowledge.corrections import Corrections
from gateway.knowledge.edits import Version
from gateway.knowledge.statements import Name, Outcome, Reading, Statement, Verdict

FORMAT = 2  # of the lean graph. In format 1 an episode has no reading.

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
UNWIND $values AS value
MATCH (s:GatewayStatement {{{by}: value}})
MATCH (source:GatewayName {{key: s.source}})
OPTIONAL MATCH (target:GatewayName {{key: s.target}})
RETURN collect(s {{
    .*, is_orphan: NOT EXISTS {{ (s)<-[:STATES]-() }},
    source: source {{group: source.group_id, .text, .kind, .origin}},
    target: target {{group: target.group_id, .text, .kind, .origin}}
}}) AS rows
"""
_PUT_NAMES = "UNWIND $rows AS row MERGE (n:GatewayName {key: row.key}) SET n += row"
_PUT_STATEMENTS = """
UNWIND $rows AS row
MATCH (e:Episodic {uuid: row.episode})
MERGE (s:GatewayStatement {id: row.id}) SET s += row
WITH e, s WHERE NOT EXISTS { (s)<-[:STATES]-() }
CREATE (e)-[:STATES]->(s)
"""
_PLACE_STATEMENTS = "UNWIND $rows AS row MATCH (s:GatewayStatement {id: row.id}) SET s += row"
_DELETE_STATEMENTS = "UNWIND $ids AS id MATCH (s:GatewayStatement {id: id}) DETACH DELETE s"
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
                is_live OR {_USES.format(where="")}]) AS rows
"""
_DELETE_NAMES = "MATCH (n:GatewayName) WHERE n.key IN $keys DELETE n"
_VERDICTS = """
CALL () {
    MATCH (v:GatewayVerdict) WHERE v.one IN $keys RETURN v
    UNION
    MATCH (v:GatewayVerdict) WHERE v.other IN $keys RETURN v
}
RETURN collect([v.one, v.other, v.outcome]) AS rows
"""
_PUT_VERDICTS = """
UNWIND $rows AS row MERGE (:GatewayVerdict {one: row[0], other: row[1], outcome: row[2]})
"""
_DELETE_VERDICTS = """
UNWIND $rows AS row
MATCH (v:GatewayVerdict {one: row[0], other: row[1], outcome: row[2]}) DELETE v
"""
_PUT_READINGS = """
UNWIND $rows AS row MERGE (r:GatewayReading {episode: row.episode}) SET r += row
"""
_DELETE_READINGS = "MATCH (r:GatewayReading) WHERE r.episode IN $episodes DELETE r"
_VERSIONS = """
MATCH (e:Episodic) WHERE e.uuid IN $uuids
OPTIONAL MATCH (r:GatewayReading {episode: e.uuid})
RETURN e.uuid AS uuid, coalesce(toStringOrNull(e.content), '') AS content, e.valid_at AS valid_at,
       r.record AS reading
ORDER BY e.created_at, e.uuid
"""
_READING = "MATCH (r:GatewayReading {episode: $episode}) RETURN r.record AS reading"
_WITHOUT_EPISODE = """
MATCH (r:GatewayReading) WHERE NOT EXISTS { (:Episodic {uuid: r.episode}) } RETURN r.episode AS uuid
"""
_CORRECTIONS = "MATCH (c:GatewayCorrections {group_id: $group}) RETURN c.record AS record"
_PUT_CORRECTIONS = """
MERGE (c:GatewayCorrections {group_id: $group}) SET c.record = $record, c.format = $format
WITH c WHERE $record IS NULL DELETE c
"""

_statement = TypeAdapter(Statement)
_reading = TypeAdapter(Reading)


class Placed(NamedTuple):
    """A stored statement, with the uuid and the end of the fact that it was last derived into."""

    statement: Statement
    fact: str | None
    until: str | None
    is_orphan: bool
    """Graphiti has removed its episode."""


@dataclass(frozen=True)
class StoredName:
    name: Name
    entity: str | None
    dormant: bool | None
    is_live: bool
    is_used: bool


async def find(
    query: Query,
    by: Literal["episode", "claim", "fact", "source", "target"],
    values: Collection[str],
) -> list[Placed]:
    return [
        Placed(_statement.validate_python(row), row.get("fact"), row.get("until"), row["is_orphan"])
        for row in await _rows(query, _STATEMENTS.format(by=by), values=list(values))
    ]


async def put(query: Query, statements: Collection[Statement]) -> None:
    if not statements:
        return
    await put_names(query, {name: {} for statement in statements for name in statement.ends})
    rows = [
        _statement.dump_python(s, mode="json")
        | {"source": s.source.key, "target": s.target and s.target.key, "claim": s.claim}
        for s in statements
    ]
    await query(_PUT_STATEMENTS, rows=rows)


async def place(query: Query, places: Mapping[str, tuple[str, str | None]]) -> None:
    """Note each statement's fact, and that fact's end."""
    rows = [{"id": id_, "fact": fact, "until": until} for id_, (fact, until) in places.items()]
    await _write(query, _PLACE_STATEMENTS, rows=rows)


async def delete(query: Query, statements: Iterable[Statement]) -> None:
    await _write(query, _DELETE_STATEMENTS, ids=[statement.id for statement in statements])


async def names(
    query: Query,
    group: str,
    *,
    keys: Iterable[str] = (),
    plains: Iterable[str] = (),
    entities: Iterable[str] = (),
) -> list[StoredName]:
    wanted = {"keys": list(keys), "plains": list(plains), "entities": list(entities)}
    rows = await _rows(query, _NAMES, **wanted, group=group) if any(wanted.values()) else []
    return [StoredName(Name(*row[:4]), *row[4:]) for row in rows]


async def put_names(query: Query, properties: Mapping[Name, Mapping[str, Any]]) -> None:
    rows = [
        {"key": n.key, "group_id": n.group, "text": n.text, "kind": n.kind, "origin": n.origin}
        | {"plain": n.plain, **more}
        for n, more in properties.items()
    ]
    await _write(query, _PUT_NAMES, rows=rows)


async def delete_names(query: Query, gone: Iterable[Name]) -> None:
    await _write(query, _DELETE_NAMES, keys=[name.key for name in gone])


async def verdicts(query: Query, keys: Collection[str]) -> set[Verdict]:
    rows = await _rows(query, _VERDICTS, keys=list(keys))
    return {Verdict(one, other, Outcome(outcome)) for one, other, outcome in rows}


async def put_verdicts(query: Query, new: Iterable[Verdict]) -> None:
    await _write(query, _PUT_VERDICTS, rows=[list(map(str, verdict)) for verdict in new])


async def delete_verdicts(query: Query, gone: Iterable[Verdict]) -> None:
    await _write(query, _DELETE_VERDICTS, rows=[list(map(str, verdict)) for verdict in gone])


async def put_readings(query: Query, readings: Mapping[str, Reading | None]) -> None:
    """By episode. None marks one whose statements have no quotes."""
    rows = [
        {"episode": uuid, "format": FORMAT, "record": own and _reading.dump_json(own).decode()}
        for uuid, own in readings.items()
    ]
    await _write(query, _PUT_READINGS, rows=rows)


async def delete_readings(query: Query, episodes: Iterable[str]) -> None:
    await _write(query, _DELETE_READINGS, episodes=list(episodes))


async def reading(query: Query, episode: str) -> Reading | None:
    rows = await query(_READING, episode=episode)
    return _read(rows[0]["reading"]) if rows else None


async def removed_episodes(query: Query) -> list[str]:
    """Those that another program has deleted, such as Graphiti's own `remove_episode`."""
    return [row["uuid"] for row in await query(_WITHOUT_EPISODE)]


async def versions(query: Query, uuids: Collection[str], undated: datetime) -> list[Version]:
    """Those episodes, oldest first."""
    said: dict[str, list[Statement]] = {uuid: [] for uuid in uuids}
    for placed in await find(query, "episode", uuids):
        said[placed.statement.episode].append(placed.statement)
    return [
        Version(
            row["uuid"],
            row["content"],
            moment(row["valid_at"]) or undated,
            _read(row["reading"]),
            said[row["uuid"]],
        )
        for row in (await query(_VERSIONS, uuids=list(uuids)) if uuids else [])
    ]


async def corrections(query: Query, group: str) -> Corrections:
    rows = await query(_CORRECTIONS, group=group)
    return Corrections.model_validate_json(rows[0]["record"]) if rows else Corrections()


async def put_corrections(query: Query, group: str, new: Corrections) -> None:
    record = new.model_dump_json() if new.model_dump(exclude_defaults=True) else None
    await query(_PUT_CORRECTIONS, group=group, record=record, format=FORMAT)


def _read(record: str | None) -> Reading | None:
    return _reading.validate_json(record) if record else None


async def _rows(query: Query, cypher: str, **parameters: Any) -> list[Any]:
    """They come as one row, since the driver spends more time on a row than on its values."""
    return list((await query(cypher, **parameters))[0]["rows"]) if any(parameters.values()) else []


async def _write(query: Query, cypher: str, **parameters: list[Any]) -> None:
    if any(parameters.values()):
        await query(cypher, **parameters)
