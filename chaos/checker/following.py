"""Promise 6: the graph says what the notes say now."""

from collections.abc import Iterator

from chaos.checker.evidence import Evidence, Exchange, Record
from chaos.checker.markers import markers_in
from chaos.checker.snapshots import LIVE_FACTS


def wrong_facts(evidence: Evidence) -> Iterator[str]:
    """At the end, a note that was moved away counts for nothing, and any other for all it says."""
    live = evidence.final.markers.get(LIVE_FACTS, set())
    landed = {found for episode in evidence.final.episodes for found in markers_in(episode.text)}
    for record in evidence.records:
        if not record.in_scope and not record.is_taken_back and record.markers & live:
            yield f"{record.path} was moved away, and still has a fact"
        if record.in_scope and landed.intersection(record.versions[-1]) - live:
            yield f"{record.path} is in scope, but not all of its facts count"


def removed_text_remains(evidence: Evidence) -> Iterator[str]:
    for record in _edited(evidence):
        for place in evidence.final.places_of(record.removed):
            yield f"a paragraph that was removed from {record.path} is still in {place}"


def removed_text_asked_about(evidence: Evidence) -> Iterator[str]:
    """Graphiti's own pipeline may show a model an outdated fact until its episode is replaced."""
    for record in _edited(evidence) if evidence.is_lean else ():
        if withdrawal := withdrawal_of(evidence, record):
            for call in evidence.chat_calls:
                if call.arrived > withdrawal.ended and record.removed & {*markers_in(call.prompt)}:
                    late = call.arrived - withdrawal.ended
                    yield f"{record.path}: a removed paragraph {late:.3f} s after its withdrawal"


def withdrawal_of(evidence: Evidence, record: Record) -> Exchange | None:
    """The request with which the gateway confirmed that it has followed the note's edit."""
    confirmed = (e for e in evidence.from_importer if e.status == 200 and e.withdraws_from(record))
    return next(confirmed, None)


def _edited(evidence: Evidence) -> list[Record]:
    return [r for r in evidence.records if r.removed and evidence.on_change == "follow"]
