"""When in a video some words of its transcript are said."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import islice
from typing import Any

Timeline = list[tuple[int, int]]  # where in a text each caption begins, and at which second
_WORD = re.compile(r"[^\W_]+")
_TELLING_WORDS = 12


def timeline_of(chunk: Mapping[str, Any], start: int) -> Timeline:
    """For a text in which the chunk, less its overlap, begins at `start`."""
    if chunk["second"] is None:
        return []
    flat = [0, chunk["second"], *(chunk["captions"] or ())]  # Neo4j stores no list of pairs
    return [(start + offset, second) for offset, second in zip(flat[::2], flat[1::2], strict=True)]


def opening_words(quote: str) -> list[str]:
    return [word[0] for word in islice(_WORD.finditer(quote), _TELLING_WORDS)]


def second_of(quote: str, text: str, timeline: Timeline) -> int | None:
    """None if the text lacks the quote. Blanks, punctuation and markup make no difference."""
    words = opening_words(quote)
    if not (timeline and words and (found := re.search(r"[\W_]++".join(words), text))):
        return None
    after = bisect_right(timeline, found.start(), key=lambda caption: caption[0])
    return timeline[max(after - 1, 0)][1]


def second_in_chunk(quote: str, chunk: Mapping[str, Any]) -> int | None:
    return second_of(quote, chunk["text"], timeline_of(chunk, chunk["overlap"] or 0))
