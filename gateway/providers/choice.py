"""Which provider of the pool gets a call, and what the caller hears if none can take it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gateway.failure import PAUSES, Cause, Failure, Kind

# A call waits for a preferred provider for one of its windows, and for a minute at most.
_LONGEST_WINDOW = 60
_SLACK = 1.5  # a full window opens a little later than its length


@dataclass(frozen=True)
class Offer:
    """What one provider can do for one call."""

    provider: str
    window_seconds: float
    wait: float = 0  # until its window has room, or its pause ends
    refusal: Failure | None = None
    is_final: bool = False  # the call cannot wait the refusal out
    is_doubtful: bool = False  # it is down, or has failed this call before

    @property
    def is_soon(self) -> bool:
        if self.refusal and self.refusal.kind is not Kind.RATE_LIMITED:
            return False
        return self.wait <= min(self.window_seconds, _LONGEST_WINDOW) + _SLACK


def choose(offers: Sequence[Offer]) -> Offer:
    """The first that can take the call now or within its short window, or else the earliest."""
    open_offers = [offer for offer in offers if not offer.is_final]
    for offer in open_offers:
        if offer.is_soon and not offer.is_doubtful:
            return offer
    if open_offers:
        return min(open_offers, key=lambda offer: offer.wait)
    refusal = common_refusal([offer.refusal for offer in offers if offer.refusal])
    source = next(o for o in offers if o.refusal and o.refusal.message == refusal.message)
    return replace(source, refusal=refusal)


def common_refusal(refusals: Sequence[Failure]) -> Failure:
    """The refusals of all providers, as that of one."""
    others = [refusal for refusal in refusals if refusal.cause is not Cause.TOO_LARGE]
    if not others:
        return refusals[0]
    if own := [refusal for refusal in others if refusal.may_be_the_records]:
        return own[0]
    # A wrong key or model at one provider is no reason to stop while another will be back.
    passing = [refusal for refusal in others if refusal.kind in (*PAUSES, Kind.UNAVAILABLE)]
    earliest = min(passing or others, key=lambda refusal: refusal.retry_after or 0)
    if len(others) == len(refusals):
        return earliest
    # The cause tells the caller that a smaller request could go to another provider meanwhile.
    return Failure(
        earliest.kind, earliest.message, retry_after=earliest.retry_after, cause=Cause.TOO_LARGE
    )
