"""Whether and when a call that has failed is sent again. Times are on the event loop's clock."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gateway.failure import PAUSES, Cause, Failure, Kind
from gateway.providers.dialects import Dialect
from gateway.providers.pool import Offer

MAX_SENDS = 3  # to one provider
MAX_SPOILED = 2  # in the whole pool, so that a bad note does not cost every provider's quota
MAX_LESSONS = 8
OUTAGE_RETRY_SECONDS = 2


@dataclass(frozen=True)
class Miss:
    provider: str
    failure: Failure
    resend_at: float | None  # None: not to this provider again


@dataclass(frozen=True)
class History:
    """What a call has been through."""

    sends: int = 0
    misses: tuple[Miss, ...] = ()
    lessons: int = 0  # refusals from which a dialect was learned; they are not in `misses`
    dialects: Mapping[str, Dialect] = field(default_factory=dict)  # as those left it, by provider
    held: float = 0  # seconds of pauses and outages waited out so far
    held_until: float = 0  # the end of the last pause that is counted in `held`
    goes_alone: bool = False  # it is not packed again

    def misses_at(self, provider: str) -> list[Miss]:
        return [miss for miss in self.misses if miss.provider == provider]


def is_spoiled(failure: Failure) -> bool:
    """Whether the send failed for a reason that may be the text's or the model's."""
    return failure.kind is Kind.BAD_OUTPUT or failure.cause is Cause.UNEXPLAINED


def after_pause(history: History, seconds: float, now: float) -> History:
    """The history if the call waits out a pause. No stretch of time is counted twice."""
    until = now + seconds
    added = max(0, until - max(now, history.held_until))
    return replace(history, held=history.held + added, held_until=until)


def after_failure(
    history: History,
    provider: str,
    failure: Failure,
    *,
    took: float,
    now: float,
    max_hold: float,
    would_repeat: bool = False,
) -> History:
    """Adds the miss. `would_repeat`: at temperature 0, the same request gets the same answer."""
    sends, held, delay = len(history.misses_at(provider)) + 1, history.held, None
    may_resend = max_hold and sends < MAX_SENDS and failure.cause is not Cause.UNEXPLAINED
    if may_resend and failure.kind in PAUSES:
        delay = 0.0  # the pause itself holds the call
    elif may_resend and failure.kind is Kind.BAD_OUTPUT:
        delay = None if would_repeat and failure.cause is Cause.CUT_OFF else 0
    elif may_resend and failure.kind is Kind.UNAVAILABLE:
        backoff = failure.retry_after or OUTAGE_RETRY_SECONDS * sends
        if held + took + backoff <= max_hold:
            held, delay = held + took + backoff, backoff
    miss = Miss(provider, failure, None if delay is None else now + delay)
    return replace(history, misses=(*history.misses, miss), held=held)


def is_hopeless(history: History, budget_was_lowered: bool) -> bool:
    """Whether the last miss ends the call, whatever the other providers could do."""
    last = history.misses[-1]
    if last.failure.cause is Cause.CUT_OFF and last.resend_at is None and not budget_was_lowered:
        return True
    spoiled = sum(is_spoiled(miss.failure) for miss in history.misses)
    return last.failure.cause is Cause.CONTENT or spoiled >= MAX_SPOILED


def offer_after(history: History, offer: Offer, now: float, max_hold: float) -> Offer:
    """A provider's offer, adjusted for this call's earlier failures and waits."""
    misses, refusal = history.misses_at(offer.provider), offer.refusal
    if misses:
        last = misses[-1]
        if last.resend_at is None:
            is_outdated = refusal and not last.failure.may_be_caused_by_record
            return replace(offer, refusal=refusal if is_outdated else last.failure, is_final=True)
        # One short pause is worth waiting out for a preferred provider.
        is_unreliable = len(misses) > 1 or last.failure.kind not in PAUSES
        wait = max(offer.wait, last.resend_at - now)
        offer = replace(offer, wait=wait, is_unreliable=offer.is_unreliable or is_unreliable)
    if refusal is None:
        return offer
    if refusal.kind not in PAUSES or refusal.retry_after is None:
        return replace(offer, is_final=True)
    is_too_long = after_pause(history, refusal.retry_after, now).held > max_hold
    return replace(offer, wait=refusal.retry_after, is_final=is_too_long)
