"""When the backlog will be through, from its cost and what the providers allow together."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from importer.client.replies import Health, ProviderQuota
from importer.reports.cost import Cost

DAY_SECONDS = 86_400
_HORIZON_SECONDS = 100 * 365 * DAY_SECONDS


@dataclass(frozen=True)
class Estimate:
    episodes: int
    calls_per_episode: float
    measured: bool
    calls: int
    finish_at: float | None  # None: unknown


def known_quotas(health: Health) -> list[ProviderQuota]:
    """The quotas to count on. One that is used up, but of unknown size, supports no date."""
    obstacle, quotas = health.obstacle(), health.limits.providers
    if obstacle and obstacle.needs_person:
        return []
    used_up = health.providers_blocked_by("quota_exhausted")
    return [q for q in quotas if q.name not in used_up or q.calls_per_day or q.tokens_per_day]


def estimate(
    episodes: int, cost: Cost, quotas: Sequence[ProviderQuota], now: float, paused_for: float = 0
) -> Estimate:
    calls, start = math.ceil(round(cost.calls, 6)), now + paused_for
    tokens_per_call = max(cost.tokens / max(cost.calls, 1), 1)

    def is_enough(seconds: int) -> bool:
        allowed = (_calls_allowed(q, tokens_per_call, now, start, start + seconds) for q in quotas)
        return sum(allowed) >= calls

    finish_at = None
    if episodes and quotas and is_enough(_HORIZON_SECONDS):
        seconds = bisect_left(range(_HORIZON_SECONDS), True, key=is_enough)
        finish_at = start + max(seconds, cost.seconds)
    calls_each = round(cost.calls / episodes if episodes else cost.calls_per_episode, 2)
    return Estimate(episodes, calls_each, cost.measured, calls, finish_at)


def _calls_allowed(
    quota: ProviderQuota, tokens_per_call: float, now: float, start: float, end: float
) -> float:
    """How many calls a provider takes between `start` and `end`."""

    def tighter(calls: float | None, tokens: int | None) -> float:
        by_tokens = math.inf if tokens is None else tokens / tokens_per_call
        return min(math.inf if calls is None else calls, by_tokens)

    a_minute = tighter(60 * quota.calls / quota.window_seconds, quota.tokens_per_minute)
    a_day = min(tighter(quota.calls_per_day, quota.tokens_per_day), a_minute * 24 * 60)
    today = min(tighter(quota.calls_left_today, quota.tokens_left_today), a_day)
    # Most providers' days end at midnight UTC.
    renewal = max(quota.renews_at or (now // DAY_SECONDS + 1) * DAY_SECONDS, start)
    days, rest = divmod(max(end - renewal, 0), DAY_SECONDS)
    before_renewal = min(today, a_minute * (min(end, renewal) - start) / 60)
    return before_renewal + days * a_day + min(a_day, a_minute * rest / 60)
