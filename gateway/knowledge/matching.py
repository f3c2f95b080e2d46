"""Which known entities a new name may stand for, and which known facts a new one may repeat or end.

What this cannot decide is a doubt, which the judge is asked about.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

from gateway.knowledge.likeness import Spelling, kind_stems, likeness
from gateway.knowledge.statements import Name, Outcome, Verdict

MAX_CANDIDATES = 3
DESCRIPTION_CHARS = 300
MAX_SIMILAR = 3
MAX_DEPENDENT = 5
ASKED_SHARE = 0.25
"""Of a note's facts. It is a share, since no cosine means the same with every embedding model."""
LEAST_ASKED = 3  # a short note has too few facts for a share to mean anything
MANY_VALUES = 3
# No cosine tells a contradiction from an unrelated fact, but the shape of the two is a hint.
_SAME_RELATION_BONUS = 0.15
_SAME_END_BONUS = 0.1
_HOLDING_BONUS = 0.1
_LITTLE_KNOWN_BONUS = 0.2  # news of a thing is likely to revise the only fact about it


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


def doubt_about_name(episode: str, new: Known, candidates: Sequence[Known]) -> Doubt:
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


@dataclass(frozen=True, eq=False)
class Comparable:
    """A fact of the graph, or a statement of the batch."""

    claim: str
    sentence: str
    relation: str
    sources: frozenset[str]
    """The entities that its source may be: uuids, and the plain names of the batch."""
    targets: frozenset[str]
    start: datetime | None
    end: datetime | None
    episodes: frozenset[str]
    uuid: str | None = None
    created_at: datetime | None = None

    @property
    def ends(self) -> frozenset[str]:
        return self.sources | self.targets

    @property
    def moment(self) -> datetime | None:
        return self.start or self.end

    @property
    def reports_an_end(self) -> bool:
        return bool(self.end) and not self.start

    def has_the_shape_of(self, other: "Comparable") -> bool:
        return self.relation == other.relation and bool(self.sources & other.sources)

    def holds_at(self, at: datetime | None) -> bool:
        return not at or ((self.start or at) <= at <= (self.end or at))


@dataclass(frozen=True)
class Suspicion:
    new: Comparable
    candidates: list[Comparable]
    """First what holds at its date and what follows it, then the most similar."""
    is_pressing: bool
    strength: float


def suspicion_about(new: Comparable, cosines: Mapping[Comparable, float]) -> Suspicion | None:
    """`cosines` are of the known facts that share an entity with it."""
    scores = {k: c + _bonus(new, k) for k, c in cosines.items() if _may_be_compared(new, k)}
    if not scores:
        return None
    others = sorted(scores, key=lambda known: (-round(scores[known], 3), known.sentence))
    of_its_source = [known for known in others if known.sources & new.sources]
    # An end can take other facts with it, as that of a job does the salary.
    dependent = [k for k in of_its_source if new.reports_an_end and k.holds_at(new.moment)]
    distinct: dict[str, Comparable] = {}
    for known in (*_around(new, others), *others[:MAX_SIMILAR], *dependent[:MAX_DEPENDENT]):
        distinct.setdefault(known.claim, known)
    little_known = _LITTLE_KNOWN_BONUS / len(of_its_source) if of_its_source else 0
    strength = round(scores[others[0]] + little_known, 3)
    return Suspicion(new, list(distinct.values()), _is_pressing(new, others), strength)


def worth_asking(suspicions: Sequence[Suspicion], facts: int) -> list[Suspicion]:
    """Of a note with that many facts: all pressing ones, then the strongest, and at least one."""
    rest = sorted((s for s in suspicions if not s.is_pressing), key=lambda s: -s.strength)
    room = max(int(facts * ASKED_SHARE), LEAST_ASKED) - (len(suspicions) - len(rest))
    chosen = {suspicion.new for suspicion in rest[: max(room, 1)]}
    return [s for s in suspicions if s.is_pressing or s.new in chosen]


def doubt_about_fact(episode: str, suspicion: Suspicion) -> Doubt:
    new = suspicion.new

    def term(known: Comparable) -> Term:
        # On a timeline, facts of one relation end each other unless they are known to agree.
        agreeing = (Outcome.NEITHER,) if known.relation == new.relation else ()
        telling = (Outcome.SAME, Outcome.CONTRADICTS, *agreeing)
        return Term(known.sentence, known.sentence, (known.claim,), known.uuid, telling)

    return Doubt(episode, "fact", term(new), [term(known) for known in suspicion.candidates])


def _may_be_compared(new: Comparable, known: Comparable) -> bool:
    if known.claim == new.claim:
        return False
    if known.episodes == new.episodes:  # the model saw both, but a log may outdate itself
        return new.has_the_shape_of(known) and new.start != known.start
    return True


def _is_pressing(new: Comparable, others: Sequence[Comparable]) -> bool:
    """It reports an end, repeats a link, or gives a value where there may be only one."""
    related = [known for known in others if known.relation == new.relation]
    of_its_source = {known for known in related if known.sources & new.sources}
    of_its_target = {known for known in related if known.targets & new.targets}
    repeats_a_link = new.sources != new.targets and bool(of_its_source & of_its_target)

    def may_be_single(rivals: set[Comparable]) -> bool:
        # Only the graph shows what holds side by side: nothing in the batch has been ended yet.
        holding = sum(bool(known.uuid) and known.holds_at(new.moment) for known in rivals)
        return bool(rivals) and holding < MANY_VALUES

    return (
        new.reports_an_end
        or repeats_a_link
        or any(map(may_be_single, (of_its_source, of_its_target)))
    )


def _bonus(new: Comparable, known: Comparable) -> float:
    same_ends = sum(bool(end & known.ends) for end in {new.sources, new.targets})
    return (
        _SAME_END_BONUS * same_ends
        + _SAME_RELATION_BONUS * (known.relation == new.relation)
        + _HOLDING_BONUS * known.holds_at(new.moment)
    )


def _around(new: Comparable, others: Sequence[Comparable]) -> list[Comparable]:
    """Its neighbours in time, among the facts of its shape. Of equally old ones, the first."""
    if not (at := new.moment):
        return []
    starts = {known: known.start for known in others if known.start and new.has_the_shape_of(known)}
    holder = max((k for k in starts if k.holds_at(at)), key=starts.__getitem__, default=None)
    follower = min((k for k in starts if starts[k] > at), key=starts.__getitem__, default=None)
    return [known for known in (holder, follower) if known]
