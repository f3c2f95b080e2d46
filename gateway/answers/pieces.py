"""Pieces of evidence, which are facts and blocks in a note's own words, and which of them fit."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from operator import mul
from statistics import fmean
from typing import NamedTuple

from gateway.common.json_values import Json
from gateway.documents.locators import second_in_chunk, url_of
from gateway.search.lucene import rarity
from gateway.search.meaning import Meaning
from gateway.search.origins import identity, place
from gateway.search.passages import markdown_of
from gateway.search.superseded import wording
from gateway.search.terms import Matcher
from shared.markdown import Block, Kind, blocks_of

# A block scores as its passage does and as its words do, each from 0 to 1, plus these bonuses.
_WORTH_OF_THE_BLOCK_BEFORE = 0.3  # an answer follows its question, and a command its description
_WORTH_OF_A_NEARER_WINDOW = 4
_WORTH_OF_SUBSTANCE = 0.5  # a short paragraph is mostly small talk, unlike a short item or row
_SUBSTANTIAL_CHARS = 250
_EXCERPT_CHARS = 150
_SPEAKER_CHARS = 30
FACT_SHARE = 0.6
CHARS_FOR_A_WHOLE_BLOCK = 2000
_LEAST_ROOM = 60  # what fits into less is rarely worth reading


class Remark(NamedTuple):
    text: str
    note: Json | None = None  # that says so
    is_outdated: bool = False


@dataclass(frozen=True, eq=False)
class Piece:
    note: Json
    text: str
    quote: str  # the words of the note that it stands for
    remarks: Sequence[Remark] = ()
    under: str = ""  # the headings, parent items and table head
    position: tuple[int, ...] = ()  # of a block: its passage or task, and its offset in that
    is_a_property: bool = False
    is_outdated: bool = False
    excerpt: "Callable[[], Piece] | None" = None  # of a long block: its best sentence

    @cached_property
    def wording(self) -> str:
        return wording(self.quote)

    def covers(self, other: "Piece") -> bool:
        """A block covers its excerpt and the facts that quote it."""
        is_in_it = self.position and other.position in ((), self.position)
        return other is self or bool(is_in_it and other.wording in self.wording)

    def with_remarks(self, *, name_notes: bool = False) -> str:
        remarks = (
            f"({text} In {note['path']})" if name_notes and note and note["path"] else f"({text})"
            for text, note, _ in self.remarks
        )
        return " ".join([self.text, *remarks])


def choose(
    facts: list[Piece], blocks: list[Piece], chars: int, size: Callable[[list[Piece]], int]
) -> list[list[Piece]]:
    """By note, the best first. Each place is there once: as a block, or as the facts that quote it.

    A fact says much in few words, so breadth comes first. Whole blocks take what room is left.
    `size` says how many characters the pieces of one note take.
    """
    chosen: dict[object, list[Piece]] = {}
    sizes: dict[object, int] = {}

    def add(piece: Piece, room: float = chars, *, may_replace: bool = True) -> None:
        key = identity(piece.note)
        own = chosen.get(key, [])
        kept = [other for other in own if not piece.covers(other)]
        if any(other.covers(piece) for other in own) or not (may_replace or kept == own):
            return
        together = sorted([*kept, piece], key=lambda one: one.position)
        if sum(sizes.values()) - sizes.get(key, 0) + (needed := size(together)) <= room:
            chosen[key], sizes[key] = together, needed

    for fact in facts:
        add(fact, FACT_SHARE * chars)
    for block in blocks[: max(chars // CHARS_FOR_A_WHOLE_BLOCK, 1)]:
        add(block)
    for block in blocks:
        if chars - sum(sizes.values()) > _LEAST_ROOM:
            add(block.excerpt() if block.excerpt else block, may_replace=False)
    for piece in (*facts, *blocks):
        add(piece)
    return list(chosen.values())


def fact_pieces(fact: Json) -> Iterator[Piece]:
    """One for each of its notes."""
    sentence = " ".join(fact["fact"].split())
    for note in fact["notes"] or [_BY_HAND]:
        is_dated_by_its_note = fact["period"] == f"since {note['date']}"
        remarks = [] if is_dated_by_its_note or not fact["period"] else [_remark(fact)]
        quote = " ".join((note["quote"] or sentence).split())
        yield Piece(note, sentence, quote, remarks, is_outdated=fact["status"] == "outdated")


_BY_HAND = dict.fromkeys(("path", "title", "url", "source", "date", "quote", "group_id")) | {
    "name": "Added to the graph by hand",
    "episode_uuid": "",
}


def _remark(fact: Json, about: str = "") -> Remark:
    if not (later := fact.get("replaced_by")):
        return Remark(about + fact["period"])
    text = " ".join(f"{about}{fact['period']}; now: {later['fact']}".split())
    return Remark(text, next(iter(later["notes"]), None), later["status"] == "outdated")


def block_pieces(
    rows: Sequence[Json], matcher: Matcher, meaning: Meaning | None, superseded: Sequence[Json]
) -> list[Piece]:
    """Best first. A row is a passage with its `score`."""
    blocks = {row["id"]: _blocks(row["chunk"]) for row in rows}
    terms = {
        row["id"]: [matcher.terms_in(f"{_under(row, b)} {b.text}") for b in blocks[row["id"]]]
        for row in rows
    }
    every = [own for of_a_passage in terms.values() for own in of_a_passage]
    weights = {t: rarity(n, len(every)) for t, n in Counter(chain(*every)).items()}

    def weight(own: Iterable[str]) -> float:
        return math.fsum(weights.get(term, 0) for term in own)

    most = max(map(weight, every), default=0) or 1
    best = max((row["score"] for row in rows), default=0) or 1

    def excerpt(row: Json, block: Block) -> Piece:
        def worth(text: str) -> float:
            return weight(matcher.terms_in(text)) / most + _substance(len(text))

        sentences = (sentence.text for sentence in block.sentences)
        return _quoted(row, block, max(sentences, key=worth), superseded)

    scores = {}
    for row in rows:
        own, before = blocks[row["id"]], 0.0
        bonuses = _window_bonuses(row["chunk"], meaning)
        for block, its_terms in zip(own, terms[row["id"]], strict=True):
            piece = _quoted(row, block, block.text, superseded)
            if len(block.text) > _EXCERPT_CHARS and block.kind is not Kind.CODE:
                piece = replace(piece, excerpt=partial(excerpt, row, block))
            window = (block.start + block.end) * len(bonuses) // (2 * own[-1].end)
            scores[piece] = (
                row["score"] / best
                + (weight(its_terms) + _WORTH_OF_THE_BLOCK_BEFORE * before) / most
                + _WORTH_OF_A_NEARER_WINDOW * bonuses[window]
                + _substance(len(block.text) if block.kind is Kind.PARAGRAPH else math.inf)
            )
            before = weight(its_terms)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _substance(chars: float) -> float:
    return _WORTH_OF_SUBSTANCE * min(chars / _SUBSTANTIAL_CHARS, 1)


def _blocks(chunk: Json) -> list[Block]:
    return [block for block in blocks_of(markdown_of(chunk)) if block.says_something]


def _under(row: Json, block: Block) -> str:
    if block.is_footnote:  # it belongs to its mark, and not to the heading that happens to be last
        return "Footnote"
    above = dict.fromkeys([row["chunk"]["heading"], *(parent.text for parent in block.under)])
    return " ".join(" > ".join(t for t in above if t and t != row["note"]["title"]).split())


def _window_bonuses(chunk: Json, meaning: Meaning | None) -> list[float]:
    """By how much each stretch of a passage is nearer to the question than their average."""
    if not (meaning and chunk["windows"] and chunk["embedder"] == meaning.embedder):
        return [0]
    numbers, size = array("b", chunk["windows"]), len(meaning.vector)
    windows = (numbers[start : start + size] for start in range(0, len(numbers), size))
    cosines = [sum(map(mul, window, meaning.vector)) / math.hypot(*window) for window in windows]
    return [cosine - fmean(cosines) for cosine in cosines]


def _quoted(row: Json, block: Block, words: str, superseded: Sequence[Json]) -> Piece:
    """`words` is the block or one of its sentences. A leading "Name: " stays, as the speaker."""
    note, chunk = row["note"], row["chunk"]
    before, _, after = block.text.partition(words)
    speaker, colon, _ = before[:_SPEAKER_CHARS].partition(": ")
    opening = f"{speaker}: " if colon else ""
    text = f'"{opening}{"… " * (before != opening)}{words}{" …" * bool(after)}"'
    second = None if chunk["second"] is None else second_in_chunk(words, chunk) or chunk["second"]
    url = url_of(note, chunk["heading"], second, chunk["page"])
    remarks = [
        _remark(fact, "" if fact["quote"] == words else f"{fact['fact']} That is ")
        for fact in superseded
        if fact["note"]["path"] == note["relative_path"]
        and fact["note"]["group_id"] == note["group_id"]
        and wording(fact["quote"]) in wording(words)
    ]
    return Piece(
        place(note) | {"url": url, "local": note["local"]},
        text,
        words,
        remarks,
        _under(row, block),
        (chunk["chunk_index"], chunk.get("task_number", 0), block.start),
        is_a_property=bool(chunk["is_properties"]),
    )
