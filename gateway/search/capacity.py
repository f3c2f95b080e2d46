"""Keeps questions from piling up in Neo4j."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gateway.failure import Failure, Kind

MOST_AT_ONCE = 16  # each takes up to six connections, of which the imports need some too
SECONDS = 30


class Capacity:
    def __init__(self) -> None:
        self._running = 0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        if self._running >= MOST_AT_ONCE:
            raise Failure(Kind.BUSY, "Too many questions at once. Ask again.", retry_after=1)
        self._running += 1
        try:
            async with asyncio.timeout(SECONDS):
                yield
        except TimeoutError:
            raise Failure(Kind.NEO4J_UNAVAILABLE, "Neo4j does not answer in time.") from None
        finally:
            self._running -= 1
