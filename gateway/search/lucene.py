"""Builds the query for the word index. Nothing that a user types becomes Lucene's syntax."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from gateway.documents.words import (
    GRAM_LETTERS,
    HAS_TERMS,
    UNSPACED_RUN,
    fold,
    grams,
    stem_terms,
    stems,
    whole_name,
)
from gateway.search.terms import (
    MAX_MISSPELT,
    MAX_TERMS,
    loose_words,
    may_be_misspelt,
    part_of_compounds,
    search_terms,
    splits,
)

_NEAR_WORDS = 8
_MOST_PAIRS = 8
_MOST_SPELLINGS = 8
WEIGHTS = {
    "stems": 1.0,
    "names": 1.0,
    "heading_stems": 0.3,
    "as_typed": 0.3,
    "inside_a_word": 0.5,
    "in_two_words": 0.4,
    "misspelt": 0.7,
    "near_each_other": 0.5,
    "other_spelling": 0.8,
    "whole_name": 15.0,
}


def phrase(text: str) -> str:
    return '"{}"'.format(text.replace("\\", " ").replace('"', " "))


def spelling_checks(text: str) -> dict[str, str]:
    """For each word that may be misspelt, a query that finds something if it is not."""
    return {
        word: " ".join(f'{field}:"{stem}"' for stem in stems(word) for field in ("stems", "names"))
        for word in loose_words(search_terms(text))
        if may_be_misspelt(word)
    }


def lucene_query(
    text: str, misspelt: Iterable[str] = (), other_spellings: Iterable[str] = ()
) -> str:
    """`other_spellings` are further names of the entities that the text names."""
    terms = search_terms(text)
    clauses = [
        _weighted("whole_name", f"whole_names:{whole_name(text.strip().removesuffix('.md'))}")
    ]
    for term in terms:
        forms = [" ".join(map(fold, term))] if UNSPACED_RUN.match(term) else stems(term)
        for field in ("stems", "names", "heading_stems"):
            clauses += [_weighted(field, f'{field}:"{form}"', len(forms)) for form in forms]
    for word in loose_words(terms):
        clauses += _as_compound(word)
    clauses += _near_each_other(terms)
    for word in islice(misspelt, MAX_MISSPELT):
        alike = f"{part_of_compounds(word)}~1"
        clauses.append(_weighted("misspelt", f"stems:{alike} names:{alike}"))
    for name in islice(other_spellings, _MOST_SPELLINGS):
        clauses.append(_weighted("other_spelling", f"stems:{phrase(stem_terms(name))}"))
    by_terms, as_typed = " ".join(clauses), _as_typed(text, terms)
    if not terms:
        return f"{by_terms} {as_typed}"
    if not as_typed:
        return by_terms
    # A passage's text begins with the end of the one before. So the text only adds to a score,
    # except where a passage has no terms yet.
    return f"(+({by_terms}) {as_typed}) (+{as_typed} -whole_names:{HAS_TERMS})"


def _weighted(kind: str, clause: str, shared_by: int = 1) -> str:
    return f"({clause})^{WEIGHTS[kind] / shared_by:.3f}"


def _near_each_other(terms: list[str]) -> Iterator[str]:
    words = (term for term in terms if not UNSPACED_RUN.match(term))
    for first, second in islice(pairwise(words), _MOST_PAIRS):
        pair = f'stems:"{stems(first)[-1]} {stems(second)[0]}"~{_NEAR_WORDS}'
        yield _weighted("near_each_other", pair)


def _as_typed(text: str, terms: list[str]) -> str:
    """Prefers the very form of a word."""
    typed = unicodedata.normalize("NFC", text).split()
    telling = [word for word in typed if not terms or set(search_terms(word)) & set(terms)]
    phrases = " ".join(f"text:{phrase(word)}" for word in telling[:MAX_TERMS])
    return phrases and _weighted("as_typed", phrases)


def _as_compound(word: str) -> Iterator[str]:
    part = part_of_compounds(word)
    if len(part) >= GRAM_LETTERS:
        runs = grams(part)  # a phrase scores the sum of its terms
        yield _weighted("inside_a_word", f'grams:"{runs}"', len(runs.split()))
    elif len(part) == GRAM_LETTERS - 1:  # "Rad" is in "Radtour" and "Fahrrad", but not in "gerade"
        yield _weighted("inside_a_word", f'grams:"_{part}" grams:"{part}_"')
    if pairs := splits(word):
        both = (f'(+stems:"{first}" +stems:"{second}")' for first, second in pairs)
        yield _weighted("in_two_words", " ".join(both))
