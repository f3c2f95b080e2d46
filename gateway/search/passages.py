"""One search for passages: gathers what speaks for each, ranks them, and shows a page."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from gateway.common.json_values import Json
from gateway.documents.locators import second_in_chunk, url_of
from gateway.graph import citations, passages
from gateway.graph.connection import Query, Rows
from gateway.graph.passages import CANDIDATE_NOTES, Filters, Hit
from gateway.search.facts import spellings
from gateway.search.lucene import any_form, passage_query, phrase
from gateway.search.meaning import Meaning
from gateway.search.periods import Period, period_in
from gateway.search.questions import LAST_OFFSET, Search
from gateway.search.ranking import Signals, by_note, closeness_without_words, fuse, spread
from gateway.search.snippets import snippet
from gateway.search.status import Moment
from gateway.search.superseded import mark_passages
from gateway.search.terms import Literal, Matcher, literals_in, misspelt, search_terms

_MOST_GUESSES = 10  # every query has nearest vectors, even one that nothing is about
_SHOWN_OF_A_NOTE = ("source", "group_id", "relative_path", "title", "date", "local")
_LOST = (
    "Neo4j has lost facts of these notes, as after Graphiti's clear_graph. Run "
    "`graphiti-import verify --repair` to get them back, or `forget` to remove the notes too."
)


class PassageSearch:
    def __init__(self, query: Query, search: Search, present: Moment) -> None:
        self.meaning: Meaning | None = None
        self.warnings: list[str] = []  # why the answer may be poor
        self.other_groups: list[str] = []  # that hold what the group asked for lacks
        self._query = query
        self._search = search
        self._present = present
        self._filters = filters = search.filters
        self._terms = search_terms(search.q)
        self._counts = dict.fromkeys(self._terms, 0)  # of passages, once the words are looked up
        self._missing: list[Literal] = []  # the quoted phrases that no passage has
        self._period = period_in(search.q, present.now.astimezone().date())
        # The notes of a period that the query names may be far down the general lists.
        self._scopes = [filters, _within(self._period, filters)] if self._period else [filters]

    async def signals(self, entities: Sequence[Json] = ()) -> Signals:
        """`entities` are those that the query names."""
        if not (text := self._search.q):
            return Signals()
        typed = text.casefold()
        others = [name for e in entities for name in spellings(e) if name.casefold() not in typed]
        by_words, by_meaning, spelled_out, dated = await asyncio.gather(
            self._by_words(others), self._by_meaning(), self._spelled_out(), self._of_the_period()
        )
        least = closeness_without_words(text, bool(by_words))
        return Signals(by_words, by_meaning, spelled_out, (), dated, self._period, least)

    async def _by_words(self, other_spellings: Sequence[str]) -> list[Hit]:
        counts = await passages.count(self._query, list(map(any_form, self._terms)))
        self._counts.update(zip(self._terms, counts, strict=True))
        words = passage_query(self._search.q, self._counts, other_spellings)
        return _each_once([await passages.by_words(self._query, words, s) for s in self._scopes])

    async def _by_meaning(self) -> list[Hit]:
        if not (meaning := self.meaning):
            return []
        found = [
            await passages.by_vector(self._query, meaning.vector, meaning.embedder, scope)
            for scope in self._scopes
        ]
        return [hit._replace(score=meaning.closeness(hit.score)) for hit in _each_once(found)]

    async def _of_the_period(self) -> list[Hit]:
        if not self._period:
            return []
        return await passages.of_the_newest_notes(self._query, self._scopes[-1], CANDIDATE_NOTES)

    async def _spelled_out(self) -> list[Hit]:
        found = await asyncio.gather(*map(self._with_literal, literals_in(self._search.q)))
        return [hit for hits in found for hit in hits]

    async def _with_literal(self, literal: Literal) -> list[Hit]:
        words = f"text:{phrase(literal.text)}"
        hits = await passages.with_a_pattern(self._query, words, literal.pattern, self._filters)
        if not hits and literal.is_quoted:
            self._missing.append(literal)
        return [hit._replace(score=literal.share_of(self._terms)) for hit in hits]

    async def ranked(self, signals: Signals) -> list[Hit]:
        """Best first, or the newest first without a query."""
        search, warn = self._search, self.warnings.append
        hits = fuse(signals) if search.q else await self.listed()
        if search.q and search.task:
            hits = await self._matching_tasks(hits, signals)
        if search.q and hits and not (signals.by_words or signals.of_the_period):
            warn("No passage has these words. These are the nearest in meaning.")
            hits = hits[:_MOST_GUESSES]
        else:
            self.warnings += (f'No passage has the phrase "{one.text}".' for one in self._missing)
        if self._period and not signals.of_the_period:
            days = dict.fromkeys((self._period.first, self._period.last))
            warn(f"No note is dated {' to '.join(days)}.")
        if not hits:
            if self._filters.narrow_the_group and not await self._newest(1):
                warn("No note passes these filters.")
            await self.warn_if_the_group_lacks("GatewayDocument", "notes")
        return hits

    async def listed(self) -> list[Hit]:
        """All that passes the filters, whatever its words."""
        hits = await self._newest(LAST_OFFSET)
        if not self._filters.task:
            return hits
        return [task.hit for task in await passages.tasks_in(self._query, hits, self._filters)]

    async def _newest(self, notes: int) -> list[Hit]:
        return await passages.of_the_newest_notes(self._query, self._filters, notes)

    async def _matching_tasks(self, ranked: Sequence[Hit], signals: Signals) -> list[Hit]:
        """One hit for each task. Words that stand elsewhere in its passage do not find it."""
        found = []
        for hit, text in await passages.tasks_in(self._query, ranked, self._filters):
            terms = self.matcher.terms_in(text) if self._terms else ()
            of_the_period = self._period.gain(hit.date) if self._period else 0
            if terms or of_the_period or not signals.by_words:
                found.append(hit._replace(score=hit.score + len(terms) / max(len(self._terms), 1)))
        return sorted(found, key=lambda hit: -hit.score)

    async def warn_if_the_group_lacks(self, label: str, in_words: str) -> None:
        if (group := self._filters.group_id) is not None and not self.other_groups:
            self.other_groups = await citations.other_groups_with(self._query, label, group)
            if others := ", ".join(map(repr, self.other_groups)):
                self.warnings.append(
                    f"The group {group!r} holds no {in_words}, unlike {others}. "
                    "If group_id was changed, search that group or change it back."
                )

    async def read(self, hits: Sequence[Hit], *, with_windows: bool = False) -> Rows:
        """Each with its `note`, `chunk` and `score`. Every passage that is served passes here."""
        scores = {hit.id: hit.score for hit in hits}
        rows = await passages.fetch(self._query, list(scores), self._filters, with_windows)
        if any(row["has_lost_episodes"] for row in rows) and _LOST not in self.warnings:
            self.warnings.append(_LOST)
        return [row | {"score": scores[row["id"]]} for row in rows]

    async def page(self, ranked: Sequence[Hit]) -> Json:
        search = self._search
        items = by_note(ranked) if search.by else [[hit] for hit in spread(ranked, search.limit)]
        rows = await self.read([hit for hits in items[search.page] for hit in hits])
        shown = {row["id"]: self._shown(row["note"], row["chunk"], row["score"]) for row in rows}
        await mark_passages(self._query, list(shown.values()), self._present)
        still_there = ([shown[h.id] for h in hits if h.id in shown] for hits in items[search.page])
        return {
            "passages": [best | {"more": more} for best, *more in filter(None, still_there)],
            "passages_total": len(items),
            "offset": search.offset,
            "ranked_by": ["words", "vectors"] if self.meaning else ["words"],
            "warnings": self.warnings,
            "other_groups": self.other_groups,
        }

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self._terms, misspelt(self._counts))

    def _shown(self, note: Json, chunk: Json, score: float) -> Json:
        shown = snippet(markdown_of(chunk), self.matcher, self._counts)
        if (second := second_in_chunk(shown.from_its_sentence, chunk)) is None:
            second = chunk["second"]
        return {
            **{name: note[name] for name in _SHOWN_OF_A_NOTE},
            **{name: chunk[name] for name in ("heading", "chunk_index", "text", "page")},
            "second": second,
            "score": score,
            "url": url_of(note, chunk["heading"], second, chunk["page"]),
            "snippet": shown.text,
            "marks": shown.marks,
        }


def markdown_of(chunk: Json) -> str:
    """Without the end of the passage before it, and with what it stands under."""
    body = chunk["text"][chunk["overlap"] or 0 :]
    if chunk["is_properties"]:
        body = body.replace("\n", "\n\n")  # each is a block of its own
    return f"{chunk['head'] or ''}\n{body}".lstrip("\n")


def _within(period: Period, filters: Filters) -> Filters:
    since = max(period.first, filters.since or period.first)
    until = min(period.written_up_by, filters.until or period.written_up_by)
    return replace(filters, since=since, until=until)


def _each_once(found: list[list[Hit]]) -> list[Hit]:
    return list({hit.id: hit for hits in found for hit in hits}.values())
