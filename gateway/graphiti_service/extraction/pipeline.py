"""What the service needs of a way to extract and store episodes."""

from collections.abc import Sequence
from typing import Protocol

from gateway.failure import Failure
from gateway.graphiti_service.messages import Episode


class Pipeline(Protocol):
    saves_by_batching: bool

    async def prepare(self) -> None:
        """Create what it needs in Neo4j, beyond Graphiti's own indexes."""

    async def add(self, episodes: Sequence[Episode]) -> list[str | Failure]:
        """For each episode: its new uuid, or why nothing of it was stored.

        A failure that is raised stopped all of them.
        """
