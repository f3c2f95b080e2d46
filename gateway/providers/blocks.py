"""Pauses and breakers. Failures stop calls for a while, and every block ends by itself."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from gateway.common.clock import Clock
from gateway.failure import PAUSES, Failure, Kind
from gateway.settings import DAY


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
            for kind, block in self._blocks.items():
                self._blocks[kind] = replace(
                    block, since=block.since + step, until=block.until + step
                )
        self._last_seen = now
        return now

    def strike(self, failure: Failure) -> None:
        now, kind = self._now(), failure.kind
        running = self._blocks.get(kind)
        if running and running.until > now and failure.retry_after is None:
            return  # sent before the block began, so it must not lengthen it
        self._strikes[kind] += 1
        seconds = self._backoffs[kind].seconds(self._strikes[kind], self._pace, failure.retry_after)
        if seconds is not None and (not running or running.until < now + seconds):
            self._blocks[kind] = Block(kind, failure.message, now, now + seconds)

    def restore(self, block: Block) -> None:
        step = min(0, self._now() - block.since)
        self._blocks[block.kind] = replace(
            block, since=block.since + step, until=block.until + step
        )

    def forgive(self) -> None:
        """Something worked, so failures are no longer in a row. A running block stays."""
        now = self._now()
        self._blocks = {kind: block for kind, block in self._blocks.items() if block.until > now}
        self._strikes = Counter({kind: self._strikes[kind] for kind in self._blocks})

    def clear(self, *kinds: Kind) -> None:
        for kind in kinds or self._backoffs:
            self._blocks.pop(kind, None)
            self._strikes.pop(kind, None)

    @property
    def on_trial(self) -> bool:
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
