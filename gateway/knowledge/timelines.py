"""Which statements are one fact, and when it holds: by its own dates, and by its rivals."""

import re
from bisect import bisect_left
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from gateway.knowledge.dates import without_dates
from gateway.knowledge.entities import Entity
from gateway.knowledge.partition import Partition, grouped
from gateway.knowledge.statements import Name, Outcome, Statement, Verdict

EARLIEST = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Fact:
    """One period in which a claim holds. A value has the same entity at both ends."""

    source: Entity
    target: Entity
    relation: str
    sentence: str
    valid_at: datetime | None
    invalid_at: datetime | None
    statements: frozenset[Statement]
    ended_by: frozenset[Statement] = frozenset()
    dormant: bool = False

    @property
    def outdated(self) -> bool:
        return all(statement.outdated for statement in self.statements)


def continues_a_series(verdict: Verdict, relations: Mapping[str, str]) -> bool:
    """Whether its claims are values of one thing. "Shut down" contradicts many, and joins none."""
    if verdict.outcome is Outcome.CONTRADICTS:
        return len({relations[key] for key in verdict[:2] if key in relations}) < 2
    return verdict.outcome is not Outcome.NEITHER


class Judgement:
    """The verdicts on claims, and what follows from them."""

    def __init__(self, verdicts: Collection[Verdict], relations: Mapping[str, str]) -> None:
        self.series = Partition(v[:2] for v in verdicts if continues_a_series(v, relations))
        self.same = Partition(v[:2] for v in verdicts if v.outcome is Outcome.SAME)
        self.timelines = Partition(v[:2] for v in verdicts if v.outcome is not Outcome.NEITHER)
        root = self.same.root
        self._outcomes = {
            (frozenset((root(one), root(other))), outcome) for one, other, outcome in verdicts
        }

    def says(self, one: Statement, other: Statement, outcome: Outcome) -> bool:
        pair = frozenset((self.same.root(one.claim), self.same.root(other.claim)))
        return (pair, outcome) in self._outcomes


@dataclass(eq=False)
class _Claim:
    """The statements that say the same of the same entities, at whatever time."""

    statements: list[Statement]
    ends: tuple[Entity, Entity]

    @property
    def first(self) -> Statement:
        return self.statements[0]

    @cached_property
    def figures(self) -> set[str]:
        return set(re.findall(r"(?<!\d)(?!(?:19|20)\d\d\b)\d+", without_dates(self.first.sentence)))

    def has_the_shape_of(self, other: "_Claim") -> bool:
        in_one_role = any(own is theirs for own, theirs in zip(self.ends, other.ends, strict=True))
        return in_one_role and self.first.relation == other.first.relation

    def gives_another_value_than(self, other: "_Claim") -> bool:
        other_figures = not (self.figures <= other.figures or other.figures <= self.figures)
        return other_figures or (self.has_the_shape_of(other) and self.ends != other.ends)


class _Event(NamedTuple):
    """A moment at which a statement ends its rivals: its start, or the end that it reports."""

    at: datetime
    is_an_end: bool
    statement: Statement
    claim: _Claim


@dataclass
class _Period:
    statements: list[Statement]
    enders: list[_Event] = field(default_factory=list)

    @property
    def start(self) -> datetime | None:
        return self.statements[0].start

    @property
    def stated_end(self) -> datetime | None:
        """A report that it is over counts most, and otherwise the newest word on it."""
        ends = [(s, s.invalid_at) for s in self.statements if s.invalid_at]
        reported = [end for statement, end in ends if statement.reports_an_end]
        newest = max(((statement.dated, end) for statement, end in ends), default=(None, None))
        return min(reported) if reported else newest[1]

    @property
    def end(self) -> datetime | None:
        retracted = [s.retracted_at for s in self.statements if s.retracted_at]
        ends = [self.stated_end, *(event.at for event in self.enders)]
        if len(retracted) == len(self.statements):
            ends.append(max(*retracted, self.start or EARLIEST))
        return min(filter(None, ends), default=None)


def facts_of(
    statements: Iterable[Statement], entity_of: Mapping[Name, Entity], judgement: Judgement
) -> Iterator[Fact]:
    claims = _claims(statements, entity_of, judgement)
    for timeline in grouped(claims, lambda claim: judgement.timelines.root(claim.first.claim)):
        events = sorted(
            (event for claim in timeline for event in _events(claim)),
            key=lambda event: (event.at, event.statement.id),
        )
        for claim in timeline:
            rivals = _Rivals(claim, events if len(timeline) > 1 else [], judgement)
            yield from (_fact(period, entity_of) for period in _periods(claim, rivals))


def _claims(
    statements: Iterable[Statement], entity_of: Mapping[Name, Entity], judgement: Judgement
) -> list[_Claim]:
    def about(statement: Statement) -> tuple[Hashable, Hashable]:
        said = judgement.same.root(statement.claim)
        return (said, entity_of[statement.source]), (said, entity_of[statement.ends[1]])

    in_order = sorted(statements, key=_place_in_time)
    equal = Partition(map(about, in_order))
    return [
        _Claim(own, (entity_of[own[0].source], entity_of[own[0].ends[1]]))
        for own in grouped(in_order, lambda statement: equal.root(about(statement)[0]))
    ]


def _place_in_time(s: Statement) -> tuple[datetime, bool, datetime, str, str]:
    """One that has only an end comes just before it."""
    return s.start or s.invalid_at or s.dated, bool(s.start), s.dated, s.sentence, s.id


def _retellings(claim: _Claim) -> set[Statement]:
    """The words of a report that something is over, said again later without its dates."""
    over: dict[str | None, datetime] = {}
    for statement in claim.statements:
        if statement.reports_an_end and statement.invalid_at:
            over.setdefault(statement.claim, statement.invalid_at)
    return {
        s
        for s in claim.statements
        if not s.valid_at and s.claim in over and over[s.claim] < s.dated
    }


def _events(claim: _Claim) -> Iterator[_Event]:
    retellings = _retellings(claim)
    for statement in claim.statements:
        if statement.start and statement not in retellings:
            yield _Event(statement.start, False, statement, claim)
        if statement.reports_an_end and statement.invalid_at:
            yield _Event(statement.invalid_at, True, statement, claim)


@dataclass
class _Rivals:
    claim: _Claim
    events: Sequence[_Event]
    judgement: Judgement

    def ending(self, statement: Statement) -> list[_Event]:
        """The first events after its start that contradict it. Of two equally old, both stand."""
        if not (start := statement.start):
            return []  # a report's own end is never moved
        position = bisect_left(self.events, start, key=lambda event: event.at)
        later = (e for e in islice(self.events, position, None) if e.at > start)
        if not (first := next(filter(self._ends_it, later), None)):
            return []
        at_once = takewhile(lambda event: event.at == first.at, later)
        return [first, *filter(self._ends_it, at_once)]

    def _ends_it(self, event: _Event) -> bool:
        claim, other = self.claim, event.claim
        # The judge may have seen the two through an entity that then proved to be another one.
        is_unrelated = (claim.first.quote or other.first.quote) and not {*claim.ends} & {
            *other.ends
        }
        if other is claim or is_unrelated:
            return False
        if event.is_an_end and other.gives_another_value_than(claim):
            return False  # that the old value is over says nothing against the new one
        if self.judgement.says(claim.first, other.first, Outcome.CONTRADICTS):
            return True
        # The judge never saw these two together, but they are values of one series.
        series = {self.judgement.series.root(own.first.claim) for own in (claim, other)}
        agree = self.judgement.says(claim.first, other.first, Outcome.NEITHER)
        return len(series) == 1 and claim.has_the_shape_of(other) and not agree


def _periods(claim: _Claim, rivals: _Rivals) -> list[_Period]:
    periods: list[_Period] = []
    retellings = _retellings(claim)
    end: datetime | None = None
    for statement in claim.statements:
        start = None if statement in retellings else statement.start
        if not periods or (start and end and end <= start and start != periods[-1].start):
            periods.append(_Period([statement], rivals.ending(statement)))
        else:
            periods[-1].statements.append(statement)
            if not (statement.invalid_at or periods[-1].statements[-2].retracted_at):
                continue  # it cannot have moved the end
        end = periods[-1].end
    return periods


def _fact(period: _Period, entity_of: Mapping[Name, Entity]) -> Fact:
    # Words that a note still says come first.
    wording = min(period.statements, key=lambda s: s.outdated or bool(s.retracted_at))
    source, target = (entity_of[name] for name in wording.ends)
    end = period.end
    return Fact(
        source,
        target,
        wording.relation,
        wording.sentence,
        period.start,
        end,
        frozenset(period.statements),
        frozenset(event.statement for event in period.enders if event.at == end),
    )
