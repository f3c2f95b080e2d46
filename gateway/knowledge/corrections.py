"""What the user says against the model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import permutations
from typing import Annotated

from pydantic import BaseModel, Field

from gateway.knowledge.answers import MAX_FACT_CHARS, MAX_NAME_CHARS
from gateway.knowledge.likeness import plain

MAX_LINES = 10_000
_Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
Line = Annotated[tuple[_Name, ...], Field(min_length=2, max_length=100)]


class Corrections(BaseModel, frozen=True):
    same: tuple[tuple[str, ...], ...] = ()
    """The first name of a line is the one to show."""
    different: tuple[tuple[str, ...], ...] = ()
    wrong: frozenset[str] = frozenset()
    """The keys of claims, so that no sentence outlasts its note."""
    aliases: tuple[tuple[str, ...], ...] = ()
    """A note's title and its aliases. They are the same if an entity has the title."""

    @cached_property
    def _related(self) -> dict[str, set[str]]:
        related: dict[str, set[str]] = {}
        for line in (*self.same, *self.aliases):
            for name in line:
                related.setdefault(plain(name), set()).update(map(plain, line))
        return related

    def related_to(self, plain_name: str) -> set[str]:
        """The plain names that it may be joined with."""
        return self._related.get(plain_name, set())

    def shown_as(self, name: str) -> list[str]:
        """The first name of each line that has this one."""
        wanted = plain(name)
        return [line[0] for line in (*self.same, *self.aliases) if wanted in map(plain, line)]

    def kept_apart(self) -> Iterator[tuple[str, ...]]:
        """Pairs of plain names, each in both orders."""
        return (pair for line in self.different for pair in permutations(set(map(plain, line)), 2))

    def names_changed_from(self, earlier: "Corrections") -> set[str]:
        lines = (
            {*self.same} ^ {*earlier.same}
            | {*self.different} ^ {*earlier.different}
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


def alias_lines(notes: Iterable[Sequence[str]]) -> tuple[tuple[str, ...], ...]:
    """From each note's title and aliases. An alias that two notes have would join the two."""
    lines = sorted({tuple(names) for names in notes})
    claimed = Counter(name for line in lines for name in set(map(plain, line)))
    own = ((title, *(a for a in aliases if claimed[plain(a)] == 1)) for title, *aliases in lines)
    return tuple(line for line in own if len(line) > 1)
