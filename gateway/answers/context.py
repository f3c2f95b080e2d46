"""The one place that gathers evidence for a question: for agents, and for `ask`."""

import asyncio
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple, TypeVar

from pydantic import Field

from gateway.answers.pieces import Piece, block_pieces, choose, fact_pieces
from gateway.common.json_values import Json
from gateway.graph.connection import Graph
from gateway.graph.passages import Hit
from gateway.search.capacity import Capacity
from gateway.search.origins import identity
from gateway.search.passages import PassageSearch
from gateway.search.questions import Search
from gateway.search.searcher import Found, Searcher
from gateway.search.shown import facts_by_uuid
from gateway.search.superseded import replaced, superseded
from shared.sources import Source

Item = TypeVar("Item")

# More are read than can be shown, since some turn out to be the same place.
_CHARS_FOR_A_FACT, _CHARS_FOR_A_PASSAGE, _LEAST_READ = 120, 300, 5
_WORTH_OF_ONE_MORE = 0.95  # each further hit of one note counts less, so that many appear
_NOTHING = "Nothing found. Try other words, or fewer filters."
_LEFT_OUT = (
    "[Left out: {facts:,} facts, all or part of {passages:,} passages. Raise chars for more.]"
)
_LEFT_OUT_CHARS = len(_LEFT_OUT.format(facts=10**5, passages=10**5))


class ContextQuestion(Search):
    chars: int = Field(default=6000, ge=200, le=100_000)
    limit: int = Field(default=100, ge=1, le=100)


class Candidates(NamedTuple):
    facts: list[Piece]
    blocks: list[Piece]
    unread: Counter[str]  # the facts and passages that rank too low to be looked at
    problems: Json  # the search's `warnings` and `errors`

    def rank(self, piece: Piece) -> int:
        """Its best place among the facts or the blocks."""
        places = (
            place
            for place, other in chain(enumerate(self.facts), enumerate(self.blocks))
            if piece.covers(other) or other.covers(piece)
            if identity(other.note) == identity(piece.note)
        )
        return min(places, default=len(self.blocks))

    def left_out(self, chosen: Iterable[Sequence[Piece]]) -> Json:
        shown = {identity(own[0].note): own for own in chosen}

        def is_missing(piece: Piece) -> bool:
            return not any(other.covers(piece) for other in shown.get(identity(piece.note), ()))

        cut = {(identity(b.note), b.position[:-1]) for b in filter(is_missing, self.blocks)}
        return {
            "facts": self.unread["facts"] + sum(map(is_missing, self.facts)),
            "passages": self.unread["passages"] + len(cut),
        }


class Context:
    def __init__(self, graph: Graph, searcher: Searcher, capacity: Capacity) -> None:
        self._query = graph.query
        self._searcher = searcher
        self._capacity = capacity

    async def context(self, question: ContextQuestion) -> Json:
        found = await self.candidates(question, question.chars)
        chosen = choose(found.facts, found.blocks, question.chars - _LEFT_OUT_CHARS, _size)
        left_out = found.left_out(chosen)
        rest = [_LEFT_OUT.format(**left_out)] if any(left_out.values()) else []
        for linked in (True, False):  # a link is worth less than any evidence
            sources = (_source_lines(n, own, linked=linked) for n, own in enumerate(chosen, 1))
            if len(text := "\n".join(chain(*sources, rest))) <= question.chars:
                break
        return {
            "text": text or _NOTHING,
            "sources": [source(n, own[0]) for n, own in enumerate(chosen, 1)],
            "left_out": left_out,
            **found.problems,
        }

    async def candidates(
        self, search: Search, chars: int, preferred: Container[str] | None = None
    ) -> Candidates:
        """Enough to fill `chars`, the best of each kind first.

        With `preferred` (keys of documents), hits from other notes count only among the very best.
        """
        async with self._capacity.slot():
            found = await self._searcher.find(search)
            ranked = found.facts[search.offset :]
            read = ranked[: min(max(chars // _CHARS_FOR_A_FACT, _LEAST_READ), search.limit)]
            hits = _spread((hit, hit.note, hit.score) for hit in found.hits)
            if search.q and (search.task or search.properties):  # a list, which the words order
                matching = {hit.id for hit in hits}
                hits += [h for h in await found.passages.listed() if h.id not in matching]
            hits = hits[search.offset :]
            if preferred is not None:
                hits[_LEAST_READ:] = [hit for hit in hits[_LEAST_READ:] if hit.note in preferred]
            facts, rows = await asyncio.gather(
                self._facts(search, found, {one.fact.uuid: one.score for one in read}),
                _read(found.passages, hits[: search.limit], chars),
            )
            notes = [row["note"] for row in rows]
            ended = await superseded(self._query, search.filters, found.moment, notes, history=True)
        blocks = block_pieces(rows, found.passages.matcher, found.passages.meaning, ended)
        unread = Counter(facts=len(ranked) - len(read), passages=len(hits) - len(rows))
        problems = {"warnings": found.passages.warnings, "errors": found.errors}
        return Candidates(facts, blocks, unread, problems)

    async def _facts(self, search: Search, found: Found, scores: dict[str, float]) -> list[Piece]:
        facts = await facts_by_uuid(self._query, list(scores), search.filters, found.moment)
        ended = [uuid for uuid, fact in facts.items() if fact["ended_by"]]
        with_successors = await replaced(self._query, ended, search.group_id, found.moment)
        for uuid, fact in with_successors.items():
            facts[uuid] = fact | {"notes": facts[uuid]["notes"]}  # those that pass the filters
        return _spread(
            (piece, identity(piece.note), scores[uuid] * _WORTH_OF_ONE_MORE ** (2 * repeated))
            for uuid, fact in facts.items()
            for repeated, piece in enumerate(fact_pieces(fact))
        )


async def _read(passages: PassageSearch, hits: list[Hit], chars: int) -> list[Json]:
    """Short ones, such as tasks, do not fill the room, so then all are read."""
    first = max(chars // _CHARS_FOR_A_PASSAGE, _LEAST_READ)
    rows = await passages.read(hits[:first], with_windows=True)
    if hits[first:] and sum(len(row["chunk"]["text"]) for row in rows) < 2 * chars:
        rows += await passages.read(hits[first:], with_windows=True)
    return rows


def source(number: int | None, piece: Piece) -> Json:
    shown = {name: piece.note[name] for name in ("title", "date", "source", "group_id", "url")}
    return {
        "n": number,
        "relative_path": piece.note["path"],
        **shown,
        "local": piece.note.get("local"),
    }


def _source_lines(number: int, pieces: Sequence[Piece], *, linked: bool = False) -> Iterator[str]:
    """Only these begin with a number in brackets, since a note's further lines are indented."""
    note = pieces[0].note
    is_a_video = note["source"] == Source.YOUTUBE  # its path does not say which
    names = ("title", "date", "url") if is_a_video else ("date", "url") if linked else ("date",)
    local = "local" if note.get("local") else None
    about = " | ".join(filter(None, (note["path"] or note["name"], local, *map(note.get, names))))
    yield f"[{number}] {' '.join(about.split())}"
    for under, alike in groupby(pieces, lambda piece: piece.under):
        if under:
            yield f"Under {under}:"
        for piece in alike:
            yield "\n  ".join(f"- {piece.with_remarks(name_notes=True)}".splitlines())


def _size(pieces: Sequence[Piece]) -> int:
    return sum(len(line) + 1 for line in _source_lines(999, pieces))


def _spread(scored: Iterable[tuple[Item, object, float]]) -> list[Item]:
    """Best first, given each with its note and its score."""
    taken = Counter[object]()
    worths = []
    for item, note, score in sorted(scored, key=lambda one: -one[2]):
        worths.append((item, score * _WORTH_OF_ONE_MORE ** taken[note]))
        taken[note] += 1
    return [item for item, _ in sorted(worths, key=lambda one: -one[1])]
