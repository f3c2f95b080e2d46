"""What the simulated provider takes a sentence to state, and how it compares two such facts.

Two kinds of sentence give a value, of which there is one at a time, in English or in German:
an amount ("The server has 16 GB") and a place ("Atlas runs at Hetzner"). "Since" and "until" date
them. Any other sentence links its first two names, or describes its only one.
"""

import re
from dataclasses import dataclass

from gateway.local.simulator.reading import DATE, all_words, first_date, names

_AMOUNTS = {"has": "HAS", "hat": "HAS", "costs": "COSTS", "kostet": "COSTS"}
_PLACES = {
    "runs at": "RUNS_AT",
    "läuft bei": "RUNS_AT",
    "lives in": "LIVES_IN",
    "wohnt in": "LIVES_IN",
    "works at": "WORKS_AT",
    "arbeitet bei": "WORKS_AT",
}
_SUBJECT = r"(?:(?i:the|my|our|der|die|das|meine?|unsere?) )?(?P<subject>[\w-]+(?: [\w-]+){0,3}?)"
_AMOUNT = re.compile(
    rf"{_SUBJECT} (?P<verb>{'|'.join(_AMOUNTS)}) (?P<number>\d+(?:[.,]\d+)*) ?(?P<unit>[^\W\d]+)"
)
_PLACE = re.compile(rf"{_SUBJECT} (?P<verb>{'|'.join(_PLACES)}) (?P<place>[A-ZÄÖÜ].*)")
_SINCE = re.compile(rf"\b(?:since|seit) {DATE},?", re.IGNORECASE)
_UNTIL = re.compile(rf"\b(?:until|bis) {DATE},?", re.IGNORECASE)
_NOW = re.compile(r"\b(?:now|jetzt)\b", re.IGNORECASE)
_LEGAL_FORMS = frozenset({"ag", "gmbh", "inc", "ltd"})


@dataclass(frozen=True)
class Fact:
    source: str
    relation: str
    target: str | None
    valid_at: str | None
    invalid_at: str | None
    value: str | None = None
    """What the source can have only one of, under this relation."""


def read_fact(sentence: str) -> Fact | None:
    start, end = (first_date(_found(when, sentence)) for when in (_SINCE, _UNTIL))
    timeless = " ".join(_NOW.sub("", _SINCE.sub("", _UNTIL.sub("", sentence))).split())
    if amount := _AMOUNT.match(timeless):
        relation = f"{_AMOUNTS[amount['verb']]}_{amount['unit'].upper()}"
        return Fact(_subject(amount), relation, None, start, end, amount["number"])
    if (place := _PLACE.match(timeless)) and (where := names(f"it is at {place['place']}")):
        relation = _PLACES[place["verb"]]
        return Fact(_subject(place), relation, where[0], start, end, _identity(where[0]))
    start = first_date(_UNTIL.sub("", sentence))
    match names(sentence):
        case [source, target, *_]:
            return Fact(source, "MENTIONED_WITH", target, start, end)
        case [source]:
            return Fact(source, "IS_DESCRIBED", None, start, end)
    return None


def _found(pattern: re.Pattern[str], text: str) -> str:
    return match[0] if (match := pattern.search(text)) else ""


def _subject(match: re.Match[str]) -> str:
    return match["subject"][0].upper() + match["subject"][1:]


def _identity(name: str) -> str:
    return "".join(word for word in all_words(name) if word not in _LEGAL_FORMS).replace("-", "")


def is_same_entity(one: str, other: str) -> bool:
    """Case, blanks, hyphens and a company's legal form make no other entity."""
    return _identity(one) == _identity(other)


def is_same_fact(one: str, other: str) -> bool:
    """The same words, or the same value for the same time."""
    if not (rivals := _rivals(one, other)):
        return all_words(one) == all_words(other)
    return len({(fact.value, fact.valid_at, fact.invalid_at) for fact in rivals}) == 1


def contradicts(one: str, other: str) -> bool:
    return len({fact.value for fact in _rivals(one, other)}) == 2


def _rivals(one: str, other: str) -> list[Fact]:
    """Both facts, if they give a value for the same thing."""
    first, second = read_fact(one), read_fact(other)
    if not (first and first.value and second and first.relation == second.relation):
        return []
    return [first, second] if is_same_entity(first.source, second.source) else []
