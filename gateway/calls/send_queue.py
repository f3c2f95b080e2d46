"""The waiting chat calls. Each provider sends those that chose it in their order of arrival."""

import asyncio
import logging
import math
from bisect import insort
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from gateway.calls import packs
from gateway.calls.call import OpenCall, loop_time
from gateway.calls.resend import after_pause, offer_after
from gateway.common.logs import log
from gateway.common.tasks import Tasks
from gateway.failure import Failure, Kind
from gateway.providers.pool import Offer, Pool, choose
from gateway.providers.provider import Plan, Provider

# Graphiti starts sibling calls one after another, so a pack that is not full waits for them.
LINGER_SECONDS = 0.1
MAX_LINGER_SECONDS = 0.5
FAILURES_TO_TURN_OFF = 3

# The wall clock can step while we wait, so no wait is trusted for longer than this.
_LOOK_AGAIN_SECONDS = 1.0
_MOMENT = 0.001
_SCRUB_SECONDS = 0.05  # while the state file is being rewritten, no send can be counted
# How many waiting calls are looked at for one that an idle provider could take.
_LOOK_AHEAD = 16
_WITHDRAWN = Failure(Kind.BUSY, "A note changed while the question waited. Ask again.")


class Packer:
    """Chooses which calls share a send, and gives up on a model that keeps failing packs."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._failures = 0

    @property
    def status(self) -> str:
        if self._size == 1:
            return "off"
        return "turned_off" if self._failures >= FAILURES_TO_TURN_OFF else "on"

    def _kind(self, call: OpenCall) -> object:
        """Calls of one kind can share a send. None: this one goes alone."""
        if self.status != "on" or call.history.goes_alone or call.call.pack_key is None:
            return None
        return call.call.pack_key, call.episode_calls, [m.provider for m in call.history.misses]

    def next_send(self, waiting: Sequence[OpenCall]) -> tuple[list[OpenCall], float]:
        """The first call with those that can join it, and the time at which they should go."""
        first = waiting[0]
        if (kind := self._kind(first)) is None:
            return [first], 0
        calls = [call for call in waiting if self._kind(call) == kind][: self._size]
        if len(calls) == self._size:
            return calls, 0
        latest = first.call.arrived_at + MAX_LINGER_SECONDS
        return calls, min(calls[-1].call.arrived_at + LINGER_SECONDS, latest)

    def note(self, tasks: int, answered: int) -> None:
        """A pack has failed if no more than half of its tasks got an answer."""
        self._failures = 0 if answered * 2 > tasks else self._failures + 1
        if self._failures == FAILURES_TO_TURN_OFF:
            log("packing turned off: the model keeps failing packs", logging.WARNING)

    def resume(self) -> None:
        self._failures = 0


@dataclass(frozen=True)
class Send:
    """One slot at one provider, for one call or a pack."""

    provider: Provider
    calls: list[OpenCall]
    plan: Plan
    row: int  # of the provider's usage


def _rank(waiting: OpenCall) -> tuple[bool, bool, float]:
    return not waiting.call.is_trial, not waiting.call.is_question, waiting.call.arrived_at


class SendQueue:
    """Never awaits: between checking the limits and starting a send, nothing can change."""

    def __init__(
        self,
        pool: Pool,
        packer: Packer,
        max_hold: float,
        send: Callable[[Send], Coroutine[Any, Any, None]],
        fail: Callable[[OpenCall, Failure, str | None], None],
    ) -> None:
        self._pool = pool
        self._packer = packer
        self._max_hold = max_hold
        self._send = send
        self._fail = fail
        self._waiting: list[OpenCall] = []
        self.sends = Tasks()
        self._active: Counter[str] = Counter()
        self._closed: Failure | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def add(self, call: OpenCall) -> None:
        """Put a call in its place by arrival, which a resent one keeps. Urgent ones go first."""
        providers = self._providers_for(call)
        if any(self._plan(provider, call) for provider in providers):
            insort(self._waiting, call, key=_rank)
        else:
            self._fail(call, providers[0].too_large(call.call.request.model), None)

    def remove(self, call: OpenCall) -> bool:
        """False if the call is not waiting."""
        if was_waiting := call in self._waiting:
            self._waiting.remove(call)
        return was_waiting

    def refuse(self, failure: Failure, which: Callable[[OpenCall], bool] = lambda _: True) -> None:
        refused = [call for call in self._waiting if which(call)]
        self._waiting = [call for call in self._waiting if not which(call)]
        for call in refused:
            self._fail(call, failure, None)

    def close(self, failure: Failure) -> None:
        self._closed = failure
        self.advance()

    async def cancel(self) -> None:
        self._waiting.clear()
        await self.sends.cancel()

    def advance(self) -> None:
        """Start every send that may start, and come back when the next one may."""
        if self._timer:
            self._timer.cancel()
        if self._closed:
            self.refuse(self._closed)
        wait = _SCRUB_SECONDS if self._pool.state.writable.locked() else 0.0
        try:
            while self._waiting and wait == 0:
                wait = self._start_next()
        except Failure as fault:  # of the state file
            self.refuse(fault)
        if self._waiting:
            delay = min(max(wait, _MOMENT), _LOOK_AGAIN_SECONDS)
            self._timer = asyncio.get_running_loop().call_later(delay, self.advance)

    def _start_next(self) -> float:
        """Start one send and return 0, or return how long to wait."""
        shortest, held = math.inf, 0
        awaited: list[str] = []  # for each call so far that waits for a slot, its provider
        for call in list(self._waiting):
            if call.result.done():  # refused along with an earlier call of its episode
                continue
            if held >= _LOOK_AHEAD and call.history.held_until > loop_time():
                continue  # in the same pause as those ahead of it
            offer = choose([self._offer(provider, call) for provider in self._providers_for(call)])
            if offer.refusal and offer.is_final:  # no provider can take it in time
                self.remove(call)
                self._fail(call, offer.refusal, offer.provider)
            elif offer.refusal:  # a pause that it can wait out
                call.history = after_pause(call.history, offer.wait, loop_time())
                shortest, held = min(shortest, max(offer.wait, _MOMENT)), held + 1
            else:
                if offer.provider not in awaited:  # no call overtakes another at one provider
                    if not (wait := offer.wait or self._start(self._pool[offer.provider], call)):
                        return 0
                    shortest = min(shortest, wait)
                awaited.append(offer.provider)
                if len(set(awaited)) == len(self._pool) or len(awaited) == _LOOK_AHEAD:
                    break
        return shortest

    def _providers_for(self, call: OpenCall) -> list[Provider]:
        name = call.call.only_provider
        return [self._pool[name]] if name else list(self._pool)

    @staticmethod
    def _plan(provider: Provider, call: OpenCall) -> Plan | None:
        learned = call.history.dialects.get(provider.name)
        return provider.plan(call.call.request, call.episode_calls is not None, learned)

    def _offer(self, provider: Provider, call: OpenCall) -> Offer:
        plan = self._plan(provider, call)
        refusal = (
            provider.refusal(plan.demand) if plan else provider.too_large(call.call.request.model)
        )
        if call.call.is_withdrawn():
            refusal = _WITHDRAWN
        offer = Offer(
            provider.name,
            provider.config.window_seconds,
            wait=provider.limiter.wait(plan.demand) if plan and not refusal else 0,
            refusal=refusal,
            is_unreliable=provider.probe.outage is not None,
        )
        return offer_after(call.history, offer, loop_time(), self._max_hold)

    def _start(self, provider: Provider, first: OpenCall) -> float:
        if self._active[provider.name] >= provider.concurrency:
            return math.inf  # until a send ends
        calls, go_at = self._packer.next_send(self._waiting[self._waiting.index(first) :])
        if (wait := go_at - loop_time()) > 0:
            return wait
        while len(calls) > 1 and not (plan := self._plan_pack(provider, calls)):
            calls.pop()
        if len(calls) == 1:
            plan = self._plan(provider, first)
        if not plan or not (row := provider.take(plan)):
            return math.inf  # until the provider has chosen a model
        self._waiting = [call for call in self._waiting if call not in calls]
        self._active[provider.name] += 1
        send = self.sends.start(self._send(Send(provider, calls, plan, row)))
        send.add_done_callback(partial(self._release, provider))
        return 0

    @staticmethod
    def _plan_pack(provider: Provider, calls: list[OpenCall]) -> Plan | None:
        """None unless the provider can take a pack of this size now."""
        fields = packs.pack([call.call.request.fields for call in calls])
        if packs.prompt_chars(fields) > packs.MAX_PACK_CHARS:
            return None
        request = calls[0].call.request.with_fields(fields)
        plan = provider.plan(request, for_episode=calls[0].episode_calls is not None)
        has_room = plan and not (
            provider.refusal(plan.demand) or provider.limiter.wait(plan.demand)
        )
        return plan if has_room else None

    def _release(self, provider: Provider, _: asyncio.Task[None]) -> None:
        self._active[provider.name] -= 1
        self.advance()
