"""Makes the sends that the queue starts, and answers each call or puts it back."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from gateway.calls import resend
from gateway.calls.call import OpenCall, loop_time
from gateway.calls.counters import CallCounters
from gateway.calls.episode_calls import EpisodeCalls
from gateway.calls.journal import Journal
from gateway.calls.packing import packs
from gateway.calls.packing.packer import Packer
from gateway.calls.send_queue import Send, SendQueue
from gateway.calls.traces import borrowed_words
from gateway.failure import Cause, Failure, Kind
from gateway.providers.classify.outcomes import Success
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply
from gateway.providers.pool import Pool
from gateway.providers.provider import Exchange
from gateway.providers.relay import Relay

LEFT = Failure(Kind.BUSY, "The caller left.")


class Sender:
    def __init__(
        self, pool: Pool, packer: Packer, journal: Journal, counters: CallCounters, max_hold: float
    ) -> None:
        self.queue = SendQueue(pool, packer, max_hold, self._send, self._fail)
        self._pool = pool
        self._packer = packer
        self._journal = journal
        self._counters = counters
        self._max_hold = max_hold

    def refuse_calls_of(self, episode_calls: EpisodeCalls, failure: Failure) -> None:
        refusal = episode_calls.refuse(failure)
        self.queue.refuse(refusal, lambda call: call.episode_calls is episode_calls)

    def note_episode_failure(self, episode_calls: EpisodeCalls, failure: Failure) -> None:
        episode_calls.note_failure(failure)
        # If every further call would fail too, refuse them now and save the quota.
        is_shared = not failure.may_be_the_records and failure.cause is not Cause.TOO_LARGE
        if is_shared and not episode_calls.refusal:
            self.refuse_calls_of(episode_calls, failure)

    async def _send(self, send: Send) -> None:
        """Send once. Pauses and learned dialects are stored before the slot is released."""
        started = loop_time()
        for call in send.calls:
            self._counters.wait_seconds.observe(started - call.call.arrived_at)
            call.history = replace(call.history, sends=call.history.sends + 1)
        if episode_calls := send.calls[0].episode_calls:
            episode_calls.note_send()
        if len(send.calls) > 1:
            await self._send_pack(send, started)
        else:
            await self._send_alone(send, started)

    async def _exchange(self, send: Send, wanted: Wanted, relay: Relay | None = None) -> Exchange:
        provider, path = send.provider, send.plan.request.path
        try:
            exchange = await provider.chat(send.plan, send.ticket, wanted, relay)
        except asyncio.CancelledError:
            self._counters.count_send(provider.name, path, None)
            raise
        self._counters.count_send(provider.name, path, exchange)
        if episode_calls := send.calls[0].episode_calls:
            episode_calls.note_tokens(exchange.tokens)
        return exchange

    async def _send_alone(self, send: Send, started: float) -> None:
        [call], provider, request = send.calls, send.provider, send.plan.request
        relay = call.relay(provider.name) if request.is_streamed else None
        exchange = await self._exchange(send, request.wanted, relay)
        outcome, history = exchange.outcome, call.history
        may_learn = history.lessons < resend.MAX_LESSONS and not (relay and relay.is_open)
        failure = None
        if isinstance(outcome, Success):
            provider.gate.note_success()
            self._answer(send, call, outcome.reply, is_telling=exchange.assessment.is_telling)
        elif may_learn and provider.learn_dialect(send.plan, exchange):
            call.history = replace(history, lessons=history.lessons + 1)
            self._requeue(call)
        else:
            failure = provider.note_failure(send.plan, exchange, outcome)
            if call.episode_calls and failure.may_be_the_records:
                call.episode_calls.note_failed_send()
            self._miss(send, call, failure, started)
        if relay and relay.is_open:
            relay.close(failure)

    async def _send_pack(self, send: Send, started: float) -> None:
        exchange = await self._exchange(send, Wanted(json=True))
        outcome, calls = exchange.outcome, send.calls
        if isinstance(outcome, Failure) and not _may_be_the_packs(outcome):
            failure = send.provider.note_failure(send.plan, exchange, outcome)
            for call in calls:
                # After a second outage, send the calls singly: the pack may be timing out.
                goes_alone = failure.kind is Kind.UNAVAILABLE and bool(call.history.misses)
                call.history = replace(call.history, goes_alone=goes_alone)
                self._miss(send, call, failure, started)
            return
        replies: list[Reply | None] = [None] * len(calls)
        if isinstance(outcome, Success):
            send.provider.gate.note_success()
            replies = packs.unpack(outcome.reply, [call.call.request.fields for call in calls])
        answered = len(list(filter(None, replies)))
        self._packer.note(len(calls), answered)
        self._counters.packed_calls.inc(answered)
        for call, reply in zip(calls, replies, strict=True):
            if reply:
                self._answer(send, call, reply)
            else:
                call.history = replace(call.history, goes_alone=True)
                self._requeue(call)

    def _answer(self, send: Send, call: OpenCall, reply: Reply, is_telling: bool = True) -> None:
        provider = send.provider
        self._note_spoilers(call, but=provider.name)
        if is_telling:
            provider.watch.note_good(call.call.request.task)
        if calls := call.episode_calls:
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
            max_hold=self._max_hold,
            would_repeat=request.fields.get("temperature") == 0,
        )
        was_lowered = send.plan.size.budget != request.budget
        if call.result.done() or resend.is_hopeless(call.history, was_lowered):
            self._fail(call, failure, send.provider.name)
        else:
            self._requeue(call)

    def _requeue(self, call: OpenCall) -> None:
        if refusal := (call.episode_calls and call.episode_calls.refusal):
            self._fail(call, refusal, None)
        elif call.is_awaited:
            self.queue.add(call)
        else:
            call.finish(LEFT)

    def _fail(self, call: OpenCall, failure: Failure, provider: str | None) -> None:
        self._note_spoilers(call)
        if resend.is_spoiled(failure) and all(other.breaker for other in self._pool):
            failure = self._pool.refusal() or failure  # every provider is now set aside
        call.finish(failure, provider)
        if call.episode_calls:
            self.note_episode_failure(call.episode_calls, failure)

    def _note_spoilers(self, call: OpenCall, but: str | None = None) -> None:
        """Count the call against each provider that failed it, `but` the one that answered."""
        request = call.call.request
        for name, failure in {m.provider: m.failure for m in call.history.misses}.items():
            if name != but and resend.is_spoiled(failure):
                provider = self._pool[name]
                model = provider.model_for(request)
                provider.watch.note_spoiled(call.call.hash, model, request.task, failure)


def _may_be_the_packs(failure: Failure) -> bool:
    return failure.may_be_the_records or failure.kind is Kind.MISCONFIGURED
