"""The stretch of a passage that shows best why it was found."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gateway.documents.words import COMPOUND_LETTERS, GRAM_LETTERS, UNSPACED_RUN, WORD, plain, stems
from gateway.search.lucene import part_of_compounds

SNIPPET_CHARS = 240
_LEAD_CHARS = 60
_SEARCHED_CHARS = 5000
_HEADING_LINE = re.compile(r"#{1,6} [^\n]*+\n(?=\s*+\S)")
_FENCE_OR_BRACKETS = re.compile(r"^```\w*+|\[\[([^\[\]\n]++)\]\]", re.MULTILINE)


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # where each match begins and ends, in characters


class _Match(NamedTuple):
    start: int
    end: int
    term: str


def snippet(body: str, terms: list[str]) -> Snippet:
    heading = _HEADING_LINE.match(body)  # shown by itself
    below = body[heading.end() if heading else 0 : _SEARCHED_CHARS]
    text = " ".join(_FENCE_OR_BRACKETS.sub(r"\1", below).split())
    matches = sorted(_matches(text, terms))

    def terms_shown_from(first: _Match) -> int:
        end = first.start + SNIPPET_CHARS - _LEAD_CHARS
        return len({match.term for match in matches if first.start <= match.start < end})

    anchor = max(matches[:200], key=terms_shown_from).start if matches else 0
    start = max(min(anchor - _LEAD_CHARS, len(text) - SNIPPET_CHARS), 0)
    if start and (blank := text.find(" ", start - 1, anchor)) >= 0:
        start = blank + 1
    end = start + SNIPPET_CHARS
    if end < len(text) and (blank := text.rfind(" ", end - 30, end + 1)) >= 0:
        end = blank
    before, after = "…" * (start > 0), "…" * (end < len(text))
    shift = len(before) - start
    marks: list[tuple[int, int]] = []
    for match in matches:
        if start <= match.start and match.end <= end:
            joins = marks and marks[-1][1] >= match.start + shift
            marks.append((marks.pop()[0] if joins else match.start + shift, match.end + shift))
    return Snippet(before + text[start:end] + after, marks)


def _matches(text: str, terms: list[str]) -> Iterator[_Match]:
    for term in filter(UNSPACED_RUN.match, terms):
        yield from (_Match(*found.span(), term) for found in re.finditer(re.escape(term), text))
    spaced = [term for term in terms if not UNSPACED_RUN.match(term)]
    by_stem = {stem: term for term in spaced for stem in stems(term)}
    by_part = {part_of_compounds(term): term for term in spaced}
    for found in WORD.finditer(text):
        letters = plain(found[0])
        matched = [by_stem[stem] for stem in stems(found[0]) if stem in by_stem]
        if len(letters) >= COMPOUND_LETTERS:
            matched += [term for part, term in by_part.items() if _is_part(part, letters)]
        if matched:
            yield _Match(*found.span(), matched[0])


def _is_part(part: str, word: str) -> bool:
    if len(part) >= GRAM_LETTERS:
        return part in word
    return len(part) == GRAM_LETTERS - 1 and (word.startswith(part) or word.endswith(part))
