"""A note as extraction sees it, a text and a date, and the stretches that it can be cut into."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from gateway.common.hashes import sha256

MIN_PIECE_CHARS = 200
MAX_TITLE_CHARS = 200
_BOUNDARIES = ("\n#", "\n\n", "\n", ". ", "。", " ")  # the best first


def digest(*parts: str) -> str:
    return sha256(json.dumps(parts))


@dataclass(frozen=True)
class Note:
    date: str
    text: str

    @cached_property
    def key(self) -> str:
        return digest(self.date, self.text)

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
        """A later piece repeats the note's first line, which says what it is about."""
        text = self.whole.text
        title_end = text.find("\n", 0, min(self.start, MAX_TITLE_CHARS))
        title = f"{text[:title_end]}\n\n" if title_end > 0 else ""
        return title + text[self.start : self.end]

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
