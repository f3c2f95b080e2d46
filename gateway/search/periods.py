"""The day or month that a query names, in English or German."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from gateway.documents.words import fold

_WRITTEN_UP_WITHIN = timedelta(days=7)
_MONTHS = """
january,januar,jan february,februar,feb march,marz,maerz,mar april,apr may,mai june,juni,jun
july,juli,jul august,aug september,sept,sep october,oktober,oct,okt november,nov
december,dezember,dec,dez
"""
_NUMBER_OF = {name: n for n, names in enumerate(_MONTHS.split(), 1) for name in names.split(",")}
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


class Period(NamedTuple):
    """Days in ISO form, as notes have them."""

    first: str
    last: str
    written_up_by: str

    def fit(self, day: str | None) -> float:
        """A note from the days after may tell of it as well."""
        if not day or not self.first <= day <= self.written_up_by:
            return 0
        return 1 if day <= self.last else 0.5


def period_in(query: str) -> Period | None:
    for found in (match for form in _FORMS for match in form.finditer(query)):
        year, name, day = int(found["year"]), found["month"], found["day"]
        month = int(name) if name.isdecimal() else _NUMBER_OF.get(fold(name), 0)
        try:
            first = date(year, month, int(day or 1))
        except ValueError:
            continue
        last = first if day else first.replace(day=monthrange(year, month)[1])
        return Period(*map(str, (first, last, last + _WRITTEN_UP_WITHIN)))
    return None
