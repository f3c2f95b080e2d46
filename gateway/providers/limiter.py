"""Everything that can stop a send: the window, the day cap, the pause and the breakers."""

import logging
from contextlib import suppress
from dataclasses import asdict

from gateway.common.clock import Clock, iso
from gateway.common.logs import log
from gateway.failure import PAUSES, Failure, Kind
from gateway.providers.blocks import Backoff, Block, Blocks
from gateway.providers.window import Window
from gateway.settings import Settings
from gateway.storage.state import State

BACKOFFS = {
    Kind.RATE_LIMITED: Backoff(first=15, longest=900),
    Kind.QUOTA_EXHAUSTED: Backoff(first=300, longest=3600),
    Kind.AUTH: Backoff(first=60, longest=900),
    Kind.MISCONFIGURED: Backoff(first=300, longest=3600),
    Kind.UNAVAILABLE: Backoff(first=30, longest=900, after=3),
}
DAY_CAP_MESSAGE = "LIMIT_CALLS_PER_DAY is used up. Wait, or raise it and restart."


class Limiter:
    def __init__(self, settings: Settings, state: State, clock: Clock) -> None:
        self.window = Window(state, settings, clock())
        self.key_accepted: bool | None = None  # None until the provider has said either way
        self.successes = 0
        self._state = state
        self._clock = clock
        self._concurrency = settings.limit_concurrency
        self._blocks = Blocks(BACKOFFS, clock, settings.pace)
        # Breakers are not stored: a restart is how a corrected setting arrives.
        self._stored: Block | None = None
        if stored := state.get("pause"):
            self._stored = Block(**{**stored, "kind": Kind(stored["kind"])})
            self._blocks.restore(self._stored)

    @property
    def concurrency(self) -> int:
        """After a block, one call finds out whether its cause has gone."""
        return 1 if self._blocks.on_trial else self._concurrency

    @property
    def breaker(self) -> Block | None:
        return self._blocks.breaker

    @property
    def pause(self) -> Block | None:
        pause, now = self._blocks.pause, self._clock()
        with suppress(Failure):  # a faulty state file stops sends by itself
            until = now + self.window.day_wait(now)
            if until > (pause.until if pause else now):
                return Block(Kind.QUOTA_EXHAUSTED, DAY_CAP_MESSAGE, now, until)
        return pause

    def refusal(self) -> Failure | None:
        """Why no call may be sent now, apart from a full window."""
        blocks = [block for block in (self.breaker, self.pause) if block]
        if not blocks:
            return self._state.fault and self._state.fault.lasting(None)
        block = max(blocks, key=lambda block: block.until)
        return Failure(block.kind, block.message, retry_after=block.until - self._clock())

    def note_success(self) -> None:
        self.key_accepted = True
        self.successes += 1
        self._blocks.forgive()

    def note_key_accepted(self) -> None:
        self.key_accepted = True
        self._blocks.clear(Kind.AUTH)

    def note_failure(self, failure: Failure) -> Failure:
        """Take a failure's effect. It comes back with the wait that now applies."""
        if failure.may_be_the_records:
            self._blocks.forgive()  # the provider did its work; the fault is the record's
            return failure
        if failure.kind is Kind.AUTH:
            self.key_accepted = False
        self._blocks.strike(failure)
        self.store_pause()
        block = self._blocks.pause if failure.kind in PAUSES else self._blocks.breaker
        if not block:
            return failure
        log("blocked", logging.WARNING, outcome=block.kind, until=iso(block.until))
        return failure.lasting(block.until - self._clock())

    def resume(self) -> None:
        self._blocks.clear()
        self.store_pause()

    def store_pause(self) -> None:
        """Bring the disk up to date. If that fails, the pause still holds in memory."""
        if (pause := self._blocks.pause) != self._stored:
            with suppress(Failure):
                self._state.put("pause", pause and asdict(pause))
                self._stored = pause
