"""Builds the query for the word index. Nothing that a user types becomes Lucene's syntax."""

import unicodedata
from collections.abc import Iterator
from itertools import islice, pairwise

from gateway.documents.words import (
    GRAM_LETTERS,
    UNSPACED_RUN,
    fold,
    grams,
    plain,
    stems,
    whole_name,
    words_of,
)

# Lucene refuses more than 1,024 clauses, and a misspelling alone may become 50 of them.
MAX_TERMS = 32
_LOOSE_WORDS = 8
_MAX_SPLITS = 8
_TYPO_LETTERS = 5

WEIGHTS = {
    "stems": 1.0,
    "names": 0.5,
    "heading_stems": 0.3,
    "as_typed": 0.3,
    "inside_a_word": 0.5,
    "in_two_words": 0.4,
    "misspelt": 0.3,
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


def lucene_query(text: str) -> str:
    terms = search_terms(text)
    loose = sorted(filter(str.isalpha, terms), key=len, reverse=True)[:_LOOSE_WORDS]
    clauses = [("whole_name", f"whole_names:{whole_name(text.strip().removesuffix('.md'))}", 1)]
    for term in terms:
        forms = [" ".join(map(fold, term))] if UNSPACED_RUN.match(term) else stems(term)
        for field in ("stems", "names", "heading_stems"):
            clauses += [(field, f'{field}:"{form}"', len(forms)) for form in forms]
        if term in loose and not UNSPACED_RUN.match(term):
            clauses += [(kind, clause, 1) for kind, clause in _loosely(term)]
    # This also finds what has no terms yet, and keeps "10.0.0.1" or "E-4711" together.
    typed = unicodedata.normalize("NFC", text).replace("\\", " ").replace('"', " ").split()
    telling = [word for word in typed if set(search_terms(word)) & set(terms)] if terms else typed
    clauses += [("as_typed", f'text:"{word}"', 1) for word in telling[:MAX_TERMS]]
    return " ".join(f"({clause})^{WEIGHTS[kind] / share:.3f}" for kind, clause, share in clauses)


def part_of_compounds(word: str) -> str:
    """The letters that stand for this word inside a longer one."""
    long_enough = [stem for stem in stems(word) if len(stem) >= GRAM_LETTERS]
    return min(long_enough, key=len, default=plain(word))


def _pairs(run: str) -> list[str]:
    letters = "".join(filter(fold, run))
    return [first + second for first, second in pairwise(letters)] or list(letters)


def _loosely(word: str) -> Iterator[tuple[str, str]]:
    part = part_of_compounds(word)
    if len(part) >= GRAM_LETTERS:
        # A phrase scores the sum of its terms.
        yield "inside_a_word", f'grams:"{grams(part)}"^{1 / (len(part) - GRAM_LETTERS + 1):.3f}'
    elif len(part) == GRAM_LETTERS - 1:  # "Rad" is in "Radtour" and "Fahrrad", but not in "gerade"
        yield "inside_a_word", f'grams:"_{part}" grams:"{part}_"'
    if len(part) >= _TYPO_LETTERS:
        yield "misspelt", f"stems:{part}~1"
    if splits := list(islice(_splits(fold(word)), _MAX_SPLITS)):
        yield "in_two_words", " ".join(splits)


def _splits(word: str) -> Iterator[str]:
    """A compound is also found where both its parts stand alone. Cuts in the middle go first."""
    cuts = range(GRAM_LETTERS, len(word) - GRAM_LETTERS + 1)
    seen = set()
    for cut in sorted(cuts, key=lambda cut: abs(2 * cut - len(word))):
        first, second = stems(word[:cut]), stems(word[cut:])
        if first and second and (pair := (min(first, key=len), second[0])) not in seen:
            seen.add(pair)
            yield f'(+stems:"{pair[0]}" +stems:"{pair[1]}")'
