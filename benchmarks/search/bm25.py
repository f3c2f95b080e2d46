"""The baseline: BM25 over lower-case words or their English stems, and nothing else."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import Stemmer

K1, B = 1.2, 0.75


class Bm25:
    def __init__(self, passages: Sequence[tuple[str, str]], *, stemmed: bool = False) -> None:
        """Each passage is its note's path and its text."""
        self._stemmed = Stemmer.Stemmer("english").stemWords if stemmed else list
        self._paths = [path for path, _ in passages]
        counts = [Counter(self._words(text)) for _, text in passages]
        mean_length = sum(count.total() for count in counts) / len(counts)
        self._weights: dict[str, dict[int, float]] = defaultdict(dict)
        for number, count in enumerate(counts):
            damping = K1 * (1 - B + B * count.total() / mean_length)
            for word, times in count.items():
                self._weights[word][number] = times / (times + damping)

    def _words(self, text: str) -> list[str]:
        return self._stemmed(re.findall(r"\w+", text.lower()))

    def paths(self, question: str, limit: int) -> list[str]:
        scores: dict[int, float] = defaultdict(float)
        for word in self._words(question):
            holders = self._weights[word]
            rarity = math.log(1 + (len(self._paths) - len(holders) + 0.5) / (len(holders) + 0.5))
            for number, weight in holders.items():
                scores[number] += rarity * weight
        return [self._paths[number] for number in sorted(scores, key=lambda n: -scores[n])[:limit]]
