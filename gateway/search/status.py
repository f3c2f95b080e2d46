"""Whether a fact holds, now or on a given day, and how its period is put into words."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from typing import Any, Self

from gateway.knowledge.dates import as_meant
from shared.days import local_time


class Status(StrEnum):
    """In the order in which facts are shown."""

    CURRENT = "current"
    UPCOMING = "upcoming"
    OUTDATED = "outdated"
    ENDED = "ended"


@dataclass(frozen=True)
class Moment:
    """The time that a question is about: this instant, or one whole calendar day."""

    now: datetime
    day: date | None = None

    @classmethod
    def of(cls, now: float, as_of: str | None = None) -> Self:
        return cls(local_time(now), date.fromisoformat(as_of) if as_of else None)

    @property
    def parameters(self) -> dict[str, Any]:
        """For the predicates in `graph.facts`. Only for these two days does `as_meant` matter."""
        today = datetime.combine(self.now.date(), time.min, UTC)
        return {
            "now": self.now,
            "day": self.day and self.day.isoformat(),
            "today": today,
            "tomorrow": today + timedelta(days=1),
        }

    def status(
        self,
        start: datetime | None,
        end: datetime | None,
        outdated: bool,
        not_before: str | None = None,
    ) -> Status | None:
        """None if the question is about a day on which the fact did not hold."""
        status = self._in_time(start, end)
        if self.day and (status is not Status.CURRENT or str(self.day) < (not_before or "")):
            return None
        return Status.OUTDATED if outdated else status

    def _in_time(self, start: datetime | None, end: datetime | None) -> Status:
        if start and self._is_ahead(start):
            return Status.UPCOMING
        # A fact no longer holds on the day of its end, unless it also began on that day.
        began_that_day = start and end and start.date() == self.day and start <= end
        if end and not self._is_ahead(end) and not began_that_day:
            return Status.ENDED
        return Status.CURRENT

    def _is_ahead(self, moment: datetime) -> bool:
        return moment.date() > self.day if self.day else as_meant(moment) > self.now


def period(fact: Mapping[str, Any], is_about_the_past: bool = False) -> str:
    """The status and dates of a shown fact, in a few words. Empty if it holds and has no dates."""
    start, end = (fact[name] and fact[name][:10] for name in ("valid_at", "invalid_at"))
    if fact["status"] == Status.ENDED and is_about_the_past:
        return f"in the past, over by {end}" + (f", held from {start}" if start else "")
    if fact["status"] == Status.ENDED:
        return f"no longer true since {end}" + (f", held from {start}" if start else "")
    begins = "since" if fact["status"] == Status.CURRENT and not end else "from"
    dates = " ".join(filter(None, (start and f"{begins} {start}", end and f"until {end}")))
    remarks = {Status.UPCOMING: "not yet true", Status.OUTDATED: "its note has changed since"}
    return ", ".join(filter(None, (remarks.get(fact["status"]), dates)))
