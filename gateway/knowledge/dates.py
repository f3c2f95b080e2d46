"""Dates as a model writes them, which may be incomplete, impossible or outside the calendar.

A time keeps its own offset, and its day is the one that it has there.
"""

import re
from datetime import UTC, datetime, time
from typing import Any

from shared.days import midnight, storable

_DATE_FIELDS = ("valid_at", "invalid_at")
_MONTH = "(?:Jan|Feb|M[aä]r|Apr|Ma[iy]|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz])[a-z]{0,6}"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_WRITTEN_DATE = re.compile(
    rf"\b(?:\d{{4}}-\d\d(?:-\d\d)?|\d\d?\.\d\d?\.\d{{4}}"
    rf"|(?:{_DAY}\.? (?:of )?{_MONTH}|{_MONTH} {_DAY}\b,?)(?: \d{{4}})?|{_MONTH} \d{{4}})\b"
)


def as_meant(moment: datetime) -> datetime:
    """Midnight in UTC is how models and Graphiti write a day, which begins at the user's own."""
    is_a_day = moment.time() == time.min and not moment.utcoffset()
    return midnight(moment.date()) if is_a_day else moment


def on_its_day(moment: datetime) -> datetime:
    """For Graphiti, which keeps only UTC: the nearest time that has the same day there."""
    first, last = (datetime.combine(moment.date(), edge, UTC) for edge in (time.min, time.max))
    return min(max(moment.astimezone(UTC), first), last.replace(microsecond=0))


def read_date(value: object) -> datetime | None:
    """None for all that is no date. A year or a month stands for its first day."""
    if not isinstance(value, str):
        return None
    text = value.strip()
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = f"{text}-01-01"[: len("YYYY-MM-DD")]
    try:
        return storable(as_meant(datetime.fromisoformat(text)))
    except ValueError:
        return None


def without_bad_dates(answer: Any) -> Any:
    """A JSON value in which each `valid_at` and `invalid_at` is a date or null."""
    if isinstance(answer, list):
        return [without_bad_dates(item) for item in answer]
    if not isinstance(answer, dict):
        return answer
    return {
        key: None if key in _DATE_FIELDS and not read_date(value) else without_bad_dates(value)
        for key, value in answer.items()
    }


def without_dates(sentence: str) -> str:
    return _WRITTEN_DATE.sub(" ", sentence)
