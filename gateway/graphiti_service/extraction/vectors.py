"""The embeddings of a batch, from an embedder that is known to be the graph's."""

from collections.abc import Sequence

from gateway.failure import Failure, Kind
from gateway.graph.candidates import Candidates, Vector
from gateway.graphiti_service.embedders import Embedder
from gateway.graphiti_service.extraction.matching import Reading, cosines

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
        self, readings: Sequence[Reading]
    ) -> tuple[dict[str, Vector], dict[str, Failure]]:
        """The vector of each name and sentence, and the notes that the embedder refuses."""
        try:
            return await self._embed(readings), {}
        except Failure as failure:
            if not failure.may_be_the_records:
                raise
            if len(readings) == 1:
                return {}, {readings[0].note: failure}
        middle = len(readings) // 2
        first, second = await self.embed(readings[:middle]), await self.embed(readings[middle:])
        return first[0] | second[0], first[1] | second[1]

    async def _embed(self, readings: Sequence[Reading]) -> dict[str, Vector]:
        names = [entity.name for reading in readings for entity in reading.graph.entities]
        sentences = [fact.sentence for reading in readings for fact in reading.graph.facts]
        texts = list(dict.fromkeys(names + sentences))
        return dict(zip(texts, await self._embedder.create_batch(texts), strict=True))
