"""Statements for what was written without them: by release 0.2, or by Graphiti's pipeline.

They have no quotes, and say what the graph says, so that deriving them changes nothing.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter

from gateway.common.hashes import digest
from gateway.knowledge.statements import Name, Outcome, Statement, Verdict, claim_key


@dataclass(frozen=True)
class Edge:
    """A fact as the graph has it."""

    element_id: str
    uuid: str
    source: str
    target: str
    relation: str
    sentence: str
    episodes: tuple[str, ...]
    valid_at: datetime | None
    invalid_at: datetime | None
    created_at: datetime | None
    expired_at: datetime | None
    contradicted_by: tuple[str, ...] | None
    outdated: bool
    dormant: bool
    derived_ends: tuple[datetime, ...] = ()
    """The ends that its statements were last derived with."""

    @property
    def has_a_foreign_end(self) -> bool:
        return self.invalid_at is not None and self.invalid_at not in self.derived_ends

    def is_fixed_like(self, other: "Edge") -> bool:
        """Whether it can become the other in place."""
        fixed = attrgetter("source", "target", "relation", "sentence", "dormant")
        return bool(fixed(self) == fixed(other))

    def differs_in_state_from(self, other: "Edge") -> bool:
        state = attrgetter("episodes", "valid_at", "invalid_at", "contradicted_by", "outdated")
        return bool(state(self) != state(other))


@dataclass(frozen=True)
class CitedEdge:
    """What else the graph knows of a fact that an episode without statements has."""

    edge: Edge
    end_names: tuple[str, str]
    starts_with_an_episode: bool
    stated_invalid_at: datetime | None
    end_stated_by: str | None

    @property
    def place(self) -> tuple[str, str | None]:
        """Its uuid, and its end if the statements account for that."""
        end = self.stated_invalid_at
        is_stated = end == self.edge.invalid_at and not self.edge.contradicted_by
        return self.edge.uuid, end.isoformat() if end and is_stated else None


@dataclass(frozen=True)
class Mention:
    entity: str
    name: str
    summary: str
    wordings: Mapping[str, str]
    """This episode's own sentence for each fact, by uuid. Only 0.2 kept them."""


@dataclass(frozen=True)
class PlainEpisode:
    uuid: str
    group: str
    valid_at: datetime
    mentions: Sequence[Mention]
    facts: Sequence[CitedEdge]


def adopted(episode: PlainEpisode) -> Iterator[tuple[Statement, CitedEdge | None]]:
    """Its statements, each with its fact."""
    spellings = {mention.entity: mention.name for mention in episode.mentions}
    wordings = {uuid: text for m in episode.mentions for uuid, text in m.wordings.items()}

    def statement(about: str, entity: str, called: str) -> Statement:
        name = Name(episode.group, spellings.get(entity, called), origin=entity)
        return Statement(digest(episode.uuid, about)[:32], episode.uuid, episode.valid_at, name)

    for mention in episode.mentions:
        said = statement(mention.entity, mention.entity, mention.name)
        yield replace(said, sentence=mention.summary), None
    for cited in episode.facts:
        edge = cited.edge
        said, other = (
            statement(edge.uuid, entity, called)
            for entity, called in zip((edge.source, edge.target), cited.end_names, strict=True)
        )
        gave_the_end = episode.uuid == (cited.end_stated_by or edge.episodes[0])
        said = replace(
            said,
            target=other.source if edge.target != edge.source else None,
            relation=edge.relation,
            sentence=wordings.get(edge.uuid, edge.sentence),
            valid_at=None if _holds_from_its_own_day(cited, episode.valid_at) else edge.valid_at,
            invalid_at=cited.stated_invalid_at if gave_the_end else None,
        )
        yield said, cited


def same_as_its_edge(statement: Statement, edge: Edge) -> Iterator[Verdict]:
    if statement.claim not in (None, key := claim_key(statement.group, edge.sentence)):
        yield Verdict.on(statement.claim or "", key, Outcome.SAME)


def _holds_from_its_own_day(cited: CitedEdge, day: datetime) -> bool:
    start, end = cited.edge.valid_at, cited.edge.invalid_at
    return bool(cited.starts_with_an_episode and start and start <= day and (not end or day < end))
