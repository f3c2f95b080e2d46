"""Whether an episode could land now, and if not, what to do about it.

Anyone may read this, so it is made of our own words and holds none of a provider's or a note's.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from gateway.calls.door import ProviderDoor
from gateway.common.clock import Clock, iso
from gateway.documents.vectors import Progress, Vectors
from gateway.episodes.door import EpisodeDoor
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind
from gateway.graph import episodes
from gateway.graph.connection import Graph
from gateway.monitoring.providers import Limits, ProviderStatus, pool_limits, status_of
from gateway.providers import advice
from gateway.providers.pool import Pool
from gateway.storage.state import State
from shared.report import EMBEDDER_DOWN

PROBE_SECONDS = 2.5
FRESH_SECONDS = 1

_MAINTENANCE = "Maintenance is on. End it with `graphiti-gateway maintenance off`."
BYPASSED = (
    "Episodes land with no calls through the gateway, so nothing limits them. "
    "Point Graphiti's LLM base URL at the gateway's /v1."
)
_NEED_A_PERSON = (Kind.AUTH, Kind.MISCONFIGURED)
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
    providers: list[ProviderStatus]
    vectors: Progress
    warnings: list[str]


@dataclass
class Readiness:
    state: State
    graph: Graph
    graphiti: Graphiti
    pool: Pool
    provider_door: ProviderDoor
    episode_door: EpisodeDoor
    vectors: Vectors
    clock: Clock

    def __post_init__(self) -> None:
        self.admission = self.episode_door.admission
        self._neo4j = Probe(
            lambda: episodes.count(self.graph),
            Failure(Kind.NEO4J_UNAVAILABLE, "Neo4j does not answer in time. See its log."),
        )
        self._graphiti = Probe(
            self.graphiti.check_health,
            Failure(Kind.GRAPHITI_UNAVAILABLE, "Graphiti does not answer in time. See its log."),
        )
        # Just after the start, the keys' first probes are worth a moment's wait.
        self._keys = Probe(self._until_probed, Failure(Kind.UNAVAILABLE, ""))

    async def _until_probed(self) -> None:
        for provider in self.pool:
            await provider.probe.first_done.wait()

    async def health(self) -> Health:
        count, graphiti, _ = await asyncio.gather(
            self._neo4j.result(), self._graphiti.result(), self._keys.result()
        )
        last_landing = purge_problem = None
        with suppress(Failure):
            last_landing = self.state.get("last_landing")
            purge_problem = self.state.get("purge_problem")
        bypassed = bool(last_landing and last_landing["bypassed"])
        now, pause, refusal = self.clock(), self.pool.pause, self.pool.refusal()
        providers = [status_of(provider, now) for provider in self.pool]
        usable = [provider for provider in providers if provider.usable]

        faults = [
            (found.kind, found.message)
            for found in (self.state.fault, count, graphiti)
            if isinstance(found, Failure)
        ]
        faults += [] if usable else self._obstacles_of(providers)
        faults += self._own_faults()
        obstacles = faults + (self._obstacles_of(usable) if pause else [])
        wait = refusal.retry_after if refusal else None
        waits = [wait] if wait else [pause.until - now] if pause else []
        waits += [block.until - now] if (block := self.admission.breaker) else []
        cuts = (p.profiles.of(p.episode_model).dialect.max_prompt_tokens for p in self.pool)
        warnings = [
            *(found[1] for found in self._obstacles_of(providers) if found not in obstacles),
            *map(advice.for_a_cut, filter(None, cuts)),
            *([EMBEDDER_DOWN.reason] if self.vectors.is_embedder_down else []),
            *([BYPASSED] if bypassed else []),
            *([purge_problem] if purge_problem else []),
            *([_PACKING_OFF] if self.provider_door.packer.status == "turned_off" else []),
        ]

        return Health(
            ready=not faults,
            reason=" ".join([reason for _, reason in obstacles] or warnings) or None,
            graphiti=not isinstance(graphiti, Failure),
            neo4j=not isinstance(count, Failure),
            state=self.state.fault is None,
            provider_configured=bool(self.pool.first.config.key),
            provider_authenticated=any(provider.authenticated for provider in providers),
            provider_rate_limited=pause is not None,
            maintenance=self.admission.in_maintenance,
            blocked_by=obstacles[0][0] if obstacles else None,
            paused_until=iso(pause.until) if pause else None,
            retry_after=round(max(waits), 3) if waits else None,
            episodes=None if isinstance(count, Failure) else count,
            last_landing_at=last_landing["at"] if last_landing else None,
            limiter_bypassed=bypassed,
            packing=self.provider_door.packer.status,
            batches=self.graphiti.takes_batches,
            limits=pool_limits(providers),
            providers=providers,
            vectors=self.vectors.progress,
            warnings=warnings,
        )

    def _obstacles_of(self, providers: list[ProviderStatus]) -> list[tuple[Kind, str]]:
        """What stops each of them. Those that pass by themselves come first, the soonest ahead."""
        blocked = sorted(
            providers, key=lambda p: (p.blocked_by in _NEED_A_PERSON, p.retry_after or 0)
        )
        return [
            (p.blocked_by, f"{p.name}: {p.reason}" if len(self.pool) > 1 else p.reason)
            for p in blocked
            if p.blocked_by and p.reason
        ]

    def _own_faults(self) -> Iterator[tuple[Kind, str]]:
        if block := self.admission.breaker:
            yield Kind.MISCONFIGURED, block.message
        if self.admission.in_maintenance:
            yield Kind.MAINTENANCE, _MAINTENANCE
        if self.admission.is_closing:
            yield Kind.BUSY, "The gateway is shutting down."
