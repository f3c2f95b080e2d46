"""Asks the provider, at no cost in quota, whether it takes the key and what is left of the day."""

import asyncio

from gateway.common.clock import Clock
from gateway.failure import Failure, Kind
from gateway.providers.classify.outcomes import classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply, dig, parse_json
from gateway.providers.limiter import Limiter
from gateway.providers.upstream import MODELS, Upstream
from gateway.settings import Settings

PROBE_SECONDS = 10
EVERY_SECONDS = 300
WHILE_DOWN_EVERY_SECONDS = 5
# After this long, server errors may be the probed route's alone, and real calls have to decide.
TRUST_SERVER_ERRORS_SECONDS = 300


async def _ask(settings: Settings, upstream: Upstream) -> Reply:
    try:
        async with asyncio.timeout(PROBE_SECONDS):
            # OpenRouter lists its models for any key, so there it is asked about the key itself.
            return await upstream.send("/key" if settings.on_openrouter else MODELS)
    except TimeoutError:
        raise Failure(Kind.UNAVAILABLE, "The provider does not answer.") from None


def _accepted(reply: Reply, now: float) -> Reply:
    outcome = classify(reply, Wanted(completion=False), now)
    if isinstance(outcome, Failure) and not isinstance(dig(parse_json(reply.body), "data"), dict):
        raise outcome
    return reply


async def ask_about_key(settings: Settings, upstream: Upstream, now: float) -> Reply:
    """The provider's reply to an authenticated request, or the `Failure` that it amounts to."""
    return _accepted(await _ask(settings, upstream), now)


def day_quota(reply: Reply) -> tuple[int, int] | None:
    """The day's limit on calls, and how many remain."""
    quota = dig(parse_json(reply.body), "data", "free_model_daily_requests")
    limit, remaining = dig(quota, "limit"), dig(quota, "remaining")
    return (limit, remaining) if isinstance(limit, int) and isinstance(remaining, int) else None


class KeyProbe:
    def __init__(
        self, settings: Settings, upstream: Upstream, limiter: Limiter, clock: Clock
    ) -> None:
        self.day_quota: tuple[int, int] | None = None
        self.first_done = asyncio.Event()
        self._settings = settings
        self._upstream = upstream
        self._limiter = limiter
        self._clock = clock
        self._outage: Failure | None = None
        self._successes_then = 0
        self._errors_since: float | None = None

    @property
    def outage(self) -> Failure | None:
        """Set if the provider was down at the last probe, and no call has got through since."""
        return self._outage if self._limiter.successes == self._successes_then else None

    async def probe(self) -> None:
        in_use = self._limiter.successes > self._successes_then
        outage = reply = None
        try:
            reply = await _ask(self._settings, self._upstream)
            self.day_quota = day_quota(_accepted(reply, self._clock()))
            self._limiter.note_key_accepted()
        except Failure as failure:
            # Calls that work outrank the probe: a key may be good for chat and nothing else.
            if failure.kind is Kind.AUTH and not in_use:
                self._limiter.note_failure(failure)
            elif failure.kind is Kind.UNAVAILABLE and not in_use:
                outage = failure
        self._outage = outage if self._looks_down(reply) else None
        self._successes_then = self._limiter.successes
        self.first_done.set()

    def _looks_down(self, reply: Reply | None) -> bool:
        """No call comes while the gateway is not ready, so an odd reply must not keep it so."""
        if reply is None or reply.status < 500:
            self._errors_since = None
            return reply is None
        self._errors_since = self._errors_since or self._clock()
        return self._clock() - self._errors_since < TRUST_SERVER_ERRORS_SECONDS

    async def keep_probing(self) -> None:
        pace = self._settings.pace
        while True:
            await self.probe()
            seconds = WHILE_DOWN_EVERY_SECONDS if self._outage else EVERY_SECONDS
            await asyncio.sleep(max(seconds * pace, 1))
            # The trial after a block comes first, or a failing probe would block for ever.
            while (block := self._limiter.breaker) and block.kind is Kind.AUTH:
                await asyncio.sleep(max(EVERY_SECONDS * pace, 1))
