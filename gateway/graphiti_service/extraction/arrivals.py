"""An episode on its way through lean extraction."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from uuid import uuid4

from gateway.graph.derived import NewEpisode
from gateway.graphiti_service.episode import Episode
from gateway.graphiti_service.extraction.cache import Place, Use
from gateway.graphiti_service.extraction.extractor import Note
from gateway.knowledge.answers import NoteGraph
from gateway.knowledge.grounding import as_note_graph, is_relative, statements_in
from gateway.knowledge.partition import grouped
from gateway.knowledge.sentences import TITLE, OfNote, Sentence, sentences_of
from gateway.knowledge.statements import Name, Reading, Statement
from shared.keys import digest


@dataclass(frozen=True, eq=False)
class Arrival:
    episode: Episode
    uuid: str = field(default_factory=lambda: str(uuid4()))
    graphs: Sequence[NoteGraph] = ()
    """What the model has found in `whole`."""
    redated: Mapping[Note, Sequence[NoteGraph]] = field(default_factory=dict)
    """What it has found in each of the `misdated` excerpts."""

    @cached_property
    def of_note(self) -> OfNote:
        """An episode that another program has posted belongs to no note, so the key is empty."""
        return self.episode.note or OfNote("", sentences_of(self.episode.content), [])

    @cached_property
    def whole(self) -> Note:
        """Its day is that of the newest sentence, as the writer counts days."""
        written = max((s.since for s in self.body if s.since), default=self.episode.reference_time)
        return Note(written.date().isoformat(), self.episode.content)

    @property
    def body(self) -> list[Sentence]:
        return [sentence for sentence in self.of_note.sentences if sentence.key != TITLE]

    @cached_property
    def misdated(self) -> dict[Note, list[Sentence]]:
        """Older sentences whose "yesterday" was counted from the wrong day, each with its own."""
        keys = {s.rests_on[-1] for s in self._read_whole if s.rests_on and is_relative(s)}
        relative = (s for s in self.of_note.sentences if s.key in keys)
        days = {s: s.since.date().isoformat() for s in relative if s.since}
        return {
            Note(days[own[0]], "\n\n".join(s.text for s in own), self.episode.content): own
            for own in grouped(days, days.get)
            if days[own[0]] != self.whole.date
        }

    @cached_property
    def sections(self) -> dict[str, str]:
        """What the cache knows each section of a note by, with the section's own key."""
        return {
            digest(key, own[0].section, *sorted({s.block for s in own})): own[0].section
            for own in grouped(self.body, lambda sentence: sentence.section)
            if (key := self.of_note.key)
        }

    def graphs_of_sections(self) -> dict[Place, NoteGraph]:
        """For the cache, so that a graph is rebuilt for free however the note was edited."""
        if not self.reading or self.reading.degraded:
            return {}
        return {
            (key, 0, 0): as_note_graph(s for s in self.statements if s.section == section)
            for key, section in self.sections.items()
        }

    def uses(self, notes: Iterable[Note]) -> list[Use]:
        """For the cache: that this episode needs the answers about `notes` and its sections."""
        episode, key, refresh = self.episode, self.of_note.key, self.of_note.refresh
        holder = " ".join(episode.part or [digest(episode.group, episode.name, episode.content)])
        owners = [owner for owner in (self.uuid, episode.import_key) if owner]
        return [
            *(Use(note.key, owners, holder, refresh) for note in notes),
            *(Use(k, [self.uuid, key], f"{key} {s}", refresh) for k, s in self.sections.items()),
        ]

    @cached_property
    def reading(self) -> Reading | None:
        if not all(graph.is_grounded for graph in self.graphs):
            return None
        return Reading(
            kept=sum(bool(statement.claim) for statement in self.statements),
            dropped=sum(graph.dropped for graph in self.graphs),
            degraded=any(graph.is_degraded for graph in self.graphs),
        )

    @property
    def would_lose_all(self) -> bool:
        """Whether nothing would take the place of what an earlier version has said."""
        reading = self.reading
        return bool(reading and reading.degraded and not reading.kept and self.of_note.earlier)

    @cached_property
    def statements(self) -> list[Statement]:
        again = [
            statement
            for note, graphs in self.redated.items()
            for statement in self._statements_in(graphs, self.misdated[note])
            if statement.claim
        ]
        replaced = {statement.rests_on[-1:] for statement in again}
        rest = (s for s in self._read_whole if not (s.claim and s.rests_on[-1:] in replaced))
        return [*rest, *again]

    @cached_property
    def _read_whole(self) -> list[Statement]:
        return self._statements_in(self.graphs, self.of_note.sentences)

    def _statements_in(
        self, graphs: Iterable[NoteGraph], sentences: Sequence[Sentence]
    ) -> list[Statement]:
        episode = self.episode
        blank = Statement("", self.uuid, episode.reference_time, Name(episode.group, ""))
        found = (s for g in graphs for s in statements_in(g, blank, sentences, episode.content))
        return list({statement.id: statement for statement in found}.values())

    @cached_property
    def names(self) -> list[Name]:
        return list(dict.fromkeys(name for s in self.statements for name in s.ends))

    @property
    def texts(self) -> list[str]:
        """The names and facts that need a vector."""
        sentences = (statement.sentence for statement in self.statements if statement.claim)
        return [*(name.text for name in self.names), *sentences]

    def as_stored(self, created_at: datetime) -> NewEpisode:
        episode = self.episode
        return NewEpisode(
            uuid=self.uuid,
            name=episode.name,
            group_id=episode.group,
            source_description=episode.source_description,
            content=episode.content,
            valid_at=episode.moment,
            created_at=created_at,
        )
