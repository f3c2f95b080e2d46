"""One piece of work at Graphiti at a time, so that provider calls belong to the running one."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from gateway.calls.door import ProviderDoor
from gateway.calls.episode_calls import EpisodeCalls
from gateway.calls.traces import words_in
from gateway.common.json_values import parse_json
from gateway.common.tasks import Tasks
from gateway.episodes.graphiti import Graphiti, NoAnswer
from gateway.episodes.submission import Post
from gateway.episodes.verdicts import Answer, may_still_land
from gateway.failure import Failure, Kind
from gateway.web.client import EPISODE_HEADER

MAX_WAITING = 64
QUIET_SECONDS = 2
POLL_SECONDS = 0.5
_ENDED = Failure(Kind.BUSY, "The episode that was running has ended, and this call came after it.")


class Timeouts(NamedTuple):
    episode_seconds: float
    settle_seconds: float


@dataclass
class Turn:
    calls: EpisodeCalls | None = None
    request: asyncio.Task[Answer] | None = None
    succeeded: bool = False
    # Given if the outcome can be read in Neo4j: whether it has come, and what to do at the end.
    has_landed: Callable[[], Awaitable[bool]] | None = None
    on_settled: Callable[[], Awaitable[None]] | None = None

    @property
    def graphiti_is_done(self) -> bool:
        request = self.request
        return request is not None and request.done() and not may_still_land(request.result())


class Turns:
    def __init__(self, graphiti: Graphiti, provider: ProviderDoor, timeouts: Timeouts) -> None:
        self.waiting = 0
        self.settling = Tasks()
        self._graphiti = graphiti
        self._provider = provider
        self._timeouts = timeouts
        self._lock = asyncio.Lock()  # it wakes its waiters in order

    @property
    def is_taken(self) -> bool:
        return self._lock.locked()

    @asynccontextmanager
    async def take(self) -> AsyncIterator[Turn]:
        """Wait for the turn. The next one begins only when this one has settled."""
        if self.waiting >= MAX_WAITING:
            raise Failure(Kind.BUSY, f"{MAX_WAITING} episodes are waiting already.")
        self.waiting += 1
        try:
            await self._lock.acquire()
        finally:
            self.waiting -= 1
        turn = Turn()
        try:
            yield turn
        finally:
            if turn.succeeded or turn.calls is None:
                self._release(turn)
            else:
                self._provider.refuse_calls_of(turn.calls, _ENDED)
                self.settling.start(self._settle(turn, turn.calls))

    def open_calls(
        self, turn: Turn, episode: str, request_id: str, posts: Sequence[Post] = ()
    ) -> EpisodeCalls:
        """From here on, Graphiti's calls belong to this turn."""
        turn.calls = EpisodeCalls(
            episode,
            request_id,
            named=self._graphiti.is_bundled,
            owners=frozenset(owner for post in posts for owner in post.episode.owners),
            own_words=frozenset(words_in([parse_json(post.body) for post in posts])),
        )
        self._provider.attach(turn.calls)
        return turn.calls

    async def ask(self, turn: Turn, method: str, path: str, body: bytes = b"") -> Answer:
        """Graphiti's answer. After a timeout the request stays open, so a late answer is heard."""
        headers = {EPISODE_HEADER: turn.calls.request_id} if turn.calls else {}

        async def answer() -> Answer:
            try:
                return await self._graphiti.ask(method, path, body, headers)
            except Failure as failure:
                return failure

        turn.request = asyncio.create_task(answer())
        timeout = self._timeouts.episode_seconds
        await asyncio.wait([turn.request], timeout=timeout)
        if turn.request.done():
            return turn.request.result()
        return NoAnswer(Kind.TIMEOUT, f"Graphiti did not finish within {timeout:g} s.")

    async def _settle(self, turn: Turn, calls: EpisodeCalls) -> None:
        """With its calls refused, wait until Graphiti is through with the turn's work."""
        ended_at = asyncio.get_running_loop().time()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._timeouts.settle_seconds):
                    await _until_outcome(turn)
                    await _until_quiet(calls, ended_at)
            if turn.on_settled:
                with suppress(Failure):
                    await turn.on_settled()
        finally:
            self._release(turn)

    def _release(self, turn: Turn) -> None:
        if turn.request:
            turn.request.cancel()
        self._provider.detach()
        self._lock.release()


async def _until_outcome(turn: Turn) -> None:
    while turn.has_landed:
        graphiti_was_done = turn.graphiti_is_done
        if await turn.has_landed() or graphiti_was_done:
            return
        await asyncio.sleep(POLL_SECONDS)


async def _until_quiet(calls: EpisodeCalls, ended_at: float) -> None:
    """Wait for late calls to stop, or they would be counted for the next episode."""
    now = asyncio.get_running_loop().time
    while calls.calls_seen and not calls.named:
        if (left := max(calls.last_call_at, ended_at) + QUIET_SECONDS - now()) <= 0:
            return
        await asyncio.sleep(left)
