"""One ranking from the hits by words and those by vectors."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from gateway.graph.passages import PASSAGES_OF_A_NOTE, Hit

LEAST_WORD_SHARE, MOST_WORD_SHARE = 0.3, 0.7
LEAST_COSINE = 0.25  # every query has nearest vectors, even one that nothing is about
BARE_HEADING_WORTH = 0.6  # it matches well because it is short, and shows the reader nothing
_NOTES_TO_SHARE_A_LIST = 5


def fuse(by_words: Sequence[Hit], by_vector: Sequence[Hit]) -> list[Hit]:
    """Best first. Each kind of score is scaled so that its best is 1 and no hit is 0."""
    cosines = [hit.score for hit in by_vector]
    floor = max(min(cosines, default=0) - 0.01, LEAST_COSINE)
    near = [hit._replace(score=hit.score - floor) for hit in by_vector if hit.score > floor]
    totals: dict[Hit, float] = defaultdict(float)
    of_words = _word_share(by_words)
    for hits, share in ((by_words, of_words), (near, 1 - of_words)):
        best = max((hit.score for hit in hits), default=0) or 1
        for hit in hits:
            worth = BARE_HEADING_WORTH if hit.is_only_a_heading else 1
            totals[hit._replace(score=0)] += worth * share * hit.score / best
    fused = (hit._replace(score=total) for hit, total in totals.items())
    return sorted(fused, key=lambda hit: -hit.score)


def _word_share(by_words: Sequence[Hit]) -> float:
    """Words count the more, the further their best note is ahead of their fifth.

    A name or a rare word singles out a note. The common words of a paraphrase match many alike.
    """
    best_of_note = {hit.note: hit.score for hit in sorted(by_words, key=lambda hit: hit.score)}
    scores = sorted(best_of_note.values(), reverse=True)
    lead = 1 - scores[4] / scores[0] if len(scores) > 4 and scores[0] else 1
    return LEAST_WORD_SHARE + lead * (MOST_WORD_SHARE - LEAST_WORD_SHARE)


def spread(ranked: Sequence[Hit], limit: int) -> list[Hit]:
    """One note gets a fifth of `limit` at most, or an equal share among fewer notes."""
    notes = len({hit.note for hit in ranked})
    share = math.ceil(limit / max(min(notes, _NOTES_TO_SHARE_A_LIST), 1))
    taken = Counter[str]()
    chosen = []
    for hit in ranked:
        taken[hit.note] += 1
        if taken[hit.note] <= share:
            chosen.append(hit)
    return chosen


def by_note(ranked: Sequence[Hit]) -> list[list[Hit]]:
    """The best few of each note, in the order of their best."""
    notes: dict[str, list[Hit]] = {}
    for hit in ranked:
        notes.setdefault(hit.note, []).append(hit)
    return [hits[:PASSAGES_OF_A_NOTE] for hits in notes.values()]
