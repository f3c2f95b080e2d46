"""One ranking from the hits by words and those by vectors."""

import math
from collections import Counter
from collections.abc import Sequence

from gateway.graph.passages import Hit

WORD_SHARE = 0.6
LEAST_COSINE = 0.25  # every query has nearest vectors, even one that nothing is about
_NOTES_TO_SHARE_A_LIST = 5


def fuse(by_words: Sequence[Hit], by_vector: Sequence[Hit]) -> list[Hit]:
    """Best first. Each kind of score is scaled so that its best is 1 and no hit is 0."""
    cosines = [hit.score for hit in by_vector]
    floor = max(min(cosines, default=0) - 0.01, LEAST_COSINE)
    near = [hit._replace(score=hit.score - floor) for hit in by_vector if hit.score > floor]
    totals: dict[tuple[str, str], float] = {}
    for hits, share in ((by_words, WORD_SHARE), (near, 1 - WORD_SHARE)):
        best = max((hit.score for hit in hits), default=0) or 1
        for hit in hits:
            totals[hit.id, hit.note] = totals.get((hit.id, hit.note), 0) + share * hit.score / best
    return sorted((Hit(*key, total) for key, total in totals.items()), key=lambda hit: -hit.score)


def spread(ranked: Sequence[Hit], limit: int) -> list[Hit]:
    """The best, of which one note gets a fifth at most, or an equal share among fewer notes."""
    notes = len({hit.note for hit in ranked})
    share = math.ceil(limit / max(min(notes, _NOTES_TO_SHARE_A_LIST), 1))
    taken = Counter[str]()
    chosen = []
    for hit in ranked:
        taken[hit.note] += 1
        if taken[hit.note] <= share:
            chosen.append(hit)
    return chosen[:limit]
