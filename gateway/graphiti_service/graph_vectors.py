"""Keeps every entity and fact embedded, all by today's model. It makes no LLM call.

When the model changes, a group's vectors are erased, and then filled like any that are missing.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from gateway.common.logs import log
from gateway.documents.vectors import Filler
from gateway.failure import Failure, Kind
from gateway.graph import vectors
from gateway.graph.connection import Graph
from gateway.graph.vectors import PLACES, Place
from gateway.graphiti_service.embedders import Embedder
from gateway.graphiti_service.extraction.matching import cosines

# One model gives nearly the same vector on any hardware, and two models give unrelated ones.
SAME_MODEL_COSINE = 0.9
WAIT_SECONDS = 60  # of a batch, which cannot be matched with entities and facts that lack vectors
SHORTEST_REST_SECONDS = 5  # the gateway changes facts too, and does not say so
_TEXTS_A_REQUEST = 32


class GraphVectors(Filler):
    def __init__(self, graph: Graph, embedder: Embedder) -> None:
        super().__init__(SHORTEST_REST_SECONDS)
        self._query = graph.query
        self._embedder = embedder
        self._ready: set[str] = set()
        self._working_on = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._refused: set[str] = set()  # uuids whose text the embedder does not take

    def check_again(self) -> None:
        """After an outage, Neo4j may have been replaced or restored."""
        self._ready.clear()

    async def make_ready(self, group: str) -> None:
        """Raises a global failure unless the group's vectors are all of today's model."""
        if group in self._ready:
            return
        is_ours = group in await vectors.own_groups(self._query)
        # Whoever sends adopted notes here has retired the service that wrote their episodes.
        is_ours = is_ours or await vectors.is_adopted(self._query, group)
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                await self._update(group, is_ours=is_ours)
        except TimeoutError:
            problem = (
                f"The graph is being embedded with {self._embedder.name}. Imports wait for it."
            )
            raise Failure(Kind.GRAPHITI_UNAVAILABLE, problem, retry_after=WAIT_SECONDS) from None

    async def _fill(self) -> None:
        for group in await vectors.own_groups(self._query):
            await self._update(group, is_ours=True)

    async def _update(self, group: str, *, is_ours: bool) -> None:
        async with self._working_on[group]:
            if group not in self._ready:
                await self._drop_another_models(group, is_ours=is_ours)
            for place in PLACES if is_ours else ():
                await self._fill_place(place, group)
            self._ready.add(group)

    async def _drop_another_models(self, group: str, *, is_ours: bool) -> None:
        name, fits = self._embedder.name, await self._fits(group)
        if not (fits or is_ours):
            raise Failure(
                Kind.GRAPHITI_UNAVAILABLE,
                f"The vectors of EMBED_MODEL {self._embedder.model} are not like those in the "
                "graph, which another service may have written. Set it back to that one's model, "
                "or take that service's notes over with `graphiti-import adopt`.",
            )
        if is_ours and (not fits or await vectors.recorded(self._query, group) - {name}):
            log("embedding_again", group_id=group, model=name)
            for place in PLACES:
                await place.erase(self._query, group)
        await vectors.record_in_group(self._query, group, name, whole=is_ours)

    async def _fits(self, group: str) -> bool:
        """Fails if the embedder does not work, so that a mistyped name erases nothing."""
        stored: dict[str, list[float]] = {}
        for place in PLACES:
            stored |= await place.samples(self._query, group)
        fresh = await self._embed_samples(list(stored) or ["graph"])
        if any(len(vector) != len(fresh[0]) for vector in stored.values()):
            return False
        return not stored or (
            cosines(fresh, list(stored.values())).diagonal().max() >= SAME_MODEL_COSINE
        )

    async def _probe(self) -> None:
        await self._embed_samples(["graph"])

    async def _embed_samples(self, texts: list[str]) -> list[list[float]]:
        try:
            return await self._embedder.create_batch(texts)
        except Failure as failure:  # no episode's text was sent, so none is to blame
            if failure.may_be_caused_by_record:
                raise Failure(Kind.GRAPHITI_UNAVAILABLE, failure.message) from None
            raise

    async def _fill_place(self, place: Place, group: str) -> None:
        while uuids := await place.lacking(self._query, group, list(self._refused)):
            for start in range(0, len(uuids), _TEXTS_A_REQUEST):
                # Read just before they are sent, so that what was forgotten meanwhile is not.
                texts = await place.texts(self._query, uuids[start : start + _TEXTS_A_REQUEST])
                refused = await self._add_all(texts, partial(self._add, place))
                self._refused.update(uuid for uuid, _ in refused)
            log("embedded", group_id=group, property=place.vector, count=len(uuids))

    async def _add(self, place: Place, batch: Sequence[tuple[str, str]]) -> None:
        found = await self._embedder.create_batch([text for _, text in batch])
        await place.save(self._query, [(*row, v) for row, v in zip(batch, found, strict=True)])
