"""The pause and the breakers of one kind of call at one provider."""

import logging
from contextlib import suppress
from dataclasses import asdict

from gateway.common.clock import Clock, iso
from gateway.common.logs import log
from gateway.failure import PAUSES, Failure, Kind
from gateway.providers.blocks import Backoff, Block, Blocks
from gateway.storage.state import State

BACKOFFS = {
    Kind.RATE_LIMITED: Backoff(first=15, longest=900),
    Kind.QUOTA_EXHAUSTED: Backoff(first=300, longest=3600),
    Kind.AUTH: Backoff(first=60, longest=900),
    Kind.MISCONFIGURED: Backoff(first=300, longest=3600),
    Kind.UNAVAILABLE: Backoff(first=30, longest=900, after=3),
}


class Gate(Blocks):
    """Its pause is on disk. Its breakers are not: a restart is how a corrected setting arrives."""

    def __init__(self, name: str, state: State, clock: Clock, pace: float) -> None:
        super().__init__(BACKOFFS, clock, pace)
        self.key_accepted: bool | None = None  # None until the provider has said either way
        self.successes = 0
        self._name = name
        self._state = state
        self._stored: Block | None = None
        if stored := state.get(f"pause:{name}"):
            self._stored = Block(**{**stored, "kind": Kind(stored["kind"])})
            self.restore(self._stored)

    def note_success(self) -> None:
        self.key_accepted = True
        self.successes += 1
        self.forgive()

    def note_key_accepted(self) -> None:
        self.key_accepted = True
        self.clear(Kind.AUTH)

    def note_failure(self, failure: Failure) -> Failure:
        """Take a failure's effect. It comes back with the wait that now applies."""
        if failure.may_be_the_records:
            self.forgive()  # the provider did its work
            return failure
        if failure.kind is Kind.AUTH:
            self.key_accepted = False
        self.strike(failure)
        self.store_pause()
        if not (block := self.pause if failure.kind in PAUSES else self.breaker):
            return failure
        fields = {"provider": self._name, "outcome": block.kind, "until": iso(block.until)}
        log("blocked", logging.WARNING, **fields)
        return failure.lasting(block.until - self._clock())

    def resume(self) -> None:
        self.clear()
        self.store_pause()

    def store_pause(self) -> None:
        """Bring the disk up to date. If that fails, the pause still holds in memory."""
        if (pause := self.pause) != self._stored:
            with suppress(Failure):
                self._state.put(f"pause:{self._name}", pause and asdict(pause))
                self._stored = pause
