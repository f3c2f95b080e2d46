"""A passage is embedded in windows that a small model reads whole.

The index finds it by their mean, and the windows themselves refine its rank.
"""

import math
import re
from array import array
from collections.abc import Sequence

from gateway.documents.embedder import Vector

# About 100 tokens. In bytes, because a Chinese character is three of them and nearly a token.
WINDOW_BYTES = 400
_MAX_WINDOWS = 16
_CONTEXT_CHARS = 60
_WORD = re.compile(r"\s*+\S{1,20}")
_LINK_ADDRESS = re.compile(r"\]\([^()\s]*+\)")


def windows(title: str, heading: str | None, body: str) -> list[str]:
    """Stretches of equal length, each after the names of its note and its section."""
    names = dict.fromkeys(name[:_CONTEXT_CHARS] for name in (title, heading) if name)
    text = " ".join(_LINK_ADDRESS.sub("]", body).split())
    size = len(text.encode())
    count = min(math.ceil(size / WINDOW_BYTES), _MAX_WINDOWS) or 1
    stretches, used = [""] * count, 0
    for word in _WORD.findall(text):
        stretches[used * count // size] += word
        used += len(word.encode())
    return [f"{' - '.join(names)}: {text.strip()[: 2 * WINDOW_BYTES]}" for text in stretches]


def direction(vectors: Sequence[Vector]) -> Vector | None:
    """The mean direction, of length 1. None if there is none, since Neo4j refuses a zero vector."""
    total = [sum(column) for column in zip(*vectors, strict=True)]
    length = math.hypot(*total)
    return [value / length for value in total] if 0 < length < math.inf else None


def packed(vectors: Sequence[Vector]) -> bytes | None:
    """One after the other, with a signed byte for each number. None if the mean says as much."""
    peaks = ((vector, max(map(abs, vector))) for vector in vectors)
    numbers = (round(value / peak * 127) for vector, peak in peaks if peak for value in vector)
    return array("b", numbers).tobytes() if len(vectors) > 1 else None
