"""What a derived entity or fact takes over from the one that stood in the graph before."""

from collections.abc import Callable, Hashable, Iterable
from datetime import datetime
from typing import Any, TypeVar
from uuid import uuid4

from gateway.knowledge.adoption import Edge
from gateway.knowledge.timelines import Fact

Thing = TypeVar("Thing", bound=Hashable)


def uuids_for(
    things: Iterable[Thing], had: Callable[[Thing], Iterable[tuple[Any, str]]]
) -> dict[Thing, str]:
    """`had` gives the uuids that a thing's parts had, each with a rank. The lowest keeps it."""
    uuids = dict.fromkeys(things, "")
    bids = [(rank, uuid, thing) for thing in uuids for rank, uuid in had(thing)]
    taken = set()
    for _, uuid, thing in sorted(bids, key=lambda bid: bid[:2]):
        if not uuids[thing] and uuid not in taken:
            uuids[thing] = uuid
            taken.add(uuid)
    return {thing: uuid or str(uuid4()) for thing, uuid in uuids.items()}


def expired_at(fact: Fact, before: Edge | None, now: datetime) -> datetime | None:
    """When the graph learned that it had ended. None for an end that it came with."""
    if not fact.invalid_at:
        return None
    if before and before.invalid_at == fact.invalid_at:
        return before.expired_at
    return now if fact.ended_by or (before and fact.invalid_at <= now) else None


def episodes_of(fact: Fact, before: Edge | None) -> tuple[str, ...]:
    """In the order of their arrival, since Graphiti takes the first for the fact's origin."""
    citing = [s.episode for s in sorted(fact.statements, key=lambda s: (s.dated, s.id))]
    staying = filter(set(citing).__contains__, before.episodes if before else ())
    return tuple(dict.fromkeys([*staying, *citing]))
