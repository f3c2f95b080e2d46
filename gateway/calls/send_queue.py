"""The line of waiting calls: first come, first sent, whenever the limiter allows."""

import asyncio
from bisect import insort
from collections.abc import Callable, Coroutine
from typing import Any

from gateway.calls.call import Call
from gateway.calls.packing.packer import Packer
from gateway.common.clock import Clock
from gateway.failure import PAUSES, Failure
from gateway.providers.limiter import Limiter

Send = Callable[[list[Call], int], Coroutine[Any, Any, None]]

# The wall clock can step while we wait, so no wait is trusted for longer than this.
_LOOK_AGAIN_SECONDS = 1.0


class SendQueue:
    """Never awaits: between checking the limiter and starting a send, nothing can change."""

    def __init__(
        self, limiter: Limiter, packer: Packer, clock: Clock, max_hold: float, send: Send
    ) -> None:
        self.waiting: list[Call] = []
        self.sends: set[asyncio.Task[None]] = set()
        self._limiter = limiter
        self._packer = packer
        self._clock = clock
        self._max_hold = max_hold
        self._send = send
        self._closed: Failure | None = None
        self._timer: asyncio.TimerHandle | None = None

    def add(self, call: Call) -> None:
        """Put a call in its place by arrival, which a resent one keeps."""
        insort(self.waiting, call, key=lambda waiting: waiting.arrived_at)

    def refuse(self, failure: Failure, which: Callable[[Call], bool] = lambda _: True) -> None:
        waiting, self.waiting = self.waiting, []
        for call in waiting:
            if which(call):
                call.finish(failure)
            else:
                self.waiting.append(call)

    def close(self, failure: Failure) -> None:
        self._closed = failure
        self.advance()

    def advance(self) -> None:
        """Start every send that may start, and come back when the next one may."""
        if self._timer:
            self._timer.cancel()
        wait: float | None = 0
        try:
            while self.waiting and wait == 0:
                wait = self._start_next()
        except Failure as fault:  # of the state file
            self.refuse(fault)
        if self.waiting and wait:
            delay = min(wait, _LOOK_AGAIN_SECONDS)
            self._timer = asyncio.get_running_loop().call_later(delay, self.advance)

    def _start_next(self) -> float | None:
        """Start one send and return 0, or return how long to wait. None: until a send ends."""
        if refusal := self._closed or self._limiter.refusal():
            self.refuse(refusal, lambda call: not self._holds(call, refusal))
            return max(refusal.retry_after or 0, 0.001)
        if len(self.sends) >= self._limiter.concurrency:
            return None
        calls, go_at = self._packer.next_send(self.waiting)
        if (wait := max(go_at, calls[0].not_before) - asyncio.get_running_loop().time()) > 0:
            return wait
        window = self._limiter.window
        if (ticket := window.take(self._clock())) is None:
            return max(window.wait(self._clock()), 0.001)
        calls = self._packer.within_size_cap(calls)
        self.waiting = [call for call in self.waiting if call not in calls]
        send = asyncio.create_task(self._send(calls, ticket))
        self.sends.add(send)
        send.add_done_callback(self._release)
        return 0

    def _release(self, send: asyncio.Task[None]) -> None:
        self.sends.discard(send)
        self.advance()

    def _holds(self, call: Call, refusal: Failure) -> bool:
        """Whether the call waits this block out. If so, the wait is charged to it, once."""
        if refusal.kind not in PAUSES or refusal.retry_after is None:
            return False
        now = self._clock()
        until = now + refusal.retry_after
        call.held += max(0, until - max(now, call.held_until))
        call.held_until = until
        return call.held <= self._max_hold
