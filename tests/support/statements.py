"""Statements in a few words, and what `derive` makes of them in a form that can be compared."""

from datetime import UTC, datetime

from gateway.knowledge.corrections import Corrections
from gateway.knowledge.derive import derive
from gateway.knowledge.statements import Name, Outcome, Statement, Verdict


def day(when):
    """From a year, or from `YYYY-MM-DD`."""
    text = f"{when}-01-01" if isinstance(when, int) else when
    return when and datetime.fromisoformat(text).replace(tzinfo=UTC)


def name(text):
    """`Jordan/river` has the kind "river"."""
    return Name("vault", *text.split("/"))


def said(words, on, *, episode=None, start=None, end=None, sentence=None, **more):
    """`words` are a source, a relation and a target, which is a value if it has a digit."""
    source, relation, target = words.split(maxsplit=2)
    episode = episode or f"note of {on}"
    return Statement(
        id=f"{episode}: {sentence or words} {start} {end}",
        episode=episode,
        dated=day(on),
        source=name(source),
        target=None if any(map(str.isdigit, target)) else name(target),
        relation=relation,
        sentence=sentence or words,
        valid_at=day(start),
        invalid_at=day(end),
        quote=words,
        **more,
    )


def verdict(one, outcome, other):
    keys = (side.claim if isinstance(side, Statement) else name(side).key for side in (one, other))
    return Verdict.on(*keys, Outcome(outcome))


def graph(statements, verdicts=(), **corrections):
    return derive(statements, verdicts, Corrections(**corrections))


def _short(moment):
    return moment and (moment.year if moment == day(moment.year) else moment.date().isoformat())


def periods(derived):
    shown = (fact for fact in derived.facts if not fact.dormant)
    rows = [(fact.sentence, _short(fact.valid_at), _short(fact.invalid_at)) for fact in shown]
    return sorted(rows, key=lambda row: (str(row[1] or ""), row[0]))


def entities(derived):
    return sorted(entity.name for entity in derived.entities if not entity.dormant)
