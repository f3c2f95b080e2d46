"""Reads facts as any Graphiti service stores them, with the quotes of their statements."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from gateway.graph.connection import Query

# `search.status.Moment` decides what holds, and gives `$first` and `$last`. These say the same of
# the fact `r`, so that a query can sort and filter before its limit.
BEGINS_LATER = "coalesce(r.valid_at > $last, false)"
HAS_ENDED = """(coalesce(r.invalid_at <= $last, false)
    AND NOT coalesce($first <= r.valid_at <= r.invalid_at, false))"""
HOLDS = f"(NOT {BEGINS_LATER} AND NOT {HAS_ENDED})"
HELD_ON_THE_DAY = f"($first = $last OR {HOLDS})"
IN_ORDER = f"""
CASE WHEN r.outdated THEN 2 WHEN {BEGINS_LATER} THEN 1 WHEN {HAS_ENDED} THEN 3 ELSE 0 END,
CASE WHEN {HAS_ENDED} THEN r.invalid_at END DESC, coalesce(r.valid_at, r.created_at) DESC, r.uuid"""
# The uuids of episodes. A map, because Cypher searches a list from its start each time.
Hidden = dict[str, bool]
# Whether `r` comes from more than the `$hidden` episodes.
IS_CITED = """(isEmpty($hidden) OR coalesce(r.episodes, []) = []
    OR any(episode IN r.episodes WHERE $hidden[episode] IS NULL))"""

_BY_UUID = """
UNWIND $uuids AS uuid
MATCH (source)-[r:RELATES_TO {uuid: uuid}]->(target)
RETURN uuid, coalesce(toStringOrNull(r.fact), '') AS sentence, toStringOrNull(r.name) AS relation,
    toStringOrNull(r.group_id) AS group_id,
    source {.uuid, .name} AS source, target {.uuid, .name} AS target,
    r.valid_at AS valid_at, r.invalid_at AS invalid_at, r.created_at AS created_at,
    r.expired_at AS expired_at, coalesce(r.outdated, false) AS outdated,
    [] + coalesce(r.episodes, []) AS episodes, coalesce(r.contradicted_by, []) AS contradicted_by,
    COLLECT {
        MATCH (s:GatewayStatement {fact: uuid}) WHERE NOT coalesce(s.dormant, false)
        RETURN s {.episode, .quote, outdated: coalesce(s.outdated, false)}
    } AS statements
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
    episodes: list[str]
    contradicted_by: list[str]
    statements: list[dict[str, Any]]


async def by_uuid(query: Query, uuids: list[str]) -> dict[str, StoredFact]:
    """Those that exist, in the order given."""
    rows = await query(_BY_UUID, uuids=uuids) if uuids else []
    for row in rows:
        row.update({name: in_utc(row[name]) for name in _TIMES})
    found = {row["uuid"]: StoredFact(**row) for row in rows}
    return {uuid: found[uuid] for uuid in uuids if uuid in found}


def in_utc(stored: object) -> datetime | None:
    """Another service may have stored a date, a time with no zone, or text."""
    try:
        time = datetime.fromisoformat(str(stored))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
