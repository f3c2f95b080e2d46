"""Which statements are one fact, and when it holds: by its own dates, and by its rivals."""

import re
from bisect import bisect_right
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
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

    @cached_property
    def retellings(self) -> set[Statement]:
        """The words of a report that something is over, said again later without its dates."""
        reports = (s for s in reversed(self.statements) if s.reports_an_end)
        over = {s.claim: s.invalid_at for s in reports}
        undated = (s for s in self.statements if not s.valid_at)
        return {s for s in undated if (end := over.get(s.claim)) and end < s.dated}

    def events(self) -> Iterator["_Event"]:
        for statement in self.statements:
            if statement.start and statement not in self.retellings:
                yield _Event(statement.start, False, statement, self)
            if statement.reports_an_end and statement.invalid_at:
                yield _Event(statement.invalid_at, True, statement, self)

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

    def ends(self, rival: _Claim, judgement: Judgement) -> bool:
        own, theirs = self.claim.first, rival.first
        # The judge may have seen the two through an entity that then proved to be another one.
        is_unrelated = (own.quote or theirs.quote) and {*self.claim.ends}.isdisjoint(rival.ends)
        if self.claim is rival or is_unrelated:
            return False
        if self.is_an_end and self.claim.gives_another_value_than(rival):
            return False  # that the old value is over says nothing against the new one
        if judgement.says(own, theirs, Outcome.CONTRADICTS):
            return True
        # The judge never saw these two together, but they are values of one series.
        is_a_series = judgement.series.root(own.claim) == judgement.series.root(theirs.claim)
        agree = judgement.says(own, theirs, Outcome.NEITHER)
        return is_a_series and rival.has_the_shape_of(self.claim) and not agree


@dataclass
class _Period:
    statements: list[Statement]
    enders: list[_Event]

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
        events = [event for claim in timeline if len(timeline) > 1 for event in claim.events()]
        events.sort(key=lambda event: (event.at, event.statement.id))
        for claim in timeline:
            yield from (_fact(period, entity_of) for period in _periods(claim, events, judgement))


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


def _enders(
    claim: _Claim, start: datetime | None, events: Sequence[_Event], judgement: Judgement
) -> list[_Event]:
    """The first events after `start` that contradict the claim. Of two equally old, both stand."""
    if not start:
        return []  # a report's own end is never moved
    later = islice(events, bisect_right(events, start, key=lambda event: event.at), None)
    if not (first := next((e for e in later if e.ends(claim, judgement)), None)):
        return []
    at_once = takewhile(lambda event: event.at == first.at, later)
    return [first, *(event for event in at_once if event.ends(claim, judgement))]


def _periods(claim: _Claim, events: Sequence[_Event], judgement: Judgement) -> list[_Period]:
    periods: list[_Period] = []
    end: datetime | None = None
    for statement in claim.statements:
        start = None if statement in claim.retellings else statement.start
        if not periods or (start and end and end <= start and start != periods[-1].start):
            periods.append(_Period([statement], _enders(claim, statement.start, events, judgement)))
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
