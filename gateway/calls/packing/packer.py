"""Chooses which waiting calls share a send, and gives up on a model that keeps failing packs."""

import logging
from collections.abc import Sequence

from gateway.calls.call import OpenCall
from gateway.common.logs import log

# Graphiti starts sibling calls one after another, so a pack that is not full waits for them.
LINGER_SECONDS = 0.1
MAX_LINGER_SECONDS = 0.5
FAILURES_TO_TURN_OFF = 3


class Packer:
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
