"""A text's sentences, and which of them a model's quote stands for. Statements rest on them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, islice
from typing import NamedTuple

from gateway.knowledge.dates import without_dates
from gateway.knowledge.likeness import stems_of, telling_words, words_of
from shared import markdown
from shared.keys import digest
from shared.markdown import Block, Section

TITLE = "title"
# The share of its words that must be found. A paraphrase keeps fewer than a loose quote.
MIN_QUOTE_COVERAGE = 0.75
MIN_PARAPHRASE_COVERAGE = 0.6
_EXACT_FIT = 3
_MAX_OCCURRENCES = 50
_MAX_SENTENCES = 3  # that a loose quote may span


@dataclass(frozen=True)
class Sentence:
    key: str
    """Of what it says and what it stands under."""
    text: str
    section: str = ""
    block: str = ""
    under: str = ""
    """The text of its headings, parent items and table head."""
    since: datetime | None = None


@dataclass(frozen=True)
class OfNote:
    """What the bundled service is told of an episode that is part of a note."""

    key: str
    sentences: list[Sentence]
    earlier: list[str]
    """The facts that it will replace. The judge may see them, although they are outdated."""
    refresh: str | None = None
    """The cache's answers count only if they were bought under the same value."""
    unjudged_since: datetime | None = None
    """When the note was deleted. What has arrived since is to be compared with it."""


def placed(sections: Iterable[Section]) -> Iterator[tuple[Sentence, Block, markdown.Sentence]]:
    """Each sentence, with its block and with what the parser knows of it."""
    seen = Counter[str]()
    for section in sections:
        for block_key, block in keyed(section).items():
            under = "\n".join(parent.text for parent in block.under)
            for said in block.sentences:
                key = _numbered(digest(block.context, said.wording)[:16], seen)
                yield Sentence(key, said.text, section.key, block_key, under), block, said


def keyed(section: Section) -> dict[str, Block]:
    seen = Counter[str]()
    return {_numbered(block.key, seen): block for block in section.blocks}


def _numbered(key: str, seen: Counter[str]) -> str:
    """A log may say again what it said last year, and that is another sentence."""
    seen[key] += 1
    return key if seen[key] == 1 else f"{key}.{seen[key]}"


def sentences_of(text: str) -> list[Sentence]:
    """Of a text that comes without its note: a posted episode, or what a model was given."""
    sections = markdown.sections_of(markdown.blocks_of(text))
    sentences = [sentence for sentence, *_ in placed(sections)]
    title = markdown.title_of(text)
    return [Sentence(TITLE, title), *sentences] if title else sentences


class Wording(NamedTuple):
    """What a model wrote about one fact or entity."""

    quote: str
    sentence: str = ""
    source: str = ""
    target: str = ""


class Alignment(NamedTuple):
    fit: float
    """3 for an exact quote, up to 2 for a loose one, and up to 1 for a paraphrase."""
    sentences: Sequence[Sentence]
    repeats: Sequence[Sequence[Sentence]] = ()
    """Later ones that say all of it in the same words, as a log does when a value returns."""


class QuotedText:
    def __init__(self, sentences: Sequence[Sentence], context: str = "") -> None:
        """A fact may take names from the context, but not its quote."""
        words = [words_of(sentence.text) for sentence in sentences]
        joined = [" ".join(own) + " " for own in words]
        self._sentences = sentences
        self._words = " " + "".join(joined)
        self._starts = list(accumulate(map(len, joined), initial=0))
        self._stems = [stems_of(own) for own in words]
        self._known = stems_of(words_of(context)).union(*self._stems)

    def holds(self, phrase: str) -> bool:
        return any(self._occurrences(phrase))

    def align(self, wording: Wording) -> Alignment | None:
        return self.align_exactly(wording) or self.align_loosely(wording)

    def align_exactly(self, wording: Wording) -> Alignment | None:
        names = words_of(f"{wording.source} {wording.target}")
        about = stems_of([*telling_words(wording.sentence), *names])
        if about and not about & self._known:  # a true quote beside an invented fact
            return None
        places = list(islice(self._occurrences(wording.quote), _MAX_OCCURRENCES))
        if not places:
            return None
        best = max(places, key=lambda place: len(about & self._stems_around(place)))
        later = [p for p in places if p.start >= best.stop and self._text(p) == self._text(best)]
        repeats = [self._sentences[p] for p in later if about and about <= self._stems_in(p)]
        return Alignment(_EXACT_FIT, self._sentences[best], repeats)

    def align_loosely(self, wording: Wording) -> Alignment | None:
        """A near miss is no match where it differs in the other end or in a figure."""
        target = stems_of(words_of(wording.target))
        if target and not target & self._known:
            return None
        quote = stems_of(words_of(wording.quote))
        if found := self._covering(quote, MIN_QUOTE_COVERAGE):
            return found._replace(fit=1 + found.fit)
        # The note may say "she", and "yesterday", where the fact has a name and a date.
        claim = stems_of(telling_words(without_dates(wording.sentence)))
        source = stems_of(words_of(wording.source))
        return self._covering(claim - source, MIN_PARAPHRASE_COVERAGE, hints=source)

    def _occurrences(self, phrase: str) -> Iterator[slice]:
        words = words_of(phrase)
        needle, start = f" {' '.join(words)} ", -1
        while words and (start := self._words.find(needle, start + 1)) >= 0:
            last = start + len(needle) - 2
            yield slice(bisect_right(self._starts, start) - 1, bisect_right(self._starts, last))

    def _text(self, place: slice) -> list[str]:
        return [sentence.text for sentence in self._sentences[place]]

    def _stems_in(self, place: slice) -> set[str]:
        return set[str]().union(*self._stems[place])

    def _stems_around(self, place: slice) -> set[str]:
        """Equal lines differ in what they stand under."""
        return self._stems_in(place) | stems_of(words_of(self._sentences[place.start].under))

    def _covering(
        self, stems: set[str], least: float, hints: set[str] | None = None
    ) -> Alignment | None:
        """The fewest sentences in a row that hold enough of the stems."""
        figures = {stem for stem in stems if not stem.isalpha()}
        if not stems or len(stems & self._known) < least * len(stems):
            return None
        for count in range(1, min(_MAX_SENTENCES, len(self._sentences)) + 1):
            places = (slice(n, n + count) for n in range(len(self._sentences) - count + 1))
            scored = (
                (len(stems & found) / len(stems), len(found & (hints or set())), place)
                for place in places
                if figures <= (found := self._stems_in(place))
            )
            share, _, best = max(scored, key=lambda score: score[:2], default=(0, 0, slice(0)))
            if share >= least:
                return Alignment(share, self._sentences[best])
        return None
