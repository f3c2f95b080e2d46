"""Counts one provider's chat calls and tokens against its limits, and says when the next may go."""

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

from gateway.common.clock import Clock
from gateway.common.logs import log
from gateway.failure import Failure, Kind
from gateway.providers.blocks import Block
from gateway.providers.profiles import Allowance, Quota, Unit, UsedSince
from gateway.settings import DAY, ProviderConfig
from gateway.storage.state import State

# What a send weighs against a limit: each is an SQL expression over its row.
Weight = Literal["1", "answered", "day_tokens", "minute_tokens", "answered * day_tokens"]

# A provider counts a call when it arrives, which is later than when it was let through. Until
# then, its row has this stamp, and counts in every span as if it had been sent just now.
_UNDER_WAY = 1e15
_ADD = "INSERT INTO usage (provider, sent_at, day_tokens, minute_tokens) VALUES (?, ?, ?, ?)"
_ARRIVE = "UPDATE usage SET sent_at = min(sent_at, ?) WHERE rowid = ?"
_SETTLE = "UPDATE usage SET answered = ?, day_tokens = ?, minute_tokens = ? WHERE rowid = ?"
_RESTAMP = """
UPDATE usage SET sent_at = :now WHERE provider = :provider AND sent_at > :now AND sent_at < :below
"""
_EXPIRE = "DELETE FROM usage WHERE provider = ? AND sent_at < ?"
_SUM = "SELECT total({weight}) FROM usage WHERE provider = ? AND sent_at > ?"
_NEWEST_THAT_MUST_EXPIRE = """
SELECT min(sent_at, :now) FROM (
    SELECT sent_at, sum({weight}) OVER (ORDER BY sent_at DESC ROWS UNBOUNDED PRECEDING) AS used
    FROM usage WHERE provider = :provider AND sent_at >= :since
) WHERE used > :room LIMIT 1
"""

_RESERVED = "The rest of the day's calls is kept for other programs by LIMIT_RESERVE_PER_DAY."
_FOR_QUESTIONS = "The day's last calls are kept for questions, since one was asked this week."
KEPT_FOR_QUESTIONS, KEPT_FOR_SECONDS = 5, 7 * DAY
# At the day's end, the import may use the calls kept for questions. That reveals a raised quota.
_LAST_CHANCE_SECONDS = 1800
_AGAINST_CAP: dict[Unit, Weight] = {"calls": "1", "tokens": "day_tokens"}
_AGAINST_QUOTA: dict[Unit, Weight] = {"calls": "answered", "tokens": "answered * day_tokens"}


class Usage:
    """One provider's sends and tokens of the last 24 hours, on disk."""

    def __init__(self, provider: str, state: State, clock: Clock) -> None:
        self._provider = provider
        self._state = state
        self._clock = clock
        self._arrivals: list[tuple[float, int]] = []
        self._latest = clock()
        # What a killed process had under way has arrived by now, or never will.
        self._restamp(self._latest, below=math.inf)

    def _restamp(self, now: float, below: float) -> None:
        with self._state.transaction() as db:
            db.execute(_RESTAMP, {"provider": self._provider, "now": now, "below": below})

    def _now(self) -> float:
        """If the clock was set back, stamps move with it, or they would block until then."""
        if (now := self._clock()) < self._latest:
            self._restamp(now, below=_UNDER_WAY)
        self._latest = now
        return now

    def add(self, tokens: int) -> int:
        """Count a send with the most that it can cost, and return its row."""
        with self._state.transaction() as db:
            db.execute(_EXPIRE, (self._provider, self._clock() - DAY - 1))
            return db.execute(_ADD, (self._provider, _UNDER_WAY, tokens, tokens)).lastrowid or 0

    def note_arrival(self, row: int, at: float) -> None:
        """Stored at once, since a send that is cancelled never settles. Only a scrub delays it."""
        self._arrivals.append((at, row))
        if not self._state.writable.locked():
            with suppress(Failure):  # it is tried again before the next send
                self.store_arrivals()

    def store_arrivals(self) -> None:
        now = self._now()
        with self._state.transaction() as db:
            db.executemany(_ARRIVE, [(min(at, now), row) for at, row in self._arrivals])
        self._arrivals.clear()

    def settle(self, row: int, answered: bool, day_tokens: int, minute_tokens: int) -> None:
        self._arrivals.append((self._clock(), row))  # in case nothing was sent
        with suppress(Failure), self._state.transaction() as db:  # the higher figure then stays
            db.execute(_SETTLE, (answered, day_tokens, minute_tokens, row))
            self.store_arrivals()

    def since(self, weight: Weight, moment: float) -> int:
        with self._state.transaction() as db:
            query = _SUM.format(weight=weight)
            return int(db.execute(query, (self._provider, moment)).fetchone()[0])

    def wait(self, weight: Weight, room: int, span: float) -> float:
        """Seconds until the last `span` seconds hold no more than `room`."""
        if room < 0:
            return span
        now = self._now()
        if self.since(weight, now - span - 0.001) <= room:
            return 0
        with self._state.transaction() as db:
            values = {"provider": self._provider, "now": now, "since": now - span, "room": room}
            row = db.execute(_NEWEST_THAT_MUST_EXPIRE.format(weight=weight), values).fetchone()
        return float(row[0] + span + 0.001 - now) if row else 0


@dataclass(frozen=True)
class Demand:
    tokens: int
    for_episode: bool
    quotas: Mapping[Unit, Quota]  # the provider's own, for the call's model
    needs_choice: bool  # the call leaves its model to the gateway


class Limiter:
    """A cap is the operator's, and covers any 24 hours. A quota is the provider's own."""

    def __init__(self, config: ProviderConfig, state: State, clock: Clock) -> None:
        self.usage = Usage(config.name, state, clock)
        self._config = config
        self._state = state
        self._clock = clock
        if state.was_lost:
            log("state file was missing; the first call waits one window", logging.WARNING)
            state.put("lost_at", clock())
        self._lost_at: float = state.get("lost_at") or -math.inf
        self._asked_at: float = state.get("asked_at") or -math.inf

    def note_question(self) -> None:
        self._asked_at = self._clock()
        with suppress(Failure):
            self._state.put("asked_at", self._asked_at)

    def _reserve(self, limit: int) -> int:
        """The calls of a day that episodes leave to others. Questions never take all of them."""
        is_asking = self._clock() < self._asked_at + KEPT_FOR_SECONDS
        return max(self._config.reserve_per_day, min(KEPT_FOR_QUESTIONS, limit - 1) * is_asking)

    @property
    def window_calls(self) -> int:
        return self.usage.since("1", self._clock() - self._config.window_seconds)

    def wait(self, demand: Demand) -> float:
        """Seconds until the window and the minute's tokens have room."""
        config, since_loss = self._config, self._clock() - self._lost_at
        self.usage.store_arrivals()
        waits = [self.usage.wait("1", config.calls - 1, config.window_seconds)]
        if since_loss >= 0:  # the lost file may have held a full window
            waits.append(config.window_seconds - since_loss)
        if limit := config.tokens_per_minute:
            waits.append(self.usage.wait("minute_tokens", limit - demand.tokens, span=60))
        return max(waits)

    def day_block(self, demand: Demand) -> Block | None:
        """The pause until the day has room, if it has none."""
        now = self._clock()
        with suppress(Failure):  # if the state file is faulty, the send cannot be counted or made
            wait, message = max(self._day_waits(demand), default=(0, ""))
            if wait > 0:
                return Block(Kind.QUOTA_EXHAUSTED, message, now, now + wait)
        return None

    def _day_waits(self, demand: Demand) -> Iterator[tuple[float, str]]:
        config = self._config
        if cap := config.tokens_per_day:
            wait = self.usage.wait("day_tokens", cap - demand.tokens, DAY)
            yield wait, self._used_up("tokens_per_day")
        if cap := config.calls_per_day:
            left = cap - self.usage.since("1", self._clock() - DAY)
            reserve = self._reserve(cap) if demand.for_episode else 0
            reason = self._why_kept(left) if left > 0 else self._used_up("calls_per_day")
            yield self.usage.wait("1", cap - reserve - 1, DAY), reason
        # The provider enforces its quota itself, so only the reserve is ours to keep.
        quota = demand.quotas.get("calls") if demand.for_episode else None
        today = self.left_of(quota, "calls") if quota and quota.is_stated else None
        if today and (reserve := self._reserve(today.limit)) and today.left <= reserve:
            wait = today.renews_at - self._clock() if today.renews_at else 3600
            reason = self._why_kept(today.left)
            yield wait - (_LAST_CHANCE_SECONDS if reason == _FOR_QUESTIONS else 0), reason

    def _why_kept(self, left: int) -> str:
        reserve = self._config.reserve_per_day
        return _RESERVED if reserve and left <= reserve else _FOR_QUESTIONS

    def _used_up(self, key: str) -> str:
        setting = self._config.setting(key, f"LIMIT_{key.upper()}")
        return f"{setting[0].upper()}{setting[1:]} is used up. Wait, or raise it and restart."

    def used_since(self, unit: Unit) -> UsedSince:
        return partial(self.usage.since, _AGAINST_QUOTA[unit])

    def left_of(self, quota: Quota, unit: Unit) -> Allowance | None:
        return quota.at(self._clock(), self.used_since(unit))

    def allowance(self, unit: Unit, quota: Quota | None) -> Allowance | None:
        """What episodes may use of a day: the tighter of cap and quota, less the reserve."""
        now, config = self._clock(), self._config
        known = []
        with suppress(Failure):
            if cap := config.calls_per_day if unit == "calls" else config.tokens_per_day:
                reserve = self._reserve(cap) if unit == "calls" else 0
                used = self.usage.since(weight := _AGAINST_CAP[unit], now - DAY)
                room = min(used, cap - reserve) - 1
                renews_at = now + self.usage.wait(weight, room, DAY) if used else None
                known.append(Allowance(cap - reserve, cap - reserve - used, renews_at))
            if quota and (today := self.left_of(quota, unit)):
                kept = self._reserve(quota.limit) if quota.is_stated and unit == "calls" else 0
                known.append(Allowance(today.limit - kept, today.left - kept, today.renews_at))
        if not known:
            return None
        tightest = min(known, key=lambda allowance: allowance.left)
        limit = min(allowance.limit for allowance in known)
        return Allowance(max(0, limit), max(0, tightest.left), tightest.renews_at)
