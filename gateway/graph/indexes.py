"""Keeps the gateway's indexes in place, also in a database that was emptied or restored."""

import asyncio
from contextlib import suppress

from gateway.failure import Failure
from gateway.graph import derived, documents, entities, episodes, links, passages, statements
from gateway.graph.connection import Graph

_RETRY_SECONDS = 5
_RENEW_SECONDS = 300
# Links are resolved with a hint that names this index, which fails while it is being built.
_AWAIT_LINK_INDEX = "CALL db.awaitIndex('gateway_document_link_key')"


class Indexes:
    def __init__(self, graph: Graph) -> None:
        self.exist = False
        self._graph = graph
        self._creating = asyncio.Lock()

    async def ensure(self) -> None:
        async with self._creating:
            if not self.exist:
                for module in (episodes, documents, links, passages, entities, statements, derived):
                    for statement in module.INDEXES:
                        await self._graph.query(statement)
                await self._graph.query(_AWAIT_LINK_INDEX)
                self.exist = True

    async def keep(self) -> None:
        while True:
            self.exist = False
            with suppress(Failure):
                await self.ensure()
            await asyncio.sleep(_RENEW_SECONDS if self.exist else _RETRY_SECONDS)
