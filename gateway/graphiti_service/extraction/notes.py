"""A note as extraction sees it, a text and a date, and the stretches that it can be cut into."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from gateway.common.hashes import digest
from gateway.knowledge.drafts import head_of

MIN_PIECE_CHARS = 200
_BOUNDARIES = ("\n#", "\n\n", "\n", ". ", "。", " ")  # the best first


@dataclass(frozen=True)
class Note:
    date: str
    text: str
    context: str = ""
    """What stands around the text, if that is an edit."""

    @cached_property
    def key(self) -> str:
        return digest(self.date, self.text, *filter(None, [self.context]))

    def spans_outside(self, covered: Iterable[tuple[int, int]]) -> list["Span"]:
        spans, position = [], 0
        for start, end in [*sorted(covered), (len(self.text), len(self.text))]:
            if start > position:
                spans.append(Span(self, position, start))
            position = max(position, end)
        return spans


@dataclass(frozen=True)
class Span:
    whole: Note
    start: int
    end: int

    @property
    def note(self) -> str:
        return self.whole.key

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def text(self) -> str:
        return self.whole.text[self.start : self.end]

    @property
    def context(self) -> str:
        """A later piece needs the note's head, which says what it is about and who speaks."""
        return self.whole.context or head_of(self.whole.text[: self.start])

    def cut(self, size: int) -> list["Span"]:
        size = max(size, MIN_PIECE_CHARS)
        pieces, rest = [], self
        while rest.size > size:
            even = rest.size / math.ceil(rest.size / size)
            earliest, latest = int(even * 0.8), min(size, int(even * 1.2))
            end = _boundary(self.whole.text, rest.start + earliest, rest.start + latest)
            pieces.append(replace(rest, end=end))
            rest = replace(rest, start=end)
        return [*pieces, rest]


def _boundary(text: str, earliest: int, latest: int) -> int:
    places = (text.rfind(boundary, earliest, latest) for boundary in _BOUNDARIES)
    return next((place + 1 for place in places if place >= 0), latest)
