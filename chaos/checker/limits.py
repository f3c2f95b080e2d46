"""Promise 3: no provider sees more than its limit, nor a call during a pause that it asked for."""

import math
from collections.abc import Iterator

from chaos.checker.evidence import Call, Evidence, Span

# The shortest pause, in windows, after a refusal that names no time.
_LEAST_PAUSE = {
    **dict.fromkeys(("upstream_limited", "limited_inside_200", "minute_tokens_spent"), 0.25),
    **dict.fromkeys(("no_credit", "day_tokens_spent"), 5),
}


def window_counts(evidence: Evidence) -> Iterator[tuple[Call, int, int]]:
    """Each chat call, how many its provider got in the window that it ends, and how many it may."""
    for provider, limits in evidence.limits.items():
        ends = [limit.since for limit in limits[1:]] + [math.inf]
        for limit, end in zip(limits, ends, strict=True):
            calls = [c for c in evidence.chat_calls_at(provider) if limit.since <= c.arrived < end]
            oldest = 0
            for newest, call in enumerate(calls):
                while calls[oldest].arrived <= call.arrived - limit.seconds:
                    oldest += 1
                yield call, newest - oldest + 1, limit.calls


def over_the_window(evidence: Evidence) -> Iterator[str]:
    for call, count, allowed in window_counts(evidence):
        if count > allowed:
            yield (
                f"{call.provider}: {count} calls in the window up to {call.arrived:.3f}; "
                f"{allowed} are allowed"
            )


def pauses(evidence: Evidence) -> Iterator[tuple[Call, Span]]:
    """Each refusal that begins a pause at its provider."""
    for call in evidence.chat_calls:
        if call.fault and (call.reset_at or call.fault in _LEAST_PAUSE):
            window = min(limit.seconds for limit in evidence.limits[call.provider])
            until = call.reset_at or call.ended + _LEAST_PAUSE[call.fault] * window
            yield call, Span(call.ended, until)


def sent_in_a_pause(evidence: Evidence) -> Iterator[str]:
    for refusal, pause in pauses(evidence):
        for call in evidence.chat_calls_at(refusal.provider):
            if call.arrived in pause:
                yield (
                    f"{call.provider}: a call at {call.arrived:.3f}, "
                    f"{pause.until - call.arrived:.3f} s before a {refusal.fault} pause ended"
                )
