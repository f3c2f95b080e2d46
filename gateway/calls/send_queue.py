"""The waiting chat calls. Each provider sends those that chose it in their order of arrival."""

import asyncio
import math
from bisect import insort
from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Any

from gateway.calls.call import OpenCall, loop_time
from gateway.calls.packing import packs
from gateway.calls.packing.packer import Packer
from gateway.calls.resend import after_pause, in_view_of
from gateway.failure import Cause, Failure, Kind
from gateway.providers.choice import Offer, choose
from gateway.providers.limiter import Ticket
from gateway.providers.pool import Pool
from gateway.providers.provider import Plan, Provider

# The wall clock can step while we wait, so no wait is trusted for longer than this.
_LOOK_AGAIN_SECONDS = 1.0
_MOMENT = 0.001
# How many waiting calls are looked at for one that an idle provider could take.
_LOOK_AHEAD = 16
_TOO_LARGE = Failure(
    Kind.REJECTED,
    "The request is too large for the provider's token limits.",
    cause=Cause.TOO_LARGE,
)


@dataclass(frozen=True)
class Send:
    """One slot at one provider, for one call or a pack."""

    provider: Provider
    calls: list[OpenCall]
    plan: Plan
    ticket: Ticket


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
        self._sends: set[asyncio.Task[None]] = set()
        self._active: Counter[str] = Counter()
        self._closed: Failure | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def add(self, call: OpenCall) -> None:
        """Put a call in its place by arrival, which a resent one keeps."""
        if any(self._plan(provider, call) for provider in self._providers_for(call)):
            insort(self._waiting, call, key=lambda waiting: waiting.call.arrived_at)
        else:
            self._fail(call, _TOO_LARGE, None)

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

    async def until_idle(self) -> None:
        while self._sends:
            await asyncio.wait(self._sends)

    async def cancel(self) -> None:
        self._waiting.clear()
        for send in self._sends:
            send.cancel()
        await asyncio.gather(*self._sends, return_exceptions=True)

    def advance(self) -> None:
        """Start every send that may start, and come back when the next one may."""
        if self._timer:
            self._timer.cancel()
        if self._closed:
            self.refuse(self._closed)
        wait = 0.0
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
        shortest, awaited, held = math.inf, list[str](), 0
        for call in list(self._waiting):
            if call.result.done():  # refused along with an earlier call of its episode
                continue
            if held >= _LOOK_AHEAD and call.history.held_until > loop_time():
                continue  # in the same pause as those ahead of it
            offer = choose([self._offer(provider, call) for provider in self._providers_for(call)])
            if offer.refusal and offer.is_final:
                self.remove(call)
                self._fail(call, offer.refusal, offer.provider)
            elif offer.refusal:
                call.history = after_pause(call.history, offer.wait, loop_time())
                shortest, held = min(shortest, max(offer.wait, _MOMENT)), held + 1
            else:
                if offer.provider not in awaited:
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
        return provider.plan(call.call.request, for_episode=call.episode_calls is not None)

    def _offer(self, provider: Provider, call: OpenCall) -> Offer:
        plan = self._plan(provider, call)
        refusal = provider.refusal(plan.demand) if plan else _TOO_LARGE
        offer = Offer(
            provider.name,
            provider.config.window_seconds,
            wait=provider.limiter.wait(plan.demand) if plan and not refusal else 0,
            refusal=refusal,
            is_doubtful=provider.probe.outage is not None,
        )
        return in_view_of(call.history, offer, loop_time(), self._max_hold)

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
        if not plan or not (ticket := provider.take(plan)):
            return _MOMENT
        self._waiting = [call for call in self._waiting if call not in calls]
        self._active[provider.name] += 1
        send = asyncio.create_task(self._send(Send(provider, calls, plan, ticket)))
        self._sends.add(send)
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

    def _release(self, provider: Provider, send: asyncio.Task[None]) -> None:
        self._sends.discard(send)
        self._active[provider.name] -= 1
        self.advance()
