"""The embeddings of a batch."""

from collections.abc import Mapping, Sequence

from gateway.failure import Failure
from gateway.graph.candidates import Vector
from gateway.graphiti_service.embedders import Embedder
from gateway.providers.batches import in_batches


async def embed_episodes(
    embedder: Embedder, texts: Mapping[str, Sequence[str]]
) -> tuple[dict[str, Vector], dict[str, Failure]]:
    """From the texts of each episode: their vectors, and the episodes that are refused."""

    async def embed(episodes: Sequence[str]) -> dict[str, Vector]:
        distinct = list(dict.fromkeys(text for episode in episodes for text in texts[episode]))
        return dict(zip(distinct, await embedder.create_batch(distinct), strict=True))

    vectors: dict[str, Vector] = {}
    refused: dict[str, Failure] = {}
    async for episodes, outcome in in_batches(list(texts), embed):
        if isinstance(outcome, Failure):
            refused |= dict.fromkeys(episodes, outcome)
        else:
            vectors |= outcome
    return vectors, refused
