"""Cuts Markdown at its most natural seams. The pieces always add up to the text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Seam = re.Pattern[str]
BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n)++")
LINES = re.compile(r"\n")
WORDS = re.compile(r"\s++")
# A quote holds no heading of the note, and the parser needs quadratic time for many of them.
_QUOTED_LINE = re.compile(r"^[ \t]*+>.*+", re.MULTILINE)


@dataclass(frozen=True)
class Section:
    heading: str
    level: int  # 0 for the text before the first heading
    text: str


@lru_cache(maxsize=1)  # title, passages and parts all ask for those of one note
def sections(text: str) -> Sequence[Section]:
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    starts = [(0, "", 0)]
    unquoted = _QUOTED_LINE.sub("", text.replace("\r", " "))
    for token, inline in pairwise(_block_parser().parse(unquoted)):
        if token.type == "heading_open" and token.level == 0 and token.map:
            starts.append((line_starts[token.map[0]], inline.content, int(token.tag[1])))
    ends = [start for start, _, _ in starts[1:]] + [len(text)]
    return [
        Section(heading, level, text[start:end])
        for (start, heading, level), end in zip(starts, ends, strict=True)
        if start < end
    ]


def pack(blocks: Iterable[str], limit: int, seams: Sequence[Seam]) -> list[str]:
    """Join blocks into as few stripped pieces as fit. Only a block over the limit is cut."""
    pieces: list[list[str]] = [[]]
    used = 0
    for block in blocks:
        for atom in _atoms(block, limit, seams):
            if used + len(atom.rstrip()) > limit:
                pieces.append([])
                used = 0
            pieces[-1].append(atom)
            used += len(atom)
    return [text for piece in pieces if (text := "".join(piece).strip())]


def halves(text: str) -> tuple[str, str]:
    """Cut at the best seam in the middle half of the text."""
    middle = cut = len(text) // 2
    for seam in (BLANK_LINES, LINES, WORDS):
        if ends := [match.end() for match in seam.finditer(text, middle // 2, middle * 3 // 2)]:
            cut = min(ends, key=lambda end: abs(end - middle))
            break
    return text[:cut].strip(), text[cut:].strip()


def _atoms(text: str, limit: int, seams: Sequence[Seam]) -> Iterator[str]:
    if len(text.rstrip()) <= limit:
        yield text
    elif not seams:
        yield from (text[start : start + limit] for start in range(0, len(text), limit))
    else:
        cuts = [0, *(match.end() for match in seams[0].finditer(text)), len(text)]
        for start, end in pairwise(cuts):
            yield from _atoms(text[start:end], limit, seams[1:])


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # a scan never gets here

    blocks = ["code", "fence", "hr", "list", "heading", "lheading"]
    # Past `maxNesting`, the rest of the text is skipped. The default is ten levels of a list.
    parser = MarkdownIt("zero", {"maxNesting": 100})
    return parser.enable(blocks).disable(["inline", "text_join"])
