"""Answers a query with passages, facts and entities. Only Neo4j has to be up."""

import asyncio
from typing import Any

from gateway.common.clock import Clock
from gateway.documents.vectors import Vectors
from gateway.failure import Failure
from gateway.graph import citations, passages
from gateway.graph.connection import Graph
from gateway.graph.facts import Hidden
from gateway.graph.indexes import Indexes
from gateway.graph.passages import Hit
from gateway.search import names, origins
from gateway.search.capacity import Capacity
from gateway.search.fact_ranking import Scored, spellings
from gateway.search.facts import FactQuestion, find_facts
from gateway.search.meaning import Meaning, Meanings
from gateway.search.messages import Search
from gateway.search.passages import PassageSearch
from gateway.search.questions import LAST_OFFSET
from gateway.search.ranking import Evidence, by_note, closeness_without_words, fuse, spread
from gateway.search.shown import shown_facts
from gateway.search.status import Moment
from gateway.search.terms import search_terms

Json = dict[str, Any]
MOST_ENTITIES = 10
FACT_SECONDS = 20  # less than the whole search has, so that passages come all the same
_FACTS_THAT_LEAD_TO_PASSAGES = 5


class Searcher:
    def __init__(
        self, graph: Graph, indexes: Indexes, vectors: Vectors, capacity: Capacity, clock: Clock
    ) -> None:
        self._query = graph.query
        self._indexes = indexes
        self._vectors = vectors
        self._meanings = Meanings(vectors.for_a_search)
        self._capacity = capacity
        self._clock = clock

    async def everything(self, search: Search) -> Json:
        async with self._capacity.for_one():
            await self._indexes.ensure()
            (meaning, warnings), (hidden, entities) = await asyncio.gather(
                self._meaning(search.q), self._hidden_and_named(search)
            )
            moment = Moment.of(self._clock(), search.as_of)
            asked = FactQuestion(
                search.q, search.filters, hidden, moment, meaning, entities, search.depth
            )
            evidence, (facts, errors) = await asyncio.gather(
                self._evidence(search, meaning, entities), self._facts(asked)
            )
            leading = {one.fact.uuid: one.score for one in facts[:_FACTS_THAT_LEAD_TO_PASSAGES]}
            page = [one.fact.uuid for one in facts[search.page]]
            by_facts, shown = await asyncio.gather(
                passages.quoted_by(self._query, leading, search.filters),
                shown_facts(self._query, page, search.filters, moment),
            )
            answer = await self._answer(search, evidence._replace(by_facts=by_facts), warnings)
            if search.group_id is not None and not (facts or answer["other_groups"]):
                others = await citations.groups_with_episodes_instead(self._query, search.group_id)
                _name_other_groups(answer, search.group_id, "episodes, and so no facts", others)
        return answer | {
            "entities": entities,
            "facts": shown,
            "total": len(facts),
            "errors": errors,
        }

    async def passages(self, search: Search) -> Json:
        async with self._capacity.for_one():
            await self._indexes.ensure()
            meaning, warnings = await self._meaning(search.q)
            return await self._answer(search, await self._evidence(search, meaning, []), warnings)

    async def _meaning(self, text: str) -> tuple[Meaning | None, list[str]]:
        if not search_terms(text):
            return None, []
        try:
            meaning = await self._meanings.of(text)
        except Failure as failure:
            return None, [f"Found by words alone, without vectors. {failure.message}"]
        progress = self._vectors.progress
        if meaning and (owed := progress.passages - progress.embedded) > 0:
            return meaning, [f"{owed:,} of {progress.passages:,} passages have no vector yet."]
        return meaning, []

    async def _hidden_and_named(self, search: Search) -> tuple[Hidden, list[Json]]:
        """The episodes that the filters leave out, and the entities that the query names."""
        hidden = await origins.hidden_episodes(self._query, search.filters)
        named = await names.named_in(self._query, search.q, search.group_id, hidden)
        return hidden, named[:MOST_ENTITIES]

    async def _facts(self, asked: FactQuestion) -> tuple[list[Scored], dict[str, str]]:
        try:
            async with asyncio.timeout(FACT_SECONDS):
                return await find_facts(self._query, self._indexes, asked), {}
        except TimeoutError:
            return [], {"facts": "Neo4j finds no facts in time. It may be building their index."}
        except Failure as failure:
            return [], {"facts": failure.message}

    async def _evidence(
        self, search: Search, meaning: Meaning | None, entities: list[Json]
    ) -> Evidence:
        if not search.q:
            return Evidence()
        finder = self._finder(search)
        typed = search.q.casefold()
        others = [
            name for one in entities for name in spellings(one) if name.casefold() not in typed
        ]
        by_words, by_meaning, spelled_out, dated = await asyncio.gather(
            finder.by_words(others),
            finder.by_meaning(meaning),
            finder.spelled_out(),
            finder.of_the_period(),
        )
        return Evidence(
            by_words,
            by_meaning if meaning else None,
            spelled_out,
            of_the_period=dated,
            period=finder.period,
            closeness_without_words=closeness_without_words(search.q, bool(by_words)),
        )

    async def _answer(self, search: Search, evidence: Evidence, warnings: list[str]) -> Json:
        ranked = fuse(evidence) if search.q else await self._newest(search, LAST_OFFSET)
        items = by_note(ranked) if search.by else [[hit] for hit in spread(ranked, search.limit)]
        answer = {
            "passages": await self._finder(search).shown(items[search.page]),
            "passages_total": len(items),
            "offset": search.offset,
            "ranked_by": ["words"] if evidence.by_meaning is None else ["words", "vectors"],
            "warnings": warnings,
            "other_groups": [],
        }
        if (
            search.q
            and ranked
            and not (evidence.by_words or evidence.by_facts or evidence.of_the_period)
        ):
            warnings.append("No passage has these words. These are the nearest in meaning.")
        if not ranked and search.filters.narrow_the_group and not await self._newest(search, 1):
            warnings.append("No note passes these filters.")
        if not ranked and search.group_id is not None:
            others = await citations.groups_with_notes_instead(self._query, search.group_id)
            _name_other_groups(answer, search.group_id, "notes", others)
        return answer

    async def _newest(self, search: Search, notes: int) -> list[Hit]:
        return await passages.of_the_newest_notes(self._query, search.filters, notes)

    def _finder(self, search: Search) -> PassageSearch:
        return PassageSearch(self._query, search.q, search.filters, search.depth)


def _name_other_groups(answer: Json, group_id: str, missing: str, others: list[str]) -> None:
    if others:
        answer["other_groups"] = others
        answer["warnings"].append(
            f"The group {group_id!r} holds no {missing}, unlike {', '.join(map(repr, others))}. "
            "If group_id was changed, search that group or change it back."
        )
