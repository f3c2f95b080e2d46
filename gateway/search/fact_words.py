"""Builds the queries for the facts' word index. Nothing that a user types becomes Lucene's syntax.

That index holds words and no stems. So patterns find more than is wanted, and `Matcher` decides.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from gateway.documents.words import GRAM_LETTERS, UNSPACED_RUN, fold, plain, stems
from gateway.search.literals import Literal
from gateway.search.lucene import phrase
from gateway.search.terms import MAX_MISSPELT, loose_words, may_be_misspelt, splits

_RARE = 20  # only such a word is worth reading the whole vocabulary for
_MOST_UNSPACED = 8
_ENDING = ".{0,4}"


def rarity(count: int, among: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(among - count, 0) + 0.5) / (count + 0.5))


def inflections(term: str) -> str:
    root = _root(term)
    if len(root) < GRAM_LETTERS - 1 or UNSPACED_RUN.match(term):
        return phrase(term)
    return f"{phrase(term)}^0.1 /{_either_spelling(root)}{_ENDING}/"


def misspelt(counts: Mapping[str, int]) -> list[str]:
    return [w for w in loose_words(counts) if not counts[w] and may_be_misspelt(w)][:MAX_MISSPELT]


def fact_query(counts: Mapping[str, int], among: int, literals: Sequence[Literal]) -> str:
    """`counts` says of each term how many facts have it. Patterns all score 1, hence the boosts."""
    rare = [term for term, count in counts.items() if count < _RARE]
    forms = {term: [inflections(term)] for term in counts}
    for word in loose_words(rare):
        forms[word] += _as_compound(word)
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
    """The index has Müller as "muller", and Mueller as it is."""
    return re.sub("[aou]", r"\g<0>e?", letters)


def _as_compound(word: str) -> Iterator[str]:
    if len(root := _root(word)) >= GRAM_LETTERS - 1:
        yield f"/.*{_either_spelling(root)}.*/^0.5"
    for first, second in splits(word):
        yield f"(+{first}* +{second}*)^0.3"
