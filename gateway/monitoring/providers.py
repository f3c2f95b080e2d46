"""How each provider stands, and what the pool's limits add up to.

Anyone may read this, so it is made of our own words and holds none of a provider's.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from gateway.common.clock import iso
from gateway.failure import Failure, Kind
from gateway.providers import advice
from gateway.providers.profiles import Statements
from gateway.providers.provider import Provider


@dataclass(frozen=True)
class ProviderLimits:
    """The day's figures are what episodes may use, and None where none is known."""

    name: str
    calls: int
    window_seconds: float
    calls_per_day: int | None
    calls_left_today: int | None
    tokens_per_minute: int | None
    tokens_per_day: int | None
    tokens_left_today: int | None
    renews_at: float | None


@dataclass(frozen=True)
class Limits:
    calls: int
    window_seconds: float
    calls_per_day: int | None
    calls_left_today: int | None
    providers: list[ProviderLimits]


@dataclass(frozen=True)
class ProviderStatus:
    name: str
    model: str | None
    chosen_model: str | None  # the free one that serves calls which name none
    usable: bool  # still true during a pause
    authenticated: bool
    out_of_credit: bool
    blocked_by: Kind | None
    reason: str | None
    paused_until: str | None
    retry_after: float | None
    window_calls: int | None
    limits: ProviderLimits
    statements: Statements


def status_of(provider: Provider, now: float) -> ProviderStatus:
    config, gate = provider.config, provider.gate
    pause = provider.pause(demand := provider.episode_demand)
    no_choice = provider.catalogue.block if demand.needs_choice else None
    chosen = (
        provider.catalogue.chosen if demand.needs_choice or not provider.episode_model else None
    )
    obstacles: dict[Kind, str] = {}
    if block := gate.breaker:
        is_our_own = block.message in advice.for_refusals(config).values()
        obstacles[block.kind] = block.message if is_our_own else advice.for_kind(block.kind, config)
    for block in (provider.watch.breaker, no_choice):
        if block and block.kind is Kind.MISCONFIGURED:
            obstacles[block.kind] = block.message
    if provider.probe.outage or not provider.probe.first_done.is_set():
        obstacles[Kind.UNAVAILABLE] = advice.for_kind(Kind.UNAVAILABLE, config)
    is_usable = not obstacles and bool(config.key)
    if pause:
        obstacles[pause.kind] = (
            advice.for_kind(pause.kind, config) if pause == gate.pause else pause.message
        )
    if gate.key_accepted is False:  # also between two trials
        obstacles[Kind.AUTH] = advice.for_kind(Kind.AUTH, config)
    ends = [block.until for block in (pause, provider.breaker, no_choice) if block]
    window_calls = None
    with suppress(Failure):  # /health reports a faulty state file separately
        window_calls = provider.limiter.window_calls
    return ProviderStatus(
        name=provider.name,
        model=config.model or chosen,
        chosen_model=chosen,
        usable=is_usable,
        authenticated=bool(gate.key_accepted),
        out_of_credit=provider.is_out_of_credit,
        blocked_by=next(iter(obstacles), None),
        reason=" ".join(obstacles.values()) or None,
        paused_until=iso(pause.until) if pause else None,
        retry_after=round(max(ends) - now, 3) if ends else None,
        window_calls=window_calls,
        limits=_limits_of(provider),
        statements=provider.profiles.of(provider.episode_model).statements,
    )


def _limits_of(provider: Provider) -> ProviderLimits:
    config, quotas = provider.config, provider.episode_demand.quotas
    calls = provider.limiter.allowance("calls", quotas.get("calls"))
    tokens = provider.limiter.allowance("tokens", quotas.get("tokens"))
    tightest = min(
        filter(None, (calls, tokens)), key=lambda day: day.left / (day.limit or 1), default=None
    )
    return ProviderLimits(
        name=provider.name,
        calls=config.calls,
        window_seconds=config.window_seconds,
        calls_per_day=calls.limit if calls else None,
        calls_left_today=calls.left if calls else None,
        tokens_per_minute=config.tokens_per_minute,
        tokens_per_day=tokens.limit if tokens else None,
        tokens_left_today=tokens.left if tokens else None,
        renews_at=tightest.renews_at if tightest else None,
    )


def pool_limits(statuses: Sequence[ProviderStatus]) -> Limits:
    """Calls are given for the first provider's window. One unknown day makes the sum unknown."""
    working = [
        status.limits
        for status in statuses
        if status.usable and status.blocked_by is not Kind.AUTH and not status.out_of_credit
    ]
    counted = working or [status.limits for status in statuses]
    window = counted[0].window_seconds
    return Limits(
        calls=round(sum(limits.calls * window / limits.window_seconds for limits in counted)),
        window_seconds=window,
        calls_per_day=total(limits.calls_per_day for limits in counted),
        calls_left_today=total(limits.calls_left_today for limits in counted),
        providers=working,
    )


def total(figures: Iterable[int | None]) -> int | None:
    listed = list(figures)
    return None if None in listed else sum(filter(None, listed))
