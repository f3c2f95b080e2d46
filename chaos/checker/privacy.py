"""What must not get out: text that has left the import's scope, and the keys (promise 4)."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from chaos.checker.evidence import Call, Evidence, Exchange, Record, Span
from chaos.checker.markers import markers_in

KEY_PIECE_CHARS = 12


def sent_after_opt_out(evidence: Evidence) -> Iterator[str]:
    for record in evidence.records:
        if opt_out := record.opt_out:
            for request in _sent_by_the_importer(evidence, record.markers, opt_out):
                if not (record.is_local and request.is_local):
                    late = request.began - opt_out.since
                    yield f"{record.path}: {request.route} {late:.3f} s after its opt-out"
            yield from _seen_by_the_provider(evidence, record, opt_out)


def sent_after_an_edit(evidence: Evidence) -> Iterator[str]:
    for record in evidence.records:
        if removed := record.removed:
            for request in _sent_by_the_importer(evidence, removed, Span(record.edited_at)):
                late = request.began - record.edited_at
                yield f"{record.path}: {request.route} with text removed {late:.3f} s before"


def _sent_by_the_importer(evidence: Evidence, markers: set[str], span: Span) -> Iterator[Exchange]:
    """The importer makes one request at a time, and must look at the note between any two."""
    for previous, request in pairwise(evidence.from_importer):
        could_have_known = min(previous.ended, request.began) >= span.since
        if could_have_known and request.began in span and markers & set(markers_in(request.body)):
            yield request


def _seen_by_the_provider(evidence: Evidence, record: Record, opt_out: Span) -> Iterator[str]:
    """Only a batch that was under way may go on, and only what is in the graph may be quoted."""
    asked = [set(markers_in(r.text)) for r in evidence.readings if record.is_in(r.text)]
    for body, count in Counter(p.body for p in evidence.forwards if record.is_in(p.body)).items():
        if count > sum(markers.issuperset(markers_in(body)) for markers in asked):
            yield f"{record.path} went to Graphiti more often than the importer asked for it"
    landed = [e for s in evidence.snapshots for e in s.episodes if record.is_in(e.text)]
    for call in evidence.calls:
        if call.arrived in opt_out and record.is_in(call.prompt):
            allowed = [evidence.batch_running(call).body]
            allowed += [episode.text for episode in landed if episode.created <= call.arrived]
            allowed += _passages_being_embedded(evidence, record, opt_out, call)
            allowed += _passages_being_asked(evidence, record, opt_out, call)
            seen = record.markers.intersection(markers_in(call.prompt))
            if seen.difference(*map(markers_in, allowed)):
                late = call.arrived - opt_out.since
                yield f"{record.path}: the provider saw it {late:.3f} s after its opt-out"


def _passages_being_embedded(
    evidence: Evidence, record: Record, opt_out: Span, call: Call
) -> list[str]:
    """The gateway embeds passages until they are removed, and looks before each request."""
    removed_at = _removed_at(evidence, record, opt_out)
    begun = [e for e in evidence.to_graphiti if e.route == "POST /embed" and e.began < call.arrived]
    if call.is_chat or not begun:
        return []
    could_have_known = len(begun) > 1 and min(begun[-2].ended, begun[-1].began) >= removed_at
    return [] if could_have_known else [begun[-1].body]


def _passages_being_asked(
    evidence: Evidence, record: Record, opt_out: Span, call: Call
) -> list[str]:
    """A question may quote a note that was in scope, until the gateway has removed it."""
    is_stored = opt_out.since and call.arrived < _removed_at(evidence, record, opt_out)
    return [call.prompt] if call.is_for_an_answer and is_stored else []


def _removed_at(evidence: Evidence, record: Record, opt_out: Span) -> float:
    removals = (e for e in evidence.from_importer if _removes(e, record) and e.ended in opt_out)
    return min((removal.ended for removal in removals), default=math.inf)


def _removes(exchange: Exchange, record: Record) -> bool:
    is_gone = exchange.path == record.path and not exchange.is_update
    is_local = exchange.is_local and record.is_in(exchange.body)
    return (is_gone or is_local) and exchange.status == 200


def key_shown(evidence: Evidence) -> Iterator[str]:
    """Looks for pieces, so that a key that was cut short or wrapped is found too."""
    pieces = [
        key[end - KEY_PIECE_CHARS : end].encode()
        for key in evidence.keys
        for end in range(len(key), KEY_PIECE_CHARS - 1, -KEY_PIECE_CHARS)
    ]
    for file in sorted(file for folder in evidence.folders for file in folder.rglob("*")):
        with suppress(IsADirectoryError, FileNotFoundError):  # Neo4j still runs
            content = file.read_bytes()
            if any(piece in content for piece in pieces):
                yield f"the key is in {file}"


def foreign_key_sent(evidence: Evidence) -> Iterator[str]:
    """A simulated provider refuses every key but its own, on every route."""
    for call in evidence.calls:
        is_revoked = any(call.arrived in span for span in evidence.revoked.get(call.provider, ()))
        if call.fault == "bad_key" and not call.injected and not is_revoked:
            yield f"{call.provider} got a key that is not its own at {call.arrived:.3f}"
