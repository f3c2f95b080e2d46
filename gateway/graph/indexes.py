"""Keeps the gateway's indexes in place, also in a database that was emptied or restored."""

import asyncio
from contextlib import suppress

from gateway.failure import Failure
from gateway.graph import (
    derived,
    documents,
    entities,
    episodes,
    fact_search,
    links,
    notes,
    passages,
    statements,
)
from gateway.graph.connection import Graph

_WITH_INDEXES = (
    episodes,
    documents,
    links,
    notes,
    passages,
    entities,
    fact_search,
    statements,
    derived,
)
_RETRY_SECONDS = 5
_RENEW_SECONDS = 300
# Links are resolved with a hint that names this index, which fails while it is being built.
_AWAIT_LINK_INDEX = "CALL db.awaitIndex('gateway_document_link_key')"


class Indexes:
    def __init__(self, graph: Graph) -> None:
        self.exist = False
        self._graph = graph
        self._creating = asyncio.Lock()
        self._of_fact_vectors: str | None = None

    async def ensure(self) -> None:
        async with self._creating:
            if not self.exist:
                for module in _WITH_INDEXES:
                    for statement in module.INDEXES:
                        await self._graph.query(statement)
                await self._graph.query(_AWAIT_LINK_INDEX)
                self.exist = True

    async def of_fact_vectors(self) -> str | None:
        """Its name, once it is built. It is costly, so it is not made until it is of use."""
        if not self._of_fact_vectors:
            async with self._creating:
                await self._graph.query(fact_search.VECTOR_INDEX)
            self._of_fact_vectors = await fact_search.vector_index(self._graph.query)
        return self._of_fact_vectors

    async def keep(self) -> None:
        while True:
            self.exist, self._of_fact_vectors = False, None
            with suppress(Failure):
                await self.ensure()
            await asyncio.sleep(_RENEW_SECONDS if self.exist else _RETRY_SECONDS)
