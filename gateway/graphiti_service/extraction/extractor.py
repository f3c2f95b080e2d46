"""Gets the graph of each note: from the cache, or else from the model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from gateway.failure import Cause, Failure, Kind
from gateway.graphiti_service.extraction.cache import Cache, Origin, Pieces
from gateway.graphiti_service.extraction.model import Model
from gateway.graphiti_service.extraction.notes import Note, Span
from gateway.graphiti_service.extraction.pack_size import PackSize
from gateway.graphiti_service.extraction.packs import Packs
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS, REMINDER, Json
from gateway.knowledge.answers import read_notes
from gateway.knowledge.note_graphs import NoteGraph
from gateway.knowledge.sentences import is_prose

# Models lose accuracy when one prompt holds very many items.
MAX_NOTES_IN_A_PACK = 20
LEAST_PACK_CHARS = 1500
_NOTHING_OF_USE = NoteGraph(entities=[], facts=[], is_grounded=True, is_degraded=True)


class Extractor:
    def __init__(self, model: Model, cache: Cache, pack_chars: int) -> None:
        self._model = model
        self._cache = cache
        self._packs = Packs[Span](PackSize(pack_chars, LEAST_PACK_CHARS), MAX_NOTES_IN_A_PACK)
        self._times_ignored: Counter[str] = Counter()

    async def extract(self, notes: Sequence[Note]) -> dict[str, list[NoteGraph] | Failure]:
        """By each note's key: one graph for each piece that it was read in, which is mostly one."""
        distinct = {note.key: note for note in notes}
        pieces = {key: self._cache.pieces(key) for key in distinct}
        missing = [span for key in distinct for span in distinct[key].spans_outside(pieces[key])]
        failures = await self._packs.ask(missing, partial(self._send, pieces))
        return {key: _outcome(found, failures.get(key)) for key, found in pieces.items()}

    async def _send(
        self, pieces: dict[str, Pieces], pack: list[Span]
    ) -> tuple[list[Span], float | None]:
        answered, load = await self._ask(pack)
        if not answered and len(pack) == 1:
            answered, load = await self._ask(pack)
        if not answered:
            raise Failure(Kind.BAD_OUTPUT, "The model's answer leaves the note out.")
        for span, graph in answered.items():
            pieces[span.note][span.start, span.end] = graph
            del self._times_ignored[span.note]
        return [span for span in pack if span not in answered], load

    async def _ask(self, pack: list[Span]) -> tuple[dict[Span, NoteGraph], float | None]:
        spans = {str(number): span for number, span in enumerate(pack, start=1)}
        given = {"notes": [_as_input(number, span) for number, span in spans.items()]}
        prompt = NOTE_GRAPHS
        # The same request would get the same answer, from the gateway's journal.
        if times := max(self._times_ignored[span.note] for span in pack):
            prompt = replace(prompt, instructions=prompt.instructions + REMINDER.format(times))
        answer = await self._model.ask(prompt, given)
        graphs = read_notes(given, answer.json).graphs
        answered = {span: _assessed(graphs[n], span) for n, span in spans.items() if n in graphs}
        if not answered:
            self._times_ignored.update(span.note for span in pack)
        useful = {span: graph for span, graph in answered.items() if not graph.is_degraded}
        self._cache.store_pieces(useful, Origin(prompt.label, answer.model))
        return answered, answer.load


def _as_input(number: str, span: Span) -> Json:
    note = {"id": number, "date": span.whole.date, "text": span.text}
    return note | {"context": span.context} if span.context else note


def _assessed(graph: NoteGraph, span: Span) -> NoteGraph:
    is_degraded = not graph.facts and is_prose(span.text)
    return graph.model_copy(update={"is_degraded": is_degraded})


def _outcome(found: Pieces, failure: Failure | None) -> list[NoteGraph] | Failure:
    """A note that only gets useless answers lands as degraded, rather than being paid for again."""
    if failure and failure.cause is not Cause.USELESS:
        return failure
    return [found[place] for place in sorted(found)] + ([_NOTHING_OF_USE] if failure else [])
