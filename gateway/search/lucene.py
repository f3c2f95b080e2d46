"""Builds the query for the word index. Nothing that a user types becomes Lucene's syntax."""

import unicodedata
from collections.abc import Collection, Iterator
from itertools import islice, pairwise

from gateway.documents.words import (
    GRAM_LETTERS,
    HAS_TERMS,
    UNSPACED_RUN,
    fold,
    grams,
    plain,
    stems,
    whole_name,
    words_of,
)

# Lucene refuses more than 1,024 clauses, and one misspelt word may become 100 of them.
MAX_TERMS = 32
_LOOSE_WORDS = 8
_MAX_SPLITS = 8
_TYPO_LETTERS = 5
_MAX_MISSPELT = 4

WEIGHTS = {
    "stems": 1.0,
    "names": 1.0,
    "heading_stems": 0.3,
    "as_typed": 0.3,
    "inside_a_word": 0.5,
    "in_two_words": 0.4,
    "misspelt": 0.7,
    "whole_name": 10.0,
}
# They are left out of a query that has other words. Those that are also names ("IT", "Will") stay.
_FUNCTION_WORDS = """
a an and are as at be by can do does for from how i in is me my of on or that the this to what
when where which who why with you
am auf aus bei das dass dem den der des die ein eine einem einen einer eines es fur ich im ist kann
man mein meine meinem meinen meiner mich mir mit oder sich sind um und vom von wann warum was welche
welcher welches wer wie wird wo zu zum zur
"""
_IS_FUNCTION_WORD = frozenset(_FUNCTION_WORDS.split()).__contains__


def search_terms(text: str) -> list[str]:
    """The words that count, and each two neighbours of an unspaced script."""
    composed = unicodedata.normalize("NFKC", text)
    words = [word for word in words_of(UNSPACED_RUN.sub(" ", composed)) if stems(word)]
    pairs = [pair for run in UNSPACED_RUN.findall(composed) for pair in _pairs(run)]
    telling = [w for w in words if not _IS_FUNCTION_WORD(fold(w)) or (len(w) > 1 and w.isupper())]
    return list(dict.fromkeys(telling + pairs or words))[:MAX_TERMS]


def spelling_checks(text: str) -> dict[str, str]:
    """For each word that may be misspelt, a query that finds something if it is not."""
    return {
        word: " ".join(f'{field}:"{stem}"' for stem in stems(word) for field in ("stems", "names"))
        for word in _loose_words(search_terms(text))
        if len(part_of_compounds(word)) >= _TYPO_LETTERS
    }


def lucene_query(text: str, misspelt: Collection[str] = ()) -> str:
    terms = search_terms(text)
    clauses = [
        _weighted("whole_name", f"whole_names:{whole_name(text.strip().removesuffix('.md'))}")
    ]
    for term in terms:
        forms = [" ".join(map(fold, term))] if UNSPACED_RUN.match(term) else stems(term)
        for field in ("stems", "names", "heading_stems"):
            clauses += [_weighted(field, f'{field}:"{form}"', len(forms)) for form in forms]
    for word in _loose_words(terms):
        clauses += _as_compound(word)
    for word in islice(misspelt, _MAX_MISSPELT):
        alike = f"{part_of_compounds(word)}~1"
        clauses.append(_weighted("misspelt", f"stems:{alike} names:{alike}"))
    by_terms, as_typed = " ".join(clauses), _as_typed(text, terms)
    if not terms:
        return f"{by_terms} {as_typed}"
    if not as_typed:
        return by_terms
    # A passage's text begins with the end of the one before. So the text only adds to a score,
    # except where a passage has no terms yet.
    return f"(+({by_terms}) {as_typed}) (+{as_typed} -whole_names:{HAS_TERMS})"


def part_of_compounds(word: str) -> str:
    """The letters that stand for this word inside a longer one."""
    long_enough = [stem for stem in stems(word) if len(stem) >= GRAM_LETTERS]
    stem = min(long_enough, key=len, default=plain(word))
    # German stems drop "-er", but a "Lüfter" has nothing to do with "Luftdruck".
    return f"{stem}er" if plain(word).startswith(f"{stem}er") else stem


def _pairs(run: str) -> list[str]:
    letters = "".join(filter(fold, run))
    return [first + second for first, second in pairwise(letters)] or list(letters)


def _weighted(kind: str, clause: str, shared_by: int = 1) -> str:
    return f"({clause})^{WEIGHTS[kind] / shared_by:.3f}"


def _loose_words(terms: list[str]) -> list[str]:
    words = (term for term in terms if term.isalpha() and not UNSPACED_RUN.match(term))
    return sorted(words, key=len, reverse=True)[:_LOOSE_WORDS]


def _as_typed(text: str, terms: list[str]) -> str:
    """Prefers the very form of a word, and keeps "10.0.0.1" or "E-4711" together."""
    typed = unicodedata.normalize("NFC", text).replace("\\", " ").replace('"', " ").split()
    telling = [word for word in typed if not terms or set(search_terms(word)) & set(terms)]
    phrases = " ".join(f'text:"{word}"' for word in telling[:MAX_TERMS])
    return phrases and _weighted("as_typed", phrases)


def _as_compound(word: str) -> Iterator[str]:
    part = part_of_compounds(word)
    if len(part) >= GRAM_LETTERS:
        runs = grams(part)  # a phrase scores the sum of its terms
        yield _weighted("inside_a_word", f'grams:"{runs}"', len(runs.split()))
    elif len(part) == GRAM_LETTERS - 1:  # "Rad" is in "Radtour" and "Fahrrad", but not in "gerade"
        yield _weighted("inside_a_word", f'grams:"_{part}" grams:"{part}_"')
    if splits := list(islice(_splits(fold(word)), _MAX_SPLITS)):
        yield _weighted("in_two_words", " ".join(splits))


def _splits(word: str) -> Iterator[str]:
    """A compound is also found where both its parts stand alone. Cuts in the middle go first."""
    cuts = range(GRAM_LETTERS, len(word) - GRAM_LETTERS + 1)
    seen = set()
    for cut in sorted(cuts, key=lambda cut: abs(2 * cut - len(word))):
        first, second = stems(word[:cut]), stems(word[cut:])
        if first and second and (pair := (min(first, key=len), second[0])) not in seen:
            seen.add(pair)
            yield f'(+stems:"{pair[0]}" +stems:"{pair[1]}")'
