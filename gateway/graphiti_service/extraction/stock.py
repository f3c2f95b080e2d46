"""`EXTRACTION=graphiti`: graphiti-core's own pipeline, one episode at a time."""

from collections.abc import Sequence

from gateway.failure import Failure
from gateway.graph.connection import Graph
from gateway.graphiti_service.engine import Engine
from gateway.graphiti_service.identity import stored_parts_of_note
from gateway.graphiti_service.messages import Episode


class StockPipeline:
    saves_by_batching = False

    def __init__(self, engine: Engine, graph: Graph, *, same_note_only: bool) -> None:
        self._engine = engine
        self._graph = graph
        self._same_note_only = same_note_only

    async def prepare(self) -> None:
        """Graphiti's own indexes are all that it needs."""

    async def add(self, episodes: Sequence[Episode]) -> list[str | Failure]:
        results: list[str | Failure] = []
        for episode in episodes:
            try:
                results.append(await self._engine.add(episode, await self._context(episode)))
            except Failure as failure:
                if failure.is_global:
                    return results + [failure] * (len(episodes) - len(results))
                results.append(failure)
        return results

    async def _context(self, episode: Episode) -> list[str] | None:
        if not self._same_note_only:
            return None
        return [part.uuid for part in (await stored_parts_of_note(self._graph, episode))[-1:]]
