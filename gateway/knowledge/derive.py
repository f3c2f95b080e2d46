"""The one rule: Graphiti's entities and facts follow from statements, verdicts and corrections.

It depends on no order and no history. Importing, editing, forgetting and correcting all change the
input, and derive again.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from gateway.knowledge.corrections import Corrections
from gateway.knowledge.entities import Entity, entities_of
from gateway.knowledge.partition import Partition, grouped
from gateway.knowledge.statements import Name, Outcome, Statement, Verdict
from gateway.knowledge.timelines import Fact, Judgement, continues_a_series, facts_of


@dataclass(frozen=True)
class Derived:
    entities: frozenset[Entity]
    facts: frozenset[Fact]
    verdicts: frozenset[Verdict]
    """Those to keep. They lead to the same graph, and name nothing that is gone."""


def derive(
    statements: Collection[Statement],
    verdicts: Collection[Verdict],
    corrections: Corrections,
    *,
    live: Iterable[Name] = (),
    dormant: Iterable[Name] = (),
    established: Collection[Name] = (),
    erased_names: Collection[Name] = (),
    erased_claims: Collection[tuple[str, str]] = (),
) -> Derived:
    """Given a part of the graph, `live` and `dormant` are the names that statements outside use.

    An `established` name is what an entity was called before it had statements. An erased claim
    comes with its relation.
    """
    shown = {*live, *(name for s in statements if not s.dormant for name in s.ends)}
    used = {*shown, *dormant, *(name for s in statements for name in s.ends)}
    clusters = entities_of({*used, *erased_names}, shown, verdicts, corrections, established)
    claims = {s.claim: s.relation for s in statements if s.claim}
    verdicts = _without(verdicts, _heirs_of_names(clusters, used))
    verdicts = _without_claims(verdicts, dict(erased_claims) | claims, claims.keys())
    if not used.issuperset(erased_names):
        clusters = entities_of(used, shown, verdicts, corrections, established)

    entity_of = {name: entity for entity in clusters for name in entity.names}
    judgement = Judgement(verdicts, claims)
    wrong = set(map(judgement.same.root, corrections.dropped))
    said = [s for s in statements if s.claim]
    hidden = {s for s in said if s.dormant or judgement.same.root(s.claim) in wrong}
    # What is hidden is derived too, so that it returns with its uuid and its vector.
    unopposed = Judgement([verdict for verdict in verdicts if verdict.outcome is Outcome.SAME], {})
    facts = [
        *facts_of((s for s in said if s not in hidden), entity_of, judgement),
        *(replace(fact, dormant=True) for fact in facts_of(hidden, entity_of, unopposed)),
    ]
    return Derived(frozenset(clusters), frozenset(facts), frozenset(verdicts))


def _heirs_of_names(clusters: Iterable[Entity], used: Collection[Name]) -> dict[str, str | None]:
    heirs = {}
    for entity in clusters:
        left = sorted((name for name in entity.names if name in used), key=lambda name: name.key)
        for gone in entity.names.difference(left):
            equal = [name for name in left if name.plain == gone.plain]
            heirs[gone.key] = next((name.key for name in equal + left), None)
    return heirs


def _without_claims(
    verdicts: Collection[Verdict], relations: Mapping[str, str], left: Collection[str]
) -> Collection[Verdict]:
    """Taking out a middle value leaves those before and after it on one timeline."""
    same = Partition(v[:2] for v in verdicts if v.outcome is Outcome.SAME)
    equals = {same.root(key): key for key in sorted(left, reverse=True)}
    heirs = {key: equals.get(same.root(key)) for key in relations if key not in left}
    lost = {key for key, heir in heirs.items() if heir is None}
    broken = [v for v in verdicts if lost & {*v[:2]} and continues_a_series(v, relations)]
    bridged = Partition(v[:2] for v in broken)
    neighbours = sorted({key for verdict in broken for key in verdict[:2]} - lost)
    bridges = (
        Verdict.on(one, other, Outcome.TIMELINE)
        for timeline in grouped(neighbours, bridged.root)
        for one, other in pairwise(timeline)
    )
    return _without([*verdicts, *bridges], heirs)


def _without(verdicts: Iterable[Verdict], heirs: Mapping[str, str | None]) -> set[Verdict]:
    """A verdict on something that is gone passes to what is the same, or goes too."""
    passed = ((heirs.get(v.one, v.one), heirs.get(v.other, v.other), v.outcome) for v in verdicts)
    return {
        Verdict.on(one, other, outcome)
        for one, other, outcome in passed
        if one and other and one != other
    }
