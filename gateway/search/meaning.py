"""What a query means, as a vector, and how close a cosine is by the standards of its model.

Unrelated texts have cosines near 0 in one model and above 0.7 in another. So closeness is measured
from the query's cosine with sentences that have nothing to do with it.
"""

import math
import statistics
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from operator import mul

from gateway.documents.embedder import Embedded, Purpose, Vector, direction

UNRELATED = (
    "The committee postponed its vote on the harbour fees until spring.",
    "Knead the dough for ten minutes and let it rest under a cloth.",
    "Glaciers carve valleys as they creep downhill over centuries.",
    "She tuned her cello before the second act of the opera.",
    "The compiler rejects a function that lacks a return type.",
    "Der Stürmer traf kurz vor dem Abpfiff zum Ausgleich.",
    "Die Ärztin verschrieb ihm Tabletten gegen das Fieber.",
    "Im Mittelalter zahlten die Bauern den Zehnten an das Kloster.",
    "Der Nachtzug fährt wegen Bauarbeiten eine Stunde später ab.",
)


@dataclass(frozen=True)
class Meaning:
    embedder: str
    vector: Vector
    unrelated_cosine: float

    def closeness(self, cosine: float) -> float:
        """From 0, for a text as far off as any, to 1."""
        room = 1 - self.unrelated_cosine
        return max(cosine - self.unrelated_cosine, 0) / room if room > 1e-3 else 0


class Meanings:
    def __init__(self, embed: Callable[[Sequence[str], Purpose], Awaitable[Embedded]]) -> None:
        self._embed = embed
        self._unrelated = Embedded("", [])

    async def of(self, query: str) -> Meaning | None:
        """None if the embedder makes nothing of it."""
        embedder, vectors, _ = await self._embed([query], "query")
        if self._unrelated.embedder != embedder:
            self._unrelated = await self._embed(UNRELATED, "passage")
        if not (vector := direction(vectors)):
            return None
        cosines = (
            sum(map(mul, vector, other)) / (math.hypot(*other) or 1)
            for other in self._unrelated.vectors
        )
        return Meaning(embedder, vector, statistics.median(cosines))
