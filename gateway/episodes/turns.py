"""One piece of work at Graphiti at a time, so that provider calls belong to the running one."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from gateway.calls.door import ProviderDoor
from gateway.calls.episode_calls import EpisodeCalls
from gateway.episodes.graphiti import CutOff
from gateway.episodes.verdicts import may_still_land
from gateway.failure import Failure, Kind
from gateway.providers.classify.replies import Reply
from gateway.settings import Settings

MAX_WAITING = 64
QUIET_SECONDS = 2
_SHORTEST_QUIET_SECONDS = 0.2
_ENDED = Failure(Kind.BUSY, "The episode that was running has ended, and this call came after it.")


@dataclass
class Turn:
    tab: EpisodeCalls
    request: asyncio.Task[Reply | Failure] | None = None
    succeeded: bool = False
    # Given if the outcome can be read in Neo4j: whether it has come, and what to do at the end.
    has_landed: Callable[[], Awaitable[bool]] | None = None
    on_settled: Callable[[], Awaitable[None]] | None = None

    @property
    def graphiti_is_done(self) -> bool:
        request = self.request
        return request is not None and request.done() and not may_still_land(request.result())


class Turns:
    def __init__(self, settings: Settings, provider: ProviderDoor) -> None:
        self.waiting = 0
        self._settings = settings
        self._provider = provider
        self._quiet = max(QUIET_SECONDS * settings.pace, _SHORTEST_QUIET_SECONDS)
        self._line = asyncio.Lock()  # it wakes its waiters in order
        self.settling: set[asyncio.Task[None]] = set()

    @property
    def is_taken(self) -> bool:
        return self._line.locked()

    @asynccontextmanager
    async def take(self, tab: EpisodeCalls) -> AsyncIterator[Turn]:
        """Wait in line. The next turn begins only when this one has settled."""
        if self.waiting >= MAX_WAITING:
            raise Failure(Kind.BUSY, f"{MAX_WAITING} episodes are waiting already.")
        self.waiting += 1
        try:
            await self._line.acquire()
        finally:
            self.waiting -= 1
        turn = Turn(tab)
        try:
            yield turn
        finally:
            if turn.succeeded or not (turn.request or turn.has_landed):
                self._release(turn)
            else:
                self._provider.attach(tab)
                self._provider.refuse_calls_of(tab, _ENDED)
                self.settling.add(settling := asyncio.create_task(self._settle(turn)))
                settling.add_done_callback(self.settling.discard)

    async def ask(self, turn: Turn, request: Coroutine[Any, Any, Reply]) -> Reply | Failure:
        """Graphiti's answer. After a timeout the request stays open, so a late answer is heard."""

        async def answer() -> Reply | Failure:
            try:
                return await request
            except Failure as failure:
                return failure

        self._provider.attach(turn.tab)
        turn.request = asyncio.create_task(answer())
        timeout = self._settings.episode_timeout_seconds
        await asyncio.wait([turn.request], timeout=timeout)
        if turn.request.done():
            return turn.request.result()
        return CutOff(Kind.TIMEOUT, f"Graphiti did not finish within {timeout:g} s.")

    async def _settle(self, turn: Turn) -> None:
        """With its calls refused, wait until Graphiti is through with the turn's work."""
        loop, tab = asyncio.get_running_loop(), turn.tab
        tab.last_call_at = loop.time()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._settings.settle_seconds):
                    while turn.has_landed:
                        graphiti_was_done = turn.graphiti_is_done
                        if await turn.has_landed() or graphiti_was_done:
                            break
                        await asyncio.sleep(self._quiet / 2)
                    while (
                        tab.calls_seen and (noise := tab.last_call_at + self._quiet) > loop.time()
                    ):
                        await asyncio.sleep(noise - loop.time())
            if turn.on_settled:
                with suppress(Failure):
                    await turn.on_settled()
        finally:
            self._release(turn)

    def _release(self, turn: Turn) -> None:
        if turn.request:
            turn.request.cancel()
        self._provider.detach()
        self._line.release()
