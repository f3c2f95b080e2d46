"""Promise 6: the graph says what the notes say now."""

from collections import Counter
from collections.abc import Iterator

from chaos.checker.evidence import Evidence, Exchange, Record
from chaos.checker.markers import markers_in
from chaos.checker.snapshots import CACHE, LIVE_FACTS


def wrong_facts(evidence: Evidence) -> Iterator[str]:
    """At the end, a note that was moved away counts for nothing, and any other for all it says."""
    live = evidence.final.markers.get(LIVE_FACTS, set())
    landed = {found for episode in evidence.final.episodes for found in markers_in(episode.text)}
    for record in evidence.records:
        if not record.in_scope and not record.is_taken_back and record.markers & live:
            yield f"{record.path} was moved away, and still has a fact"
        if record.in_scope and landed.intersection(record.versions[-1]) - live:
            yield f"{record.path} is in scope, but not all of its facts count"


def wrong_stories(evidence: Evidence) -> Iterator[str]:
    """A story has exactly the facts that it names, in their words and with their days."""
    stories = [record for record in evidence.records if record.facts]
    episodes = (e for e in evidence.final.episodes if any(story.is_in(e.text) for story in stories))
    said = {sentence for episode in episodes for sentence in episode.facts}
    wanted = Counter(fact for story in stories for fact in story.facts)
    found = Counter(fact for fact in evidence.final.facts if fact.sentence in said)
    yield from (f"the graph lacks {fact}" for fact in wanted - found)
    yield from (f"the graph should not have {fact}" for fact in found - wanted)


def removed_text_remains(evidence: Evidence) -> Iterator[str]:
    """At the end, and with lean extraction at once. The cache of a service that is down may lag."""
    for record in _edited(evidence):
        places = evidence.final.places_of(record.removed)
        if evidence.is_lean and (withdrawal := withdrawal_of(evidence, record)):
            later = (s for s in evidence.earlier if s.at >= withdrawal.ended)
            found = (place for snapshot in later for place in snapshot.places_of(record.removed))
            places += [place for place in found if not place.startswith(CACHE)]
        for place in places:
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
