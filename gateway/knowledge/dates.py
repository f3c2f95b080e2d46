"""Dates as a model writes them, which may be incomplete, impossible or outside the calendar."""

import re
from datetime import UTC, datetime
from typing import Any

_DATE_FIELDS = ("valid_at", "invalid_at")
_MONTH = "(?:Jan|Feb|M[aä]r|Apr|Ma[iy]|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz])[a-z]{0,6}"
_WRITTEN_DATE = re.compile(
    rf"\b(?:\d{{4}}-\d\d(?:-\d\d)?|\d\d?\.\d\d?\.\d{{4}}"
    rf"|(?:\d\d?\.? {_MONTH}|{_MONTH} \d\d?\b,?)(?: \d{{4}})?|{_MONTH} \d{{4}})\b"
)


def in_utc(moment: datetime) -> datetime | None:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        return None


def read_date(value: object) -> datetime | None:
    """None for all that is no date. A year or a month stands for its first day."""
    if not isinstance(value, str):
        return None
    text = value.strip()
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = f"{text}-01-01"[: len("YYYY-MM-DD")]
    try:
        return in_utc(datetime.fromisoformat(text))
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
