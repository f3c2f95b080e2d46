"""Asks the provider, at no cost in quota, whether it takes the key and what is left of the day."""

import asyncio

from gateway.common.clock import Clock
from gateway.common.json_values import dig, parse_json
from gateway.failure import Failure, Kind
from gateway.providers.classify.outcomes import classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply
from gateway.providers.gate import Gate
from gateway.providers.quotas import Quota
from gateway.providers.upstream import MODELS, Upstream
from gateway.settings import DAY, ProviderConfig
from gateway.settings.providers import is_openrouter

PROBE_SECONDS = 10
EVERY_SECONDS = 300
WHILE_DOWN_EVERY_SECONDS = 5
# After this long, server errors may be the probed route's alone, and real calls have to decide.
TRUST_SERVER_ERRORS_SECONDS = 300


async def _ask(config: ProviderConfig, upstream: Upstream) -> Reply:
    try:
        async with asyncio.timeout(PROBE_SECONDS):
            # OpenRouter lists its models for any key, so there it is asked about the key itself.
            return await upstream.send("/key" if is_openrouter(config.base_url) else MODELS)
    except TimeoutError:
        raise Failure(Kind.UNAVAILABLE, "The provider does not answer.") from None


def _accepted(reply: Reply, now: float) -> Reply:
    outcome = classify(reply, Wanted(completion=False), now)
    if isinstance(outcome, Failure) and not isinstance(dig(parse_json(reply.body), "data"), dict):
        raise outcome
    return reply


async def ask_about_key(config: ProviderConfig, upstream: Upstream, now: float) -> Reply:
    """The provider's reply to an authenticated request, or the `Failure` that it amounts to."""
    return _accepted(await _ask(config, upstream), now)


def free_quota(reply: Reply, now: float) -> Quota | None:
    """OpenRouter's day quota for its `:free` models. Its day ends at midnight UTC."""
    quota = dig(parse_json(reply.body), "data", "free_model_daily_requests")
    limit, remaining = dig(quota, "limit"), dig(quota, "remaining")
    if not all(isinstance(figure, int) and 0 <= figure < 2**53 for figure in (limit, remaining)):
        return None
    return Quota(limit=limit, left=remaining, seen_at=now, renews_at=(now // DAY + 1) * DAY)


def is_free(model: str) -> bool:
    return model.endswith(":free") or model == "openrouter/free"


class KeyProbe:
    def __init__(
        self, config: ProviderConfig, upstream: Upstream, gate: Gate, clock: Clock
    ) -> None:
        self.free_quota: Quota | None = None
        self.first_done = asyncio.Event()
        self._config = config
        self._upstream = upstream
        self._gate = gate
        self._clock = clock
        self._outage: Failure | None = None
        self._successes_then = 0
        self._errors_since: float | None = None

    @property
    def outage(self) -> Failure | None:
        """Set if the provider was down at the last probe, and no call has got through since."""
        return self._outage if self._gate.successes == self._successes_then else None

    async def probe(self) -> None:
        in_use = self._gate.successes > self._successes_then
        outage = reply = None
        try:
            reply = await _ask(self._config, self._upstream)
            self.free_quota = free_quota(_accepted(reply, self._clock()), self._clock())
            self._gate.note_key_accepted()
        except Failure as failure:
            # Trust successful calls over the probe: a key may be allowed to chat and nothing else.
            if failure.kind is Kind.AUTH and not in_use:
                self._gate.note_failure(failure)
            elif failure.kind is Kind.UNAVAILABLE and not in_use:
                outage = failure
        self._outage = outage if self._looks_down(reply) else None
        self._successes_then = self._gate.successes
        self.first_done.set()

    def _looks_down(self, reply: Reply | None) -> bool:
        """No reply, or a recent 5xx. A lasting 5xx may be this route's alone: let calls try."""
        if reply is None or reply.status < 500:
            self._errors_since = None
            return reply is None
        self._errors_since = self._errors_since or self._clock()
        return self._clock() - self._errors_since < TRUST_SERVER_ERRORS_SECONDS

    async def keep_probing(self) -> None:
        while True:
            await self.probe()
            await asyncio.sleep(WHILE_DOWN_EVERY_SECONDS if self._outage else EVERY_SECONDS)
            # Let a real call try first once the block ends: a key may fail only the probe.
            while (block := self._gate.breaker) and block.kind is Kind.AUTH:
                await asyncio.sleep(EVERY_SECONDS)
