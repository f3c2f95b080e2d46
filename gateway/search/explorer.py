"""Answers about whom, how connected and what changed. Only Neo4j has to be up."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta

from gateway.common.clock import Clock
from gateway.common.json_values import Json
from gateway.common.redaction import excerpt
from gateway.documents.messages import NoteAddress
from gateway.failure import Failure, Kind
from gateway.graph import changes, citations, entities, surroundings, values
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes
from gateway.graph.passages import Filters
from gateway.graph.surroundings import Scope
from gateway.knowledge.dates import as_meant
from gateway.search import names, origins, own_notes
from gateway.search.capacity import Capacity
from gateway.search.names import Called
from gateway.search.paths import find_paths
from gateway.search.questions import (
    ChangesQuestion,
    EntitiesQuestion,
    EntityQuestion,
    NamedQuestion,
    PathQuestion,
    Question,
)
from gateway.search.shown import facts_by_uuid, iso
from gateway.search.status import Moment
from gateway.search.superseded import superseded
from shared.days import midnight
from shared.sources import Source

_RECENTLY = timedelta(days=7)
_MOST_NAMESAKES = 5


@dataclass(frozen=True)
class Explorer:
    graph: Graph
    indexes: Indexes
    capacity: Capacity
    clock: Clock

    async def entities(self, question: EntitiesQuestion) -> Json:
        async with self.view(question) as view:
            if question.q:
                found = await view.entities_or_notes_called(question.q)
                total, shown = len(found), found[question.page]
            else:
                total, uuids = await view.page(surroundings.MOST_MENTIONED)
                shown = await view.entities(uuids)
        return {"entities": shown, "total": total, "offset": question.offset}

    async def entity(self, uuid: str, question: EntityQuestion) -> Json:
        async with self.view(question, question.as_of, question.source) as view:
            known = await view.entity(uuid)
            uuid = known["uuid"]
            facts, neighbours, episodes = await asyncio.gather(
                view.page(
                    surroundings.FACTS_IN_ORDER[question.order], uuid=uuid, **question.choice
                ),
                view.page(surroundings.NEIGHBOURS, uuid=uuid),
                view.page(surroundings.EPISODES, uuid=uuid, also=None),
            )
            shown, notes = await asyncio.gather(view.facts(facts.items), view.notes(episodes.items))
            is_in_videos = question.source == Source.YOUTUBE
            own_note = None if is_in_videos else await own_notes.of_entity(view, known)
        return known | {
            "note": own_note,
            "facts": list(shown.values()),
            "total": facts.total,
            "offset": question.offset,
            "neighbours": neighbours.items,
            "neighbours_total": neighbours.total,
            "notes": notes,
            "notes_total": episodes.total,
        }

    async def history(self, uuid: str, question: EntityQuestion) -> Json:
        """An entity's facts that do not hold, and how many of all its facts each month has."""
        async with self.view(question, question.as_of, question.source) as view:
            choice = question.choice | {"uuid": uuid}
            facts, months = await asyncio.gather(
                view.page(surroundings.FACTS_IN_ORDER["newest"], **choice | {"holds": False}),
                view.rows(surroundings.MONTHS, **choice),
            )
            shown = await view.facts(facts.items)
        return {"facts": list(shown.values()), "total": facts.total, "months": months}

    async def notes_named(self, question: NamedQuestion) -> Json:
        filters = Filters(question.group_id, question.source)
        async with self.view(question) as view:
            found = await own_notes.linked_as(view.query, question.name, filters)
        notes = list(map(origins.place, found[question.page]))
        return {"notes": notes, "total": len(found), "offset": question.offset}

    async def path(self, question: PathQuestion) -> Json:
        async with self.view(question, question.as_of) as view:
            starts, ends = await asyncio.gather(*map(view.meant_by, (question.start, question.end)))
            paths = await find_paths(view, starts, ends)
            page = paths[question.page]
            facts = await view.facts([step.fact for path in page for step in path.steps])
            both = surroundings.Page(0, [])
            if not paths and starts[0] != ends[0]:
                both = await view.page(
                    surroundings.EPISODES, uuid=starts[0]["uuid"], also=ends[0]["uuid"]
                )
            notes = await view.notes(both.items)
        joined = paths[0].entities if paths else [starts[0], ends[0]]
        return {
            "from": _end(joined[0], starts),
            "to": _end(joined[-1], ends),
            "paths": [
                {"entities": path.entities, "facts": [facts[step.fact] for step in path.steps]}
                for path in page
                if all(step.fact in facts for step in path.steps)
            ],
            "total": len(paths),
            "notes": notes,
            "notes_total": both.total,
            "offset": question.offset,
        }

    async def changes(self, question: ChangesQuestion) -> Json:
        async with self.view(question) as view:
            since = question.since or midnight(view.when.now.date() - _RECENTLY)
            facts, notes = await asyncio.gather(
                view.page(changes.FACTS, since=since), view.page(changes.NOTES, since=since)
            )
            shown = await view.facts([row["uuid"] for row in facts.items])
        return {
            "since": iso(since),
            "facts": [shown[r["uuid"]] | _change(r) for r in facts.items if r["uuid"] in shown],
            "total": facts.total,
            "offset": question.offset,
            "notes": [origins.place(row) | _change(row) for row in notes.items],
            "notes_total": notes.total,
        }

    async def note_facts(self, address: NoteAddress, limit: int = 200, offset: int = 0) -> Json:
        """In each of them, this note is cited first."""
        path = address.relative_path
        question = Question(group_id=address.group_id, limit=limit, offset=offset)
        async with self.view(question) as view:
            total, uuids = await view.page(
                surroundings.FACTS_OF_A_NOTE, path=path, source=address.source
            )
            facts = list((await view.facts(uuids)).values())
        for fact in facts:
            fact["notes"].sort(key=lambda note: note["path"] != path)
        return {"facts": facts, "total": total, "offset": offset}

    async def ended_in(self, note: Json) -> list[Json]:
        """The facts that this note says and another fact has ended, as `superseded` gives them."""
        async with self.view(Question()) as view:
            return await superseded(view.query, Filters(), view.when, [note], history=True)

    @asynccontextmanager
    async def view(
        self, question: Question, as_of: str | None = None, source: str | None = None
    ) -> AsyncIterator["View"]:
        query = self.graph.query
        filters, when = Filters(question.group_id, source), Moment.of(self.clock(), as_of)
        async with self.capacity.slot():
            await self.indexes.ensure()
            wanted = await citations.wanted_episodes(query, filters)
            yield View(
                query, question.group_id, wanted, when.parameters, question.page, filters, when
            )


@dataclass(frozen=True)
class View(Scope):
    """Also turns the uuids that one question found into what it is shown."""

    filters: Filters
    when: Moment

    async def facts(self, uuids: list[str]) -> dict[str, Json]:
        return await facts_by_uuid(self.query, uuids, self.filters, self.when)

    async def entities(self, uuids: list[str]) -> list[Json]:
        return await names.shown_entities(self.query, uuids, self.group_id)

    async def entity(self, uuid: str) -> Json:
        """Or the note that stands in for one, or the entity that it was joined with."""
        known = await self.entities([uuid])
        known = known or await own_notes.with_uuid(self.query, uuid, self.group_id)
        if not known and (heir := await entities.heir_of(self.query, uuid)):
            known = await self.entities([heir])
        if not known:
            raise Failure(Kind.NOT_FOUND, "No entity has this uuid. Look it up by its name.")
        return known[0]

    async def notes(self, episodes: list[str]) -> list[Json]:
        notes_of = await origins.notes_of(self.query, episodes, self.filters)
        notes = (note for episode in episodes for note in notes_of.get(episode, []))
        return list({origins.identity(note): note for note in notes}.values())

    async def called(self, name_or_uuid: str) -> list[Called]:
        if with_that_uuid := await self.entities([name_or_uuid]):
            return [Called(0, with_that_uuid[0])]
        return await names.called(self.query, name_or_uuid, self.group_id)

    async def entities_or_notes_called(self, name_or_uuid: str) -> list[Json]:
        """A note stands in for an entity if it fits the name better than any."""
        if note := await own_notes.with_uuid(self.query, name_or_uuid, self.group_id):
            return note
        found, notes = await asyncio.gather(
            self.called(name_or_uuid),
            own_notes.called(self.query, name_or_uuid, self.group_id),
        )
        closer = [note for note in notes if not found or note.distance < found[0].distance]
        return [one.entity for one in sorted(closer + found, key=lambda one: one.distance)]

    async def meant_by(self, name_or_uuid: str) -> list[Json]:
        """Several, if the name fits them equally well."""
        if found := await self.called(name_or_uuid):
            return [e for distance, e in found[:_MOST_NAMESAKES] if distance == found[0].distance]
        if notes := await self.entities_or_notes_called(name_or_uuid):
            return notes[:1]  # no fact leads there, but the name is not wrong
        near = await names.suggestions(self.query, name_or_uuid, self.group_id)
        hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
        raise Failure(Kind.NOT_FOUND, f"No entity is called {excerpt(name_or_uuid)!r}.{hint}")


def _end(taken: Json, meant: list[Json]) -> Json:
    """One end of a path, with the other entities that its name fits as well."""
    others = [entity for entity in meant if entity["uuid"] != taken["uuid"]]
    return {"uuid": taken["uuid"], "name": taken["name"], "other_matches": others}


def _change(row: Json) -> Json:
    at = values.moment(row["at"])
    change = {"change": row["change"], "changed_at": iso(at and as_meant(at).astimezone())}
    return change | {"url": None} if row["change"] == "deleted" else change
