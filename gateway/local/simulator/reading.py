"""Stands in for a model's understanding: names are capitalised, and a fact is a sentence."""

import hashlib
import math
import re
from dataclasses import dataclass
from datetime import date
from itertools import groupby

DIMENSIONS = 256
MOST_FACTS = 22
LONGEST_FACT = 240
_WORD = re.compile(r"[^\W_][\w-]*")
_SENTENCE_END = re.compile(r"(?<=\D[.!?])\s+|(?<=\d{4}\.)\s+|\n\s*\n|\n(?=\s*(?:[-*>|]|\d+\.)\s)")
_NOT_PROSE = re.compile(
    r"\A---\n.*?\n---\n|^```.*?^```|^#+ [^\n]*|<[^<>\n]*>|\]\([^()\n]*\)|https?://\S+",
    re.DOTALL | re.MULTILINE,
)
_FILLERS = frozenset(
    """a after all also an and are as at be before both but by can does each every for from has
    have he her his how if in is it its my no not of on or our see she since so that the their then
    there these they this to use was we what when where which who why with you your
    ab aber als am auch auf aus bei beim bis das dem den der des die diese dieser ein eine einem
    einen einer er es für hat ich im ist jede jeder mein meine mit nach nicht ohne seit sie sind
    über um und vom von vor wann wenn wer wie wir wird wo zu zum zur""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Statement:
    sentence: str
    names: list[str]


def words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.casefold()) if word not in _FILLERS]


def sentences(text: str) -> list[str]:
    pieces = _SENTENCE_END.split(_NOT_PROSE.sub("", text))
    plain = (" ".join(re.sub(r"[\[\]*`>|]|^\s*- ", "", piece).split()) for piece in pieces)
    return list(dict.fromkeys(sentence[:LONGEST_FACT] for sentence in plain if sentence))


def statements(text: str) -> list[Statement]:
    """The sentences that relate two names: about two in a short note, and six in a README."""
    wanted = min(math.ceil(math.sqrt(len(text)) / 12), MOST_FACTS)
    for find_names in (_capitalised, _long_words):
        found = [Statement(sentence, find_names(sentence)) for sentence in sentences(text)]
        if related := [statement for statement in found if len(statement.names) > 1]:
            return related[:wanted]
    return []


def _capitalised(sentence: str) -> list[str]:
    def is_name(word: str) -> bool:
        return word[0].isupper() and len(word) > 1 and word.casefold() not in _FILLERS

    runs = groupby(re.findall(rf"{_WORD.pattern}|\S", sentence), is_name)
    return _distinct([" ".join(run) for named, run in runs if named])


def _long_words(sentence: str) -> list[str]:
    """Automatic captions have no capitals."""
    return _distinct(sorted(words(sentence), key=len, reverse=True))[:3]


def _distinct(names: list[str]) -> list[str]:
    return list({name.casefold(): name for name in names}.values())


def first_date(sentence: str) -> str | None:
    if not (found := re.search(r"\b((?:19|20)\d\d)(-\d\d-\d\d)?\b", sentence)):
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
