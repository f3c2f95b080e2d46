"""Which known entities a new name may stand for."""

from collections.abc import Collection, Iterable, Mapping, Sequence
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

    def is_far_from(self, other: "Known") -> bool:
        own, theirs = self.kind_stems, other.kind_stems
        return bool(own and theirs) and own.isdisjoint(theirs)

    def is_ruled_out_by_kind(self, other: "Known") -> bool:
        """A word in common is a hint only within a kind: "Mr Weber" and "Karl Weber", landlords."""
        one, two = self.spelling, other.spelling
        is_a_mere_word = one.shares_a_word_with(two) and not likeness(one, two, cosine=0)
        return is_a_mere_word and self.is_far_from(other)


def alike(new: Spelling, cosines: Mapping[str, float]) -> list[str]:
    """Those of the names that may be another spelling, the likeliest first."""
    spellings = {text: Spelling.of(text) for text in cosines}
    scores = {text: likeness(new, spellings[text], cosine) for text, cosine in cosines.items()}
    sharing = (t for t in cosines if not scores[t] and new.shares_a_word_with(spellings[t]))
    return [
        *sorted(filter(scores.get, scores), key=lambda text: (-round(scores[text], 3), text)),
        *sorted(sharing, key=lambda text: (-round(cosines[text], 3), text))[:MAX_CANDIDATES],
    ]


def candidates_for(
    new: Known,
    equal: Sequence[Known],
    similar: Iterable[Known],
    beside: Collection[str],
    since: datetime | None,
) -> list[Known]:
    """Whom to ask the judge about. `since` is when the name was last compared, if ever.

    `beside` are the plain names of the same note: the model saw both, and meant two things.
    """
    others = [k for k in similar if k.plains.isdisjoint(beside) and not new.is_ruled_out_by_kind(k)]
    if equal and since:
        return [k for k in others if k.created_at and k.created_at > since][:MAX_CANDIDATES]
    if equal:
        return list(equal[:MAX_CANDIDATES]) if all(map(new.is_far_from, equal)) else []
    return others[:MAX_CANDIDATES]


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
