"""Builds the queries for the word indexes. Nothing that a user types becomes Lucene's syntax.

The passages' index holds stems. The facts' holds words, so there patterns find more than is
wanted, and `Matcher` decides.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise

from gateway.documents.words import (
    GRAM_LETTERS,
    HAS_TERMS,
    UNSPACED_RUN,
    fold,
    grams,
    plain,
    stem_terms,
    stems,
    whole_name,
)
from gateway.search.terms import (
    MAX_TERMS,
    Literal,
    loose_words,
    misspelt,
    part_of_compounds,
    search_terms,
    splits,
)

_NEAR_WORDS = 8
_MOST_PAIRS = 8
_MOST_SPELLINGS = 8
_RARE = 20  # only such a word is worth reading the whole vocabulary for
_MOST_UNSPACED = 8
_ENDING = ".{0,4}"
_HEBREW_OR_ARABIC = re.compile("[\u05d0-\u06ff]")
_VOWEL_MARKS = "[\u0591-\u05c7\u0640\u064b-\u065f\u0670]*"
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


def any_form(term: str) -> str:
    """A query for the passages that have this term."""
    return " ".join(f'{field}:"{form}"' for form in _forms(term) for field in ("stems", "names"))


def passage_query(text: str, counts: Mapping[str, int], other_spellings: Iterable[str]) -> str:
    """`counts` are the passages with each term. `other_spellings` are of the entities named."""
    terms = list(counts)
    clauses = [
        _weighted("whole_name", f"whole_names:{whole_name(text.strip().removesuffix('.md'))}")
    ]
    for term in terms:
        forms = _forms(term)
        for field in ("stems", "names", "heading_stems"):
            clauses += [_weighted(field, f'{field}:"{form}"', len(forms)) for form in forms]
    for word in loose_words(terms):
        clauses += _as_compound(word)
    clauses += _near_each_other(terms)
    for word in misspelt(counts):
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


def _forms(term: str) -> Sequence[str]:
    return [" ".join(map(fold, term))] if UNSPACED_RUN.match(term) else stems(term)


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


def rarity(count: int, among: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(among - count, 0) + 0.5) / (count + 0.5))


def inflections(term: str) -> str:
    root = _root(term)
    if len(root) < GRAM_LETTERS - 1 or UNSPACED_RUN.match(term):
        return phrase(term)
    return f"{phrase(term)}^0.1 /{_either_spelling(root)}{_ENDING}/"


def fact_query(counts: Mapping[str, int], among: int, literals: Sequence[Literal]) -> str:
    """`counts` says of each term how many facts have it. Patterns all score 1, hence the boosts."""
    rare = [term for term, count in counts.items() if count < _RARE]
    forms = {term: [inflections(term)] for term in counts}
    for word in loose_words(rare):
        forms[word] += _patterns_for_compounds(word)
    for word in misspelt(counts):
        forms[word].append(f"({_root(word)}~2 {plain(word)}~1)^0.2")
    for pair in list(filter(UNSPACED_RUN.match, rare))[:_MOST_UNSPACED]:
        forms[pair].append(f"/.*{'.{0,2}'.join(map(fold, pair))}.*/")
    clauses = [f"({' '.join(forms[t])})^{rarity(n, among):.3f}" for t, n in counts.items()]
    return " ".join([*clauses, *(f"{phrase(literal.text)}^5" for literal in literals)])


def _root(term: str) -> str:
    """The letters that all its forms begin with: "batter" for battery and batteries."""
    root = plain(term)
    while not all(stem.startswith(root) for stem in stems(term)):
        root = root[:-1]
    return root[:-1] if len(root) > GRAM_LETTERS - 1 and root[-1] in "iy" else root


def _either_spelling(letters: str) -> str:
    """The index has Müller as "muller", Mueller as it is, and vowel marks where a fact has them."""
    with_marks = _HEBREW_OR_ARABIC.sub(rf"\g<0>{_VOWEL_MARKS}", letters)
    return re.sub("[aou]", r"\g<0>e?", with_marks)


def _patterns_for_compounds(word: str) -> Iterator[str]:
    if len(root := _root(word)) >= GRAM_LETTERS - 1:
        yield f"/.*{_either_spelling(root)}.*/^0.5"
    for first, second in splits(word):
        yield f"(+{first}* +{second}*)^0.3"
