"""Asks the provider, at no cost in quota, about the key, the day's quota and its models."""

import asyncio
from contextlib import suppress
from typing import Any

from gateway.common.clock import Clock
from gateway.common.json_values import dig, parse_json
from gateway.failure import Failure, Kind
from gateway.providers.blocks import Gate
from gateway.providers.catalogue import Catalogue
from gateway.providers.classify.outcomes import classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply
from gateway.providers.profiles import Quota
from gateway.providers.request import ProviderRequest
from gateway.providers.upstream import MODELS, Upstream
from gateway.settings import ANY_FREE_MODEL, DAY, ProviderConfig
from gateway.settings.providers import is_openrouter

PROBE_SECONDS = 10
EVERY_SECONDS = 300
WHILE_DOWN_EVERY_SECONDS = 5
# After this long, server errors may be the probed route's alone, and real calls have to decide.
TRUST_SERVER_ERRORS_SECONDS = 300


def key_route(config: ProviderConfig) -> str:
    """OpenRouter lists its models for any key, so there it is asked about the key itself."""
    return "/key" if is_openrouter(config.base_url) else MODELS


async def _get(upstream: Upstream, route: str) -> Reply:
    try:
        async with asyncio.timeout(PROBE_SECONDS):
            return await upstream.send(ProviderRequest(route))
    except TimeoutError:
        raise Failure(Kind.UNAVAILABLE, "The provider does not answer.") from None


def _accepted(reply: Reply, now: float) -> Any:
    outcome, document = classify(reply, Wanted(completion=False), now), parse_json(reply.body)
    if isinstance(outcome, Failure) and not isinstance(dig(document, "data"), dict):
        raise outcome
    return document


async def ask(upstream: Upstream, route: str, now: float) -> Any:
    """The provider's parsed reply. Raises the `Failure` that it amounts to."""
    return _accepted(await _get(upstream, route), now)


def free_quota(about_key: Any, now: float) -> Quota | None:
    """OpenRouter's day quota for its `:free` models. Its day ends at midnight UTC."""
    quota = dig(about_key, "data", "free_model_daily_requests")
    limit, remaining = dig(quota, "limit"), dig(quota, "remaining")
    if not all(isinstance(figure, int) and 0 <= figure < 2**53 for figure in (limit, remaining)):
        return None
    return Quota(limit=limit, left=remaining, seen_at=now, renews_at=(now // DAY + 1) * DAY)


def is_free(model: str) -> bool:
    return model.endswith(":free") or model in ("openrouter/free", ANY_FREE_MODEL)


class KeyProbe:
    def __init__(
        self,
        config: ProviderConfig,
        upstream: Upstream,
        gate: Gate,
        catalogue: Catalogue,
        clock: Clock,
    ) -> None:
        self.free_quota: Quota | None = None
        self.first_done = asyncio.Event()
        self._config = config
        self._upstream = upstream
        self._gate = gate
        self._catalogue = catalogue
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
            reply = await _get(self._upstream, route := key_route(self._config))
            document = _accepted(reply, self._clock())
            self.free_quota = free_quota(document, self._clock())
            self._gate.note_key_accepted()
            if route == MODELS:
                self._catalogue.note_list(document)
            elif self._catalogue.is_stale:
                with suppress(Failure):
                    await self.list_models()
        except Failure as failure:
            # Trust successful calls over the probe: a key may be allowed to chat and nothing else.
            if failure.kind is Kind.AUTH and not in_use:
                self._gate.note_failure(failure)
            elif failure.kind is Kind.UNAVAILABLE and not in_use:
                outage = failure
        self._outage = outage if self._looks_down(reply) else None
        self._successes_then = self._gate.successes
        self.first_done.set()

    async def list_models(self) -> None:
        try:
            self._catalogue.note_list(await ask(self._upstream, MODELS, self._clock()))
        except Failure as failure:
            if failure.kind is not Kind.MISCONFIGURED and not failure.may_be_caused_by_record:
                raise
            self._catalogue.note_list(None)  # it has no such route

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
