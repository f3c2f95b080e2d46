"""Promise 3: no answer is bought twice, at one provider or at two."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from chaos.checker.evidence import CHAT, Call, Evidence, Exchange, Json, Post, Reading, Record, Span
from chaos.checker.markers import markers_in

_GOOD_ANSWERS = (None, "fenced")
_FAILURES_TO_DROP_ANSWERS = 2
_NOTES = re.compile(r'^\{"notes":.*', re.MULTILINE)
Repeat = tuple[Call, Call, str | None]
"""Two purchases of one thing, with the excuse if there is one."""


def bought_again(evidence: Evidence) -> Iterator[str]:
    for first, again, excuse in repeated_requests(evidence):
        if not excuse:
            yield f"the answer of {first.arrived:.3f} was bought again at {again.arrived:.3f}"


def extracted_again(evidence: Evidence) -> Iterator[str]:
    for record, (first, again, excuse) in repeated_extractions(evidence):
        if not excuse:
            yield f"{record.path} was extracted at {first.arrived:.3f} and at {again.arrived:.3f}"


def _purchases(evidence: Evidence) -> list[Call]:
    return [c for c in evidence.chat_calls if c.status == 200 and c.fault in _GOOD_ANSWERS]


def repeated_requests(evidence: Evidence) -> Iterator[Repeat]:
    """Good answers to one request of one batch, which the journal or the cache should prevent."""
    answers = defaultdict(list)
    for call in _purchases(evidence):
        answers[evidence.batch_running(call).body, call.question].append(call)
    for calls in answers.values():
        for first, again in pairwise(calls):
            if evidence.was_emptied(Span(first.arrived, again.arrived)):
                yield first, again, "the graph was emptied"
            elif evidence.is_lean:
                lost = _why_never_cached(evidence, first, again)
                yield first, again, lost or _why_dropped(evidence, first, again)
            else:
                lost = _why_never_journalled(evidence, first, again)
                yield first, again, lost or _why_dropped(evidence, first, again)


def _why_never_journalled(evidence: Evidence, first: Call, again: Call) -> str | None:
    # A provider gets one call at a time, so an answer is on disk by the time the next is sent.
    later = [*evidence.chat_calls_at(first.provider), again]
    stored_by = min(call.arrived for call in later if call.arrived > first.arrived)
    if _was_killed(evidence, "gateway", Span(first.arrived - 1, stored_by)):
        return "the gateway was killed before it stored the answer"
    if any(s.since < stored_by and first.arrived < s.until for s in evidence.unwritable):
        return "the state could not be written"
    return None


def _why_dropped(evidence: Evidence, first: Call, again: Call) -> str | None:
    bodies = {post.body for post in evidence.batch_running(first).posts}
    if any(
        _falls_between(evidence.forgets_of(evidence.record_in(b)), first, again) for b in bodies
    ):
        return "a note of its own batch was taken back"
    if any(_was_edited(evidence, body, first, again) for body in bodies):
        return "an episode of its own batch was edited"
    for body in bodies:
        ends = sorted(f.ended for f in _own_failures(evidence, body) if f.began < again.arrived)
        if any(end > first.arrived for end in ends[_FAILURES_TO_DROP_ANSWERS - 1 :]):
            return "the episode failed twice by its own fault"
    return None


def _own_failures(evidence: Evidence, body: str) -> list[Post | Reading]:
    """A verdict that nobody was left to hear may have been one as well."""
    record = evidence.record_in(body)
    unheard = [r for r in evidence.readings if r.status is None and record.is_in(r.text)]
    heard = [p for p in evidence.posts if p.body == body and p.error.get("scope") == "record"]
    return [*heard, *unheard]


def _was_edited(evidence: Evidence, episode: str, first: Call, again: Call) -> bool:
    """An edit erases the answers on what it changes, also if it is undone later."""
    record = evidence.record_in(episode)
    is_concerned = not record.changed.isdisjoint(markers_in(episode))
    return is_concerned and _falls_between(evidence.edits_of(record), first, again)


def notes_in(call: Call) -> list[Json]:
    """What a request of lean extraction asks about: whole episodes, or pieces of one."""
    found = _NOTES.findall(call.prompt)
    return json.loads(found[-1])["notes"] if found else []


def repeated_extractions(evidence: Evidence) -> Iterator[tuple[Record, Repeat]]:
    """Good answers on one paragraph of one episode's text, whatever its batch, pack and piece."""
    answers = defaultdict(list)
    for call in _purchases(evidence):
        texts = [post.episode["content"] for post in evidence.batch_running(call).posts]
        for note in notes_in(call):
            whole = next((text for text in texts if note["text"] in text), note["text"])
            for found in markers_in(note["text"]):
                answers[found, whole, note["date"]].append(call)
    for (found, whole, _), calls in answers.items():
        record = evidence.record_in(found)
        for first, again in pairwise(calls):
            yield record, (first, again, _why_not_in_the_cache(evidence, whole, first, again))


def _why_not_in_the_cache(evidence: Evidence, episode: str, first: Call, again: Call) -> str | None:
    if _falls_between(evidence.forgets_of(evidence.record_in(episode)), first, again):
        return "the note was taken back"
    if _was_edited(evidence, episode, first, again):
        return "the episode was edited"
    return _why_never_cached(evidence, first, again)


def _why_never_cached(evidence: Evidence, first: Call, again: Call) -> str | None:
    # The service makes one call at a time, and stores each answer before it goes on.
    asked = [e for e in evidence.from_graphiti if e.route == f"POST {CHAT}"]
    if not (earlier := [e for e in asked if e.began <= first.arrived]):
        return None
    request = max(earlier, key=lambda e: e.began)
    next_step = min((e.began for e in asked if e.began > first.arrived), default=again.arrived)
    batch = evidence.batch_running(first)
    unstored = Span(request.began, min(next_step, batch.replied))
    if request.status != 200 and _was_killed(evidence, "gateway", unstored):
        return "the gateway was killed before it passed the answer on"
    if _was_killed(evidence, "graphiti", unstored):
        return "the service was killed before it stored the answer"
    return None


def _falls_between(requests: list[Exchange], first: Call, again: Call) -> bool:
    return any(first.arrived < r.ended and r.began < again.arrived for r in requests)


def _was_killed(evidence: Evidence, name: str, span: Span) -> bool:
    return any(kill in span for kill in evidence.kills.get(name, ()))
