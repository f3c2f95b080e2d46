"""Which known entities a new name may stand for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from gateway.knowledge.doubts import Doubt, Term
from gateway.knowledge.likeness import Spelling, kind_stems, likeness
from gateway.knowledge.statements import Name, Outcome

MAX_CANDIDATES = 3
DESCRIPTION_CHARS = 300


@dataclass(frozen=True, eq=False)
class Known:
    """An entity of the graph, or a name from earlier in the batch."""

    called: str
    names: Sequence[Name]
    said: str
    """A fact or two. Six words of description are little for judging a bare surname."""
    uuid: str | None = None
    created_at: datetime | None = None

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling.of(self.called)

    @cached_property
    def plains(self) -> set[str]:
        return {name.plain for name in self.names}

    @cached_property
    def kind_stems(self) -> set[str]:
        return set[str]().union(*(kind_stems(name.text, name.kind) for name in self.names))

    @cached_property
    def kind(self) -> str:
        return max((name.kind for name in self.names), key=lambda kind: (len(kind), kind))

    def answers_to(self, new: "Known") -> bool:
        return new.spelling.plain in (self.spelling.plain, *self.plains)

    def is_far_from(self, other: "Known") -> bool:
        own, theirs = self.kind_stems, other.kind_stems
        return bool(own and theirs) and own.isdisjoint(theirs)

    def is_akin_to(self, other: "Known") -> bool:
        """A word in common is a hint only within a kind: "Mr Weber" and "Karl Weber", landlords."""
        return self.spelling.shares_a_word_with(other.spelling) and not self.is_far_from(other)


def candidates_for(
    new: Known, cosines: Mapping[Known, float], beside: Collection[str], since: datetime | None
) -> list[Known]:
    """Whom to ask the judge about. `since` is when the name was last compared, if ever.

    `beside` are the plain names of the same note: the model saw both, and meant two things.
    """
    equal = [known for known in cosines if known.answers_to(new)]
    if equal and not since:
        return equal[:MAX_CANDIDATES] if all(map(new.is_far_from, equal)) else []
    scores = {
        known: likeness(new.spelling, known.spelling, cosine)
        for known, cosine in cosines.items()
        if known not in equal and known.plains.isdisjoint(beside)
        if not (since and known.created_at and known.created_at < since)
    }
    alike = [known for known, score in scores.items() if score or new.is_akin_to(known)]
    alike.sort(key=lambda k: (-round(scores[k], 3), -round(cosines[k], 3), k.called))
    return alike[:MAX_CANDIDATES]


def doubt_about(episode: str, new: Known, candidates: Sequence[Known]) -> Doubt:
    plains = [known.spelling.plain for known in (new, *candidates)]

    def term(known: Known) -> Term:
        description = ". ".join(filter(None, (known.kind.rstrip("."), known.said)))
        text = f"{known.called}: {description[:DESCRIPTION_CHARS]}" if description else known.called
        namesakes = [name for name in known.names if name.plain in new.plains]
        is_ambiguous = namesakes or plains.count(known.spelling.plain) > 1
        label = f"{known.called}: {known.kind}" if is_ambiguous else known.called
        keys = tuple(name.key for name in namesakes or known.names)
        telling = (Outcome.SAME, Outcome.CONTRADICTS) if namesakes else (Outcome.SAME,)
        return Term(label, text, keys, known.uuid, telling)

    is_a_namesake = any(known.plains & new.plains for known in candidates)
    own = term(new) if is_a_namesake else replace(term(new), label=new.called)
    return Doubt(episode, "entity", own, [term(known) for known in candidates])
