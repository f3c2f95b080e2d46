"""Reads facts as any Graphiti service stores them, with the quotes of their statements."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gateway.graph.connection import Query
from gateway.graph.values import moment

# `search.status.Moment` decides what holds, and gives the parameters. These say the same of the
# fact `r`, so that a query can sort and filter before its limit.
_DAY = "left(toStringOrNull(r.{0}), 10)"
_IS_AHEAD = f"""CASE WHEN $day IS NULL
    THEN r.{{0}} = $tomorrow OR (r.{{0}} > $now AND r.{{0}} <> $today)
    ELSE {_DAY} > $day END"""
_BEGAN_THAT_DAY = f"$day IS NOT NULL AND {_DAY.format('valid_at')} = $day"
# A fact with an end and no start counts for the year before its end, or since it was written down.
_WRITTEN = "coalesce(r.reference_time, r.created_at)"
_NOT_BEFORE = f"""CASE WHEN r.valid_at IS NULL AND r.invalid_at IS :: ZONED DATETIME NOT NULL
    THEN left(toString(CASE WHEN {_WRITTEN} < r.invalid_at - duration('P1Y')
        THEN {_WRITTEN} ELSE r.invalid_at - duration('P1Y') END), 10) END"""
BEGINS_LATER = f"""coalesce({_IS_AHEAD.format("valid_at")},
    $day IS NOT NULL AND {_NOT_BEFORE} > $day, false)"""
HAS_ENDED = f"""(r.invalid_at IS NOT NULL AND NOT coalesce({_IS_AHEAD.format("invalid_at")}, true)
    AND NOT coalesce({_BEGAN_THAT_DAY} AND r.valid_at <= r.invalid_at, false))"""
HOLDS = f"(NOT {BEGINS_LATER} AND NOT {HAS_ENDED})"
HELD_ON_THE_DAY = f"($day IS NULL OR {HOLDS})"
IN_ORDER = f"""
CASE WHEN r.outdated THEN 2 WHEN {BEGINS_LATER} THEN 1 WHEN {HAS_ENDED} THEN 3 ELSE 0 END,
CASE WHEN {HAS_ENDED} THEN r.invalid_at END DESC, coalesce(r.valid_at, r.created_at) DESC, r.uuid"""
# The uuids of the episodes that pass the filters, one on each line, or None for all. The driver
# sends one text many times faster than a list.
Wanted = str | None
WITH_WANTED = "WITH split($episodes, '\\n') AS wanted"
IS_CITED = "(wanted IS NULL OR any(episode IN r.episodes WHERE episode IN wanted))"

_BY_UUID = f"""
UNWIND $uuids AS uuid
MATCH (source)-[r:RELATES_TO {{uuid: uuid}}]->(target)
RETURN uuid, coalesce(toStringOrNull(r.fact), '') AS sentence, toStringOrNull(r.name) AS relation,
    toStringOrNull(r.group_id) AS group_id,
    source {{.uuid, .name}} AS source, target {{.uuid, .name}} AS target,
    r.valid_at AS valid_at, r.invalid_at AS invalid_at, r.created_at AS created_at,
    r.expired_at AS expired_at, coalesce(r.outdated, false) AS outdated,
    {_NOT_BEFORE} AS not_before,
    [] + coalesce(r.episodes, []) AS episodes, coalesce(r.contradicted_by, []) AS contradicted_by,
    COLLECT {{
        MATCH (s:GatewayStatement {{fact: uuid}}) WHERE NOT coalesce(s.dormant, false)
        RETURN s {{.episode, .quote, outdated: coalesce(s.outdated, false),
                  is_past: s.invalid_at <= s.dated}}
    }} AS statements
"""
_TIMES = ("valid_at", "invalid_at", "created_at", "expired_at")


@dataclass(frozen=True)
class StoredFact:
    uuid: str
    sentence: str
    relation: str | None
    group_id: str | None
    source: dict[str, str]
    target: dict[str, str]
    valid_at: datetime | None
    invalid_at: datetime | None
    created_at: datetime | None
    expired_at: datetime | None
    outdated: bool
    not_before: str | None
    episodes: list[str]
    contradicted_by: list[str]
    statements: list[dict[str, Any]]


async def by_uuid(query: Query, uuids: list[str]) -> dict[str, StoredFact]:
    """Those that exist, in the order given."""
    rows = await query(_BY_UUID, uuids=uuids) if uuids else []
    for row in rows:
        row.update({name: moment(row[name]) for name in _TIMES})
    found = {row["uuid"]: StoredFact(**row) for row in rows}
    return {uuid: found[uuid] for uuid in uuids if uuid in found}
