"""Finds the facts that answer a query, through indexes and a few steps in the graph."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gateway.graph import fact_search
from gateway.graph.connection import Query
from gateway.graph.fact_search import Candidate, Lookup
from gateway.graph.facts import Hidden
from gateway.graph.indexes import Indexes
from gateway.graph.passages import Filters
from gateway.search import fact_words
from gateway.search.fact_ranking import Judge, Scored, best_first, in_place_of
from gateway.search.literals import literals_in
from gateway.search.meaning import Meaning
from gateway.search.status import Moment
from gateway.search.terms import Matcher, search_terms

_FOLLOWED_TO_THEIR_SUCCESSORS = 10
_MOST_SUCCESSIONS = 30


@dataclass(frozen=True)
class FactQuestion:
    text: str
    filters: Filters
    hidden: Hidden  # the episodes that those leave out
    moment: Moment
    meaning: Meaning | None
    entities: Sequence[dict[str, Any]]  # that the text names
    at_least: int  # candidates of each kind


async def find_facts(query: Query, indexes: Indexes, search: FactQuestion) -> list[Scored]:
    """Best first. All of them pass the filters."""
    if not (terms := search_terms(search.text)):
        return []
    filters, meaning = search.filters, search.meaning
    among, numbers = await fact_search.count(query, list(map(fact_words.inflections, terms)))
    if not among:
        return []
    counts, literals = dict(zip(terms, numbers, strict=True)), literals_in(search.text)
    weights = {term: fact_words.rarity(count, among) for term, count in counts.items()}
    matcher = Matcher(terms, fact_words.misspelt(counts))
    judge = Judge(search.text, weights, matcher, literals, search.entities, meaning, among)
    vector, moment = meaning.vector if meaning else None, search.moment.parameters
    lookup = Lookup(
        query, filters.group_id, search.hidden, filters.narrow_the_group, moment, vector
    )

    async def by_vector() -> list[Candidate]:
        index = meaning and await indexes.of_fact_vectors()
        return await lookup.by_vector(index, search.at_least) if index else []

    found = await asyncio.gather(
        lookup.by_words(fact_words.fact_query(counts, among, literals), search.at_least),
        by_vector(),
        lookup.of_entities([entity["uuid"] for entity in search.entities]),
    )
    ranked = await _with_successors(lookup, judge.related(fact for some in found for fact in some))
    bridges = judge.bridges(ranked)
    return best_first([*ranked, *judge.a_step_away(bridges, await lookup.of_entities(bridges))])


async def _with_successors(lookup: Lookup, ranked: list[Scored]) -> list[Scored]:
    """Follows each of the best facts that have ended to the one that holds in its place."""
    best = ranked[:_FOLLOWED_TO_THEIR_SUCCESSORS]
    ended = {scored.fact.uuid: scored for scored in best if not scored.fact.holds}
    seen, successors = set(ended), []
    for _ in range(_MOST_SUCCESSIONS):
        if not ended:
            break
        following = (await lookup.successors(list(ended))).items()
        found = [in_place_of(ended[uuid], fact) for uuid, facts in following for fact in facts]
        ended = {s.fact.uuid: s for s in found if not s.fact.holds and s.fact.uuid not in seen}
        seen.update(ended)
        successors += found
    return best_first([*ranked, *successors])
