"""What is stored of a note, and of the judge's answers. The graph is derived from these."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from gateway.knowledge.dates import as_meant
from gateway.knowledge.likeness import plain
from shared.keys import digest


@dataclass(frozen=True)
class Name:
    """An entity as one note calls and describes it."""

    group: str
    text: str
    kind: str = ""
    origin: str = ""
    """The uuid of the entity that it was read from, if that was written without statements."""

    @cached_property
    def key(self) -> str:
        return digest("name", self.group, self.text, self.kind, self.origin)[:32]

    @cached_property
    def plain(self) -> str:
        return plain(self.text)


def claim_key(group: str, sentence: str) -> str:
    return digest("claim", group, plain(sentence))[:32]


@dataclass(frozen=True)
class Statement:
    """One claim of one episode. With no relation, it only mentions its source."""

    id: str
    episode: str
    dated: datetime
    """When the note first said it."""
    source: Name
    target: Name | None = None
    relation: str = ""
    sentence: str = ""
    valid_at: datetime | None = None
    invalid_at: datetime | None = None
    quote: str | None = None
    """None if it belongs to its whole episode."""
    section: str = ""
    blocks: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    """The keys of the quote's section, of its blocks and of its sentences."""
    echoed: tuple[str, ...] = ()
    """The telling words that it has from its quote."""
    borrowed: tuple[str, ...] = ()
    """Words that it has from elsewhere in the note, such as the name behind a pronoun."""
    outdated: bool = False
    """The note may no longer say it."""
    retracted_at: datetime | None = None
    """When an edit took it out of a note whose history is kept."""
    dormant: bool = False
    """Its note is deleted, and may return."""
    fact: str | None = field(default=None, compare=False)
    until: str | None = field(default=None, compare=False)
    """The uuid and the end of the fact that it was last derived into."""

    @property
    def group(self) -> str:
        return self.source.group

    @cached_property
    def claim(self) -> str | None:
        return claim_key(self.group, self.sentence) if self.relation else None

    @property
    def ends(self) -> tuple[Name, Name]:
        return self.source, self.target or self.source

    @property
    def reports_an_end(self) -> bool:
        """Whether it was over when it was written."""
        return self.invalid_at is not None and as_meant(self.invalid_at) <= as_meant(self.dated)

    @property
    def start(self) -> datetime | None:
        return self.valid_at or (None if self.reports_an_end else self.dated)


@dataclass(frozen=True)
class Reading:
    """What came of extracting an episode whose statements have quotes."""

    dropped: int = 0
    kept: int = 0
    degraded: bool = False


class Outcome(StrEnum):
    SAME = "same"
    CONTRADICTS = "contradicts"
    NEITHER = "neither"
    TIMELINE = "timeline"  # both contradicted a claim that has been erased


class Verdict(NamedTuple):
    """On two names or two claims, by their keys."""

    one: str
    other: str
    outcome: Outcome

    @classmethod
    def on(cls, one: str, other: str, outcome: Outcome) -> "Verdict":
        return cls(min(one, other), max(one, other), outcome)
