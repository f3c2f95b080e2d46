"""Dates as people type them, in English and German."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, date, datetime, timedelta
from typing import NamedTuple

from shared.days import local_time, midnight, month_called, zoned

DATE_KEYS = (
    *("date", "datum", "upload_date"),
    *("published", "published_at", "date_published", "publish_date", "published_date", "pubdate"),
    *("created", "date_created", "created_at", "created_on", "created_date", "created_time"),
    *("creation_date", "erstellt", "erstellt_am", "erstellungsdatum"),
)
_TIME = re.compile(
    r"[t ,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))? ?"
    r"(?:(?P<half>[ap]m)?(?: uhr)?|(?P<zone>(?:gmt|utc)?(?P<offset>[+-]\d\d:?\d\d)|gmt|utc|z))$"
)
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
_NAME_YEAR = r"(?P<year>(?:19|20)\d\d)"
_NAME_END = r"(?!\d)[^/]*+$"
_NAME_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d){_NAME_YEAR}([-_.])(?P<month>\d\d)\2(?P<day>\d\d){_NAME_END}",
        rf"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_NAME_YEAR}{_NAME_END}",
        # Elsewhere in a name, these digits are as often the number of an invoice or a release.
        rf"(?:^|/){_NAME_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?{_NAME_END}",
        rf"(?:^|/){_NAME_YEAR}([- ])(?P<month>\d\d?)\2(?P<day>\d\d?){_NAME_END}",
        rf"(?:^|/){_NAME_YEAR}/(?P<month>\d\d)[/-](?P<day>\d\d)\.\w++$",
        rf"(?<!\d){_DAY}[ _-]?(?:of )?{_MONTH_NAME},?[ _-]?{_NAME_YEAR}{_NAME_END}",
        rf"(?<![^\W_]){_MONTH_NAME}[ _-]{_DAY},?[ _-]{_NAME_YEAR}{_NAME_END}",
        rf"(?<!\d){_NAME_YEAR}[ _/-]{_MONTH_NAME}[ _/-]{_DAY}{_NAME_END}",
        rf"(?<!\d){_NAME_YEAR}[ _-]?K?W ?(?P<week>\d\d?){_NAME_END}",
        rf"(?<![^\W_])(?:KW|week) ?(?P<week>\d\d?),?[ _-]{_NAME_YEAR}{_NAME_END}",
        rf"(?:^|/){_NAME_YEAR}-(?:(?P<month>\d\d)|Q(?P<quarter>[1-4]))\.\w++$",
        rf"(?:^|/){_MONTH_NAME} {_NAME_YEAR}\.\w++$",
    )
]
# The tokens of Moment.js, in which Obsidian's formats are written: what each gives, and its form.
_TOKENS = {
    token: (field, form)
    for tokens, field, form in (
        ("YYYY Y", "year", r"\d{4}"),
        ("YY", "year", r"\d\d"),
        ("GGGG gggg", "week_year", r"\d{4}"),
        ("GG gg", "week_year", r"\d\d"),
        ("Q", "quarter", "[1-4]"),
        ("MMMM MMM", "month", r"[^\W\d_]{3,12}"),
        ("MM", "month", r"\d\d"),
        ("M Mo", "month", r"\d\d?"),
        ("WW ww W w Wo wo", "week", r"\d\d?"),
        ("DDDD DDD", "day_of_year", r"\d{1,3}"),
        ("DD", "day", r"\d\d"),
        ("D Do", "day", r"\d\d?"),
        ("E", "weekday", "[1-7]"),
        ("dddd ddd dd A a", "", r"[^\W\d_]{2,12}"),
        ("HH hh mm ss", "", r"\d\d"),
        ("H h m s d e", "", r"\d\d?"),
    )
    for token in tokens.split()
}
_TOKEN = re.compile(rf"\[[^\[\]]*\]|{'|'.join(sorted(_TOKENS, key=len, reverse=True))}|.")
_FIELDS_OF_A_DAY = {"day", "day_of_year", "weekday"}
_MOST_TOKENS = 40

NameFormat = re.Pattern[str]


class NamedDate(NamedTuple):
    start: datetime
    is_a_day: bool  # and not a week, month, quarter or year


def name_format(layout: str, folder: str) -> NameFormat | None:
    """For the paths that a format such as `MMMM D, YYYY` gives. None if it gives no date."""
    pattern, fields = "", set[str]()
    for token in (tokens := _TOKEN.findall(layout)):
        if token not in _TOKENS:
            pattern += re.escape(token.strip("[]"))
            continue
        field, form = _TOKENS[token]
        pattern += f"(?P<{field}>{form})" if field and field not in fields else form
        pattern += r"(?:\.|st|nd|rd|th)?" if token.endswith(("o", "MMM", "dd")) else ""
        fields.add(field)
    if not fields & {"year", "week_year"} or len(tokens) > _MOST_TOKENS:
        return None
    if fields & _FIELDS_OF_A_DAY:  # such a name is a date in any folder, and before any title
        return re.compile(rf"(?:^|/){pattern}(?:[ _-][^/]*)?\.\w+$", re.IGNORECASE)
    start = re.escape(f"{folder}/") if folder else ""
    return re.compile(rf"^{start}(?:.*/)?{pattern}\.\w+$", re.IGNORECASE)


def date_in_path(path: str, formats: Sequence[NameFormat] = ()) -> NamedDate | None:
    """By the vault's own formats, or else by a common one."""
    for form in (*formats, *_NAME_FORMS):
        if match := form.search(path):
            parts = {field: text.lower() for field, text in match.groupdict().items() if text}
            with suppress(ValueError, OverflowError):
                return NamedDate(midnight(_first_day(parts)), bool(parts.keys() & _FIELDS_OF_A_DAY))
    return None


def _first_day(parts: Mapping[str, str]) -> date:
    by_week = "week" in parts and "day" not in parts
    year = int((by_week and parts.get("week_year")) or parts.get("year") or parts["week_year"])
    if year < 100:
        year += 2000 if year < 69 else 1900
    if by_week:
        return date.fromisocalendar(year, int(parts["week"]), int(parts.get("weekday", 1)))
    if "day_of_year" in parts:
        return date(year, 1, 1) + timedelta(days=int(parts["day_of_year"]) - 1)
    if "month" in parts:
        return date(year, month_called(parts["month"]), int(parts.get("day", 1)))
    if "day" in parts:
        raise ValueError("names a day but no month")
    return date(year, 3 * int(parts.get("quarter", 1)) - 2, 1)


def parse_date(value: str) -> datetime:
    """With the offset that it names, or else the user's. ValueError says why it is no date."""
    text = " ".join(value.strip("[] \n").split())
    if unix_time := _UNIX_TIME.fullmatch(text):
        return local_time(int(unix_time[1]))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _written_out(text.lower()[:100])
    if not MINYEAR < moment.year < MAXYEAR:
        raise ValueError("is not in the calendar")
    return zoned(moment)


def _written_out(text: str) -> datetime:
    time = _TIME.search(text)
    parts = time.groupdict("") if time else defaultdict[str, str](str)
    day = _calendar_day(text[: time.start()] if time else text)
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    try:
        zone = datetime.strptime(parts["offset"] or "Z", "%z").tzinfo if parts["zone"] else None
        return datetime(*day, hour, minute, second, tzinfo=zone)
    except (ValueError, OverflowError):
        raise ValueError("is not in the calendar") from None


def _calendar_day(text: str) -> tuple[int, int, int]:
    for form in _FORMS:
        if match := form.fullmatch(text):
            parts = match.groupdict()
            month = month_called(parts["month"] or "1")
            return int(parts["year"]), month, int(parts.get("day") or 1)
    if match := _EITHER_ORDER.fullmatch(text):
        month, day = sorted((int(match[1]), int(match[2])))
        if day <= 12 and day != month:
            raise ValueError("can be read day first or month first")
        return int(match[3]), month, day
    raise ValueError("is not a date")
