"""Counts one provider's chat calls and tokens against its limits, and says when the next may go."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from gateway.common.clock import Clock
from gateway.failure import Failure, Kind
from gateway.providers.blocks import Block
from gateway.providers.quotas import Allowance, Quota, Unit
from gateway.providers.upstream import TRANSIT_SECONDS
from gateway.providers.usage import Usage, Weight
from gateway.providers.window import Window
from gateway.settings import DAY, ProviderConfig
from gateway.storage.state import State

_MINUTE = 60 + TRANSIT_SECONDS
_RESERVED = "The rest of the day's calls is kept for other programs by LIMIT_RESERVE_PER_DAY."
_AGAINST_CAP: dict[Unit, Weight] = {"calls": "1", "tokens": "day_tokens"}
_AGAINST_QUOTA: dict[Unit, Weight] = {"calls": "answered", "tokens": "answered * day_tokens"}


@dataclass(frozen=True)
class Demand:
    tokens: int
    for_episode: bool
    quotas: Mapping[Unit, Quota]  # the provider's own, for the call's model


@dataclass(frozen=True)
class Ticket:
    in_window: int
    in_usage: int


class Limiter:
    """A cap is the operator's, and covers any 24 hours. A quota is the provider's own."""

    def __init__(self, config: ProviderConfig, state: State, clock: Clock) -> None:
        self.window = Window(config, state, clock())
        self.usage = Usage(config.name, state)
        self._config = config
        self._clock = clock

    def wait(self, demand: Demand) -> float:
        """Seconds until the window and the minute's tokens have room."""
        now, limit = self._clock(), self._config.tokens_per_minute
        wait = self.usage.wait("minute_tokens", limit - demand.tokens, _MINUTE, now) if limit else 0
        return max(wait, self.window.wait(now))

    def day_block(self, demand: Demand) -> Block | None:
        """The pause until the day has room, if it has none."""
        now = self._clock()
        with suppress(Failure):  # if the state file is faulty, `take` refuses the send
            wait, message = max(self._day_waits(demand, now), key=lambda found: found[0])
            if wait > 0:
                return Block(Kind.QUOTA_EXHAUSTED, message, now, now + wait)
        return None

    def _day_waits(self, demand: Demand, now: float) -> list[tuple[float, str]]:
        config, waits = self._config, [(0.0, "")]
        reserve = config.reserve_per_day if demand.for_episode else 0
        if cap := config.calls_per_day:
            wait = self.usage.wait("1", cap - 1, DAY, now)
            reason = self._used_up("calls_per_day") if wait else _RESERVED
            if reserve:
                wait = self.usage.wait("1", cap - reserve - 1, DAY, now)
            waits.append((wait, reason))
        if cap := config.tokens_per_day:
            wait = self.usage.wait("day_tokens", cap - demand.tokens, DAY, now)
            waits.append((wait, self._used_up("tokens_per_day")))
        # The provider enforces its quota itself, so only the reserve is ours to keep.
        quota = demand.quotas.get("calls")
        if reserve and quota and quota.is_stated:
            today = self.left_of(quota, "calls")
            if today and today.left <= reserve:
                waits.append(((today.renews_at or now + 3600) - now, _RESERVED))
        return waits

    def _used_up(self, key: str) -> str:
        setting = self._config.setting(key, f"LIMIT_{key.upper()}")
        return f"{setting[0].upper()}{setting[1:]} is used up. Wait, or raise it and restart."

    def take(self, demand: Demand) -> Ticket | None:
        """Count a send, unless a limit has no room for it."""
        now = self._clock()
        if self.day_block(demand) or (in_window := self.window.take(now)) is None:
            return None
        try:
            return Ticket(in_window, self.usage.add(now, demand.tokens))
        except Failure:
            self.window.arrived(in_window, now)  # or it would count as under way for ever
            raise

    def used_of_quota(self, unit: Unit, since: float) -> int:
        return self.usage.since(_AGAINST_QUOTA[unit], since)

    def left_of(self, quota: Quota, unit: Unit) -> Allowance | None:
        return quota.at(self._clock(), partial(self.used_of_quota, unit))

    def allowance(self, unit: Unit, quota: Quota | None) -> Allowance | None:
        """What episodes may use of a day: the tighter of cap and quota, less the reserve."""
        now, config = self._clock(), self._config
        reserve = config.reserve_per_day if unit == "calls" else 0
        known = []
        with suppress(Failure):
            if cap := config.calls_per_day if unit == "calls" else config.tokens_per_day:
                used = self.usage.since(weight := _AGAINST_CAP[unit], now - DAY)
                room = min(used, cap - reserve) - 1
                renews_at = now + self.usage.wait(weight, room, DAY, now) if used else None
                known.append(Allowance(cap - reserve, cap - reserve - used, renews_at))
            if quota and (today := self.left_of(quota, unit)):
                kept = reserve if quota.is_stated else 0
                known.append(Allowance(today.limit - kept, today.left - kept, today.renews_at))
        if not known:
            return None
        tightest = min(known, key=lambda allowance: allowance.left)
        limit = min(allowance.limit for allowance in known)
        return Allowance(max(0, limit), max(0, tightest.left), tightest.renews_at)
