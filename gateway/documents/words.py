"""Turns text into the terms of the word index. Passages and queries go through the same rules."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

import Stemmer  # type: ignore[import-not-found]

from shared.keys import sha256

GRAM_LETTERS = 4
COMPOUND_LETTERS = 6  # a shorter word is not searched for parts
HAS_TERMS = "indexed"  # among the whole names of every passage that has its terms
_LONGEST_WORD = 60
_CACHED_WORDS = 8192

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no blank marks the end of a word or its stem.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\U00020000-\U000323af"
)
UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
# Accents, and the vowel marks of Hebrew, Arabic and the Indian scripts.
_MARKS = "".join(c for c in map(chr, range(0x300, 0xE00)) if unicodedata.category(c)[0] == "M")
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[{_MARKS}])++")
# The Arabic letters that people type in place of each other, and the stroke that only stretches.
_ARABIC_VARIANTS = str.maketrans("\u0671\u0649\u06cc\u06a9", "\u0627\u064a\u064a\u0643", "\u0640")
_SPELLED_UMLAUT = re.compile("(?<=[aou])e")
# A vault mixes languages, and a query is too short to tell its own. So each word gets both stems.
_STEMMERS = [Stemmer.Stemmer(language, maxCacheSize=0) for language in ("german", "english")]


@lru_cache(maxsize=_CACHED_WORDS)
def fold(word: str) -> str:
    """Without case, accents and vowel marks."""
    letters = unicodedata.normalize("NFKD", word.casefold()).translate(_ARABIC_VARIANTS)
    return unicodedata.normalize("NFC", "".join(filter(str.isalnum, letters))).lower()


@lru_cache(maxsize=_CACHED_WORDS)
def plain(word: str) -> str:
    """One spelling for Müller, Mueller and Muller."""
    return _SPELLED_UMLAUT.sub("", fold(word))


@lru_cache(maxsize=_CACHED_WORDS)
def stems(word: str) -> tuple[str, ...]:
    found = (plain(stemmer.stemWord(fold(word))) for stemmer in _STEMMERS)
    return tuple(dict.fromkeys(filter(None, found)))


def words_of(text: str) -> Iterator[str]:
    """Each character of an unspaced script is a word of its own."""
    composed = unicodedata.normalize("NFKC", text)
    return (match[0][:_LONGEST_WORD] for match in WORD.finditer(composed))


def grams(letters: str) -> str:
    """Every run of four letters, in order. As a phrase, they find a word inside a longer one."""
    starts = range(len(letters) - GRAM_LETTERS + 1)
    return " ".join(letters[start : start + GRAM_LETTERS] for start in starts)


def stem_terms(text: str) -> str:
    return " ".join(stem for word in words_of(text) for stem in stems(word))


def gram_terms(texts: Iterable[str]) -> str:
    distinct = dict.fromkeys(plain(word) for text in texts for word in words_of(text))
    long_words = (word for word in distinct if len(word) >= COMPOUND_LETTERS and word.isalpha())
    return " ".join(grams(f"_{word}_") for word in long_words)


def whole_name(name: str) -> str:
    """One term for all of a name, so that a query which is that name puts its note first."""
    letters = " ".join(map(plain, words_of(name))) or name.strip()
    return sha256(letters)[:20]
