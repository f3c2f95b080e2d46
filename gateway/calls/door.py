"""Takes a call, and answers it: from the journal, from a provider, or with the reason why not."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from gateway.calls import packs, resend
from gateway.calls.call import Call, EpisodeCalls, OpenCall, Result, loop_time
from gateway.calls.counters import CallCounters
from gateway.calls.embeddings import Embeddings
from gateway.calls.journal import Journal, borrowed_words
from gateway.calls.send_queue import Packer, Send, SendQueue
from gateway.common.clock import Clock
from gateway.failure import Cause, Failure, Kind
from gateway.providers.catalogue import is_the_models_fault
from gateway.providers.classify.outcomes import Success
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply
from gateway.providers.pool import Pool
from gateway.providers.provider import Exchange, Provider
from gateway.providers.upstream import PROVIDER_HEADER, Relay

MAX_CALLERS = 512
_LEFT = Failure(Kind.BUSY, "The caller left.")
_MOVING_ON = Failure(
    Kind.UNAVAILABLE, "The free model is set aside, and another is chosen next.", retry_after=1
)


class ProviderDoor:
    """A chat call goes from `complete` to the queue, which starts `_send` when there is room.

    It ends in `_answer` or `_fail`, or goes back to the queue through `_miss`.
    """

    def __init__(
        self, pool: Pool, journal: Journal, clock: Clock, *, max_hold: float, pack_size: int
    ) -> None:
        self.counters = CallCounters([provider.name for provider in pool])
        self.packer = Packer(pack_size)
        self.queue = SendQueue(pool, self.packer, max_hold, self._send, self._fail)
        self.episode_calls: EpisodeCalls | None = None
        self._embeddings = Embeddings(pool.first, self.counters, clock, max_hold)
        self._pool = pool
        self._journal = journal
        self._max_hold = max_hold
        self._callers = 0
        self._shared: dict[str, OpenCall] = {}

    def attach(self, episode_calls: EpisodeCalls) -> None:
        """From now until `detach`, an episode runs or settles, and calls may be its own."""
        self.episode_calls = episode_calls

    def detach(self) -> None:
        self.episode_calls = None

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
            episode_calls.calls_seen += 1
            episode_calls.last_call_at = call.arrived_at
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
                    open_call.finish(_LEFT)

    def _without_a_send(self, call: Call, episode_calls: EpisodeCalls) -> Result | None:
        try:
            if refusal := episode_calls.refusal:
                raise refusal.lasting(refusal.retry_after)
            if not episode_calls.is_journalled:
                return None
            stored = self._journal.replay(call.hash, episode_calls.episode)
        except Failure as failure:
            episode_calls.note_failure(failure)
            return Result(failure)
        if not stored:
            return None
        episode_calls.replayed_calls += 1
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
                self._note_episode_failure(call.episode_calls, result.answer)
            elif not call.episode_calls.possible_failure:
                call.episode_calls.possible_failure = result.answer
        return result

    async def list_models(self, call: Call) -> Result:
        provider = self._pool.first
        exchange = await provider.send(call.request, Wanted(completion=False))
        self.counters.count_send(provider.name, call.request.path, exchange)
        outcome = exchange.outcome
        return Result(outcome.reply if isinstance(outcome, Success) else outcome, provider.name, 1)

    def refuse_calls_of(self, episode_calls: EpisodeCalls, failure: Failure) -> None:
        """Refuse all further calls of the episode. The first reason stays."""
        episode_calls.refusal = refusal = episode_calls.refusal or failure
        self.queue.refuse(refusal, lambda call: call.episode_calls is episode_calls)

    def _note_episode_failure(self, episode_calls: EpisodeCalls, failure: Failure) -> None:
        episode_calls.note_failure(failure)
        # If every further call would fail too, refuse them now and save the quota.
        is_shared = not failure.may_be_caused_by_record and failure.cause is not Cause.TOO_LARGE
        if is_shared and not episode_calls.refusal:
            self.refuse_calls_of(episode_calls, failure)

    async def _send(self, send: Send) -> None:
        """Send once. Pauses and learned dialects are stored before the slot is released."""
        started = loop_time()
        for call in send.calls:
            self.counters.wait_seconds.observe(started - call.call.arrived_at)
            call.history = replace(call.history, sends=call.history.sends + 1)
        if episode_calls := send.calls[0].episode_calls:
            episode_calls.provider_calls += 1
        if len(send.calls) > 1:
            await self._send_pack(send, started)
        else:
            await self._send_alone(send, started)

    async def _exchange(self, send: Send, wanted: Wanted, relay: Relay | None = None) -> Exchange:
        provider, path = send.provider, send.plan.request.path
        try:
            exchange = await provider.chat(send.plan, send.row, wanted, relay)
        except asyncio.CancelledError:
            self.counters.count_send(provider.name, path, None)
            raise
        self.counters.count_send(provider.name, path, exchange)
        if episode_calls := send.calls[0].episode_calls:
            episode_calls.provider_tokens += exchange.tokens.prompt + exchange.tokens.completion
        return exchange

    async def _send_alone(self, send: Send, started: float) -> None:
        [call], provider, request = send.calls, send.provider, send.plan.request
        relay = call.relay(provider.name) if request.is_streamed else None
        if call.call.is_trial:
            provider.catalogue.note_trial(send.plan.model)
        exchange = await self._exchange(send, request.wanted, relay)
        outcome, history = exchange.outcome, call.history
        may_resend = history.lessons < resend.MAX_LESSONS and not (relay and relay.is_open)
        failure = None
        if isinstance(outcome, Success):
            provider.note_success()
            self._answer(send, call, outcome.reply, tests_model=exchange.assessment.is_telling)
        elif may_resend and (dialect := provider.learn_dialect(send.plan, exchange)):
            dialects = {**history.dialects, provider.name: dialect}
            call.history = replace(history, lessons=history.lessons + 1, dialects=dialects)
            self._requeue(call)
        elif may_resend and provider.moves_on(send.plan, exchange, outcome):
            call.history = replace(history, misses=())
            self._requeue(call)
        elif call.call.is_trial and is_the_models_fault(outcome):
            call.finish(outcome, provider.name)  # it is no reason to block the provider
        else:
            failure = provider.note_failure(send.plan, exchange, outcome)
            if call.episode_calls and failure.may_be_caused_by_record:
                call.episode_calls.failed_calls += 1
            self._miss(send, call, failure, started)
        if relay and relay.is_open:
            relay.close(failure)

    async def _send_pack(self, send: Send, started: float) -> None:
        exchange = await self._exchange(send, Wanted(json=True))
        outcome, calls = exchange.outcome, send.calls
        if isinstance(outcome, Failure) and not _calls_go_on_singly(send, exchange, outcome):
            failure = send.provider.note_failure(send.plan, exchange, outcome)
            for call in calls:
                # After a second outage, send the calls singly: the pack may be timing out.
                goes_alone = failure.kind is Kind.UNAVAILABLE and bool(call.history.misses)
                call.history = replace(call.history, goes_alone=goes_alone)
                self._miss(send, call, failure, started)
            return
        replies: list[Reply | None] = [None] * len(calls)
        if isinstance(outcome, Success):
            send.provider.note_success()
            replies = packs.unpack(outcome.reply, [call.call.request.fields for call in calls])
        answered = len(list(filter(None, replies)))
        self.packer.note(len(calls), answered)
        self.counters.packed_calls.inc(answered)
        for call, reply in zip(calls, replies, strict=True):
            if reply:
                self._answer(send, call, reply)
            else:
                call.history = replace(call.history, goes_alone=True)
                self._requeue(call)

    def _answer(self, send: Send, call: OpenCall, reply: Reply, tests_model: bool = True) -> None:
        provider = send.provider
        self._count_against_models(call, answered_by=provider.name)
        if tests_model:
            provider.watch.note_good(call.call.request.task)
        if (calls := call.episode_calls) and calls.is_journalled:
            borrowed = borrowed_words(call.call.request.fields, reply.body, calls.own_words)
            with suppress(Failure):  # the answer is paid for, so it is still delivered
                self._journal.store(
                    call.call.hash, calls.episode, reply, provider.name, calls.owners | borrowed
                )
        call.finish(reply, provider.name)

    def _miss(self, send: Send, call: OpenCall, failure: Failure, started: float) -> None:
        request, now = call.call.request, loop_time()
        call.history = resend.after_failure(
            call.history,
            send.provider.name,
            failure,
            took=now - started,
            now=now,
            max_hold=0 if call.call.is_urgent else self._max_hold,
            would_repeat=request.fields.get("temperature") == 0,
        )
        was_lowered = send.plan.size.budget != request.budget
        if call.call.is_urgent and resend.is_spoiled(failure):
            call.finish(failure, send.provider.name)  # and no import is stopped for it
        elif call.result.done() or resend.is_hopeless(call.history, was_lowered):
            self._fail(call, failure, send.provider.name)
        else:
            self._requeue(call)

    def _requeue(self, call: OpenCall) -> None:
        if refusal := (call.episode_calls and call.episode_calls.refusal):
            self._fail(call, refusal, None)
        elif call.is_awaited:
            self.queue.add(call)
        else:
            call.finish(_LEFT)

    def _fail(self, call: OpenCall, failure: Failure, provider: str | None) -> None:
        set_aside = self._count_against_models(call)
        if resend.is_spoiled(failure) and all(p.breaker or p in set_aside for p in self._pool):
            failure = self._pool.refusal() or _MOVING_ON  # the text was not at fault after all
        call.finish(failure, provider)
        if call.episode_calls:
            self._note_episode_failure(call.episode_calls, failure)

    def _count_against_models(self, call: OpenCall, answered_by: str = "") -> list[Provider]:
        """Count the call against each provider that spoiled it. Returns those now set aside."""
        request, set_aside = call.call.request, []
        for name, failure in {m.provider: m.failure for m in call.history.misses}.items():
            provider, counts = self._pool[name], name != answered_by and resend.is_spoiled(failure)
            if counts and provider.watch.note_spoiled(call.call.hash, request.task, failure):
                provider.set_aside(request, failure)
                set_aside.append(provider)
        return set_aside


def _calls_go_on_singly(send: Send, exchange: Exchange, failure: Failure) -> bool:
    """They do if the pack may be at fault, or if they get another model."""
    may_be_the_pack = failure.may_be_caused_by_record or failure.kind is Kind.MISCONFIGURED
    return may_be_the_pack or send.provider.moves_on(send.plan, exchange, failure)
