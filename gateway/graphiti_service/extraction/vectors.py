"""The embeddings of a batch, from an embedder that is known to be the graph's."""

from collections.abc import Mapping, Sequence

from gateway.failure import Failure, Kind
from gateway.graph.candidates import Candidates, Vector
from gateway.graphiti_service.embedders import Embedder
from gateway.graphiti_service.extraction.matching import cosines

# One model gives nearly the same vector on any hardware, and two models give unrelated ones.
SAME_MODEL_COSINE = 0.9


class Vectors:
    def __init__(self, embedder: Embedder, graph: Candidates) -> None:
        self._embedder = embedder
        self._graph = graph
        self._fitting: dict[str, object] = {}  # what each group held when it was last checked

    async def require_fit(self, group: str) -> None:
        """Fail if the embedder does not work, or is not the one that wrote this group."""
        held = await self._graph.dimensions(group), await self._graph.embedded_names(group)
        if self._fitting.get(group) == held:
            return
        dimensions, stored = held
        try:
            fresh = await self._embedder.create_batch(list(stored) or ["graph"])
        except Failure as failure:  # no episode's text was sent, so none is to blame
            if failure.may_be_the_records:
                raise Failure(Kind.GRAPHITI_UNAVAILABLE, failure.message) from None
            raise
        if dimensions and dimensions != len(fresh[0]):
            problem = f"have {len(fresh[0])} dimensions, and those in the graph {dimensions}"
        elif stored and cosines(fresh, list(stored.values())).diagonal().max() < SAME_MODEL_COSINE:
            problem = "are not like those in the graph"
        else:
            self._fitting[group] = held
            return
        raise Failure(
            Kind.GRAPHITI_UNAVAILABLE,
            f"The vectors of EMBED_MODEL {self._embedder.model} {problem}. "
            "Set it back to the model that the graph was built with.",
        )

    async def embed(
        self, texts: Mapping[str, Sequence[str]]
    ) -> tuple[dict[str, Vector], dict[str, Failure]]:
        """From the texts of each episode: their vectors, and the episodes that are refused."""
        distinct = list(dict.fromkeys(text for own in texts.values() for text in own))
        try:
            return dict(zip(distinct, await self._embedder.create_batch(distinct), strict=True)), {}
        except Failure as failure:
            if not failure.may_be_the_records:
                raise
            if len(texts) == 1:
                return {}, dict.fromkeys(texts, failure)
        items, middle = list(texts.items()), len(texts) // 2
        first, second = [await self.embed(dict(half)) for half in (items[:middle], items[middle:])]
        return first[0] | second[0], first[1] | second[1]
