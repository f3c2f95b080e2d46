"""What the user says against the model: in the configuration, or with a button on a page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from itertools import permutations
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, Field

from gateway.knowledge.answers import MAX_FACT_CHARS, MAX_NAME_CHARS
from gateway.knowledge.likeness import plain, words_of
from gateway.knowledge.statements import Statement, claim_key
from shared.keys import digest

MAX_LINES = 10_000
_Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
Line = Annotated[tuple[_Name, ...], Field(min_length=2, max_length=100)]
CorrectionKind = Literal["same", "different", "wrong"]


class Match(NamedTuple):
    """A name or a sentence in the graph."""

    text: str
    is_live: bool
    uuid: str | None
    """Of the name's entity, or of a fact that has no statements."""


Matches = Mapping[str, Sequence[Match]]
"""By key."""


class Correction(BaseModel, frozen=True):
    """It holds only the hashes of its names or its sentence, so no text outlasts its note."""

    group: str
    kind: CorrectionKind
    keys: tuple[str, ...]

    @classmethod
    def of(cls, group: str, kind: CorrectionKind, *texts: str) -> Self:
        return cls(group=group, kind=kind, keys=tuple(claim_key(group, text) for text in texts))

    @property
    def id(self) -> str:
        """Joining and parting the same names share it, so the later replaces the earlier."""
        return digest(*sorted(self.keys))[:16]

    def missing(self, matches: Matches) -> set[str]:
        return set(self.keys) - matches.keys()

    def matches_nothing(self, matches: Matches) -> bool:
        """Of a configured line. One name is enough for `same`, which can rename an entity."""
        return sum(key in matches for key in self.keys) < (2 if self.kind == "different" else 1)


class Lines(BaseModel, frozen=True):
    same: tuple[tuple[str, ...], ...] = ()
    """The first name of a line is the one to show."""
    different: tuple[tuple[str, ...], ...] = ()
    wrong: frozenset[str] = frozenset()
    """The keys of claims, so that no sentence outlasts its note."""

    @classmethod
    def of(cls, corrections: Sequence[Correction], matches: Matches) -> Self:
        """Those that match, the latest first. A name that only a deleted note uses goes last."""
        lines: dict[str, list[tuple[str, ...]]] = {"same": [], "different": [], "wrong": []}
        for one in reversed(corrections):
            if not one.missing(matches):
                named = sorted((matches[key][0] for key in one.keys), key=lambda m: not m.is_live)
                texts = tuple(match.text for match in named)
                lines[one.kind].append(one.keys if one.kind == "wrong" else texts)
        return cls.model_validate(lines | {"wrong": [key for (key,) in lines["wrong"]]})

    def each(self, group: str) -> dict[Correction, tuple[str, ...]]:
        """With the names of each."""
        return {
            **{Correction.of(group, "same", *line): line for line in self.same},
            **{Correction.of(group, "different", *line): line for line in self.different},
            **{Correction(group=group, kind="wrong", keys=(k,)): () for k in sorted(self.wrong)},
        }


class Corrections(Lines, frozen=True):
    """All that a group's graph is derived with. Its own lines are those of the configuration."""

    clicked: Lines = Lines()
    aliases: tuple[tuple[str, ...], ...] = ()
    """A note's title and its aliases. They are the same if an entity has the title."""

    @property
    def joined(self) -> tuple[tuple[str, ...], ...]:
        return self.same + self.clicked.same

    @property
    def parted(self) -> tuple[tuple[str, ...], ...]:
        return self.different + self.clicked.different

    @property
    def dropped(self) -> frozenset[str]:
        return self.wrong | self.clicked.wrong

    @cached_property
    def without_namesakes(self) -> set[str]:
        """The plain names that are joined with themselves."""
        return {plain(line[0]) for line in self.joined if len(set(map(plain, line))) == 1}

    @cached_property
    def _related(self) -> dict[str, set[str]]:
        related: dict[str, set[str]] = {}
        for line in (*self.joined, *self.aliases):
            for name in line:
                related.setdefault(plain(name), set()).update(map(plain, line))
        return related

    def related_to(self, plain_name: str) -> set[str]:
        """The plain names that it may be joined with."""
        return self._related.get(plain_name, set())

    def shown_as(self, name: str) -> list[str]:
        """The first name of each line that has this one."""
        wanted = plain(name)
        return [line[0] for line in (*self.joined, *self.aliases) if wanted in map(plain, line)]

    def kept_apart(self) -> Iterator[tuple[str, ...]]:
        """Pairs of plain names, each in both orders."""
        return (pair for line in self.parted for pair in permutations(set(map(plain, line)), 2))

    def names_changed_from(self, earlier: "Corrections") -> set[str]:
        lines = (
            {*self.joined} ^ {*earlier.joined}
            | {*self.parted} ^ {*earlier.parted}
            | {*self.aliases} ^ {*earlier.aliases}
        )
        return {plain(name) for line in lines for name in line}


class CorrectionLines(BaseModel, extra="forbid"):
    """As the user writes them."""

    group_id: str
    same: tuple[Line, ...] = Field(default=(), max_length=MAX_LINES)
    different: tuple[Line, ...] = Field(default=(), max_length=MAX_LINES)
    wrong: tuple[Annotated[str, Field(max_length=MAX_FACT_CHARS)], ...] = Field(
        default=(), max_length=MAX_LINES
    )


def still_written(statements: Iterable[Statement], words: Set[str]) -> Iterator[str]:
    """The keys of their claims and names, as far as a note with these words still has them."""
    for s in statements:
        if s.claim and words >= set(words_of(s.quote or s.sentence)):
            yield s.claim
        for name in s.ends:
            own = set(words_of(name.text))
            if words >= (own.intersection(s.echoed + s.borrowed) or own):
                yield claim_key(s.group, name.text)


def alias_lines(notes: Iterable[Sequence[str]]) -> tuple[tuple[str, ...], ...]:
    """From each note's title and aliases. An alias that two notes have would join the two."""
    lines = sorted({tuple(names) for names in notes})
    claimed = Counter(name for line in lines for name in set(map(plain, line)))
    own = ((title, *(a for a in aliases if claimed[plain(a)] == 1)) for title, *aliases in lines)
    return tuple(line for line in own if len(line) > 1)
