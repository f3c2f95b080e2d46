"""The service's `POST /search`. It finds and shows facts by the same rules as the gateway."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AliasChoices, BaseModel, Field

from gateway.common.clock import Clock
from gateway.common.json_values import Json
from gateway.documents.embedder import Embedded, Purpose
from gateway.graph import episodes
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes
from gateway.graph.passages import Filters
from gateway.graphiti_service.embedders import Embedder
from gateway.graphiti_service.episode import GroupId
from gateway.search import names
from gateway.search.capacity import Capacity
from gateway.search.facts import FactQuestion, best_first, find_facts
from gateway.search.meaning import Meanings
from gateway.search.shown import shown_facts
from gateway.search.status import Moment
from gateway.web.messages import Text


class Search(BaseModel, frozen=True):
    """`group_ids` and `max_facts` are what clients of Graphiti's own server send."""

    query: Annotated[Text, Field(max_length=1000)]
    group_id: GroupId | None = None
    group_ids: list[GroupId] | None = Field(default=None, max_length=32)
    limit: int = Field(
        default=10, ge=1, le=100, validation_alias=AliasChoices("limit", "max_facts")
    )

    @property
    def groups(self) -> list[str] | None:
        """None stands for all."""
        return [*filter(None, [self.group_id]), *(self.group_ids or ())] or None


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
        async with self._capacity.slot():
            meaning = await self._meanings.of(search.query)
            for group in search.groups or (None,):
                named = await names.named_in(query, search.query, group)
                asked = FactQuestion(search.query, Filters(group), None, moment, meaning, named)
                found += await find_facts(query, self._indexes, asked)
            best = [scored.fact.uuid for scored in best_first(found)[: search.limit]]
            facts = await shown_facts(query, best, Filters(), moment)
            cited = [note["episode_uuid"] for fact in facts for note in fact["notes"]]
            stored = await episodes.by_uuid(self._graph, *cited)

        def citation(note: Json) -> Json:
            episode = stored.get(note["episode_uuid"])
            path = note["path"] or (episode and episode.markers.get("path"))
            return {"name": note["name"], "path": path, "episode_uuid": note["episode_uuid"]}

        return [
            {name: fact[name] for name in ("uuid", "fact", "valid_at", "invalid_at")}
            | {"notes": list(map(citation, fact["notes"]))}
            for fact in facts
        ]
