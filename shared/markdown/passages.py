"""The overlapping passages that make a note searchable without any LLM call."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from shared.markdown.parser import parse

PASSAGE_CHARS = 1_500
OVERLAP_CHARS = 150
_HEADING_CHARS = 300
# Blank lines, lines and words.
_SEAMS = (re.compile(r"\n(?:[ \t]*+\n)++"), re.compile(r"\n"), re.compile(r"\s++"))


class Passage(NamedTuple):
    heading: str
    text: str  # begins with the end of the passage before it
    start: int  # of what follows that overlap
    end: int
    gap: str  # the white space between the passage before and this one
    head: str = ""  # of the table that it begins in


def passages_of(text: str, cuts: Sequence[int] = ()) -> list[Passage]:
    """None reaches across a heading, or across an offset in `cuts`."""
    tokens, _, lines = parse(text)
    headings, tables = dict.fromkeys((0, *cuts), ""), [(0, 0, "")]
    for token, following in pairwise(tokens):
        first, last = token.map or (0, 0)
        if token.type == "heading_open" and token.level == 0:
            headings[lines[first]] = following.content[:_HEADING_CHARS]
        elif token.type == "table_open":
            head = text[lines[first] : lines[first + 2]].rstrip()[:PASSAGE_CHARS]
            tables.append((lines[first + 1], lines[last], head))
    passages: list[Passage] = []
    overlap, end = "", 0
    for section_start, section_end in pairwise([*sorted(headings), len(text)]):
        for body in pack(text[section_start:section_end]):
            start = text.index(body, end)
            _, table_end, head = tables[bisect_right(tables, start, key=lambda t: t[0]) - 1]
            gap, end = text[end:start], start + len(body)
            head = head if start < table_end else ""
            passages.append(Passage(headings[section_start], overlap + body, start, end, gap, head))
            overlap = body[-OVERLAP_CHARS:] + "\n"
    return passages


def pack(text: str) -> list[str]:
    """Cut at the most natural seams, into as few stripped pieces as fit a passage."""
    pieces: list[list[str]] = [[]]
    used = 0
    for atom in _atoms(text, _SEAMS):
        if used + len(atom.rstrip()) > PASSAGE_CHARS:
            pieces.append([])
            used = 0
        pieces[-1].append(atom)
        used += len(atom)
    return [body for piece in pieces if (body := "".join(piece).strip())]


def _atoms(text: str, seams: Sequence[re.Pattern[str]]) -> Iterator[str]:
    if len(text.rstrip()) <= PASSAGE_CHARS:
        yield text
    elif not seams:
        yield from (text[at : at + PASSAGE_CHARS] for at in range(0, len(text), PASSAGE_CHARS))
    else:
        cuts = [0, *(match.end() for match in seams[0].finditer(text)), len(text)]
        for start, end in pairwise(cuts):
            yield from _atoms(text[start:end], seams[1:])
