"""Takes a call, and answers it: from the journal, from a provider, or with the reason why not."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from gateway.calls.call import Call, OpenCall, Result
from gateway.calls.counters import CallCounters
from gateway.calls.embeddings import Embeddings
from gateway.calls.episode_calls import EpisodeCalls
from gateway.calls.journal import Journal
from gateway.calls.packing.packer import Packer
from gateway.calls.sender import LEFT, Sender
from gateway.common.clock import Clock
from gateway.failure import Failure, Kind
from gateway.providers.classify.outcomes import Success
from gateway.providers.classify.output import Wanted
from gateway.providers.pool import Pool
from gateway.providers.upstream import PROVIDER_HEADER

MAX_CALLERS = 512


class ProviderDoor:
    def __init__(
        self, pool: Pool, journal: Journal, clock: Clock, *, max_hold: float, pack_size: int
    ) -> None:
        self.counters = CallCounters([provider.name for provider in pool])
        self.packer = Packer(pack_size)
        self._sender = Sender(pool, self.packer, journal, self.counters, max_hold)
        self.queue = self._sender.queue
        self._embeddings = Embeddings(pool.first, self.counters, clock, max_hold)
        self._pool = pool
        self._journal = journal
        self._running: EpisodeCalls | None = None
        self._callers = 0
        self._shared: dict[str, OpenCall] = {}

    @property
    def episode_calls(self) -> EpisodeCalls | None:
        return self._running

    def attach(self, episode_calls: EpisodeCalls) -> None:
        """From now until `detach`, an episode runs or settles, and calls may be its own."""
        self._running = episode_calls

    def detach(self) -> None:
        self._running = None

    def refuse_calls_of(self, episode_calls: EpisodeCalls, failure: Failure) -> None:
        self._sender.refuse_calls_of(episode_calls, failure)

    def resume(self) -> None:
        self.packer.resume()
        self.queue.advance()

    @contextmanager
    def room_for_a_caller(self) -> Iterator[None]:
        if self._callers >= MAX_CALLERS:
            raise Failure(Kind.BUSY, f"{MAX_CALLERS} calls are waiting already.")
        self._callers += 1
        try:
            yield
        finally:
            self._callers -= 1

    async def complete(self, call: Call) -> Result:
        """Answer a chat call. Cancelling this says that the caller has left."""
        if episode_calls := call.episode_calls:
            episode_calls.note_arrival(call.arrived_at)
            if result := self._without_a_send(call, episode_calls):
                return result
        open_call = self._join_or_add(call)
        try:
            self.queue.advance()
            return await asyncio.shield(open_call.result)
        finally:
            open_call.leave()
            if not open_call.is_awaited and not open_call.result.done():
                open_call.abandon()
                if self.queue.remove(open_call):
                    open_call.finish(LEFT)

    def _without_a_send(self, call: Call, episode_calls: EpisodeCalls) -> Result | None:
        try:
            if refusal := episode_calls.refusal:
                raise refusal.lasting(refusal.retry_after)
            stored = self._journal.replay(call.hash, episode_calls.episode)
        except Failure as failure:
            episode_calls.note_failure(failure)
            return Result(failure)
        if not stored:
            return None
        episode_calls.note_replay()
        self.counters.replayed_calls.inc()
        return Result(stored, stored.headers[PROVIDER_HEADER])

    def _join_or_add(self, call: Call) -> OpenCall:
        """Identical calls of an episode share one send."""
        may_share = call.episode_calls and not call.request.is_streamed
        if may_share and (twin := self._shared.get(call.hash)) and not twin.result.done():
            twin.join(call.episode_calls)
            return twin
        new = OpenCall(call)
        new.join(call.episode_calls)
        self.queue.add(new)
        if may_share:
            self._shared[call.hash] = new
            new.result.add_done_callback(lambda _: self._unshare(new))
        return new

    def _unshare(self, call: OpenCall) -> None:
        if self._shared.get(call.call.hash) is call:
            del self._shared[call.call.hash]

    async def embed(self, call: Call, is_named: bool) -> Result:
        """A failure ends the episode only if the call names it. Others may come from a search."""
        result = await self._embeddings.answer(call.request)
        if call.episode_calls and isinstance(result.answer, Failure):
            if is_named:
                self._sender.note_episode_failure(call.episode_calls, result.answer)
            else:
                call.episode_calls.note_possible_failure(result.answer)
        return result

    async def list_models(self, call: Call) -> Result:
        provider = self._pool.first
        exchange = await provider.send(call.request, Wanted(completion=False))
        self.counters.count_send(provider.name, call.request.path, exchange)
        outcome = exchange.outcome
        return Result(outcome.reply if isinstance(outcome, Success) else outcome, provider.name, 1)
