"""How well a fact answers a query: by its words, its meaning, and its place in the graph."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from gateway.graph.fact_search import Candidate
from gateway.search.literals import Literal
from gateway.search.meaning import Meaning
from gateway.search.terms import Matcher, looks_like_a_name

# All scores run from 0 to 1. A fact is related if it reaches one of the first three.
ENOUGH_BY_WORDS = 0.55
ENOUGH_BY_MEANING = (0.3, 0.55)  # in a tiny graph and in a large one
ENOUGH_TOGETHER = 0.33
LEAST_SHARE_OF_THE_BEST = 0.4
WORTH_IF_IT_DOES_NOT_HOLD = 0.9
WORTH_A_STEP_AWAY = 0.85
_MOST_BRIDGES = 2


class Scored(NamedTuple):
    fact: Candidate
    score: float
    terms: frozenset[str]  # those of the query that it has


@dataclass(frozen=True)
class Judge:
    text: str
    weights: Mapping[str, float]  # of each term
    matcher: Matcher
    literals: Sequence[Literal]
    entities: Sequence[Mapping[str, Any]]  # that the query names
    meaning: Meaning | None
    among: int  # facts

    def related(self, candidates: Iterable[Candidate]) -> list[Scored]:
        found = []
        for fact in {fact.uuid: fact for fact in candidates}.values():
            scored = self._scored(fact, self._terms_of(fact))
            if (
                scored.score >= ENOUGH_TOGETHER
                or self._share(scored.terms) >= ENOUGH_BY_WORDS
                or (self._closeness(fact) or 0) >= self._enough_by_meaning
                or self._named.keys() & {fact.source, fact.target}
            ):
                found.append(scored)
        return best_first(found)

    def bridges(self, ranked: Sequence[Scored]) -> dict[str, Scored]:
        """The entities that the query may describe and not name, each with the fact that leads
        there: Tom for "Nora's brother", by "Tom is the brother of Nora".
        """
        found: dict[str, Scored] = {}
        for scored in ranked[:_MOST_BRIDGES]:
            others = {scored.fact.source, scored.fact.target} - self._named.keys()
            if len(others) == 1 and any(name & scored.terms for name in self._named.values()):
                found.setdefault(others.pop(), scored)
        return found

    def a_step_away(
        self, bridges: Mapping[str, Scored], candidates: Iterable[Candidate]
    ) -> list[Scored]:
        """A fact counts together with its bridge, if the query asks for more than the bridge."""
        found = []
        for fact in candidates:
            bridge = bridges.get(fact.source) or bridges[fact.target]
            both = self._scored(fact, self._terms_of(fact) | bridge.terms)
            if both.terms > bridge.terms or self._asks_about_what_someone_has:
                score = max(both.score, (both.score + bridge.score) / 2)
                found.append(both._replace(score=WORTH_A_STEP_AWAY * score))
        return found

    def _scored(self, fact: Candidate, terms: frozenset[str]) -> Scored:
        by_words, by_meaning = self._share(terms), self._closeness(fact)
        score = by_words if by_meaning is None else (by_words + by_meaning) / 2
        for literal in self.literals:
            if not literal.stands_in(fact.sentence):
                score *= 1 - literal.share_of(list(self.weights)) / 2
        return Scored(fact, score if fact.holds else WORTH_IF_IT_DOES_NOT_HOLD * score, terms)

    def _terms_of(self, fact: Candidate) -> frozenset[str]:
        """A fact has the words that name one of its ends, however it spells that name."""
        of_its_ends = (self._named.get(end, ()) for end in (fact.source, fact.target))
        return frozenset(self.matcher.terms_in(fact.sentence)).union(*of_its_ends)

    def _share(self, terms: Iterable[str]) -> float:
        return sum(self.weights[term] for term in sorted(terms)) / sum(self.weights.values())

    def _closeness(self, fact: Candidate) -> float | None:
        if self.meaning and fact.cosine is not None:
            return self.meaning.closeness(fact.cosine)
        return None

    @cached_property
    def _enough_by_meaning(self) -> float:
        """The more facts there are, the closer the nearest comes by chance."""
        least, most = ENOUGH_BY_MEANING
        return (
            most if looks_like_a_name(self.text) else min(least + 0.03 * math.log(self.among), most)
        )

    @cached_property
    def _named(self) -> dict[str, set[str]]:
        return {e["uuid"]: self.matcher.terms_in(" ".join(spellings(e))) for e in self.entities}

    @cached_property
    def _asks_about_what_someone_has(self) -> bool:
        names = "|".join(re.escape(term) for terms in self._named.values() for term in terms)
        owner = rf"\b(?:of|von|des|der) (?:{names})\b|\b(?:{names})(?:['\u2019]s?|(?<=s)) \w"
        return bool(re.search(owner, self.text, re.IGNORECASE))


def spellings(entity: Mapping[str, Any]) -> list[str]:
    return [entity["name"], *entity["aliases"]]


def in_place_of(ended: Scored, successor: Candidate) -> Scored:
    """What holds now answers the question as well as what it ended, whatever its words."""
    worth = 1 / WORTH_IF_IT_DOES_NOT_HOLD if successor.holds else 1
    return ended._replace(fact=successor, score=worth * ended.score)


def best_first(found: Iterable[Scored]) -> list[Scored]:
    """Each fact once, and none that scores nothing or is far behind the best."""
    ranked = sorted(found, key=lambda one: (-one.score, len(one.fact.sentence), one.fact.uuid))
    best: dict[str, Scored] = {}
    for scored in ranked:
        if scored.score > 0 and scored.score >= LEAST_SHARE_OF_THE_BEST * ranked[0].score:
            best.setdefault(scored.fact.uuid, scored)
    return list(best.values())
