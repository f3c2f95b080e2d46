"""A note as blocks. Each knows what it says, where it stands and what it stands under."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from shared.markdown.cuts import cuts_in
from shared.markdown.inline import Span, Visible
from shared.markdown.leaves import Kind, Leaf, leaves_of, title_leaf
from shared.markdown.parser import FOOTNOTE, TASK, parse
from shared.markdown.prose import TAG_NAME, indent_of
from shared.markdown.sentences import (
    Sentence,
    sentences_in,
    short_hash,
    split,
    wording_of,
)

_LINE_END = re.compile("\n")
_UNFILLED = re.compile(
    rf"""^\[.\] | \[![\w-]++\] | (?<!\S)\#{TAG_NAME.pattern}
    | (?:[\w ]{{1,40}}+ ::?[ ]?)? (?: \{{\{{[^{{}}]*+\}}\}} | <%(?:[^%<]|<(?!%))*+%> )
    | [\w -]{{1,40}}+ :: (?=[ ]*+(?:$|[\])]))""",
    re.VERBOSE | re.MULTILINE,
)
_EMPTY_GAP = re.compile(r"[\s>*_+\-\d.)]{0,200}+")
_MARKERS = re.compile(r"(?:[ \t>]*+(?:[-*+]|\d++[.)])(?!\S))++")
# One long cell pads a whole column, and cuts are chosen without regard to that.
_LONG_PADDING = re.compile(r"(?<=\S)(([ -])\2{29})\2++")
_EMPTIED_LINE = re.compile(r"\n[ \t\r>]*+(?=\n)")


_HEADS = (Kind.HEADING, Kind.ITEM, Kind.CALLOUT, Kind.TABLE_HEAD)


class Layout(NamedTuple):
    """What it takes to write a block with or without its neighbours."""

    follows: int  # the end of the block before it
    gap: str | None  # between the two, unless something else stood there
    whole: Span  # of the block that it was cut from
    opening: str  # the markup that it lacks because it was cut
    closing: str
    markers: Sequence[tuple[int, str]]  # of the empty items and table head above it, by offset


@dataclass(frozen=True)
class Block:
    kind: Kind
    text: str
    """What a reader sees. A task keeps its box, and struck words keep their marks."""
    markdown: str
    """What a model is sent: the source, without addresses, pictures, block ids and queries."""
    start: int
    end: int
    under: tuple[Block, ...] = field(compare=False, repr=False)
    """Outermost first: headings, a callout's title, parent items, a table's head."""
    key: str
    """Equal for blocks that say the same under the same."""
    context: str
    layout: Layout = field(compare=False, repr=False)
    _visible: Visible = field(compare=False, repr=False)

    @cached_property
    def sentences(self) -> Sequence[Sentence]:
        if self.kind in (Kind.PARAGRAPH, Kind.ITEM, Kind.CALLOUT):
            return [Sentence.of(part, is_prose=True) for part in sentences_in(self._visible)]
        parts = split(self._visible, _LINE_END) if self.kind is Kind.CODE else [self._visible]
        return [Sentence.of(part, is_prose=False) for part in parts]

    @property
    def done(self) -> bool | None:
        box = TASK.match(self.text) if self.kind is Kind.ITEM else None
        return box[1] == "x" if box else None

    @property
    def is_footnote(self) -> bool:
        mark = FOOTNOTE.match(self.markdown)
        return bool(mark and self.markdown.startswith(":", mark.end()))

    @cached_property
    def says_something(self) -> bool:
        is_label = self.kind in (Kind.HEADING, Kind.TABLE_HEAD)
        return not is_label and any(map(str.isalnum, _UNFILLED.sub("", self.text)))


@lru_cache(maxsize=4)
def blocks_of(text: str, longest: int = 600) -> Sequence[Block]:
    """All but the title. One with more than `longest` visible characters is cut."""
    blocks: list[Block] = []
    above: list[tuple[Leaf, Block]] = []
    title = title_leaf(text)
    for leaf in leaves_of(text):
        if not leaf.visible.chars or (title and leaf.span == title.span):
            continue
        above = [(head, block) for head, block in above if leaf.stands_under(head)]
        under = tuple(block for _, block in above)
        markers = _empty_heads(text, leaf, [head for head, _ in above])
        first, *rest = _pieces(text, leaf, under, blocks[-1].end if blocks else 0, markers, longest)
        blocks += [first, *rest]
        if leaf.kind in _HEADS:
            above.append((leaf, first))
    return tuple(blocks)


def _empty_heads(text: str, leaf: Leaf, heads: Sequence[Leaf]) -> list[tuple[int, str]]:
    """Without their markup, a row would be no row, and a child would have the wrong parent."""
    tokens, _, line_starts = parse(text)
    written = {each.span[0] for each in (*heads, leaf)}
    markup = {}
    for container in (tokens[at] for at in leaf.containers):
        line = container.map[0] if container.map else 0
        if (start := line_starts[line]) in written:
            continue
        if container.type == "table_open":
            dashes = text[line_starts[line + 1] : line_starts[line + 2] - 1]
            markup[start] = f"{re.sub('[-:]', ' ', dashes)}\n{dashes}"
        elif markers := _MARKERS.match(text, start):
            markup[start] = markers[0]
    return list(markup.items())


def _pieces(
    text: str,
    leaf: Leaf,
    under: tuple[Block, ...],
    follows: int,
    markers: Sequence[tuple[int, str]],
    longest: int,
) -> Iterator[Block]:
    """The later pieces of a heading or list item are paragraphs under its first."""
    shown, kind = leaf.visible, leaf.kind
    length = len(shown.chars)
    cuts = cuts_in(shown.chars, longest, is_code=kind is Kind.CODE)
    indent = len(leaf.inside) - len(leaf.inside.lstrip())
    lead_in = "" if leaf.level else indent_of(text[leaf.span[0] : leaf.span[0] + indent])
    start, opening = leaf.span[0], ""
    for first, last in pairwise([0, *cuts, length]):
        end, next_start, closing, next_opening = leaf.span[1], 0, "", ""
        if last < length:
            end, next_start = _edges(leaf, last)
            marks = shown.styles[last - 1].marks if shown.styles[last].marks else ()
            closing = "".join(reversed(marks)) + leaf.fences[1]
            next_opening = leaf.fences[0] if kind is Kind.CODE else lead_in + "".join(marks)
        piece = shown[first : first + len(shown.chars[first:last].rstrip())]
        if piece.chars:
            gap = text[follows:start] if _EMPTY_GAP.fullmatch(text, follows, start) else None
            layout = Layout(follows, gap, leaf.span, opening, closing, markers)
            words, context = piece.text(), under[-1].key if under else short_hash()
            key = short_hash(context, wording_of(words))
            markdown = _sent(text, leaf, start, end)
            block = Block(kind, words, markdown, start, end, under, key, context, layout, piece)
            yield block
            follows = end
            if kind in _HEADS:
                kind, under = Kind.PARAGRAPH, (*under, block)
        start, opening = next_start, next_opening


def _edges(leaf: Leaf, cut: int) -> Span:
    """Where in the text the piece before a cut ends, and where the next one starts."""
    is_at_a_space = leaf.visible.chars[cut - 1].isspace()
    end = start = max(leaf.visible.places[cut - is_at_a_space], 0)
    if leaf.kind is Kind.CODE:
        start += is_at_a_space
    else:
        while leaf.inside[start : start + 1].isspace():
            start += 1
    return leaf.span[0] + end, leaf.span[0] + start


def _sent(text: str, leaf: Leaf, start: int, end: int) -> str:
    kept = []
    first = bisect_left(leaf.unsent, start - leaf.span[0], key=lambda span: span[1])
    last = bisect_left(leaf.unsent, end - leaf.span[0], key=lambda span: span[0])
    for unsent_start, unsent_end in leaf.unsent[first:last]:
        kept.append(text[start : leaf.span[0] + unsent_start])
        start = leaf.span[0] + unsent_end
    sent = "".join([*kept, text[start:end]]).rstrip()
    return sent if leaf.kind is Kind.CODE else _LONG_PADDING.sub(r"\1", _EMPTIED_LINE.sub("", sent))
