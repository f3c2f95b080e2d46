"""Chooses cuts by what stands near them, so that an edit moves no cut that is far from it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from shared.markdown.inline import WRAP
from shared.markdown.sentences import SENTENCE_END, WORD

_SEAMS = (SENTENCE_END, re.compile(f"[\n{WRAP}]"), re.compile(" (?! )"), re.compile("(?s).{40}"))


class Seam(NamedTuple):
    offset: int
    grade: int  # 0 is the most natural place for a cut
    words: tuple[str, ...]  # what follows it; the first decides, and the others break ties
    repeated: int = 0  # the characters that a piece would have to repeat if it began here


def cuts_of(seams: Sequence[Seam], length: int, longest: int) -> list[int]:
    """The offsets that result if every piece that is too long is cut at its best seam."""
    ranks = list(_ranks(seams))
    # A seam close to a better one, or to an end, would leave a scrap, and so comes last.
    ranks = [
        (min(seam.offset - before.offset, after - seam.offset) < longest // 4, *rank)
        for rank, (before, seam, after) in zip(ranks, _between(seams, ranks, length), strict=True)
    ]
    return [
        seam.offset
        for before, seam, after in _between(seams, ranks, length)
        if before.repeated + after - before.offset > longest
    ]


def cuts_in(chars: str, longest: int, *, is_code: bool) -> list[int]:
    """Between sentences. Where they are too long, between lines, words or characters."""
    if len(chars) <= longest:
        return []
    grades = {0: 0, len(chars): 0}
    for grade, seam in enumerate(_SEAMS[1:] if is_code else _SEAMS):
        for start, end in pairwise(sorted(grades)):
            if end - start > longest:
                for found in seam.finditer(chars, start, end):
                    grades.setdefault(found.end(), grade)
    seams = [
        Seam(offset, grades[offset], (opening_words(chars, offset),))
        for offset in sorted(grades)[1:-1]
    ]
    return cuts_of(seams, len(chars), longest)


def opening_words(text: str, start: int = 0) -> str:
    """Enough to tell one seam from another, and so little that most edits leave it alone."""
    return " ".join(WORD.findall(unicodedata.normalize("NFC", text[start : start + 100]))[:2])


def _ranks(seams: Sequence[Seam]) -> Iterable[tuple[int, ...]]:
    seen = Counter[tuple[str, ...]]()
    for seam in seams:
        seen[seam.words] += 1
        words = (*seam.words, str(seen[seam.words]))
        yield seam.grade, *(crc32(word.encode(errors="replace")) for word in words)


def _between(
    seams: Sequence[Seam], ranks: Sequence[tuple[int, ...]], length: int
) -> Iterable[tuple[Seam, Seam, int]]:
    """Each seam, between the nearest better one before it and the offset of that after it."""
    before, after = [], [length] * len(seams)
    waiting: list[int] = []
    for index, rank in enumerate(ranks):
        while waiting and ranks[waiting[-1]] > rank:
            after[waiting.pop()] = seams[index].offset
        before.append(seams[waiting[-1]] if waiting else Seam(0, 0, ()))
        waiting.append(index)
    return zip(before, seams, after, strict=True)
