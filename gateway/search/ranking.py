"""One ranking of passages, from all that speaks for each."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gateway.graph.passages import Hit
from gateway.search.periods import Period
from gateway.search.terms import looks_like_a_name, search_terms

LEAST_WORD_SHARE, MOST_WORD_SHARE = 0.3, 0.7
LEAST_CLOSENESS = 0.2  # below this, a passage is unrelated even if it is the nearest
CLOSE_BY_ITSELF, CLOSE_FOR_A_LOOKUP = 0.25, 0.55
BARE_HEADING_WORTH = 0.6  # it matches well because it is short, and shows the reader nothing
FACT_WORTH = 0.3
PASSAGES_OF_A_NOTE = 5
_NEAREST_THAT_COUNT = 60
_WORDS_OF_A_LOOKUP = 2
_NOTES_TO_SHARE_A_LIST = 5


class Signals(NamedTuple):
    by_words: Sequence[Hit] = ()  # with BM25's scores
    by_meaning: Sequence[Hit] = ()  # with their closeness
    spelled_out: Sequence[Hit] = ()  # with the share of the query that they have to the letter
    by_facts: Sequence[Hit] = ()  # with the score of a fact that they say
    of_the_period: Sequence[Hit] = ()  # that the query names
    period: Period | None = None
    closeness_without_words: float = 0  # what a note needs that has nothing but its meaning


def closeness_without_words(query: str, has_word_hits: bool) -> float:
    """Whoever looks up a word or a name wants the notes that have it."""
    is_a_known_word = has_word_hits and len(search_terms(query)) <= _WORDS_OF_A_LOOKUP
    return CLOSE_FOR_A_LOOKUP if is_a_known_word or looks_like_a_name(query) else CLOSE_BY_ITSELF


def fuse(signals: Signals) -> list[Hit]:
    """Best first. Words and meaning are each scaled so that their best is 1 and no hit is 0."""
    by_words, by_meaning = signals.by_words, signals.by_meaning
    nearest = heapq.nlargest(_NEAREST_THAT_COUNT, (hit.score for hit in by_meaning))
    floor = max(min(nearest, default=0) - 0.01, LEAST_CLOSENESS)
    supported = {hit.note for hit in (*by_words, *signals.spelled_out, *signals.by_facts)}
    near = [
        hit._replace(score=hit.score - floor)
        for hit in by_meaning
        if hit.score > floor
        and (hit.note in supported or hit.score >= signals.closeness_without_words)
    ]
    of_words = _word_share(by_words)
    totals: dict[Hit, float] = defaultdict(float)
    for hits, weight in (
        (by_words, of_words / _best(by_words)),
        (near, (1 - of_words) / _best(near)),
        (signals.spelled_out, 1),
        (signals.by_facts, FACT_WORTH),
        (signals.of_the_period, 0),
    ):
        for hit in hits:
            totals[hit._replace(score=0)] += weight * hit.score

    def scored(hit: Hit) -> Hit:
        dated = signals.period.gain(hit.date) if signals.period else 0
        worth = BARE_HEADING_WORTH if hit.is_only_a_heading else 1
        return hit._replace(score=worth * (totals[hit] + dated))

    return sorted(map(scored, totals), key=lambda hit: -hit.score)


def _best(hits: Sequence[Hit]) -> float:
    return max((hit.score for hit in hits), default=0) or 1


def _word_share(by_words: Sequence[Hit]) -> float:
    """Words count the more, the further their best note is ahead of their fifth.

    A name or a rare word singles out a note. The common words of a paraphrase match many alike.
    """
    best_of_note = {hit.note: hit.score for hit in sorted(by_words, key=lambda hit: hit.score)}
    scores = sorted(best_of_note.values(), reverse=True)
    lead = 1 - scores[4] / scores[0] if len(scores) > 4 and scores[0] else 1
    return LEAST_WORD_SHARE + lead * (MOST_WORD_SHARE - LEAST_WORD_SHARE)


def spread(ranked: Sequence[Hit], limit: int) -> list[Hit]:
    """What a note has beyond a fifth of `limit`, or an equal share among fewer, comes last."""
    if not any(hit.score for hit in ranked):
        return list(ranked)  # a list, and no ranking
    notes = len({hit.note for hit in ranked})
    share = math.ceil(limit / max(min(notes, _NOTES_TO_SHARE_A_LIST), 1))
    taken = Counter[str]()
    chosen: list[Hit] = []
    surplus: list[Hit] = []
    for hit in ranked:
        taken[hit.note] += 1
        (chosen if taken[hit.note] <= share else surplus).append(hit)
    return chosen + surplus


def by_note(ranked: Sequence[Hit]) -> list[list[Hit]]:
    """The best few of each note, in the order of their best."""
    notes: dict[str, list[Hit]] = {}
    for hit in ranked:
        notes.setdefault(hit.note, []).append(hit)
    return [hits[:PASSAGES_OF_A_NOTE] for hits in notes.values()]
