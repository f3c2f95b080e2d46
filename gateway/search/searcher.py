"""Answers a query with passages, facts and entities. Only Neo4j has to be up."""

import asyncio
from typing import NamedTuple

from gateway.common.clock import Clock
from gateway.common.json_values import Json
from gateway.documents.vectors import Vectors
from gateway.failure import Failure
from gateway.graph import citations, passages
from gateway.graph.connection import Graph
from gateway.graph.facts import Wanted
from gateway.graph.indexes import Indexes
from gateway.graph.passages import Hit
from gateway.search import names
from gateway.search.capacity import Capacity
from gateway.search.facts import FactQuestion, Scored, find_facts
from gateway.search.meaning import Meanings
from gateway.search.passages import PassageSearch
from gateway.search.questions import Search
from gateway.search.shown import shown_facts
from gateway.search.status import Moment
from gateway.search.terms import search_terms

MOST_ENTITIES = 10
FACT_SECONDS = 20  # less than the whole search has, so that passages come all the same
_FACTS_THAT_LEAD_TO_PASSAGES = 5


class Found(NamedTuple):
    """All that answers a query, the best first, before any of it is read."""

    facts: list[Scored]
    hits: list[Hit]
    entities: list[Json]  # that the query names
    errors: dict[str, str]
    passages: PassageSearch
    moment: Moment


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

    async def search(self, search: Search) -> Json:
        async with self._capacity.slot():
            found = await self.find(search)
            uuids = [one.fact.uuid for one in found.facts[search.page]]
            page, facts = await asyncio.gather(
                found.passages.page(found.hits),
                shown_facts(self._query, uuids, search.filters, found.moment),
            )
        about = {"entities": found.entities, "errors": found.errors}
        return page | about | {"facts": facts, "total": len(found.facts)}

    async def passages(self, search: Search) -> Json:
        async with self._capacity.slot():
            await self._indexes.ensure()
            finder = await self._finder(search)
            return await finder.page(await finder.ranked(await finder.signals()))

    async def find(self, search: Search) -> Found:
        await self._indexes.ensure()
        finder, (wanted, entities) = await asyncio.gather(
            self._finder(search), self._wanted_and_named(search)
        )
        moment = Moment.of(self._clock(), search.as_of)
        asked = FactQuestion(search.q, search.filters, wanted, moment, finder.meaning, entities)
        signals, (facts, errors) = await asyncio.gather(
            finder.signals(entities), self._facts(asked)
        )
        leading = {one.fact.uuid: one.score for one in facts[:_FACTS_THAT_LEAD_TO_PASSAGES]}
        by_facts = await passages.quoted_by(self._query, leading, search.filters)
        hits = await finder.ranked(signals._replace(by_facts=by_facts))
        if not facts:
            await finder.warn_if_the_group_lacks("Episodic", "episodes, and so no facts")
        return Found(facts, hits, entities, errors, finder, moment)

    async def _finder(self, search: Search) -> PassageSearch:
        """With the query's vector, if the embedder gives one."""
        finder = PassageSearch(self._query, search, Moment.of(self._clock()))
        try:
            finder.meaning = await self._meanings.of(search.q) if search_terms(search.q) else None
        except Failure as failure:
            finder.warnings.append(f"Found by words alone, without vectors. {failure.message}")
        progress = self._vectors.progress
        if finder.meaning and (owed := progress.passages - progress.embedded) > 0:
            finder.warnings.append(
                f"{owed:,} of {progress.passages:,} passages have no vector yet."
            )
        return finder

    async def _wanted_and_named(self, search: Search) -> tuple[Wanted, list[Json]]:
        """The episodes that pass the filters, and the entities that the query names."""
        wanted = await citations.wanted_episodes(self._query, search.filters)
        named = await names.named_in(self._query, search.q, search.group_id, wanted)
        return wanted, named[:MOST_ENTITIES]

    async def _facts(self, asked: FactQuestion) -> tuple[list[Scored], dict[str, str]]:
        try:
            async with asyncio.timeout(FACT_SECONDS):
                return await find_facts(self._query, self._indexes, asked), {}
        except TimeoutError:
            return [], {"facts": "Neo4j finds no facts in time. It may be building their index."}
        except Failure as failure:
            return [], {"facts": failure.message}
