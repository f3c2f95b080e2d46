"""Failures block calls for a while: a pause after a 429, a breaker after any other failure.

A call can wait for a pause, and is refused by a breaker. Every block ends by itself.
"""

import logging
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from gateway.common.clock import Clock, iso
from gateway.common.logs import log
from gateway.failure import PAUSES, Failure, Kind
from gateway.settings import DAY
from gateway.storage.state import State


@dataclass(frozen=True)
class Backoff:
    """From the `after`th failure in a row: `first` seconds, doubling up to `longest`."""

    first: float
    longest: float
    after: int = 1

    def seconds(self, strikes: int, pace: float, named: float | None = None) -> float | None:
        if strikes < self.after:
            return None
        if named is not None:
            return min(named, DAY)
        return float(min(self.first * pace * 2 ** min(strikes - self.after, 32), self.longest))


@dataclass(frozen=True)
class Block:
    kind: Kind
    message: str
    since: float
    until: float

    def refusal(self, now: float) -> Failure:
        return Failure(self.kind, self.message, retry_after=self.until - now)

    def moved(self, seconds: float) -> "Block":
        return replace(self, since=self.since + seconds, until=self.until + seconds)


class Blocks:
    def __init__(self, backoffs: Mapping[Kind, Backoff], clock: Clock, pace: float) -> None:
        self._backoffs = backoffs
        self._clock = clock
        self._pace = pace
        self._strikes: Counter[Kind] = Counter()
        self._blocks: dict[Kind, Block] = {}
        self._last_seen = clock()

    def _now(self) -> float:
        """The time. If the clock was set back, blocks move with it and keep their length."""
        now = self._clock()
        if (step := now - self._last_seen) < 0:
            self._blocks = {kind: block.moved(step) for kind, block in self._blocks.items()}
        self._last_seen = now
        return now

    def strike(self, failure: Failure) -> None:
        """Count a failure. If enough have come in a row, a block begins."""
        now, kind = self._now(), failure.kind
        running = self._blocks.get(kind)
        if running and running.until > now and failure.retry_after is None:
            return  # sent before the block began, so it must not lengthen it
        self._strikes[kind] += 1
        seconds = self._backoffs[kind].seconds(self._strikes[kind], self._pace, failure.retry_after)
        if seconds is not None and (not running or running.until < now + seconds):
            self._blocks[kind] = Block(kind, failure.message, now, now + seconds)

    def end_streak(self) -> None:
        """Something worked, so failures are no longer in a row. A running block stays."""
        now = self._now()
        self._blocks = {kind: block for kind, block in self._blocks.items() if block.until > now}
        self._strikes = Counter({kind: self._strikes[kind] for kind in self._blocks})

    def clear(self, *kinds: Kind) -> None:
        for kind in kinds or self._backoffs:
            self._blocks.pop(kind, None)
            self._strikes.pop(kind, None)

    @property
    def is_recovering(self) -> bool:
        """Whether nothing has worked since the last block."""
        return bool(self._blocks)

    def _longest(self, pauses: bool) -> Block | None:
        now = self._now()
        running = [
            b for b in self._blocks.values() if b.until > now and (b.kind in PAUSES) == pauses
        ]
        return max(running, key=lambda block: block.until, default=None)

    @property
    def pause(self) -> Block | None:
        return self._longest(pauses=True)

    @property
    def breaker(self) -> Block | None:
        return self._longest(pauses=False)


BACKOFFS = {
    Kind.RATE_LIMITED: Backoff(first=15, longest=900),
    Kind.QUOTA_EXHAUSTED: Backoff(first=300, longest=3600),
    Kind.AUTH: Backoff(first=60, longest=900),
    Kind.MISCONFIGURED: Backoff(first=300, longest=3600),
    Kind.UNAVAILABLE: Backoff(first=30, longest=900, after=3),
}


class Gate(Blocks):
    """The blocks of one kind of call at one provider.

    Its pause is on disk. Its breakers are not: a restart is how a corrected setting arrives.
    """

    def __init__(self, name: str, state: State, clock: Clock, pace: float) -> None:
        super().__init__(BACKOFFS, clock, pace)
        self.key_accepted: bool | None = None  # None until the provider has said either way
        self.successes = 0
        self._name = name
        self._state = state
        self._stored: Block | None = None
        if stored := state.get(f"pause:{name}"):
            self._stored = Block(**{**stored, "kind": Kind(stored["kind"])})
            set_back_by = max(0, self._stored.since - clock())
            self._blocks[self._stored.kind] = self._stored.moved(-set_back_by)

    def note_success(self) -> None:
        self.key_accepted = True
        self.successes += 1
        self.end_streak()

    def note_key_accepted(self) -> None:
        self.key_accepted = True
        self.clear(Kind.AUTH)

    def note_failure(self, failure: Failure) -> Failure:
        """Block calls if need be. The failure comes back with the wait that now applies."""
        if failure.may_be_caused_by_record:
            self.end_streak()  # the provider did its work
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
