"""The one rule for which facts may be shown, in what order, and with what."""

from datetime import datetime
from itertools import chain

from gateway.common.json_values import Json
from gateway.graph import facts
from gateway.graph.connection import Query
from gateway.graph.facts import StoredFact
from gateway.graph.passages import Filters
from gateway.search import origins
from gateway.search.status import Moment, Status, period

_ORDER = list(Status)


async def shown_facts(
    query: Query, uuids: list[str], filters: Filters, moment: Moment
) -> list[Json]:
    """Those that hold come first. Within one status they keep the order given."""
    shown = await facts_by_uuid(query, uuids, filters, moment)
    return sorted(shown.values(), key=lambda fact: _ORDER.index(fact["status"]))


async def facts_by_uuid(
    query: Query, uuids: list[str], filters: Filters, moment: Moment
) -> dict[str, Json]:
    """In the order given, without those that may not be shown."""
    asked = await facts.by_uuid(query, uuids)
    ending = {uuid for fact in asked.values() for uuid in fact.contradicted_by}
    stored = asked | await facts.by_uuid(query, list(ending - asked.keys()))
    episodes = (uuid for fact in stored.values() for uuid in fact.episodes)
    notes_of = await origins.notes_of(query, episodes, filters)
    cited = {uuid: _citations(fact, notes_of) for uuid, fact in stored.items()}
    allowed = {uuid for uuid, fact in stored.items() if _may_be_shown(fact, cited[uuid], filters)}
    await origins.open_at_their_quotes(query, chain(*cited.values()))

    shown = {}
    for uuid, fact in asked.items():
        status = moment.status(fact.valid_at, fact.invalid_at, fact.outdated, fact.not_before)
        if status and uuid in allowed:
            ended_by = [
                {"uuid": other, "fact": stored[other].sentence, "notes": cited[other]}
                for other in fact.contradicted_by
                if other in allowed
            ]
            shown[uuid] = _as_json(fact, status, cited[uuid], ended_by)
    return shown


def iso(time: datetime | None) -> str | None:
    return time.isoformat().replace("+00:00", "Z") if time else None


def _may_be_shown(fact: StoredFact, cited: list[Json], filters: Filters) -> bool:
    """A fact goes with its last note. One that never had an episode was added by hand."""
    if fact.episodes:
        return bool(cited)
    return filters.group_id in (None, fact.group_id) and not filters.narrow_the_group


def _citations(fact: StoredFact, notes_of: dict[str, list[Json]]) -> list[Json]:
    """Each note once, with its own words. Those that still say them come first."""
    statements: dict[str, list[Json]] = {}
    for statement in fact.statements:
        statements.setdefault(statement["episode"], []).append(statement)
    by_note: dict[object, tuple[Json, list[Json]]] = {}
    for episode in fact.episodes:
        for note in notes_of.get(episode, []):
            _, own = by_note.setdefault(origins.identity(note), (note, []))
            own.extend(statements.get(episode, []))
    in_order = sorted(by_note.values(), key=lambda pair: _are_outdated(pair[1]))
    return [note | {"quote": _quote(own)} for note, own in in_order]


def _are_outdated(statements: list[Json]) -> bool:
    return bool(statements) and all(statement["outdated"] for statement in statements)


def _quote(statements: list[Json]) -> str | None:
    """One stretch of the note, so that it can be found there."""
    quoted = sorted((s["outdated"], s["quote"]) for s in statements if s["quote"])
    return quoted[0][1] if quoted else None


def _is_about_the_past(fact: StoredFact) -> bool:
    """It was over when it was written down, so nothing that a note says has become untrue."""
    return all(s["is_past"] for s in fact.statements) if fact.statements else not fact.valid_at


def _as_json(fact: StoredFact, status: Status, notes: list[Json], ended_by: list[Json]) -> Json:
    shown = {
        "uuid": fact.uuid,
        "fact": fact.sentence,
        "status": status,
        "valid_at": iso(fact.valid_at),
        "invalid_at": iso(fact.invalid_at),
        "created_at": iso(fact.created_at),
        "group_id": fact.group_id,
        "relation": fact.relation,
        "source": fact.source,
        "target": None if fact.target == fact.source else fact.target,
        "ended_by": ended_by,
        "notes": notes,
    }
    return shown | {"period": period(shown, _is_about_the_past(fact))}
