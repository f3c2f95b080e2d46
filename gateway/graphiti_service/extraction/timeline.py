"""When a fact holds: from its own dates, from being stated again, and from being contradicted."""

from datetime import datetime
from uuid import uuid4

from gateway.graph.candidates import Edge
from gateway.graphiti_service.extraction.note_graphs import Fact


def new_edge(fact: Fact, source: str, target: str, episode_date: datetime) -> Edge:
    """A fact with no start holds from its episode's date, unless it was over by then."""
    end = fact.invalid_at
    start = fact.valid_at or (None if end and end <= episode_date else episode_date)
    stated_end = end.isoformat() if end else None
    return Edge(str(uuid4()), source, fact.relation, target, fact.sentence, start, end, stated_end)


def _is_over_before(one: Edge, other: Edge) -> bool:
    return bool(one.invalid_at and other.valid_at and one.invalid_at <= other.valid_at)


def is_one_period(known: Edge, new: Edge, stated: Fact) -> bool:
    """Whether an equal fact is the known one, and not a second time that the same is true.

    A note that retells a finished period without dates does not begin a new one.
    """
    if known.valid_at == new.valid_at:
        return True
    again = _is_over_before(known, new) and bool(known.is_expired or stated.valid_at)
    return not again and not _is_over_before(new, known)


def restate(known: Edge, new: Edge, episode: str) -> None:
    """Widen a fact by what another note knows of its start and its end."""
    if known.valid_at and new.valid_at:
        known.valid_at = min(known.valid_at, new.valid_at)
    if new.invalid_at and not known.stated_invalid_at:
        known.stated_invalid_at, known.end_stated_by = new.stated_invalid_at, episode
        known.invalid_at = min(new.invalid_at, known.invalid_at or new.invalid_at)


def contradict(one: Edge, other: Edge) -> Edge | None:
    """Let the later fact end the earlier, which is returned. Of two equally old, both stand."""
    for earlier, later in ((one, other), (other, one)):
        if not later.valid_at or (earlier.valid_at and earlier.valid_at >= later.valid_at):
            continue
        if _is_over_before(earlier, later) and not earlier.contradicted_by:
            return None
        earlier.invalid_at = min(later.valid_at, earlier.invalid_at or later.valid_at)
        earlier.contradicted_by = tuple(dict.fromkeys((*earlier.contradicted_by, later.uuid)))
        earlier.is_expired = True
        return earlier
    return None
