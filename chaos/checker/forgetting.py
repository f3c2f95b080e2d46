"""Promise 5: what is taken back is gone, by an opt-out, by turning local or by `forget`."""

import json
import math
from collections.abc import Iterator

from chaos.checker.evidence import Call, Evidence, Exchange, Record, Span
from chaos.checker.landing import receipts
from chaos.checker.snapshots import CACHE, NEO4J, PASSAGES, Snapshot


def _taken_back(evidence: Evidence) -> Iterator[tuple[Record, Span, Exchange | None]]:
    """Each with its opt-out, and the request with which the gateway confirmed that it is gone."""
    for record in evidence.records:
        if record.is_taken_back and record.opt_out:
            confirmed = (forget for forget in evidence.forgets_of(record) if forget.status == 200)
            yield record, record.opt_out, next(confirmed, None)


def _traces(record: Record, snapshot: Snapshot) -> list[str]:
    places = snapshot.places_of(record.markers)
    return [place for place in places if not (record.is_local and place.startswith(PASSAGES))]


def remains(evidence: Evidence) -> Iterator[str]:
    """Looked for as soon as it is confirmed, before later writes can cover it, and at the end."""
    for record, opt_out, forget in _taken_back(evidence):
        places = [] if record.in_scope else _traces(record, evidence.final)
        for snapshot in evidence.earlier:
            if forget and snapshot.at in Span(forget.ended, opt_out.until):
                # The gateway says so if the service was down, and has until the end to catch up.
                is_pending = record.is_local or json.loads(forget.reply)["cache_pending"]
                found = _traces(record, snapshot)
                places += [p for p in found if not (is_pending and p.startswith(CACHE))]
        yield from (f"{record.path} is still in {place}" for place in places)


def sent_after_forget(evidence: Evidence) -> Iterator[str]:
    for record, call, late in _sent_though_taken_back(evidence):
        if not record.is_local:
            yield f"{record.path}: {call.route} {late:.3f} s after it was forgotten"


def sent_though_local(evidence: Evidence) -> Iterator[str]:
    for record, call, _ in _sent_though_taken_back(evidence):
        if record.is_local:
            yield f"{record.path} is local, and in {call.route} at {call.arrived:.3f}"


def _sent_though_taken_back(evidence: Evidence) -> Iterator[tuple[Record, Call, float]]:
    """Since the gateway has confirmed it, or ever, if it was so from the start."""
    for record, opt_out, forget in _taken_back(evidence):
        confirmed_at = forget.ended if forget else math.inf
        gone = Span(confirmed_at if opt_out.since else 0, opt_out.until)
        for call in evidence.calls:
            if call.arrived in gone and record.is_in(call.prompt):
                yield record, call, call.arrived - gone.since


def half_forgotten(evidence: Evidence) -> Iterator[str]:
    """Once one of a note's episodes is gone, Neo4j holds nothing of the note."""
    for snapshot in evidence.snapshots:
        stored = {episode.uuid for episode in snapshot.episodes}
        gone = [p for p in receipts(evidence, snapshot) if p.result["episode_uuid"] not in stored]
        for record, opt_out, _ in _taken_back(evidence):
            if snapshot.at in opt_out and any(record.is_in(post.body) for post in gone):
                for place in _traces(record, snapshot):
                    if place.startswith(NEO4J):
                        yield f"{record.path} has lost an episode, but is still in {place}"


def forgotten_late(evidence: Evidence) -> Iterator[str]:
    """A run that has scanned since the opt-out forgets the note before it sends another episode.

    A run's check for losses follows each scan, so the second one follows a whole scan.
    """
    answered = [exchange for exchange in evidence.from_importer if exchange.status == 200]
    checks = [e.began for e in answered if e.route == "POST /inventory/missing"]
    for record, opt_out, forget in _taken_back(evidence):
        has_landed = any(p.has_landed and record.is_in(p.body) for p in evidence.posts)
        was_sent = any(r.began < opt_out.since and record.is_in(r.text) for r in evidence.readings)
        later = [moment for moment in checks if moment in opt_out]
        if has_landed and was_sent and len(later) > 1:
            overdue = Span(later[1], min(forget.ended if forget else math.inf, opt_out.until))
            if any(reading.began in overdue for reading in evidence.readings):
                yield f"{record.path} was not forgotten by the next run"
