"""Gets the graph of each note: from the cache, or else from the model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from gateway.failure import Failure, Kind
from gateway.graphiti_service.extraction.cache import Cache, Pieces
from gateway.graphiti_service.extraction.model import Model
from gateway.graphiti_service.extraction.note_graphs import NoteGraph, read_note_graphs
from gateway.graphiti_service.extraction.notes import Note, Span
from gateway.graphiti_service.extraction.pack_size import PackSize
from gateway.graphiti_service.extraction.packs import Packs
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS, REMINDER

# Models lose accuracy when one prompt holds very many items.
MAX_NOTES_IN_A_PACK = 20
LEAST_PACK_CHARS = 1500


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
        return {
            key: failures.get(key) or [found[place] for place in sorted(found)]
            for key, found in pieces.items()
        }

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
        self._cache.store_pieces(answered)
        return [span for span in pack if span not in answered], load

    async def _ask(self, pack: list[Span]) -> tuple[dict[Span, NoteGraph], float | None]:
        spans = {str(number): span for number, span in enumerate(pack, start=1)}
        notes = [{"id": n, "date": s.whole.date, "text": s.text} for n, s in spans.items()]
        prompt = NOTE_GRAPHS
        # The same request would get the same answer, from the gateway's journal.
        if times := max(self._times_ignored[span.note] for span in pack):
            prompt = replace(prompt, instructions=prompt.instructions + REMINDER.format(times))
        answer, load = await self._model.ask(prompt, {"notes": notes})
        graphs = read_note_graphs(answer)
        answered = {span: graphs[number] for number, span in spans.items() if number in graphs}
        if not answered:
            self._times_ignored.update(span.note for span in pack)
        return answered, load
