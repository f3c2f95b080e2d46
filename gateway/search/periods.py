"""The days that a query names, as a date or counted from today, in English or German."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from shared.days import month_called

# What a note of those days gains, where the best match by words and meaning scores 1. A date may be
# what a note says. "Yesterday" can only mean the note's own day, so those notes come first.
_WORTH_OF_A_DATE, _WORTH_COUNTED_FROM_TODAY = 0.6, 1.1
_WRITTEN_UP_WITHIN = timedelta(days=7)
_WEEKDAYS = """
monday,montag tuesday,dienstag wednesday,mittwoch thursday,donnerstag friday,freitag
saturday,samstag,sonnabend sunday,sonntag
"""
_NUMBERS = """
a,one,einem,einer two,zwei three,drei four,vier five,fünf six,sechs seven,sieben eight,acht
nine,neun ten,zehn
"""
_WEEKDAY_OF, _NUMBER_OF = (
    {name: number for number, names in enumerate(table.split(), 1) for name in names.split(",")}
    for table in (_WEEKDAYS, _NUMBERS)
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH, _YEAR = r"(?P<month>[^\W\d]{3,9})\.?", r"(?P<year>[12]\d{3})"
_FORMS = [
    re.compile(rf"\b{form}\b")
    for form in (
        rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"{_MONTH} {_DAY}(?:, ?| ){_YEAR}",
        rf"(?:{_DAY} ?(?:of )?)?{_MONTH},? (?:of )?{_YEAR}",
    )
]
# Not the end of "1.5", "twenty one" or "half a".
_COUNT = rf"(?<!\d[.,])(?<!ty[ ])(?<!half[ ])(?:\d{{1,3}}|{'|'.join(_NUMBER_OF)})"
_UNIT = r"(?:day|week|month|year)s?|(?:tag|woche|monat|jahr)(?:e?[ns]?)"
_LAST = r"last|past|previous|(?:letzt|vorig|vergangen)e[mnrs]?"
# In quotation marks, "Yesterday" is a song.
FROM_TODAY = re.compile(
    rf"""(?<![\w"„“-]) (?:
        (?P<days_ago> today|heute | yesterday|gestern|last[ ]night
                    | vorgestern|day[ ]before[ ]yesterday )
      | (?P<before>vor[ ])? (?P<ago>{_COUNT}) [ ] (?P<ago_unit>{_UNIT}) (?(before)|[ ]ago)
      | (?:{_LAST}) [ ] (?P<count>{_COUNT}) [ ] (?P<count_unit>{_UNIT})
      | (?:{_LAST}) [ ] (?P<weekday> {"|".join(_WEEKDAY_OF)} | weekend|wochenende )
      | (?: (?P<this>this|diese[mnrs]?) | {_LAST} ) [ ] (?P<unit> week|month|year|woche|monat|jahr )
    ) (?:['\u2019]s)? (?![\w"“”-]) (?![ ]of\b)""",
    re.IGNORECASE | re.VERBOSE,
)


class Period(NamedTuple):
    """Days in ISO form, as notes have them."""

    first: str
    last: str
    written_up_by: str
    worth: float

    def gain(self, day: str | None) -> float:
        """A note from the days after may tell of it as well."""
        if not day or not self.first <= day <= self.written_up_by:
            return 0
        return self.worth if day <= self.last else self.worth / 2


def period_in(query: str, today: date) -> Period | None:
    if days := _dated(query):
        first, last = days
        return Period(str(first), str(last), str(last + _WRITTEN_UP_WITHIN), _WORTH_OF_A_DATE)
    if found := FROM_TODAY.search(query.lower()):
        first, last = _counted(found, today)
        return Period(str(first), str(last), str(last), _WORTH_COUNTED_FROM_TODAY)
    return None


def _dated(query: str) -> tuple[date, date] | None:
    for found in (match for form in _FORMS for match in form.finditer(query)):
        day = found["day"]
        try:
            first = date(int(found["year"]), month_called(found["month"]), int(day or 1))
        except ValueError:
            continue
        return _calendar("day" if day else "month", first)
    return None


def _counted(found: re.Match[str], today: date) -> tuple[date, date]:
    if word := found["days_ago"]:
        back = 0 if word in ("today", "heute") else 2 if word.startswith(("vor", "day")) else 1
        return _calendar("day", today, back)
    if name := found["weekday"]:
        weekday = _WEEKDAY_OF.get(name, 7)  # a weekend ends with its Sunday
        last = today - timedelta((today.isoweekday() - weekday) % 7 or 7)
        return last - timedelta(name not in _WEEKDAY_OF), last
    if number := found["ago"] or found["count"]:
        unit = found["ago_unit"] or found["count_unit"]
        back = int(number) if number.isdecimal() else _NUMBER_OF.get(number, 1)
        first, last = _calendar(unit, today, back)
        return first, last if found["ago"] else today
    return _calendar(found["unit"], today, 0 if found["this"] else 1)


def _calendar(unit: str, day: date, back: int = 0) -> tuple[date, date]:
    """The ends of the day, week, month or year that lies `back` before the one with this day."""
    if unit.startswith(("day", "tag")):
        return day - timedelta(back), day - timedelta(back)
    if unit.startswith(("week", "woche")):
        monday = day - timedelta(day.weekday(), weeks=back)
        return monday, monday + timedelta(6)
    if unit.startswith(("month", "monat")):
        year, month = divmod(12 * day.year + day.month - 1 - back, 12)
        return date(year, month + 1, 1), date(year, month + 1, monthrange(year, month + 1)[1])
    return date(day.year - back, 1, 1), date(day.year - back, 12, 31)
