"""Gauges, read from the state at the moment of the scrape, so that none can be stale."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from gateway.common.counters import PREFIX
from gateway.failure import Failure, Kind
from gateway.monitoring.providers import ProviderStatus, total
from gateway.monitoring.readiness import Health, Readiness
from gateway.providers.blocks import BACKOFFS
from shared.report import Report

_CHECKS = ("graphiti", "neo4j", "state", "provider_configured", "provider_authenticated")
_OBSTACLES = [kind for kind in Kind if Failure(kind, "").status in (429, 503)]


def _gauge(name: str, about: str, value: float | None) -> GaugeMetricFamily:
    """A value that is not known has no sample."""
    return GaugeMetricFamily(f"{PREFIX}_{name}", about, None if value is None else float(value))


def _labelled(
    name: str, about: str, labels: list[str], rows: Iterable[tuple[Any, ...]]
) -> GaugeMetricFamily:
    """Each row holds the label values and then the value."""
    family = GaugeMetricFamily(f"{PREFIX}_{name}", about, labels=labels)
    for *label_values, value in rows:
        if value is not None:
            family.add_metric(label_values, float(value))
    return family


def _seconds_until(moment: str | None, now: float) -> float:
    return max(0, datetime.fromisoformat(moment).timestamp() - now) if moment else 0


@dataclass(frozen=True)
class Snapshot(Collector):
    """One moment of the gateway, for the metrics and the status page alike."""

    now: float
    health: Health
    report: Report | None
    waiting_calls: int
    waiting_episodes: int
    episode_running: bool

    @property
    def window_calls(self) -> int | None:
        return total(provider.window_calls for provider in self.health.providers)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield from self._gateway_gauges()
        yield from _provider_gauges(self.health.providers, self.now)
        if self.report:
            yield from _importer_gauges(self.report)

    def _gateway_gauges(self) -> Iterator[GaugeMetricFamily]:
        health, limits = self.health, self.health.limits
        pause_left = _seconds_until(health.paused_until, self.now)
        checks = [(check, getattr(health, check)) for check in _CHECKS]
        obstacle = [(kind, kind is health.blocked_by) for kind in _OBSTACLES]
        yield _gauge("ready", "1 if an episode could land, a pause aside.", health.ready)
        yield _labelled("check", "1 if this readiness check passes.", ["check"], checks)
        yield _labelled("blocked", "1 for what stands in the way first.", ["kind"], obstacle)
        yield _gauge("maintenance", "1 during maintenance.", health.maintenance)
        yield _gauge("paused", "1 during a pause.", health.provider_rate_limited)
        yield _gauge("pause_remaining_seconds", "What is left of the pause.", pause_left)
        yield _gauge("window_calls", "Calls sent in the current window.", self.window_calls)
        yield _gauge("window_limit_calls", "Calls allowed in a window.", limits.calls)
        yield _gauge("day_limit_calls", "Calls allowed in a day.", limits.calls_per_day)
        yield _gauge("day_remaining_calls", "Calls left of the day's.", limits.calls_left_today)
        yield _gauge("waiting_calls", "Calls that wait for a slot.", self.waiting_calls)
        yield _gauge("waiting_episodes", "Episodes that wait their turn.", self.waiting_episodes)
        yield _gauge("neo4j_episodes", "Episodic nodes in Neo4j.", health.episodes)
        vectors = health.vectors
        yield _gauge("search_passages", "Passages that words can find.", vectors.passages)
        yield _gauge("search_embedded_passages", "Passages that have a vector.", vectors.embedded)
        yield _gauge("search_embedder", "1 if there is an embedder.", bool(vectors.embedder))
        yield _gauge("packing", "1 while calls are packed.", health.packing == "on")
        yield _gauge(
            "limiter_bypassed",
            "1 if the last episode landed with no call through the gateway.",
            health.limiter_bypassed,
        )
        yield _gauge(
            "last_landing_timestamp_seconds", "When an episode last landed.", health.last_landing_at
        )


async def take_snapshot(readiness: Readiness) -> Snapshot:
    health, report = await readiness.health(), None
    with suppress(Failure):  # /health reports a faulty state file separately
        if stored := readiness.state.get("importer_report"):
            report = Report.model_validate(stored)
    calls, turns = readiness.provider_door.queue.waiting, readiness.episode_door.turns
    return Snapshot(readiness.clock(), health, report, calls, turns.waiting, turns.is_taken)


def _provider_gauges(providers: list[ProviderStatus], now: float) -> Iterator[GaugeMetricFamily]:
    def each(
        name: str, about: str, value: Callable[[ProviderStatus], float | None]
    ) -> GaugeMetricFamily:
        rows = [(provider.name, value(provider)) for provider in providers]
        return _labelled(f"provider_{name}", about, ["provider"], rows)

    blocked = [(p.name, kind, kind is p.blocked_by) for p in providers for kind in BACKOFFS]
    yield _labelled("provider_blocked", "1 for what stops it.", ["provider", "kind"], blocked)
    models = [(p.name, p.model, 1) for p in providers if p.model]
    yield _labelled("provider_model", "1 for the model in use.", ["provider", "model"], models)
    yield each("usable", "1 if it can serve, a pause aside.", lambda p: p.usable)
    yield each("out_of_credit", "1 if its credit is spent.", lambda p: p.out_of_credit)
    yield each(
        "pause_remaining_seconds",
        "What is left of its pause.",
        lambda p: _seconds_until(p.paused_until, now),
    )
    yield each("window_calls", "Calls sent in its window.", lambda p: p.window_calls)
    yield each("window_limit_calls", "Calls allowed in its window.", lambda p: p.limits.calls)
    yield each("day_limit_calls", "Calls allowed in a day.", lambda p: p.limits.calls_per_day)
    yield each("day_remaining_calls", "Calls left today.", lambda p: p.limits.calls_left_today)
    yield each("day_limit_tokens", "Tokens allowed in a day.", lambda p: p.limits.tokens_per_day)
    yield each("day_remaining_tokens", "Tokens left today.", lambda p: p.limits.tokens_left_today)


def _importer_gauges(report: Report) -> Iterator[GaugeMetricFamily]:
    records = [
        (source, state, count)
        for source, counts in report.queue.items()
        for state, count in counts.items()
    ]
    yield _labelled("importer_records", "Records in the queue.", ["source", "state"], records)
    yield _gauge("importer_due_records", "Records whose turn has come.", report.due)
    yield _gauge(
        "importer_needs_person_records", "Records that need a person.", report.needs_person
    )
    yield _gauge("importer_missing_records", "Records that the graph has lost.", report.missing)
    tokens = [("prompt", report.tokens_in), ("completion", report.tokens_out)]
    yield _labelled("importer_backlog_tokens", "Tokens that the backlog needs.", ["kind"], tokens)
    for name, about, moment in (
        ("last_run", "When the importer last ran.", report.last_run_at),
        ("oldest_waiting", "Since when the oldest open record waits.", report.oldest_waiting_at),
        ("estimated_finish", "When the queue should be empty.", report.estimated_finish_at),
    ):
        yield _gauge(f"importer_{name}_timestamp_seconds", about, moment)
    if scan := report.scan:
        files = [("allowed", scan.allowed), ("read_error", scan.read_errors), *scan.reasons.items()]
        yield _labelled("importer_scan_files", "Files in the last scan.", ["result"], files)
        yield _gauge("importer_local_notes", "Notes that are searched and never sent.", scan.local)
