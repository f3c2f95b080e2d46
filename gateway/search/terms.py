"""The terms and literals of a query, and which of them a text has, for passages and facts alike."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA

from gateway.documents.words import (
    COMPOUND_LETTERS,
    GRAM_LETTERS,
    UNSPACED_RUN,
    WORD,
    fold,
    plain,
    stems,
    words_of,
)
from gateway.search.periods import FROM_TODAY

# Lucene refuses more than 1,024 clauses, and one misspelt word may become 100 of them.
MAX_TERMS = 32
_MAX_MISSPELT = 4
_LOOSE_WORDS = 8
_MAX_SPLITS = 8
_TYPO_LETTERS = 5

# They are left out of a query that has other words. Those that are also names ("IT", "Will") stay.
_FUNCTION_WORDS = """
a about an and any are as at be been by can could did do does for from had has have he her his how
i in into is it its many me much my of on or our s she should some t that the their there they this
to was we were what when where which who whom whose why with would you your
am an auf aus bei bin das dass dem den der des die ein eine einem einen einer eines er es fur gibt
habe haben hat hatte ich ihr ihre im ist kann man mein meine meinem meinen meiner mich mir mit nach
oder sein seine sich sie sind uber um und unser unsere viel viele vom von wann war waren warum
welche welchem welchen welcher welches wem wen wer werden wie wir wird wo wurde wurden zu zum zur
"""
_IS_FUNCTION_WORD = frozenset(_FUNCTION_WORDS.split()).__contains__
# These ask for a figure, and the answer rarely repeats them.
_HOW_MUCH = re.compile(
    r"\b(wie|how) (?:hoch|groß|lange?|oft|teuer|weit|big|far|high|long|often)\b", re.IGNORECASE
)
_MOST_LITERALS = 4
_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb'
_QUOTED_OR_NOT = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]|([^\s{_QUOTES}]+)")
_WITHOUT_PUNCTUATION = re.compile(r"(?:--?|[.$@#/~])?\w(?:.*\w)?[+#%]*")
_CLITIC = re.compile(r"['\u2019](?:s|t|d|m|ll|re|ve)$")
# In the syntax that Python and Neo4j share. "2.4.1" is not in "2.4.10" or "2.4.1.5", nor C in C++.
_BEFORE, _AFTER = r"(?<![^\W_])(?<!\d\.)", r"(?![^\W_]|[+#](?!\w)|\.\d)"
_BETWEEN_WORDS = r"[\s*_=~`\[\]]+"  # a line break, emphasis or a link does not end a phrase


class Match(NamedTuple):
    start: int
    end: int
    term: str


def search_terms(text: str) -> list[str]:
    """The words that count, and each two neighbours of an unspaced script."""
    composed = _HOW_MUCH.sub(r"\1", FROM_TODAY.sub(" ", unicodedata.normalize("NFKC", text)))
    words = [word for word in words_of(UNSPACED_RUN.sub(" ", composed)) if stems(word)]
    pairs = [pair for run in UNSPACED_RUN.findall(composed) for pair in _pairs(run)]
    telling = [w for w in words if not _IS_FUNCTION_WORD(fold(w)) or (len(w) > 1 and w.isupper())]
    return list(dict.fromkeys(telling + pairs or words))[:MAX_TERMS]


class Literal(NamedTuple):
    """What a query spells out exactly: a phrase in quotes, 2.4.10, dry-run or C++.

    The word index knows only their pieces. So it finds candidates, and a pattern decides.
    """

    text: str
    is_quoted: bool

    @property
    def pattern(self) -> str:
        words = _BETWEEN_WORDS.join(map(re.escape, self.text.split()))
        return words if UNSPACED_RUN.search(words) else f"{_BEFORE}{words}{_AFTER}"

    def stands_in(self, text: str) -> bool:
        return bool(re.search(self.pattern, text, re.IGNORECASE))

    def share_of(self, terms: list[str]) -> float:
        """How much of the query it is. What is quoted counts like all of it."""
        own = set(search_terms(self.text)).intersection(terms)
        return 1 if self.is_quoted else len(own) / max(len(terms), 1)


def literals_in(query: str) -> list[Literal]:
    found = []
    for quoted, bare in _QUOTED_OR_NOT.findall(unicodedata.normalize("NFC", query)):
        if any(words_of(quoted)):
            found.append(Literal(quoted.strip(), is_quoted=True))
        elif (word := _WITHOUT_PUNCTUATION.search(bare)) and not UNSPACED_RUN.search(bare):
            text = _CLITIC.sub("", word[0])
            has_symbols = any(words_of(text)) and [text] != list(words_of(text))
            if has_symbols or (len(text) == 1 and text.isupper() and text not in "AI"):
                found.append(Literal(text, is_quoted=False))
    return sorted(dict.fromkeys(found), key=lambda one: not one.is_quoted)[:_MOST_LITERALS]


def looks_like_a_name(text: str) -> bool:
    """A small model finds a name close to any text with names in it, such as a licence."""
    return 1 < len(text.split()) <= 3 and text.istitle()


def _pairs(run: str) -> list[str]:
    letters = "".join(filter(fold, run))
    return [first + second for first, second in pairwise(letters)] or list(letters)


def loose_words(terms: Collection[str]) -> list[str]:
    """Those that are also looked for as compounds, parts of compounds and misspellings."""
    words = (term for term in terms if term.isalpha() and not UNSPACED_RUN.match(term))
    return sorted(words, key=len, reverse=True)[:_LOOSE_WORDS]


def misspelt(counts: Mapping[str, int]) -> list[str]:
    """`counts` says of each term how many texts have it."""
    unknown = (word for word in loose_words(counts) if not counts[word])
    return [w for w in unknown if len(part_of_compounds(w)) >= _TYPO_LETTERS][:_MAX_MISSPELT]


def part_of_compounds(word: str) -> str:
    """The letters that stand for this word inside a longer one."""
    long_enough = [stem for stem in stems(word) if len(stem) >= GRAM_LETTERS]
    stem = min(long_enough, key=len, default=plain(word))
    # German stems drop "-er", but a "Lüfter" has nothing to do with "Luftdruck".
    return f"{stem}er" if plain(word).startswith(f"{stem}er") else stem


def splits(word: str) -> list[tuple[str, str]]:
    """The stems of two words that this one may be made of. Cuts in the middle go first."""
    word = fold(word)
    cuts = range(GRAM_LETTERS, len(word) - GRAM_LETTERS + 1)
    halves = (
        (stems(word[:cut]), stems(word[cut:]))
        for cut in sorted(cuts, key=lambda cut: abs(2 * cut - len(word)))
    )
    pairs = ((min(first, key=len), second[0]) for first, second in halves if first and second)
    return list(islice(dict.fromkeys(pairs), _MAX_SPLITS))


class Matcher:
    """Finds a query's terms in texts, as the word index does in passages."""

    def __init__(self, terms: Sequence[str], misspelt: Collection[str] = ()) -> None:
        self._unspaced = list(filter(UNSPACED_RUN.match, terms))
        self._spaced = [term for term in terms if term not in self._unspaced]
        self._stems = {term: stems(term) for term in self._spaced}
        self._parts = {term: part_of_compounds(term) for term in self._spaced}
        self._splits = {term: splits(term) for term in loose_words(terms)}
        self._misspelt = {term: (self._parts[term], plain(term)) for term in misspelt}
        # Most words have none of these letters, which is quicker to rule out than each term.
        letters = (*chain(*self._stems.values()), *self._parts.values())
        self._any_letters = re.compile("|".join(map(re.escape, letters)))
        self._of_word: dict[str, list[str]] = {}

    def places(self, text: str) -> Iterator[Match]:
        for term in self._unspaced:
            yield from (Match(*found.span(), term) for found in re.finditer(re.escape(term), text))
        for found in WORD.finditer(text):
            yield from (Match(*found.span(), term) for term in self._terms_of(found[0])[:1])

    def terms_in(self, text: str) -> set[str]:
        words = set(words_of(text))
        found = {term for word in words for term in self._terms_of(word)}
        if self._unspaced:
            letters = "".join(filter(fold, text))
            found.update(term for term in self._unspaced if term in letters)
        its_stems = {stem for word in words for stem in stems(word)}
        in_two = (t for t, pairs in self._splits.items() if any(map(its_stems.issuperset, pairs)))
        return found.union(in_two)

    def _terms_of(self, word: str) -> list[str]:
        if word not in self._of_word:
            forms = (plain(word), *stems(word))
            terms = self._spaced if self._any_letters.search(" ".join(forms)) else self._misspelt
            self._of_word[word] = [term for term in terms if self._fits(term, forms)]
        return self._of_word[word]

    def _fits(self, term: str, forms: Sequence[str]) -> bool:
        letters, *its_stems = forms
        return (
            any(stem in its_stems for stem in self._stems[term])
            or _is_part(self._parts[term], letters)
            or _is_a_typo(self._misspelt.get(term, ()), forms)
        )


def _is_part(part: str, word: str) -> bool:
    if len(word) < COMPOUND_LETTERS:
        return False
    if len(part) >= GRAM_LETTERS:
        return part in word
    return len(part) == GRAM_LETTERS - 1 and (word.startswith(part) or word.endswith(part))


def _is_a_typo(typed: Sequence[str], written: Sequence[str]) -> bool:
    return any(OSA.distance(one, other) <= 1 for one in typed for other in written)
