"""The blocks that a model reads together, and how any of them are written out for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from shared.markdown.blocks import Block
from shared.markdown.cuts import Seam, cuts_of, opening_words
from shared.markdown.leaves import Kind
from shared.markdown.sentences import short_hash, unformatted

SECTION_CHARS = 2_000
_MARKUP_CHARS = 6  # allowed for each block, whatever it really has
_QUOTE_MARKS = re.compile(r"[\s>]*>")


@dataclass(frozen=True)
class Section:
    key: str
    blocks: tuple[Block, ...]


def sections_of(blocks: Sequence[Block]) -> list[Section]:
    """Only visible text is counted, so that reformatting moves no cut."""
    headings = [at for at, block in enumerate(blocks) if at and block.kind is Kind.HEADING]
    return [
        Section(short_hash(*(block.key for block in part)), tuple(part))
        for start, end in pairwise([0, *headings, len(blocks)] if blocks else [])
        for part in _parts(blocks[start:end])
    ]


def write(blocks: Iterable[Block]) -> str:
    """Some of a note's blocks as Markdown, each after what it stands under."""
    chosen = {each.start: each for block in blocks for each in (*block.under, block)}
    in_order = (chosen[start] for start in sorted(chosen))
    written: list[str] = []
    end = -1
    for whole, group in groupby(in_order, key=lambda block: block.layout.whole):
        pieces = list(group)
        # The pieces of an incomplete block stay apart, or they would be cut anew when read.
        is_whole = (pieces[0].start, pieces[-1].end) == whole and all(
            before.end == after.layout.follows for before, after in pairwise(pieces)
        )
        for block in pieces:
            follows, gap, _, opening, closing, markers = block.layout
            if gap is None or end != follows or not (is_whole or block.start == whole[0]):
                lacking = "".join(f"{marker}\n" for start, marker in markers if start > end)
                is_next_row = block.kind is Kind.ROW and not lacking
                gap = "\n" if is_next_row else _blank_line(block)
                gap = gap + lacking if written else lacking
            parts = [block.markdown] if is_whole else [opening, block.markdown, closing]
            written += [gap, *parts]
            end = block.end
    return "".join(written)


def _blank_line(block: Block) -> str:
    quotes = (_QUOTE_MARKS.match(above.markdown) for above in reversed(block.under))
    return f"\n{next((marks[0] for marks in quotes if marks), '')}\n"


def _parts(blocks: Sequence[Block]) -> Iterator[Sequence[Block]]:
    offsets = list(accumulate(map(_size, blocks), initial=_repeated(blocks[0])))
    seams = [
        _seam(offset, *neighbours)
        for offset, neighbours in zip(offsets[1:-1], pairwise(blocks), strict=True)
    ]
    cuts = cuts_of(seams, offsets[-1], SECTION_CHARS)
    index = {offset: at for at, offset in enumerate(offsets)}
    for start, end in pairwise([offsets[0], *cuts, offsets[-1]]):
        yield blocks[index[start] : index[end]]


def _seam(offset: int, before: Block, block: Block) -> Seam:
    """A cut is best where little stands above, and bad between a head and its first block."""
    grade = len(block.under) + (block.context == before.key)
    words = opening_words(block.text, 0 if block.done is None else len("[x]"))
    return Seam(offset, grade, (words, block.key), _repeated(block))


def _repeated(block: Block) -> int:
    return min(sum(map(_size, block.under)), SECTION_CHARS * 2 // 3)


def _size(block: Block) -> int:
    return len(unformatted(block.text)) + _MARKUP_CHARS
