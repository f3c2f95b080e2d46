"""Gathers what speaks for passages, and shows the best."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gateway.documents.captions import second_in_chunk
from gateway.documents.urls import url_of
from gateway.graph import passages
from gateway.graph.connection import Query
from gateway.graph.passages import CANDIDATE_NOTES, Filters, Hit
from gateway.search.literals import Literal, literals_in
from gateway.search.lucene import lucene_query, phrase, spelling_checks
from gateway.search.meaning import Meaning
from gateway.search.periods import Period, period_in
from gateway.search.snippets import snippet
from gateway.search.terms import search_terms

Json = dict[str, Any]


class PassageSearch:
    def __init__(self, query: Query, text: str, filters: Filters, at_least: int) -> None:
        self.period = period_in(text)
        self._query = query
        self._text = text
        self._terms = search_terms(text)
        self._filters = filters
        self._at_least = at_least
        # The notes of a period that the query names may be far down the general lists.
        self._scopes = [filters, _within(self.period, filters)] if self.period else [filters]

    async def by_words(self, other_spellings: Sequence[str]) -> list[Hit]:
        misspelt = await passages.unknown_words(self._query, spelling_checks(self._text))
        words = lucene_query(self._text, misspelt, other_spellings)
        found = [
            await passages.by_words(self._query, words, s, self._at_least) for s in self._scopes
        ]
        return _each_once(found)

    async def by_meaning(self, meaning: Meaning | None) -> list[Hit]:
        if not meaning:
            return []
        found = [
            await passages.by_vector(
                self._query, meaning.vector, meaning.embedder, scope, self._at_least
            )
            for scope in self._scopes
        ]
        return [hit._replace(score=meaning.closeness(hit.score)) for hit in _each_once(found)]

    async def of_the_period(self) -> list[Hit]:
        if not self.period:
            return []
        return await passages.of_the_newest_notes(self._query, self._scopes[-1], CANDIDATE_NOTES)

    async def spelled_out(self) -> list[Hit]:
        found = await asyncio.gather(*map(self._with_literal, literals_in(self._text)))
        return [hit for hits in found for hit in hits]

    async def _with_literal(self, literal: Literal) -> list[Hit]:
        words = f"text:{phrase(literal.text)}"
        hits = await passages.with_a_pattern(self._query, words, literal.pattern, self._filters)
        return [hit._replace(score=literal.share_of(self._terms)) for hit in hits]

    async def shown(self, page: Sequence[Sequence[Hit]]) -> list[Json]:
        """The first of each list, with the others as its `more`."""
        scores = {hit.id: hit.score for hits in page for hit in hits}
        rows = await passages.fetch(self._query, list(scores), self._filters)
        shown = {r["id"]: self._passage(r["note"], r["chunk"], scores[r["id"]]) for r in rows}
        still_there = ([shown[hit.id] for hit in hits if hit.id in shown] for hits in page)
        return [best | {"more": more} for best, *more in filter(None, still_there)]

    def _passage(self, note: Json, chunk: Json, score: float) -> Json:
        shown = snippet(chunk["text"][chunk["overlap"] or 0 :], self._terms)
        if (second := second_in_chunk(shown.from_its_sentence, chunk)) is None:
            second = chunk["second"]
        return {
            **{
                name: note[name]
                for name in ("source", "group_id", "relative_path", "title", "date")
            },
            **{name: chunk[name] for name in ("heading", "chunk_index", "text")},
            "second": second,
            "score": score,
            "url": url_of(note, chunk["heading"], second),
            "snippet": shown.text,
            "marks": shown.marks,
        }


def _within(period: Period, filters: Filters) -> Filters:
    since = max(period.first, filters.since or period.first)
    until = min(period.written_up_by, filters.until or period.written_up_by)
    return replace(filters, since=since, until=until)


def _each_once(found: list[list[Hit]]) -> list[Hit]:
    return list({hit.id: hit for hits in found for hit in hits}.values())
