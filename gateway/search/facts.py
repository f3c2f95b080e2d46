"""Finds the facts that answer a query, and scores them by words, meaning and place in the graph."""

import asyncio
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from gateway.common.json_values import Json
from gateway.graph import fact_search
from gateway.graph.connection import Query
from gateway.graph.fact_search import Candidate, Lookup
from gateway.graph.facts import Wanted
from gateway.graph.indexes import Indexes
from gateway.graph.passages import Filters
from gateway.search.lucene import fact_query, inflections, phrase, rarity
from gateway.search.meaning import Meaning
from gateway.search.status import Moment
from gateway.search.terms import Matcher, literals_in, looks_like_a_name, misspelt, search_terms

# All scores run from 0 to 1. A fact is related if it reaches one of the first three.
ENOUGH_BY_WORDS = 0.55
ENOUGH_BY_MEANING = (0.3, 0.55)  # in a tiny graph and in a large one
ENOUGH_TOGETHER = 0.33
LEAST_SHARE_OF_THE_BEST = 0.4
WORTH_IF_IT_DOES_NOT_HOLD = 0.9
WORTH_A_STEP_AWAY = 0.85
_MOST_BRIDGES = 2
_FOLLOWED_TO_THEIR_SUCCESSORS = 10
_MOST_SUCCESSIONS = 30


class FactQuestion(NamedTuple):
    text: str
    filters: Filters
    wanted: Wanted  # the episodes that pass them
    moment: Moment
    meaning: Meaning | None
    entities: Sequence[Json]  # that the text names


class Scored(NamedTuple):
    fact: Candidate
    score: float
    terms: frozenset[str]  # those of the query that it has


async def find_facts(query: Query, indexes: Indexes, asked: FactQuestion) -> list[Scored]:
    """Best first. All of them pass the filters, and none is a task."""
    text, filters, wanted, moment, meaning, entities = asked
    if filters.task or not (terms := search_terms(text)):
        return []
    among, numbers = await fact_search.count(query, list(map(inflections, terms)))
    if not among:
        return []
    counts, vector = dict(zip(terms, numbers, strict=True)), meaning.vector if meaning else None
    scorer = _Scorer(asked, counts, among)
    lookup = Lookup(
        query, episodes=wanted, group_id=filters.group_id, vector=vector, **moment.parameters
    )

    async def by_vector() -> list[Candidate]:
        index = meaning and await indexes.of_fact_vectors()
        return await lookup.by_vector(index) if index else []

    names = (phrase(entity["name"]) for entity in entities if entity["name"] not in text)
    found = await asyncio.gather(
        lookup.by_words(" ".join([fact_query(counts, among, literals_in(text)), *names])),
        by_vector(),
        lookup.of_entities([entity["uuid"] for entity in entities]),
    )
    ranked = await _with_successors(lookup, scorer.related(fact for some in found for fact in some))
    bridges = scorer.bridges(ranked)
    return best_first([*ranked, *scorer.a_step_away(bridges, await lookup.of_entities(bridges))])


async def _with_successors(lookup: Lookup, ranked: list[Scored]) -> list[Scored]:
    """Follows each of the best facts that have ended to the one that holds in its place."""
    best = ranked[:_FOLLOWED_TO_THEIR_SUCCESSORS]
    ended = {scored.fact.uuid: scored for scored in best if not scored.fact.holds}
    seen, successors = set(ended), []
    for _ in range(_MOST_SUCCESSIONS):
        if not ended:
            break
        following = (await lookup.successors(list(ended))).items()
        found = [_in_place_of(ended[uuid], fact) for uuid, facts in following for fact in facts]
        ended = {s.fact.uuid: s for s in found if not s.fact.holds and s.fact.uuid not in seen}
        seen.update(ended)
        successors += found
    return best_first([*ranked, *successors])


class _Scorer:
    def __init__(self, asked: FactQuestion, counts: Mapping[str, int], among: int) -> None:
        """`counts` says of each term how many facts have it, `among` so many."""
        self._asked = asked
        self._weights = {term: rarity(count, among) for term, count in counts.items()}
        self._matcher = matcher = Matcher(list(counts), misspelt(counts))
        self._literals = literals_in(asked.text)
        self._named = {e["uuid"]: matcher.terms_in(" ".join(spellings(e))) for e in asked.entities}
        # The more facts there are, the closer the nearest comes by chance.
        least, most = ENOUGH_BY_MEANING
        by_chance = min(least + 0.03 * math.log(among), most)
        self._enough_by_meaning = most if looks_like_a_name(asked.text) else by_chance

    def related(self, candidates: Iterable[Candidate]) -> list[Scored]:
        found = []
        for fact in {fact.uuid: fact for fact in candidates}.values():
            scored = self._scored(fact, self._terms_of(fact))
            if (
                scored.score >= ENOUGH_TOGETHER
                or self._share(scored.terms) >= ENOUGH_BY_WORDS
                or (self._closeness(fact) or 0) >= self._enough_by_meaning
                or self._entities_of(fact)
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
        for literal in self._literals:
            if not literal.stands_in(fact.sentence):
                score *= 1 - literal.share_of(list(self._weights)) / 2
        return Scored(fact, score if fact.holds else WORTH_IF_IT_DOES_NOT_HOLD * score, terms)

    def _terms_of(self, fact: Candidate) -> frozenset[str]:
        """A fact has the words that name one of its entities, however it spells that name."""
        of_its_entities = (self._named[uuid] for uuid in self._entities_of(fact))
        return frozenset(self._matcher.terms_in(fact.sentence)).union(*of_its_entities)

    def _entities_of(self, fact: Candidate) -> list[str]:
        """Those of the query that are one of its ends, or whose full name it has."""
        return [
            entity["uuid"]
            for entity in self._asked.entities
            if entity["uuid"] in (fact.source, fact.target)
            or re.search(rf"\b{re.escape(entity['name'])}s?\b", fact.sentence)
        ]

    def _share(self, terms: Iterable[str]) -> float:
        return sum(self._weights[term] for term in sorted(terms)) / sum(self._weights.values())

    def _closeness(self, fact: Candidate) -> float | None:
        if self._asked.meaning and fact.cosine is not None:
            return self._asked.meaning.closeness(fact.cosine)
        return None

    @cached_property
    def _asks_about_what_someone_has(self) -> bool:
        names = "|".join(re.escape(term) for terms in self._named.values() for term in terms)
        owner = rf"\b(?:of|von|des|der) (?:{names})\b|\b(?:{names})(?:['\u2019]s?|(?<=s)) \w"
        return bool(re.search(owner, self._asked.text, re.IGNORECASE))


def spellings(entity: Json) -> list[str]:
    return [entity["name"], *entity["aliases"]]


def _in_place_of(ended: Scored, successor: Candidate) -> Scored:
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
