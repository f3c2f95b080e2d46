"""An episode on its way through lean extraction."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from uuid import uuid4

from gateway.common.hashes import digest
from gateway.graph.derived import NewEpisode
from gateway.graphiti_service.extraction.cache import Cache, Use
from gateway.graphiti_service.extraction.notes import Note
from gateway.graphiti_service.messages import Episode
from gateway.knowledge.drafts import Draft, draft
from gateway.knowledge.edits import Version
from gateway.knowledge.note_graphs import NoteGraph
from gateway.knowledge.statements import Name, Reading, Statement


@dataclass(frozen=True, eq=False)
class Arrival:
    episode: Episode
    whole: Note
    draft: Draft
    graphs: Sequence[NoteGraph] = field(default=())
    """What the model has found in `to_read`."""

    @classmethod
    def of(cls, episode: Episode, earlier: Sequence[Version], cache: Cache) -> "Arrival":
        # The date is the writer's own, which in UTC may be the day before.
        whole = Note(episode.reference_time.date().isoformat(), episode.content)
        drafted = draft(
            str(uuid4()),
            episode.group,
            episode.content,
            earlier,
            episode.edited.astimezone(UTC) if earlier and episode.edited else episode.moment,
            dates=None if earlier else cache.dates(whole.key),
            read_again=bool(episode.refresh),
        )
        return cls(episode, whole, drafted)

    @property
    def uuid(self) -> str:
        return self.draft.uuid

    @cached_property
    def to_read(self) -> Note | None:
        drafted = self.draft
        if not (dates := [drafted.dates[sentence.key] for sentence in drafted.unread]):
            return None
        if drafted.is_all_unread and not (drafted.earlier and min(dates) > self.episode.moment):
            return self.whole
        zone = (self.episode.edited or self.episode.reference_time).tzinfo
        return Note(
            max(dates).astimezone(zone).date().isoformat(), drafted.excerpt, drafted.context
        )

    @property
    def uses(self) -> list[Use]:
        episode = self.episode
        holder = " ".join(episode.part or [digest(episode.group, episode.name, episode.content)])
        owners = [owner for owner in (self.uuid, episode.import_key) if owner]
        notes = {self.whole, self.to_read or self.whole}
        return [Use(note.key, owners, holder, episode.refresh) for note in notes]

    @cached_property
    def reading(self) -> Reading | None:
        return self.draft.reading(self.graphs)

    @property
    def is_degraded(self) -> bool:
        return bool(self.reading and self.reading.degraded)

    @property
    def would_lose_all(self) -> bool:
        """Whether nothing would take the place of what an earlier version has said."""
        is_empty = not any(statement.claim for statement in self.statements)
        return self.is_degraded and is_empty and bool(self.draft.superseded)

    @cached_property
    def statements(self) -> list[Statement]:
        return list({s.id: s for s in (*self.draft.carried, *self._new)}.values())

    @property
    def unjudged(self) -> list[Statement]:
        """Those to compare with the graph."""
        return self.statements if self.draft.unjudged_since else self._new

    @cached_property
    def names(self) -> list[Name]:
        return list(dict.fromkeys(name for s in self.unjudged for name in s.ends))

    @property
    def texts(self) -> list[str]:
        """Those to embed."""
        return [
            *(name.text for name in self.names),
            *(s.sentence for s in self.unjudged if s.claim),
        ]

    def compared_until(self, said: Name | Statement) -> datetime | None:
        """When it fell dormant, if it is taken over from a note that has returned."""
        return self.draft.unjudged_since if said in self._carried else None

    def supersedes(self, claim: str, episodes: Collection[str]) -> bool:
        """Whether that fact will go with the episodes that this one replaces."""
        replaced = {version.uuid for version in self.draft.earlier}
        return claim in self.draft.superseded and replaced.issuperset(episodes)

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

    @cached_property
    def _new(self) -> list[Statement]:
        return self.draft.statements(self.graphs, self.episode.moment)

    @cached_property
    def _carried(self) -> set[Name | Statement]:
        return {said for s in self.draft.carried for said in (s, *s.ends)}
