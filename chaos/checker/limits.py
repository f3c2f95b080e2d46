"""Promise 3: the provider never sees more than the limit, nor the same question twice."""

import math
from collections.abc import Iterator
from itertools import pairwise

from chaos.checker.evidence import Call, Evidence, Span

# The shortest pause, in windows, after a refusal that names no time.
_LEAST_PAUSE = {"upstream_limited": 0.25, "limited_inside_200": 0.25, "no_credit": 5}
_GOOD_ANSWERS = (None, "fenced")
_FAILURES_TO_DROP_ANSWERS = 2


def window_counts(evidence: Evidence) -> Iterator[tuple[Call, int, int]]:
    """Each chat call, how many arrived in the window that it ends, and how many may."""
    ends = [limit.since for limit in evidence.limits[1:]] + [math.inf]
    for limit, end in zip(evidence.limits, ends, strict=True):
        calls = [call for call in evidence.chat_calls if limit.since <= call.arrived < end]
        oldest = 0
        for newest, call in enumerate(calls):
            while calls[oldest].arrived <= call.arrived - limit.seconds:
                oldest += 1
            yield call, newest - oldest + 1, limit.calls


def over_the_window(evidence: Evidence) -> Iterator[str]:
    for call, count, allowed in window_counts(evidence):
        if count > allowed:
            yield f"{count} calls in the window up to {call.arrived:.3f}; {allowed} are allowed"


def pauses(evidence: Evidence) -> Iterator[tuple[str, Span]]:
    window = min(limit.seconds for limit in evidence.limits)
    for call in evidence.chat_calls:
        if call.fault and (call.reset_at or call.fault in _LEAST_PAUSE):
            until = call.reset_at or call.ended + _LEAST_PAUSE[call.fault] * window
            yield call.fault, Span(call.ended, until)


def sent_in_a_pause(evidence: Evidence) -> Iterator[str]:
    for fault, pause in pauses(evidence):
        for call in evidence.chat_calls:
            if call.arrived in pause:
                early = pause.until - call.arrived
                yield f"a call at {call.arrived:.3f}, {early:.3f} s before a {fault} pause ended"


def repeat_purchases(evidence: Evidence) -> Iterator[tuple[Call, Call, str | None]]:
    """Pairs of good answers to one request of one episode, with the excuse if there is one."""
    answers: dict[tuple[str, str], list[Call]] = {}
    for call in evidence.chat_calls:
        if call.status == 200 and call.fault in _GOOD_ANSWERS:
            answers.setdefault((evidence.episode_running(call), call.request_hash), []).append(call)
    for (episode, _), calls in answers.items():
        for first, again in pairwise(calls):
            yield first, again, _excuse(evidence, episode, first, again)


def bought_again(evidence: Evidence) -> Iterator[str]:
    for first, again, excuse in repeat_purchases(evidence):
        if not excuse:
            yield f"the answer of {first.arrived:.3f} was bought again at {again.arrived:.3f}"


def _excuse(evidence: Evidence, episode: str, first: Call, again: Call) -> str | None:
    following = next(call for call in evidence.chat_calls if call.arrived > first.arrived)
    # One call runs at a time, so an answer is on disk by the time the next call is sent.
    if any(kill in Span(first.arrived - 1, following.arrived) for kill in evidence.gateway_kills):
        return "the gateway was killed before it stored the answer"
    if any(s.since < following.arrived and first.arrived < s.until for s in evidence.unwritable):
        return "the state could not be written"
    own_failures = [
        post
        for post in evidence.posts
        if post.body == episode and post.began < again.arrived
        # A verdict that nobody was left to hear may have been one as well.
        if post.status is None or post.error.get("scope") == "record"
    ]
    if any(post.ended > first.arrived for post in own_failures[_FAILURES_TO_DROP_ANSWERS - 1 :]):
        return "the episode failed twice by its own fault"
    return None
