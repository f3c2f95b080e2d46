"""What matching cannot decide and the judge is asked, and the verdicts that its answer gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from gateway.knowledge.statements import Outcome, Verdict


@dataclass(frozen=True)
class Term:
    """One side of a question: an entity or a fact."""

    label: str
    """What the extraction cache knows it by. Unlike `text`, it does not depend on the batch."""
    text: str
    keys: tuple[str, ...]
    """Of its names, or of its claim."""
    uuid: str | None = None
    """If it is in the graph."""
    telling: tuple[Outcome, ...] = (Outcome.SAME,)
    """The outcomes that make a difference to the derivation."""


@dataclass(frozen=True)
class Doubt:
    episode: str
    kind: Literal["entity", "fact"]
    new: Term
    known: Sequence[Term]


def verdicts_on(new: Term, known: Term, outcome: Outcome) -> Iterator[Verdict]:
    """To be the same as an entity is to be one of its names. To differ is to differ from all."""
    if outcome in known.telling:
        keys = known.keys[:1] if outcome is Outcome.SAME else known.keys
        yield from (Verdict.on(new.keys[0], key, outcome) for key in keys)
