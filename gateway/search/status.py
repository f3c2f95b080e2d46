"""Whether a fact holds, now or on a given day, and how its period is put into words."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from enum import StrEnum
from typing import Any, Self


class Status(StrEnum):
    """In the order in which facts are shown."""

    CURRENT = "current"
    UPCOMING = "upcoming"
    OUTDATED = "outdated"
    ENDED = "ended"


@dataclass(frozen=True)
class Moment:
    """The time that a question is about: this instant, or one whole day in UTC."""

    first: datetime
    last: datetime

    @classmethod
    def of(cls, now: float, as_of: str | None = None) -> Self:
        if as_of is None:
            return cls(*2 * [datetime.fromtimestamp(now, UTC)])
        day = date.fromisoformat(as_of)
        return cls(datetime.combine(day, time.min, UTC), datetime.combine(day, time.max, UTC))

    @property
    def is_a_day(self) -> bool:
        return self.first != self.last

    @property
    def parameters(self) -> dict[str, datetime]:
        """For the predicates in `graph.facts`."""
        return {"first": self.first, "last": self.last}

    def status(self, start: datetime | None, end: datetime | None, outdated: bool) -> Status | None:
        """None if the question is about a day on which the fact did not hold."""
        status = self._in_time(start, end)
        if self.is_a_day and status is not Status.CURRENT:
            return None
        return Status.OUTDATED if outdated else status

    def _in_time(self, start: datetime | None, end: datetime | None) -> Status:
        if start and start > self.last:
            return Status.UPCOMING
        # A fact no longer holds on the day of its end, unless it also began on that day.
        if end and end <= self.last and not (start and self.first <= start <= end):
            return Status.ENDED
        return Status.CURRENT


def period(fact: Mapping[str, Any]) -> str:
    """The status and dates of a shown fact, in a few words. Empty if it holds and has no dates."""
    start, end = (fact[name] and fact[name][:10] for name in ("valid_at", "invalid_at"))
    if fact["status"] == Status.ENDED:
        return f"no longer true since {end}" + (f", held from {start}" if start else "")
    begins = "since" if fact["status"] == Status.CURRENT and not end else "from"
    dates = " ".join(filter(None, (start and f"{begins} {start}", end and f"until {end}")))
    remarks = {Status.UPCOMING: "not yet true", Status.OUTDATED: "its note has changed since"}
    return ", ".join(filter(None, (remarks.get(fact["status"]), dates)))
