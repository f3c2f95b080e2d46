"""Takes a call, and answers it: from the journal, from the provider, or with the reason why not."""

import asyncio
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from gateway.calls.call import Call
from gateway.calls.counters import CallCounters
from gateway.calls.episode_calls import EpisodeCalls
from gateway.calls.journal import Journal
from gateway.calls.packing import packs
from gateway.calls.packing.packer import Packer
from gateway.calls.send_queue import SendQueue
from gateway.common.clock import Clock
from gateway.common.logs import log
from gateway.failure import PAUSES, Cause, Failure, Kind
from gateway.providers.classify.outcomes import Outcome, Success, classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply
from gateway.providers.limiter import Limiter
from gateway.providers.relay import Relay
from gateway.providers.upstream import EMBEDDINGS, Upstream
from gateway.settings import Settings

MAX_CALLERS = 512
MAX_SENDS = 3
OUTAGE_RETRY_SECONDS = 2
_LEFT = Failure(Kind.BUSY, "The caller left.")


class ProviderDoor:
    def __init__(
        self,
        settings: Settings,
        upstream: Upstream,
        limiter: Limiter,
        journal: Journal,
        counters: CallCounters,
        clock: Clock,
    ) -> None:
        self.episode_calls: EpisodeCalls | None = None
        self.packer = Packer(settings.pack_size)
        self.queue = SendQueue(limiter, self.packer, clock, settings.max_hold_seconds, self._send)
        self._settings = settings
        self._upstream = upstream
        self._limiter = limiter
        self._journal = journal
        self._counters = counters
        self._clock = clock
        self._callers = 0
        self._shared: dict[str, Call] = {}

    def attach(self, episode_calls: EpisodeCalls) -> None:
        """From now until `detach`, an episode runs or settles, and calls may be its own."""
        self.episode_calls = episode_calls

    def detach(self) -> None:
        self.episode_calls = None

    @contextmanager
    def room_for_a_caller(self) -> Iterator[None]:
        if self._callers >= MAX_CALLERS:
            raise Failure(Kind.BUSY, f"{MAX_CALLERS} calls are waiting already.")
        self._callers += 1
        try:
            yield
        finally:
            self._callers -= 1

    async def complete(self, call: Call) -> Reply | Relay | Failure:
        """Answer a chat call. Cancelling this says that the caller has left."""
        if episode_calls := call.episode_calls:
            episode_calls.note_arrival(call.arrived_at)
            if result := episode_calls.refusal or self._replay(call, episode_calls):
                call.finish(result)
                return result
        call = self._join_or_add(call)
        call.callers += 1
        try:
            self.queue.advance()
            return await asyncio.shield(call.result)
        finally:
            call.callers -= 1
            if not call.callers and not call.result.done():
                call.abandon()
                if call in self.queue.waiting:
                    self.queue.waiting.remove(call)
                    call.result.set_result(_LEFT)

    def _replay(self, call: Call, episode_calls: EpisodeCalls) -> Reply | Failure | None:
        try:
            stored = self._journal.replay(call.hash, episode_calls.episode)
        except Failure as fault:
            return fault
        if stored:
            episode_calls.note_replay()
            self._counters.replayed_calls.inc()
        return stored

    def _join_or_add(self, call: Call) -> Call:
        if call.episode_calls and not call.is_streamed:
            twin = self._shared.get(call.hash)
            if twin and not twin.result.done():
                twin.episode_calls = call.episode_calls  # its own may be an earlier attempt's
                return twin
            self._shared[call.hash] = call
            call.result.add_done_callback(lambda _: self._unshare(call))
        self.queue.add(call)
        return call

    def _unshare(self, call: Call) -> None:
        if self._shared.get(call.hash) is call:
            del self._shared[call.hash]

    def refuse_calls_of(self, episode_calls: EpisodeCalls, failure: Failure) -> None:
        self.queue.refuse(
            episode_calls.refuse(failure), lambda call: call.episode_calls is episode_calls
        )

    async def pass_through(self, call: Call) -> Reply | Failure:
        """Answer a call that needs no chat slot: embeddings, or the list of models."""
        outcome = await self._exchange(call, call.body or None, Wanted(completion=False))
        if isinstance(outcome, Success):
            return outcome.reply
        if call.path == EMBEDDINGS:
            outcome = self._limiter.note_failure(outcome)
            self._fail(call, outcome)
            self.queue.advance()
        return outcome

    async def _exchange(
        self,
        call: Call,
        body: bytes | None,
        wanted: Wanted,
        relay: Relay | None = None,
        on_arrival: Callable[[float], None] = lambda _: None,
    ) -> Outcome:
        try:
            reply = await self._upstream.send(
                call.path, body, call.headers, relay=relay, on_arrival=on_arrival
            )
            outcome = classify(reply, wanted, self._clock())
        except Failure as failure:
            outcome = failure
        except asyncio.CancelledError:
            self._counters.count_send(call.path, None)
            raise
        except Exception as error:  # a fault of ours must not leave callers waiting for ever
            log("send failed unexpectedly", logging.ERROR, error=type(error).__name__)
            outcome = Failure(Kind.UNAVAILABLE, "The gateway could not read the provider's reply.")
        self._counters.count_send(call.path, outcome)
        if call.episode_calls and wanted.completion:
            if isinstance(outcome, Failure):
                call.episode_calls.note_reply(0, outcome)
            else:
                call.episode_calls.note_reply(
                    outcome.prompt_tokens + outcome.completion_tokens, None
                )
        return outcome

    async def _send(self, calls: list[Call], ticket: int) -> None:
        """Spend one slot. Whatever it teaches is stored before the slot is released."""
        first, started = calls[0], asyncio.get_running_loop().time()
        if first.episode_calls:
            first.episode_calls.note_send()
        for call in calls:
            self._counters.wait_seconds.observe(started - call.arrived_at)
        on_arrival = partial(self._limiter.window.arrived, ticket)
        if len(calls) > 1:
            body = json.dumps(packs.pack([call.request for call in calls])).encode()
            outcome = await self._exchange(first, body, Wanted(json=True), None, on_arrival)
            self._conclude_pack(calls, outcome, started)
            return
        relay = self._relay_for(first) if first.is_streamed else None
        outcome = await self._exchange(
            first, first.body, Wanted.by(first.request), relay, on_arrival
        )
        result = self._take_effect(outcome)
        if relay and relay.is_open:
            relay.close(result if isinstance(result, Failure) else None)
        self._conclude(first, result, started)

    def _relay_for(self, call: Call) -> Relay:
        # An episode's answer is read to its end for the journal, even if its caller has left.
        if (send := asyncio.current_task()) and not call.episode_calls:
            call.abandon = send.cancel
        return Relay(on_open=call.finish)

    def _take_effect(self, outcome: Outcome) -> Reply | Failure:
        if isinstance(outcome, Failure):
            return self._limiter.note_failure(outcome)
        self._limiter.note_success()
        return outcome.reply

    def _conclude_pack(self, calls: list[Call], outcome: Outcome, started: float) -> None:
        if isinstance(outcome, Failure) and outcome.kind in (*PAUSES, Kind.AUTH, Kind.UNAVAILABLE):
            failure = self._limiter.note_failure(outcome)
            for call in calls:
                # A pack that meets two outages may be their cause, by taking too long.
                call.goes_alone = failure.kind is Kind.UNAVAILABLE and call.sends > 0
                self._conclude(call, failure, started)
            return
        replies: list[Reply | None] = [None] * len(calls)
        if isinstance(outcome, Success):
            self._limiter.note_success()
            replies = packs.unpack(outcome.reply, [call.request for call in calls])
        answered = len(list(filter(None, replies)))
        self.packer.note(len(calls), answered)
        self._counters.packed_calls.inc(answered)
        for call, reply in zip(calls, replies, strict=True):
            if reply:
                self._conclude(call, reply, started)
            else:
                call.goes_alone = True
                self._requeue(call)

    def _conclude(self, call: Call, result: Reply | Failure, started: float) -> None:
        call.sends += 1
        if isinstance(result, Reply):
            if call.episode_calls:
                with suppress(Failure):  # the answer is paid for, so it is still delivered
                    self._journal.store(call.hash, call.episode_calls.episode, result)
            call.finish(result)
        elif not call.result.done() and self._earns_a_resend(call, result, started):
            self._requeue(call)
        else:
            self._fail(call, result)

    def _earns_a_resend(self, call: Call, failure: Failure, started: float) -> bool:
        max_hold = self._settings.max_hold_seconds
        if not max_hold or call.sends >= MAX_SENDS or failure.cause is Cause.UNEXPLAINED:
            return False
        if failure.kind is Kind.BAD_OUTPUT:
            first_time, call.had_bad_output = not call.had_bad_output, True
            return first_time
        if failure.kind is Kind.UNAVAILABLE:
            delay = failure.retry_after or OUTAGE_RETRY_SECONDS * self._settings.pace * call.sends
            call.not_before = asyncio.get_running_loop().time() + delay
            call.held += call.not_before - started
            return call.held <= max_hold
        return failure.kind in PAUSES  # the line decides whether the pause is too long

    def _requeue(self, call: Call) -> None:
        if refusal := (call.episode_calls and call.episode_calls.refusal):
            call.finish(refusal)
        elif call.callers:
            self.queue.add(call)
        else:
            call.result.set_result(_LEFT)

    def _fail(self, call: Call, failure: Failure) -> None:
        call.finish(failure)
        # Graphiti may get past one bad answer, but not past a cause that every call shares.
        if call.episode_calls and not failure.may_be_the_records:
            self.refuse_calls_of(call.episode_calls, failure)
