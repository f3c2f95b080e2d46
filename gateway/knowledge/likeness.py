"""When two names or sentences are equal, and when two names are alike enough to ask the judge."""

import re
import unicodedata
from collections.abc import Iterable, Set
from dataclasses import dataclass

from rapidfuzz.distance import Indel

MIN_LIKENESS = 0.8
MAX_INITIALS = 6
STEM_LETTERS = 5
# Scripts without spaces count each character as a word, as Neo4j's full-text index does.
_UNSPACED = "\u3040-\u309f\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_SHORT_WORD = re.compile(rf"[^\d{_UNSPACED}]+")


def plain(text: str) -> str:
    """Equal for texts that differ only in case, spacing, Unicode form or a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。 ")


def words_of(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def telling_words(text: str) -> set[str]:
    """Without the short words, which any two texts share."""
    return {word for word in words_of(text) if len(word) > 3 or not _SHORT_WORD.fullmatch(word)}


def within(text: str, words: Set[str]) -> str:
    """The text without those of its telling words that are not among `words`."""
    return " ".join(word for word in text.split() if telling_words(word) <= words)


def stems_of(words: Iterable[str]) -> set[str]:
    """Crude, but the same in every language: a word's first letters, or a whole number."""
    return {word[:STEM_LETTERS] if word.isalpha() else word for word in words}


def kind_stems(name: str, kind: str) -> set[str]:
    """What a description says beyond the name."""
    return stems_of(telling_words(kind)) - stems_of(words_of(name))


@dataclass(frozen=True)
class Spelling:
    plain: str
    words: tuple[str, ...]
    numbers: tuple[str, ...]
    initials: frozenset[str]
    """What it could be abbreviated to: by all of its words, or by the capitalised ones."""
    acronym: str | None
    """Its letters, if it looks like an abbreviation itself."""

    @classmethod
    def of(cls, text: str) -> "Spelling":
        words = _WORD.findall(text)
        firsts = "".join(word[0] for word in words)
        initials = {firsts.lower(), "".join(filter(str.isupper, firsts)).lower()}
        letters = "".join(words)
        is_acronym = letters.isalpha() and sum(map(str.isupper, letters)) > len(letters) / 2
        return cls(
            plain(text),
            tuple(word.lower() for word in words),
            tuple(re.findall(r"\d+", text)),
            frozenset(short for short in initials if 1 < len(short) <= MAX_INITIALS),
            letters.lower() if is_acronym and 1 < len(letters) <= MAX_INITIALS else None,
        )

    def is_numbered_unlike(self, other: "Spelling") -> bool:
        """As "Pump 1" and "Pump 2" are."""
        return bool(self.numbers and other.numbers) and self.numbers != other.numbers

    def shares_a_word_with(self, other: "Spelling") -> bool:
        shared = " ".join(set(self.words).intersection(other.words))
        return bool(shared and telling_words(shared)) and not self.is_numbered_unlike(other)


def likeness(one: Spelling, other: Spelling, cosine: float) -> float:
    """Above 0 if the two may name one thing, and the higher the likelier."""
    if one.is_numbered_unlike(other):
        return 0
    spelling = Indel.normalized_similarity(one.plain, other.plain)
    fewer, more = sorted((set(one.words), set(other.words)), key=len)
    shortened = bool(fewer) and fewer <= more
    abbreviated = one.acronym in other.initials or other.acronym in one.initials
    if shortened or abbreviated:
        return 1 + spelling + cosine / 2
    return spelling + cosine / 2 if max(spelling, cosine) >= MIN_LIKENESS else 0
