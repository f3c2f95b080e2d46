"""One piece of work at Graphiti at a time, so that provider calls belong to the running one."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from gateway.calls.call import EpisodeCalls
from gateway.calls.door import ProviderDoor
from gateway.calls.journal import words_in
from gateway.common.json_values import parse_json
from gateway.common.tasks import Tasks
from gateway.episodes.admission import Admission
from gateway.episodes.graphiti import Graphiti, NoAnswer
from gateway.episodes.ledger import Proof
from gateway.episodes.results import Answer, answers_in, may_still_land
from gateway.episodes.submission import Submission
from gateway.failure import Failure, Kind
from gateway.settings import Settings
from gateway.web.client import EPISODE_HEADER

MAX_WAITING = 64
QUIET_SECONDS = 2
POLL_SECONDS = 0.5
_ENDED = Failure(Kind.BUSY, "The episode that was running has ended, and this call came after it.")


@dataclass
class Turn:
    episodes: Sequence[Submission] = ()  # those that Graphiti may be storing
    calls: EpisodeCalls | None = None
    request: asyncio.Task[Answer] | None = None
    succeeded: bool = False


class Turns:
    def __init__(
        self,
        settings: Settings,
        graphiti: Graphiti,
        provider: ProviderDoor,
        proof: Proof,
        admission: Admission,
    ) -> None:
        self.waiting = 0
        self.settling = Tasks()
        self._settings = settings
        self._graphiti = graphiti
        self._provider = provider
        self._proof = proof
        self._admission = admission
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
        self, turn: Turn, identity: str, request_id: str, episodes: Sequence[Submission] = ()
    ) -> EpisodeCalls:
        """From here on, Graphiti's calls belong to this turn."""
        turn.episodes = episodes
        turn.calls = EpisodeCalls(
            identity,
            request_id,
            named=self._graphiti.is_bundled,
            is_journalled=not (self._graphiti.is_bundled and self._graphiti.takes_batches),
            owners=frozenset(owner for episode in episodes for owner in episode.owners),
            own_words=frozenset(words_in([parse_json(episode.body) for episode in episodes])),
        )
        self._provider.attach(turn.calls)
        return turn.calls

    async def post_episodes(self, turn: Turn) -> list[Answer]:
        """Graphiti's answer for each of the turn's episodes."""
        bodies = [episode.body for episode in turn.episodes]
        if len(bodies) == 1:
            answers = [await self.ask(turn, "POST", "/episodes", bodies[0])]
        else:
            batch = b'{"episodes": [%b]}' % b", ".join(bodies)
            answers = answers_in(
                await self.ask(turn, "POST", "/episodes/batch", batch), len(bodies)
            )
        self._note_if_degraded(turn)
        return answers

    async def ask(self, turn: Turn, method: str, path: str, body: bytes = b"") -> Answer:
        """Graphiti's answer. After a timeout the request stays open, so a late answer is heard."""
        headers = {EPISODE_HEADER: turn.calls.request_id} if turn.calls else {}

        async def answer() -> Answer:
            try:
                return await self._graphiti.ask(method, path, body, headers)
            except Failure as failure:
                return failure

        turn.request = asyncio.create_task(answer())
        timeout = self._settings.episode_timeout_seconds
        await asyncio.wait([turn.request], timeout=timeout)
        if turn.request.done():
            return turn.request.result()
        return NoAnswer(Kind.TIMEOUT, f"Graphiti did not finish within {timeout:g} s.")

    def _note_if_degraded(self, turn: Turn) -> None:
        """Noted ahead of the landing, which may come to light only in a later attempt.

        The bundled service stores no episode that a call was missing for.
        """
        if turn.calls and turn.calls.failure and not self._graphiti.is_bundled:
            with suppress(Failure):
                for episode in turn.episodes:
                    self._proof.ledger.degrade(episode.identity)

    async def _settle(self, turn: Turn, calls: EpisodeCalls) -> None:
        """With its calls refused, wait until Graphiti is through with the turn's work."""
        ended_at = asyncio.get_running_loop().time()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._settings.settle_seconds):
                    while turn.episodes and not await self._has_an_outcome(turn):
                        await asyncio.sleep(POLL_SECONDS)
                    await _until_quiet(calls, ended_at)
            self._note_if_degraded(turn)
            with suppress(Failure):
                await self._proof.resolve(turn.episodes)
        finally:
            self._release(turn)

    async def _has_an_outcome(self, turn: Turn) -> bool:
        """Whether the episodes have landed, or Graphiti has stopped working on them."""
        request = turn.request
        was_done = bool(request and request.done() and not may_still_land(request.result()))
        self._note_if_degraded(turn)
        with suppress(Failure):
            for episode in turn.episodes:
                if await self._proof.result(episode):  # a batch is stored all at once
                    self._admission.note_landing()
                    return True
        return was_done

    def _release(self, turn: Turn) -> None:
        if turn.request:
            turn.request.cancel()
        self._provider.detach()
        self._lock.release()


async def _until_quiet(calls: EpisodeCalls, ended_at: float) -> None:
    """Wait for late calls to stop, or they would be counted for the next episode."""
    now = asyncio.get_running_loop().time
    while calls.calls_seen and not calls.named:
        if (left := max(calls.last_call_at, ended_at) + QUIET_SECONDS - now()) <= 0:
            return
        await asyncio.sleep(left)
