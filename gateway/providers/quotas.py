"""A provider's own quota for a day, as it has stated it or as its refusal has shown it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

from gateway.providers.classify.outcomes import QUOTA_WAIT_SECONDS
from gateway.providers.classify.replies import ProviderError
from gateway.settings import DAY

Unit = Literal["calls", "tokens"]

_DAILY = re.compile(r"per.?day|daily|\b[rt]pd\b")
_OF_TOKENS = re.compile(r"tokens.{0,12}per.?day|daily token|\btpd\b")
_STATED = re.compile(r"\blimit:? (?:of )?([0-9]{1,12})\b(?![.,][0-9])")


@dataclass(frozen=True)
class Allowance:
    """A day's limit, and what is left of it now."""

    limit: int
    left: int
    renews_at: float | None


class Quota(BaseModel):
    model_config = ConfigDict(frozen=True)

    limit: int
    left: int  # as of `seen_at`
    seen_at: float
    renews_at: float | None
    is_stated: bool = True  # or else it is our count, which misses what others sent with the key

    def day_began(self, now: float) -> float:
        if self.renews_at is None:
            return now - DAY
        return self.renews_at + (now - self.renews_at) // DAY * DAY

    def at(self, now: float, used_since: Callable[[float], int]) -> Allowance | None:
        """None once the provider has answered more than the limit, which must have been raised."""
        began = self.day_began(now)
        left, used_unseen = self.limit - used_since(began), used_since(self.seen_at)
        if left < 0 < used_unseen:
            return None
        if self.renews_at is not None and began <= self.seen_at:
            if used_unseen > self.left:  # others may use the key too, which our count misses
                return None
            left = self.left - used_unseen
        renews_at = None if self.renews_at is None else began + DAY
        return Allowance(self.limit, max(0, left), renews_at)


def spent_unit(error: ProviderError, wait: float | None) -> Unit | None:
    """What a refusal for quota says that the day has run out of. None: credit, or a month's cap."""
    ends_within_a_day = wait is not None and QUOTA_WAIT_SECONDS <= wait <= DAY + 3600
    if error.status == 402 or not (_DAILY.search(error.text) or ends_within_a_day):
        return None
    return "tokens" if _OF_TOKENS.search(error.text) else "calls"


def stated_limit(error: ProviderError, headers: Mapping[str, str], unit: Unit) -> int | None:
    fields = {**dict(error.fields), **headers}
    suffix = "requests" if unit == "calls" else "tokens"
    is_spent = fields.get(f"x-ratelimit-remaining-{suffix}") == "0"
    in_text = _STATED.search(error.text) if error.status == 429 else None
    figures = (
        _googles_day_figure(error),
        in_text and in_text[1],
        fields.get(f"x-ratelimit-limit-{suffix}-day"),
        fields.get(f"x-ratelimit-limit-{suffix}") if is_spent else None,
        fields.get("x-ratelimit-limit") if unit == "calls" else None,
    )
    return next((int(n) for n in figures if n and re.fullmatch("[1-9][0-9]{0,11}", n)), None)


def _googles_day_figure(error: ProviderError) -> str | None:
    """It lists every quota that is spent, each with its id and then its value."""
    is_daily = False
    for key, value in error.fields:
        if key == "quotaid":
            is_daily = "PerDay" in value
        elif key == "quotavalue" and is_daily:
            return value
    return None
