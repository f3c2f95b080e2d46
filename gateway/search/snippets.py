"""The blocks of a passage that show best why it was found."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from gateway.search.terms import Matcher
from shared.markdown import Block, Kind, blocks_of, visible

SNIPPET_CHARS = 600  # the best block is shown whole in any case
_LEAD_CHARS = 60
_SEARCHED_CHARS = 5000
_SENTENCE_END = re.compile(r"[.!?] |\n")


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # where each match begins and ends, in characters

    @property
    def from_its_sentence(self) -> str:
        """From where the sentence with the first match begins, or shortly before the match."""
        first = self.marks[0][0] if self.marks else 0
        earliest = self.text.rfind(" ", 0, max(first - _LEAD_CHARS, 0)) + 1
        ends = [found.end() for found in _SENTENCE_END.finditer(self.text, earliest, first)]
        return self.text[max(ends, default=earliest) :]


def snippet(markdown: str, matcher: Matcher, counts: Mapping[str, int]) -> Snippet:
    """`counts` says of each term how many passages have it."""
    markdown = markdown[:_SEARCHED_CHARS]
    # The heading is shown by itself.
    blocks = [block for block in blocks_of(markdown) if block.kind is not Kind.HEADING]
    if not blocks:
        return marked(visible(markdown), matcher)
    best, *others = _best_first(blocks, matcher, counts)
    chosen = _with_parents(best)
    for block in others:
        if sum(len(one.text) for one in chosen | _with_parents(block)) <= SNIPPET_CHARS:
            chosen |= _with_parents(block)
    # The answer often follows the words that were asked for, except in the next row of a table.
    for block in blocks[blocks.index(best) + 1 :] if best.kind is not Kind.ROW else ():
        if sum(len(one.text) for one in chosen | {block}) > SNIPPET_CHARS:
            break
        chosen.add(block)
    return marked("\n".join(_line(block) for block in blocks if block in chosen), matcher)


def marked(text: str, matcher: Matcher) -> Snippet:
    marks: list[tuple[int, int]] = []
    for match in sorted(matcher.places(text)):
        joins = marks and marks[-1][1] >= match.start
        marks.append((marks.pop()[0] if joins else match.start, match.end))
    return Snippet(text, marks)


def _best_first(
    blocks: Sequence[Block], matcher: Matcher, counts: Mapping[str, int]
) -> Iterator[Block]:
    """The one with the rarest words, and then those that add a word or are nearly as good."""
    terms = {block: matcher.terms_in(block.text) for block in blocks}
    holders = Counter(term for own in terms.values() for term in own)

    def score(block: Block) -> float:
        return sum(1 / holders[term] / math.sqrt(1 + counts[term]) for term in sorted(terms[block]))

    best, *others = sorted(blocks, key=score, reverse=True)
    yield best
    shown = set(terms[best])
    for block in takewhile(terms.__getitem__, others):
        if not terms[block] <= shown or score(block) >= score(best) / 2:
            shown |= terms[block]
            yield block


def _with_parents(block: Block) -> set[Block]:
    """Its table's head, its callout's title and the items that it stands under."""
    return {above for above in block.under if above.kind is not Kind.HEADING} | {block}


def _line(block: Block) -> str:
    first, last = block.layout.whole
    text = f"{'…' * (block.start > first)}{block.text}{'…' * (block.end < last)}"
    indent = "  " * sum(above.kind is Kind.ITEM for above in block.under)
    return f"{indent}- {text}" if block.kind is Kind.ITEM else text
