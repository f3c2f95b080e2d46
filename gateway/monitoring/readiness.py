"""Whether an episode could land now, and if not, what to do about it.

Anyone may read this, so it is made of our own words and holds none of a provider's or a note's.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from gateway.calls.packing.packer import Packer
from gateway.common.clock import Clock, iso
from gateway.episodes.admission import Admission
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind
from gateway.graph import episodes
from gateway.graph.connection import Graph
from gateway.providers.key_probe import KeyProbe
from gateway.providers.limiter import DAY_CAP_MESSAGE, Limiter
from gateway.settings import Settings
from gateway.storage.state import State

PROBE_SECONDS = 2.5
FRESH_SECONDS = 1

ADVICE = {
    Kind.RATE_LIMITED: "The provider's rate limit is reached. Calls resume by themselves.",
    Kind.QUOTA_EXHAUSTED: (
        "The quota or credit is used up. Calls resume by themselves; "
        "after buying credit, run `graphiti-gateway resume`."
    ),
    Kind.AUTH: "The provider refuses the API key. Correct PROVIDER_API_KEY and restart.",
    Kind.MISCONFIGURED: (
        "The provider refuses the model, route or schema. Check Graphiti's model and "
        "PROVIDER_BASE_URL, then run `graphiti-gateway resume` and `doctor --live`."
    ),
    Kind.UNAVAILABLE: (
        "The provider is down or cannot be reached. The gateway keeps trying; "
        "if it lasts, check PROVIDER_BASE_URL."
    ),
    Kind.MAINTENANCE: "Maintenance is on. End it with `graphiti-gateway maintenance off`.",
}
BYPASSED = (
    "Episodes land with no calls through the gateway, so nothing limits them. "
    "Point Graphiti's LLM base URL at the gateway's /v1."
)
_PACKING_OFF = "Packing has turned itself off, because the model keeps failing packs."

Value = TypeVar("Value")


class Probe(Generic[Value]):
    """A check with a time limit, whose result many askers share for a moment."""

    def __init__(self, check: Callable[[], Awaitable[Value]], too_slow: Failure) -> None:
        self._check = check
        self._too_slow = too_slow
        self._latest: asyncio.Task[Value | Failure] | None = None
        self._fresh_until = 0.0

    async def _run(self) -> Value | Failure:
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                return await self._check()
        except TimeoutError:
            return self._too_slow
        except Failure as failure:
            return failure
        finally:
            self._fresh_until = asyncio.get_running_loop().time() + FRESH_SECONDS

    async def result(self) -> Value | Failure:
        is_stale = asyncio.get_running_loop().time() >= self._fresh_until
        if self._latest is None or (self._latest.done() and is_stale):
            self._latest = asyncio.create_task(self._run())
        return await asyncio.shield(self._latest)


@dataclass(frozen=True)
class Limits:
    calls: int
    window_seconds: float
    calls_per_day: int | None
    calls_left_today: int | None


@dataclass(frozen=True)
class Health:
    ready: bool
    reason: str | None
    graphiti: bool
    neo4j: bool
    state: bool
    provider_configured: bool
    provider_authenticated: bool
    provider_rate_limited: bool
    maintenance: bool
    blocked_by: Kind | None
    paused_until: str | None
    retry_after: float | None
    episodes: int | None
    last_landing_at: float | None
    limiter_bypassed: bool
    packing: str
    batches: bool
    limits: Limits
    warnings: list[str]


@dataclass
class Readiness:
    settings: Settings
    state: State
    graph: Graph
    graphiti: Graphiti
    limiter: Limiter
    key_probe: KeyProbe
    packer: Packer
    admission: Admission
    clock: Clock

    def __post_init__(self) -> None:
        self._neo4j = Probe(
            lambda: episodes.count(self.graph),
            Failure(Kind.NEO4J_UNAVAILABLE, "Neo4j does not answer in time. See its log."),
        )
        self._graphiti = Probe(
            self.graphiti.check_health,
            Failure(Kind.GRAPHITI_UNAVAILABLE, "Graphiti does not answer in time. See its log."),
        )
        # Just after the start, the key's first probe is worth a moment's wait.
        self._key = Probe(self.key_probe.first_done.wait, Failure(Kind.UNAVAILABLE, ""))

    async def health(self) -> Health:
        count, graphiti, key = await asyncio.gather(
            self._neo4j.result(), self._graphiti.result(), self._key.result()
        )
        last_landing = None
        with suppress(Failure):
            last_landing = self.state.get("last_landing")
        bypassed = bool(last_landing and last_landing["bypassed"])
        pause, now = self.limiter.pause, self.clock()
        own, provider = self.admission.breaker, self.limiter.breaker

        faults = [
            (found.kind, found.message)
            for found in (self.state.fault, count, graphiti)
            if isinstance(found, Failure)
        ]
        if provider:
            faults.append((provider.kind, ADVICE[provider.kind]))
        if self.key_probe.outage or isinstance(key, Failure):
            faults.append((Kind.UNAVAILABLE, ADVICE[Kind.UNAVAILABLE]))
        if own:
            faults.append((Kind.MISCONFIGURED, own.message))
        if self.admission.in_maintenance:
            faults.append((Kind.MAINTENANCE, ADVICE[Kind.MAINTENANCE]))
        if self.admission.is_closing:
            faults.append((Kind.BUSY, "The gateway is shutting down."))
        obstacles = dict(faults)
        if pause:
            is_ours = pause.message == DAY_CAP_MESSAGE
            obstacles[pause.kind] = DAY_CAP_MESSAGE if is_ours else ADVICE[pause.kind]
        ends = [block.until for block in (pause, own, provider) if block]
        warnings = {
            ADVICE[Kind.AUTH]: self.limiter.key_accepted is False and not provider,
            BYPASSED: bypassed,
            _PACKING_OFF: self.packer.status == "turned_off",
        }
        warned = [warning for warning, applies in warnings.items() if applies]

        return Health(
            ready=not faults,
            reason=" ".join(obstacles.values() or warned) or None,
            graphiti=not isinstance(graphiti, Failure),
            neo4j=not isinstance(count, Failure),
            state=self.state.fault is None,
            provider_configured=bool(self.settings.api_key),
            provider_authenticated=bool(self.limiter.key_accepted),
            provider_rate_limited=pause is not None,
            maintenance=self.admission.in_maintenance,
            blocked_by=next(iter(obstacles), None),
            paused_until=iso(pause.until) if pause else None,
            retry_after=round(max(ends) - now, 3) if ends else None,
            episodes=None if isinstance(count, Failure) else count,
            last_landing_at=last_landing["at"] if last_landing else None,
            limiter_bypassed=bypassed,
            packing=self.packer.status,
            batches=self.graphiti.takes_batches,
            limits=self._limits(now),
            warnings=warned,
        )

    def _limits(self, now: float) -> Limits:
        """The tighter of our own day cap and the provider's day quota."""
        settings, quotas = self.settings, [self.key_probe.day_quota]
        with suppress(Failure):
            if cap := settings.limit_calls_per_day:
                quotas.append((cap, max(0, cap - self.limiter.window.used_today(now))))
        known = [quota for quota in quotas if quota]
        return Limits(
            calls=settings.limit_calls,
            window_seconds=settings.limit_window_seconds,
            calls_per_day=min((limit for limit, _ in known), default=None),
            calls_left_today=min((left for _, left in known), default=None),
        )
