"""The sentences of a note that no longer hold, each with what has replaced it."""

from collections.abc import Iterable

from gateway.common.json_values import Json
from gateway.documents.words import fold, words_of
from gateway.graph import review
from gateway.graph.connection import Query
from gateway.graph.documents import Address
from gateway.graph.passages import Filters
from gateway.search import origins
from gateway.search.shown import facts_by_uuid
from gateway.search.status import Moment, Status
from shared.markdown import visible

_OF_A_SUCCESSOR = ("uuid", "fact", "status", "notes")


def key_of(note: Json) -> str:
    """Of its document. Passages and citations call the path by different names."""
    path = note.get("path") or note["relative_path"]
    return Address(source=note["source"], group_id=note["group_id"], relative_path=path).key


def wording(text: str) -> str:
    """Its words, folded and spaced, so that `wording(quote) in wording(text)` finds a quote."""
    return f" {' '.join(map(fold, words_of(text)))} "


async def superseded(
    query: Query,
    filters: Filters,
    moment: Moment,
    notes: Iterable[Json] | None = None,
    *,
    history: bool = False,
) -> list[Json]:
    """Ended facts, each with the `note` that still says it, its `quote`, and `replaced_by`.

    `history` adds diaries, and notes that tell of the change themselves: neither is behind.
    """
    now = Moment(moment.now)
    keys = None if notes is None else list(set(map(key_of, notes)))
    rows = await review.still_said(query, filters, now.parameters, keys, history)
    facts = await replaced(query, [row["fact"] for row in rows], filters.group_id, moment)
    found = [
        facts[row["fact"]] | {"note": origins.place(row["note"]), "quote": row["quote"]}
        for row in rows
        if row["fact"] in facts
    ]
    return [fact for fact in found if history or not _tells_of_the_change(fact)]


async def mark_passages(query: Query, passages: list[Json], moment: Moment) -> None:
    """Gives each its `superseded`."""
    found = await superseded(query, Filters(), moment, passages) if passages else []
    for passage in passages:
        own = [fact for fact in found if key_of(fact["note"]) == key_of(passage)]
        text = wording(visible(passage["text"])) if own else ""
        passage["superseded"] = [
            {name: fact[name] for name in ("quote", "fact", "invalid_at", "replaced_by")}
            for fact in own
            if wording(fact["quote"]) in text
        ]


async def replaced(
    query: Query, uuids: list[str], group_id: str | None, moment: Moment
) -> dict[str, Json]:
    """Those that another fact has ended. `replaced_by` is the last of their successors."""
    known: dict[str, Json] = {}
    wanted = set(uuids)
    while wanted:
        found = await facts_by_uuid(query, list(wanted), Filters(group_id), Moment(moment.now))
        known |= found
        wanted = {uuid for fact in found.values() for uuid in _successors(fact)} - known.keys()

    def last_after(fact: Json) -> Json:
        """Two facts may end each other: one by its start, and the other by its stated end."""
        seen = {fact["uuid"]}
        while later := [uuid for uuid in _successors(fact) if uuid in known and uuid not in seen]:
            seen.add(later[0])
            fact = known[later[0]]
        return fact

    lasts = {uuid: last_after(known[uuid]) for uuid in uuids if uuid in known}
    return {
        uuid: known[uuid] | {"replaced_by": {name: last[name] for name in _OF_A_SUCCESSOR}}
        for uuid, last in lasts.items()
        if last["uuid"] != uuid
    }


def _successors(fact: Json) -> list[str]:
    return [other["uuid"] for other in fact["ended_by"] if fact["status"] == Status.ENDED]


def _tells_of_the_change(fact: Json) -> bool:
    later = (note for other in (*fact["ended_by"], fact["replaced_by"]) for note in other["notes"])
    return any(origins.identity(note) == origins.identity(fact["note"]) for note in later)
