"""The providers in their order of preference: which gets a call, and what if none can take it."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import httpx

from gateway.common.clock import Clock
from gateway.failure import PAUSES, Cause, Failure, Kind
from gateway.providers.blocks import Block
from gateway.providers.provider import Provider
from gateway.settings import ProviderConfig
from gateway.storage.state import State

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
    is_unreliable: bool = False  # it is down, or has failed this call before

    @property
    def is_soon(self) -> bool:
        if self.refusal and self.refusal.kind is not Kind.RATE_LIMITED:
            return False
        return self.wait <= min(self.window_seconds, _LONGEST_WINDOW) + _SLACK


def choose(offers: Sequence[Offer]) -> Offer:
    """The first that can take the call now or within its short window, or else the earliest."""
    open_offers = [offer for offer in offers if not offer.is_final]
    for offer in open_offers:
        if offer.is_soon and not offer.is_unreliable:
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
    if own := [refusal for refusal in others if refusal.may_be_caused_by_record]:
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


class Pool:
    def __init__(
        self,
        configs: Sequence[ProviderConfig],
        state: State,
        clock: Clock,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        keys = [config.key.get_secret_value() for config in configs if config.key]
        self._providers = {c.name: Provider(c, keys, state, clock, transport) for c in configs}
        self.state = state
        self.first = self[configs[0].name]

    def __iter__(self) -> Iterator[Provider]:
        return iter(self._providers.values())

    def __len__(self) -> int:
        return len(self._providers)

    def __getitem__(self, name: str) -> Provider:
        if name not in self._providers:
            raise Failure(Kind.INVALID_REQUEST, "The pool has no provider of that name.")
        return self._providers[name]

    @property
    def pause(self) -> Block | None:
        """The pause that an episode's calls meet: the first to end, once all have one."""
        working = [provider for provider in self if not provider.breaker] or list(self)
        pauses = [provider.pause(provider.episode_demand) for provider in working]
        return min(filter(None, pauses), key=lambda pause: pause.until) if all(pauses) else None

    def refusal(self) -> Failure | None:
        """Why no call of an episode may be sent now, apart from a full window."""
        refusals = [provider.refusal(provider.episode_demand) for provider in self]
        return common_refusal(list(filter(None, refusals))) if all(refusals) else None

    def note_question(self) -> None:
        for provider in self:
            provider.limiter.note_question()

    def resume(self) -> None:
        for provider in self:
            provider.resume()

    def store_pauses(self) -> None:
        for provider in self:
            provider.gate.store_pause()
            provider.embedding_gate.store_pause()

    async def close(self) -> None:
        await asyncio.gather(*(provider.upstream.close() for provider in self))
