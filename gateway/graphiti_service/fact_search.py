"""The service's `POST /search`. It finds and shows facts by the same rules as the gateway."""

from collections.abc import Sequence
from typing import Any

from gateway.common.clock import Clock
from gateway.documents.embedder import Embedded, Purpose
from gateway.graph import extraction
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes
from gateway.graph.passages import Filters
from gateway.graphiti_service.embedders import Embedder
from gateway.graphiti_service.messages import Search
from gateway.search import names, origins
from gateway.search.capacity import Capacity
from gateway.search.fact_ranking import best_first
from gateway.search.facts import FactQuestion, find_facts
from gateway.search.meaning import Meanings
from gateway.search.shown import shown_facts
from gateway.search.status import Moment

Json = dict[str, Any]


class FactSearch:
    def __init__(self, graph: Graph, indexes: Indexes, embedder: Embedder, clock: Clock) -> None:
        async def embed(texts: Sequence[str], purpose: Purpose) -> Embedded:
            return Embedded(embedder.name, await embedder.embed(texts, purpose))

        self._graph = graph
        self._indexes = indexes
        self._clock = clock
        self._meanings = Meanings(embed)
        self._capacity = Capacity()

    async def facts(self, search: Search) -> list[Json]:
        query, moment, found = self._graph.query, Moment.of(self._clock()), []
        async with self._capacity.for_one():
            meaning = await self._meanings.of(search.query)
            for group in search.groups or (None,):
                hidden = await origins.hidden_episodes(query, Filters(group))
                named = await names.named_in(query, search.query, group, hidden)
                asked = FactQuestion(
                    search.query, Filters(group), hidden, moment, meaning, named, search.limit
                )
                found += await find_facts(query, self._indexes, asked)
            best = [scored.fact.uuid for scored in best_first(found)[: search.limit]]
            facts = await shown_facts(query, best, Filters(), moment)
            cited = [note["episode_uuid"] for fact in facts for note in fact["notes"]]
            episodes = await extraction.by_uuid(self._graph, cited)

        def citation(note: Json) -> Json:
            episode = episodes.get(note["episode_uuid"])
            path = note["path"] or (episode and episode.markers.get("path"))
            return {"name": note["name"], "path": path, "episode_uuid": note["episode_uuid"]}

        return [
            {name: fact[name] for name in ("uuid", "fact", "valid_at", "invalid_at")}
            | {"notes": list(map(citation, fact["notes"]))}
            for fact in facts
        ]
