"""When the backlog will be through, from what episodes have cost and what the quota allows."""

import math
from dataclasses import dataclass

from importer.client.replies import Limits

DAY_SECONDS = 86_400
# The median for Markdown notes with graphiti-core, used until an episode has landed.
TYPICAL_CALLS_PER_EPISODE = 10.0


@dataclass(frozen=True)
class Estimate:
    episodes: int
    calls_per_episode: float
    measured: bool
    calls: int
    finish_at: float | None


def estimate(
    episodes: int,
    cost: tuple[float, float] | None,
    limits: Limits | None,
    now: float,
    paused_for: float = 0,
) -> Estimate:
    """`cost` is the measured calls and seconds per episode."""
    calls_each, seconds_each = cost or (TYPICAL_CALLS_PER_EPISODE, 0.0)
    calls = math.ceil(episodes * calls_each)
    finish_at = None
    if episodes and limits and limits.calls_per_day != 0:
        finish_at = max(
            now + paused_for + episodes * seconds_each,
            now + paused_for + calls * limits.seconds_per_call,
            _after_day_quota(calls, limits, now, paused_for),
        )
    return Estimate(episodes, round(calls_each, 1), cost is not None, calls, finish_at)


def _after_day_quota(calls: int, limits: Limits, now: float, paused_for: float) -> float:
    if not limits.calls_per_day:
        return now
    left_today = limits.calls_left_today
    later = calls - (limits.calls_per_day if left_today is None else left_today)
    if later <= 0:
        return now
    full_days, on_the_last_day = divmod(later - 1, limits.calls_per_day)
    # A provider's day ends at midnight UTC, but the gateway's own cap slides, and can end later.
    renewal = max((now // DAY_SECONDS + 1) * DAY_SECONDS, now + paused_for)
    return renewal + full_days * DAY_SECONDS + (on_the_last_day + 1) * limits.seconds_per_call
