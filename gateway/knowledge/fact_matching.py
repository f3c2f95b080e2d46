"""Which known facts a new statement may repeat or contradict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from gateway.knowledge.doubts import Doubt, Term
from gateway.knowledge.statements import Outcome

MAX_SIMILAR = 3
# No cosine tells a contradiction from an unrelated fact, but the shape of the two is a hint.
_SAME_RELATION_BONUS = 0.15
_SAME_END_BONUS = 0.1
_HOLDING_BONUS = 0.1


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

    def has_the_shape_of(self, other: "Comparable") -> bool:
        return self.relation == other.relation and bool(self.sources & other.sources)

    def holds_at(self, at: datetime | None) -> bool:
        return not at or ((self.start or at) <= at <= (self.end or at))


def candidates_for(new: Comparable, cosines: Mapping[Comparable, float]) -> list[Comparable]:
    """First what holds at its date and what follows it, then the most similar."""
    others = [known for known in cosines if _is_worth_asking(new, known)]
    others.sort(key=lambda known: (-round(cosines[known] + _bonus(new, known), 3), known.sentence))
    distinct: dict[str, Comparable] = {}
    for known in (*_around(new, others), *others[:MAX_SIMILAR]):
        distinct.setdefault(known.claim, known)
    return list(distinct.values())


def doubt_about(episode: str, new: Comparable, candidates: Sequence[Comparable]) -> Doubt:
    def term(known: Comparable) -> Term:
        # On a timeline, facts of one relation end each other unless they are known to agree.
        agreeing = (Outcome.NEITHER,) if known.relation == new.relation else ()
        telling = (Outcome.SAME, Outcome.CONTRADICTS, *agreeing)
        return Term(known.sentence, known.sentence, (known.claim,), known.uuid, telling)

    return Doubt(episode, "fact", term(new), [term(known) for known in candidates])


def _is_worth_asking(new: Comparable, known: Comparable) -> bool:
    if known.claim == new.claim:
        return False
    if known.episodes == new.episodes:  # the model saw both, but a log may outdate itself
        return new.has_the_shape_of(known) and new.start != known.start
    return True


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
