"""Gets the graph of each note: from the cache, or else from the model, if need be in pieces."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from gateway.common.json_values import Json
from gateway.failure import Cause, Failure, Kind
from gateway.graphiti_service.extraction.cache import Cache, Origin
from gateway.graphiti_service.extraction.packs import Packs, PackSize
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS
from gateway.graphiti_service.openai_client import Model
from gateway.knowledge.answers import NoteGraph, read_notes
from shared.keys import digest
from shared.markdown import blocks_of, is_prose, write
from shared.markdown.sentences import LONGEST_FRAGMENT, SENTENCE_END

# Models lose accuracy when one prompt holds very many items.
MAX_NOTES_IN_A_PACK = 20
LEAST_PACK_CHARS = 1500
_NOTHING_OF_USE = NoteGraph(entities=[], facts=[], is_grounded=True, is_degraded=True)
MIN_PIECE_CHARS = 200
HEAD_CHARS = 300
_BETWEEN_SENTENCES = re.compile(rf"\n+|{SENTENCE_END.pattern}\s*", re.MULTILINE)
# The best first, each with how far before the wanted place it may be. Half a sentence loses a fact.
_BOUNDARIES = (
    (re.compile(r"\n(?=#)"), 0),
    (re.compile(r"\n\n"), 0),
    (re.compile(r"\n"), 0),
    (_BETWEEN_SENTENCES, LONGEST_FRAGMENT),
    (re.compile(" "), 0),
)
_Range = tuple[int, int]


@dataclass(frozen=True)
class Note:
    """An episode's text and its day, which is all that the model gets of it."""

    date: str
    text: str
    context: str = ""
    """What stands around the text, if that is an excerpt."""

    @cached_property
    def key(self) -> str:
        return digest(self.date, self.text, *filter(None, [self.context]))

    def spans_outside(self, covered: Iterable[_Range]) -> list["Span"]:
        spans, position = [], 0
        for start, end in [*sorted(covered), (len(self.text), len(self.text))]:
            if start > position:
                spans.append(Span(self, position, start))
            position = max(position, end)
        return spans


@dataclass(frozen=True)
class Span:
    whole: Note
    start: int
    end: int

    @property
    def note(self) -> str:
        return self.whole.key

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def text(self) -> str:
        return self.whole.text[self.start : self.end]

    @property
    def context(self) -> str:
        """A later piece needs what the note is about, who speaks, and what it stands under."""
        if self.whole.context or not self.start:
            return self.whole.context
        blocks = blocks_of(self.whole.text)
        under = next((block.under for block in blocks if block.end > self.start), ())
        head = self.whole.text[: min(self.start, HEAD_CHARS)]
        whole_lines = head.rpartition("\n")[0]
        return f"{whole_lines or head}\n\n{write(under)}".strip()

    def as_input(self, number: str) -> Json:
        note = {"id": number, "date": self.whole.date, "text": self.text}
        return note | {"context": self.context} if self.context else note

    def cut(self, size: int) -> list["Span"]:
        size = max(size, MIN_PIECE_CHARS)
        pieces, rest = [], self
        while rest.size > size:
            even = rest.size / math.ceil(rest.size / size)
            earliest, latest = int(even * 0.8), min(size, int(even * 1.2))
            end = rest.start + _boundary(replace(rest, end=rest.start + latest).text, earliest)
            pieces.append(replace(rest, end=end))
            rest = replace(rest, start=end)
        return [*pieces, rest]


def _boundary(text: str, earliest: int) -> int:
    for boundary, leeway in _BOUNDARIES:
        if found := list(boundary.finditer(text, max(earliest - leeway, 0))):
            return found[-1].end()
    return len(text)


class Extractor:
    def __init__(self, model: Model, cache: Cache, pack_chars: int) -> None:
        self._model = model
        self._cache = cache
        self._packs = Packs[Span](PackSize(pack_chars, LEAST_PACK_CHARS, MAX_NOTES_IN_A_PACK))

    async def extract(self, notes: Sequence[Note]) -> dict[Note, list[NoteGraph] | Failure]:
        """One graph for each piece that a note was read in, which is mostly one."""
        pieces = {note: self._cache.pieces(note.key) for note in notes}
        missing = [span for note in pieces for span in note.spans_outside(pieces[note])]
        failures = await self._packs.ask(missing, partial(self._send, pieces))
        return {note: _outcome(found, failures.get(note.key)) for note, found in pieces.items()}

    async def _send(
        self, pieces: dict[Note, dict[_Range, NoteGraph]], pack: list[Span]
    ) -> tuple[list[Span], float | None]:
        spans = {str(number): span for number, span in enumerate(pack, start=1)}
        given = {"notes": [span.as_input(number) for number, span in spans.items()]}
        for _ in range(2 if len(pack) == 1 else 1):  # a pack that fails is split instead
            answer = await self._model.ask(NOTE_GRAPHS, given)
            if graphs := read_notes(given, answer.json).graphs:
                break
        else:
            raise Failure(Kind.BAD_OUTPUT, "The model's answer leaves the note out.")
        answered = {}
        for number, graph in graphs.items():
            span = spans.pop(number)
            is_degraded = not graph.facts and is_prose(span.text)
            graph = graph.model_copy(update={"is_degraded": is_degraded})
            pieces[span.whole][span.start, span.end] = graph
            answered[span.note, span.start, span.end] = graph
        self._packs.note_answerer(answer.provider, answer.model)
        self._cache.store_pieces(answered, Origin(NOTE_GRAPHS.label, answer.model))
        return list(spans.values()), answer.load


def _outcome(found: dict[_Range, NoteGraph], failure: Failure | None) -> list[NoteGraph] | Failure:
    """A note that only gets useless answers lands as degraded, rather than being paid for again."""
    if failure and failure.cause is not Cause.USELESS:
        return failure
    return [found[place] for place in sorted(found)] + ([_NOTHING_OF_USE] if failure else [])
