"""What must not get out: the text of a note that has opted out, and the key (promise 4)."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from chaos.checker.evidence import Evidence, Record, Span, markers_in

KEY_PIECE_CHARS = 12


def sent_after_opt_out(evidence: Evidence) -> Iterator[str]:
    for record in evidence.records:
        if record.opt_out:
            yield from _sent_by_the_importer(evidence, record, record.opt_out)
            yield from _seen_by_the_provider(evidence, record, record.opt_out)


def _sent_by_the_importer(evidence: Evidence, record: Record, opt_out: Span) -> Iterator[str]:
    """The importer makes one request at a time, and must look at the note between any two."""
    for previous, request in pairwise(evidence.from_importer):
        could_have_known = min(previous.ended, request.began) >= opt_out.since
        if could_have_known and request.began in opt_out and _holds(request.body, record):
            late = request.began - opt_out.since
            yield f"{record.path}: {request.route} {late:.3f} s after its opt-out"


def _seen_by_the_provider(evidence: Evidence, record: Record, opt_out: Span) -> Iterator[str]:
    """Only an episode that was under way may go on, and only what has landed may be quoted."""
    posts, forwards = (
        Counter(exchange.body for exchange in exchanges if _holds(exchange.body, record))
        for exchanges in (evidence.posts, evidence.forwards)
    )
    if forwards - posts:
        yield f"{record.path} went to Graphiti more often than the importer posted it"
    for call in evidence.calls:
        if call.arrived in opt_out and _holds(call.prompt or "", record):
            allowed = [evidence.episode_running(call)]
            allowed += [e.text for e in evidence.episodes if e.created <= call.arrived]
            seen = record.markers.intersection(markers_in(call.prompt or ""))
            if seen.difference(*map(markers_in, allowed)):
                late = call.arrived - opt_out.since
                yield f"{record.path}: the provider saw it {late:.3f} s after its opt-out"


def _holds(text: str, record: Record) -> bool:
    return not record.markers.isdisjoint(markers_in(text))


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
