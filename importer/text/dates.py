"""Dates as people type them, in English and German."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time

DATE_KEYS = (
    *("date", "datum", "upload_date"),
    *("published", "published_at", "date_published", "publish_date", "published_date", "pubdate"),
    *("created", "date_created", "created_at", "created_on", "created_date", "created_time"),
    *("creation_date", "erstellt", "erstellt_am", "erstellungsdatum"),
)
_MONTH_NAMES = (
    "january januar jänner",
    "february februar",
    "march märz maerz mrz",
    "april",
    "may mai",
    "june juni",
    "july juli",
    "august",
    "september",
    "october oktober",
    "november",
    "december dezember",
)
_TIME = re.compile(r"[t ,]+(\d{1,2}):(\d\d)(?::(\d\d))? ?([ap]m)?(?: uhr)?$")
_OFFSET = re.compile(r"(?<=:\d\d) ?(?:(?:gmt|utc)?([+-]\d\d:?\d\d)|gmt|utc|z)$")
_WEEKDAY = r"(?:[^\W\d]+\.?,? )?"
_DAY = r"(?P<day>\d{1,2})(?:\.|st|nd|rd|th)?"
_MONTH_NAME = r"(?P<month>[^\W\d]{3,})\.?"
_YEAR = r"(?P<year>\d{4})"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_YEAR}(?:[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?)?",
        rf"{_WEEKDAY}(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_WEEKDAY}{_DAY}[ -]{_MONTH_NAME},?[ -]{_YEAR}",
        rf"{_WEEKDAY}{_MONTH_NAME} {_DAY},? {_YEAR}",
        rf"{_MONTH_NAME} {_YEAR}",
    )
]
_EITHER_ORDER = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4})")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")  # seconds or milliseconds, from 2001 to 2033
_NAME_FORMS = [
    re.compile(form)
    for form in (
        r"(?<!\d)(?P<year>(?:19|20)\d\d)([-_.])(?P<month>\d\d)\2(?P<day>\d\d)(?!\d)[^/]*+$",
        r"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>(?:19|20)\d\d)(?!\d)[^/]*+$",
        # Elsewhere in a name, eight digits are as often the number of an invoice or a ticket.
        r"(?:^|/)(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:\d{4}|\d{6})?(?!\d)[^/]*+$",
        r"(?:^|/)(?P<year>(?:19|20)\d\d)/(?P<month>\d\d)[/-](?P<day>\d\d)\.\w++$",
    )
]


def date_in_path(path: str) -> datetime | None:
    """The day in a file's name, or in the folders of a daily note such as `2023/04/17.md`."""
    for form in _NAME_FORMS:
        if match := form.search(path):
            with suppress(ValueError):
                year, month, day = map(int, match.group("year", "month", "day"))
                return datetime(year, month, day, tzinfo=UTC)
    return None


def parse_date(value: str) -> datetime:
    """The moment in UTC, which a time without a zone is taken to be. ValueError says why not."""
    text = " ".join(value.strip("[] \n").split())
    if unix_time := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix_time[1]), UTC)
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        return on_its_day(moment) if moment.tzinfo else moment.replace(tzinfo=UTC)

    offset = _OFFSET.search(text := text.lower()[:100])
    text, time_of_day = _split_time(text[: offset.start()] if offset else text)
    year, month, day = _calendar_day(text)
    try:
        zone = datetime.strptime((offset and offset[1]) or "Z", "%z").tzinfo
        return on_its_day(datetime(year, month, day, *time_of_day, tzinfo=zone))
    except (ValueError, OverflowError):
        raise ValueError("is not in the calendar") from None


def on_its_day(moment: datetime) -> datetime:
    """In UTC, but no further than the edge of its own day: the graph counts days in UTC."""
    first, last = (datetime.combine(moment.date(), edge, UTC) for edge in (time.min, time.max))
    return min(max(moment.astimezone(UTC), first), last.replace(microsecond=0))


def _split_time(text: str) -> tuple[str, tuple[int, int, int]]:
    clock = _TIME.search(text)
    if not clock:
        return text, (0, 0, 0)
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + (12 if clock[4] == "pm" else 0)
    return text[: clock.start()], (hour, int(clock[2]), int(clock[3] or 0))


def _calendar_day(text: str) -> tuple[int, int, int]:
    for form in _FORMS:
        if match := form.fullmatch(text):
            parts = match.groupdict()
            return int(parts["year"]), _month(parts["month"] or "1"), int(parts.get("day") or 1)
    if match := _EITHER_ORDER.fullmatch(text):
        month, day = sorted((int(match[1]), int(match[2])))
        if day <= 12 and day != month:
            raise ValueError("can be read day first or month first")
        return int(match[3]), month, day
    raise ValueError("is not a date")


def _month(word: str) -> int:
    if word.isdecimal():
        return int(word)
    for number, names in enumerate(_MONTH_NAMES, start=1):
        if any(name.startswith(word) for name in names.split()):
            return number
    raise ValueError("is not a date")
