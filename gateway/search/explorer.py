"""Answers about whom, how connected and what changed. Only Neo4j has to be up."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from gateway.common.clock import Clock
from gateway.common.redaction import excerpt
from gateway.documents.messages import NoteAddress
from gateway.failure import Failure, Kind
from gateway.graph import changes, surroundings
from gateway.graph.connection import Graph
from gateway.graph.facts import in_utc
from gateway.graph.indexes import Indexes
from gateway.graph.passages import Filters
from gateway.graph.surroundings import Scope
from gateway.search import names, origins
from gateway.search.capacity import Capacity
from gateway.search.paths import find_paths
from gateway.search.questions import (
    ChangesQuestion,
    EntitiesQuestion,
    EntityQuestion,
    PathQuestion,
    Question,
)
from gateway.search.shown import facts_by_uuid, iso
from gateway.search.status import Moment

Json = dict[str, Any]
_RECENTLY = timedelta(days=7)
_MOST_NAMESAKES = 5


class Explorer:
    def __init__(self, graph: Graph, indexes: Indexes, capacity: Capacity, clock: Clock) -> None:
        self._graph = graph
        self._indexes = indexes
        self._capacity = capacity
        self._clock = clock

    async def entities(self, question: EntitiesQuestion) -> Json:
        async with self._view(question) as view:
            if question.q:
                found = [entity for equals in await view.called(question.q) for entity in equals]
                total, shown = len(found), found[question.page]
            else:
                total, uuids = await surroundings.most_mentioned(view.scope)
                shown = await view.entities(uuids)
        return {"entities": shown, "total": total, "offset": question.offset}

    async def entity(self, uuid: str, question: EntityQuestion) -> Json:
        async with self._view(question, question.as_of, question.source) as view:
            hidden = None if question.source else view.scope.hidden  # it is known from any source
            known = await names.shown_entities(view.scope.query, [uuid], question.group_id, hidden)
            if not known:
                raise Failure(Kind.NOT_FOUND, "No entity has this uuid. Look it up by its name.")
            facts, neighbours, episodes = await asyncio.gather(
                surroundings.facts_of(view.scope, uuid, question.holds),
                surroundings.neighbours_of(view.scope, uuid),
                surroundings.episodes_mentioning(view.scope, uuid),
            )
            shown, notes = await asyncio.gather(view.facts(facts.items), view.notes(episodes.items))
        return known[0] | {
            "facts": list(shown.values()),
            "total": facts.total,
            "offset": question.offset,
            "neighbours": neighbours.items,
            "neighbours_total": neighbours.total,
            "notes": notes,
            "notes_total": episodes.total,
        }

    async def path(self, question: PathQuestion) -> Json:
        async with self._view(question, question.as_of) as view:
            starts, ends = await asyncio.gather(*map(view.meant_by, (question.start, question.end)))
            paths = await find_paths(view.scope, starts, ends)
            page = paths[question.page]
            facts = await view.facts([step.fact for path in page for step in path.steps])
        joined = paths[0].entities if paths else [starts[0], ends[0]]
        return {
            "from": {name: joined[0][name] for name in ("uuid", "name")},
            "to": {name: joined[-1][name] for name in ("uuid", "name")},
            "paths": [
                {"entities": path.entities, "facts": [facts[step.fact] for step in path.steps]}
                for path in page
                if all(step.fact in facts for step in path.steps)
            ],
            "total": len(paths),
            "offset": question.offset,
        }

    async def changes(self, question: ChangesQuestion) -> Json:
        async with self._view(question) as view:
            since = question.since or view.moment.last.replace(microsecond=0) - _RECENTLY
            facts, notes = await asyncio.gather(
                changes.facts_since(view.scope, since), changes.notes_since(view.scope, since)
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
        async with self._view(question) as view:
            total, uuids = await surroundings.facts_of_note(view.scope, path, address.source)
            facts = list((await view.facts(uuids)).values())
        for fact in facts:
            fact["notes"].sort(key=lambda note: note["path"] != path)
        return {"facts": facts, "total": total, "offset": offset}

    @asynccontextmanager
    async def _view(
        self, question: Question, as_of: str | None = None, source: str | None = None
    ) -> AsyncIterator["_View"]:
        query = self._graph.query
        filters, moment = Filters(question.group_id, source), Moment.of(self._clock(), as_of)
        async with self._capacity.for_one():
            await self._indexes.ensure()
            hidden = await origins.hidden_episodes(query, filters)
            scope = Scope(query, question.group_id, hidden, moment.parameters, question.page)
            yield _View(scope, filters, moment)


class _View:
    """Turns the uuids that one question found into what it is shown."""

    def __init__(self, scope: Scope, filters: Filters, moment: Moment) -> None:
        self.scope = scope
        self.moment = moment
        self._filters = filters
        self._query = scope.query

    async def facts(self, uuids: list[str]) -> dict[str, Json]:
        return await facts_by_uuid(self._query, uuids, self._filters, self.moment)

    async def entities(self, uuids: list[str]) -> list[Json]:
        scope = self.scope
        return await names.shown_entities(self._query, uuids, scope.group_id, scope.hidden)

    async def notes(self, episodes: list[str]) -> list[Json]:
        notes_of = await origins.notes_of(self._query, episodes, self._filters)
        notes = (note for episode in episodes for note in notes_of.get(episode, []))
        return list({origins.identity(note): note for note in notes}.values())

    async def called(self, name_or_uuid: str) -> list[list[Json]]:
        if with_that_uuid := await self.entities([name_or_uuid]):
            return [with_that_uuid]
        return await names.called(self._query, name_or_uuid, self.scope.group_id, self.scope.hidden)

    async def meant_by(self, name_or_uuid: str) -> list[Json]:
        """Several, if the name fits them equally well."""
        if closest := await self.called(name_or_uuid):
            return closest[0][:_MOST_NAMESAKES]
        raise Failure(Kind.NOT_FOUND, f"No entity is called {excerpt(name_or_uuid)!r}.")


def _change(row: Json) -> Json:
    return {"change": row["change"], "changed_at": iso(in_utc(row["at"]))}
