"""Stands in for a model's understanding: names are capitalised, and a fact is a sentence.

A sentence is read alike wherever it stands, so any history of edits has one right graph.
"""

import hashlib
import math
import re
import textwrap
from dataclasses import dataclass
from datetime import date
from itertools import groupby

DIMENSIONS = 256
LONGEST_FACT = 240
LEAST_WORDS = 3
# Captions have no full stops, and a model still finds a fact in every few lines of them.
LONGEST_SENTENCE, CAPTION_CHARS = 500, 200
DATE = r"((?:19|20)\d\d)(-\d\d-\d\d)?\b"
_WORD = re.compile(r"[^\W_][\w-]*")
_MONTH = "(?:Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember)"
_SENTENCE_END = re.compile(
    rf"(?<=\D[.!?])\s+|(?<=\d[.!?])\s+(?!\s|{_MONTH}\b)|\n\s*\n|\n(?=\s*(?:[-*>|]|\d+\.)\s)"
)
_HEADING = r"^#+ [^\n]*(?:\n\n(?:Author|Speaker): [^\n]*)?"  # with the importer's byline
_NOT_PROSE = re.compile(rf"\A---\n.*?\n---\n|^```.*?^```|{_HEADING}", re.DOTALL | re.MULTILINE)
_MARKUP = re.compile(r"<[^<>\n]*>|\]\([^()\n]*\)|https?://\S+|[\[\]*`>|]|^\s*- (?:\[.\] )?")
_FILLERS = frozenset(
    """a after all also an and are as at be before both but by can does each every for from has
    have he her his how if in is it its my no not of on or our see she since so that the their then
    there these they this to until use was we what when where which who why with you your
    ab aber als am auch auf aus bei beim bis das dem den der des die diese dieser ein eine einem
    einen einer er es für hat ich im ist jede jeder mein meine mit nach nicht ohne seit sie sind
    über um und vom von vor wann wenn wer wie wir wird wo zu zum zur""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Sentence:
    quote: str
    """As it stands in the note."""
    text: str
    """Without markup."""


def all_words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def words(text: str) -> list[str]:
    return [word for word in all_words(text) if word not in _FILLERS]


def sentences(text: str) -> list[Sentence]:
    pieces = _SENTENCE_END.split(_NOT_PROSE.sub("\n\n", text))
    quotes = [quote for piece in pieces for quote in _stretches(piece.strip())]
    return [
        Sentence(quote, plain[:LONGEST_FACT])
        for quote in dict.fromkeys(quotes)
        if (plain := " ".join(_MARKUP.sub("", quote).split()))
    ]


def _stretches(sentence: str) -> list[str]:
    if len(sentence) <= LONGEST_SENTENCE:
        return [sentence]
    return textwrap.wrap(sentence, CAPTION_CHARS, expand_tabs=False, replace_whitespace=False)


def names(sentence: str) -> list[str]:
    """What the sentence is about. Nothing, if it is a fragment or only repeats itself."""
    if len(found := _capitalised(sentence)) > 1:
        return found
    said = all_words(sentence)
    if len(said) < LEAST_WORDS or len(set(said)) * 3 < len(said):
        return []
    return found or _long_words(sentence)


def _capitalised(sentence: str) -> list[str]:
    def is_name(word: str) -> bool:
        return word[0].isupper() and len(word) > 1 and word.casefold() not in _FILLERS

    runs = groupby(re.findall(rf"{_WORD.pattern}|\S", sentence), is_name)
    return _distinct([" ".join(run) for named, run in runs if named])


def _long_words(sentence: str) -> list[str]:
    """Automatic captions have no capitals."""
    return _distinct(sorted(words(sentence), key=len, reverse=True))[:3]


def _distinct(found: list[str]) -> list[str]:
    return list({name.casefold(): name for name in found}.values())


def first_date(sentence: str) -> str | None:
    if not (found := re.search(rf"\b{DATE}", sentence)):
        return None
    try:
        return f"{date.fromisoformat(found[1] + (found[2] or '-01-01'))}T00:00:00Z"
    except ValueError:
        return None


def embedding(text: str) -> list[float]:
    """A unit vector that is close to those of texts with the same words."""
    vector = [0.0] * DIMENSIONS
    for word in words(text) or [text]:
        vector[int.from_bytes(hashlib.sha256(word.encode()).digest()[:4]) % DIMENSIONS] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]
