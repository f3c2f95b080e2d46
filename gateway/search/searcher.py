"""Answers a query with passages and facts. Only Neo4j has to be up."""

import asyncio
from typing import Any

from gateway.common.clock import Clock
from gateway.documents.urls import url_of
from gateway.documents.vectors import Vectors
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure
from gateway.graph import citations, passages
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes
from gateway.graph.passages import Hit
from gateway.search import names
from gateway.search.facts import find_facts
from gateway.search.lucene import lucene_query, search_terms, spelling_checks
from gateway.search.messages import Search
from gateway.search.ranking import by_note, fuse, spread
from gateway.search.shown import shown_facts
from gateway.search.snippets import snippet
from gateway.search.status import Moment

Json = dict[str, Any]
MOST_ENTITIES = 10


class Searcher:
    def __init__(
        self, graph: Graph, indexes: Indexes, graphiti: Graphiti, vectors: Vectors, clock: Clock
    ) -> None:
        self._clock = clock
        self._query = graph.query
        self._indexes = indexes
        self._graphiti = graphiti
        self._vectors = vectors

    async def everything(self, search: Search) -> Json:
        await self._indexes.ensure()
        answer, (facts, errors) = await asyncio.gather(self.passages(search), self._facts(search))
        if search.group_id is not None and not (facts or answer["other_groups"]):
            others = await citations.groups_with_episodes_instead(self._query, search.group_id)
            _name_other_groups(answer, search.group_id, "episodes, and so no facts", others)
        entities = await names.named_in(self._query, search.q, search.group_id)
        return answer | {
            "entities": entities[:MOST_ENTITIES],
            "facts": facts[search.page],
            "total": len(facts),
            "errors": errors,
        }

    async def passages(self, search: Search) -> Json:
        await self._indexes.ensure()
        filters = search.filters
        by_words, (by_vector, warnings) = await asyncio.gather(
            self._by_words(search),
            self._by_vector(search),
        )
        ranked = fuse(by_words, by_vector or [])
        items = by_note(ranked) if search.by else [[hit] for hit in spread(ranked, search.limit)]
        scores = {hit.id: hit.score for hits in items[search.page] for hit in hits}
        rows = await passages.fetch(self._query, list(scores), filters)
        if rows and not by_words:
            warnings.append("No passage has these words. These are the nearest in meaning.")
        terms = search_terms(search.q)
        shown = {r["id"]: _passage(r["note"], r["chunk"], scores[r["id"]], terms) for r in rows}
        page = ([shown[hit.id] for hit in hits if hit.id in shown] for hits in items[search.page])
        answer = {
            "passages": [best | {"more": more} for best, *more in filter(None, page)],
            "passages_total": len(items),
            "offset": search.offset,
            "ranked_by": ["words"] if by_vector is None else ["words", "vectors"],
            "warnings": warnings,
            "other_groups": [],
        }
        if search.group_id is not None and not rows:
            others = await citations.groups_with_notes_instead(self._query, search.group_id)
            _name_other_groups(answer, search.group_id, "notes", others)
        return answer

    async def _by_words(self, search: Search) -> list[Hit]:
        misspelt = await passages.unknown_words(self._query, spelling_checks(search.q))
        words = lucene_query(search.q, misspelt)
        return await passages.by_words(self._query, words, search.filters, search.limit)

    async def _by_vector(self, search: Search) -> tuple[list[Hit] | None, list[str]]:
        if not search_terms(search.q):
            return None, []
        try:
            embedder, vector = await self._vectors.of_query(search.q)
        except Failure as failure:
            return None, [f"Found by words alone, without vectors. {failure.message}"]
        if vector is None:
            return None, []
        hits = await passages.by_vector(self._query, vector, embedder, search.filters, search.limit)
        progress = self._vectors.progress
        if (owed := progress.passages - progress.embedded) > 0:
            return hits, [f"{owed:,} of {progress.passages:,} passages have no vector yet."]
        return hits, []

    async def _facts(self, search: Search) -> tuple[Any, dict[str, str]]:
        moment = Moment.of(self._clock(), search.as_of)
        try:
            uuids = await find_facts(self._graphiti, search.q, search.group_id)
            facts = await shown_facts(self._query, uuids, search.filters, moment)
        except Failure as failure:
            return [], {"facts": failure.message}
        return facts, {}


def _passage(note: Json, chunk: Json, score: float, terms: list[str]) -> Json:
    shown = snippet(chunk["text"][chunk["overlap"] or 0 :], terms)
    return {
        **{name: note[name] for name in ("source", "group_id", "relative_path", "title", "date")},
        **{name: chunk[name] for name in ("heading", "chunk_index", "text", "second")},
        "score": score,
        "url": url_of(note, chunk["heading"], chunk["second"]),
        "snippet": shown.text,
        "marks": shown.marks,
    }


def _name_other_groups(answer: Json, group_id: str, missing: str, others: list[str]) -> None:
    if others:
        answer["other_groups"] = others
        answer["warnings"].append(
            f"The group {group_id!r} holds no {missing}, unlike {', '.join(map(repr, others))}. "
            "If group_id was changed, search that group or change it back."
        )
