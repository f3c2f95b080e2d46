"""The queue in figures, for a person and for the gateway's metrics."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from importer.client.gateway import Gateway
from importer.client.replies import Health
from importer.config import Config
from importer.errors import Failure, GatewayError
from importer.queue.notes import out_of_sync
from importer.queue.order import Schedule, pattern_warnings
from importer.queue.records import LIVE, NEEDS_PERSON, PENDING, Outcome, Record, State
from importer.queue.retry import Interrupted
from importer.queue.store import Overview, Store
from importer.reports.estimate import DAY_SECONDS, Estimate, estimate_queue, known_quotas
from shared.days import to_the_minute
from shared.report import Report, Waiting, why_waiting
from shared.sources import Source

LONG_BACKLOG_CALLS = 1_000
NEXT_SHOWN = 5


def send_report(
    config: Config, store: Store, gateway: Gateway, now: float, *, run_active: bool
) -> None:
    with suppress(GatewayError):
        health = gateway.health()
        store.remember("limits", health.limits.model_dump())
        gateway.report(_report(config, store, health, now, run_active))


def _report(config: Config, store: Store, health: Health, now: float, run_active: bool) -> Report:
    queue, run = Overview(store), store.last_run()
    pending = queue.in_states(PENDING)
    forecast = estimate_queue(config, store, pending, health, now)
    figures = _counts(config, store, queue, now) | {
        "last_run_at": (run.finished_at or run.started_at) if run and not run_active else now,
        "run_active": run_active,
        "waiting": _own_waiting(store, pending, now),
        "queue": _states_by_source(queue.records),
        "oldest_waiting_at": min((record.queued_at for record in pending), default=None),
        "estimated_finish_at": forecast.finish_at,
        "tokens_in": forecast.tokens_in,
        "tokens_out": forecast.tokens_out,
        "scan": store.recall("last_scan"),
    }
    return Report.model_validate(figures)


def _counts(config: Config, store: Store, queue: Overview, now: float) -> dict[str, Any]:
    return {
        "due": sum((record.next_attempt_at or 0) <= now for record in queue.in_states(PENDING)),
        "needs_person": len(queue.in_states(NEEDS_PERSON)),
        "missing": _missing(store),
        "chunks_owed": len(out_of_sync(queue.records, config)),
    }


def status(
    config: Config, store: Store, gateway: Health | Failure, now: float, *, run_active: bool
) -> dict[str, Any]:
    queue = Overview(store)
    pending, last_run = queue.in_states(PENDING), store.last_run()
    if last_run and last_run.outcome is Outcome.RUNNING and not run_active:
        last_run.outcome = Outcome.CRASHED
    health = gateway if isinstance(gateway, Health) else None
    forecast = estimate_queue(config, store, pending, health, now)
    obstacle = gateway.obstacle() if isinstance(gateway, Health) else gateway
    waiting = why_waiting(
        _own_waiting(store, pending, now),
        Waiting(kind=obstacle.kind, reason=str(obstacle)) if obstacle else None,
        health.warnings if health else (),
        lacks_a_run=bool(pending) and not run_active,
        now=now,
    )
    live = queue.in_states(LIVE)
    return {
        "states": _states(queue.records),
        "sources": _states_by_source(queue.records),
        **_counts(config, store, queue, now),
        "next": _paths(Schedule(store, lambda: now, config.priorities).due()[:NEXT_SHOWN]),
        "local": {r.relative_path: r.local for r in live if r.local},
        "changed": _paths(record for record in queue.records if record.is_changed),
        "left_in_graph": _paths(queue.left_in_graph()),
        "degraded": _paths(queue.degraded()),
        "statements": health and _statements(health),
        "chunks_refused": {r.relative_path: r.refusal for r in live if r.refusal},
        "youtube": _videos(queue.records, store.recall("videos") or []),
        "run_active": run_active,
        "block": store.recall("block"),
        "waiting": waiting and waiting.reason,
        "estimate": asdict(forecast),
        "gateway": health and health.model_dump(),
        "hints": graph_warnings(config, store)
        + _hints(health, forecast, now)
        + pattern_warnings(config, [(r.source, r.relative_path) for r in live]),
        "last_run": last_run and asdict(last_run),
        "last_scan": store.recall("last_scan"),
    }


def _own_waiting(store: Store, pending: list[Record], now: float) -> Waiting | None:
    """The reasons that only the importer knows."""
    if block := store.recall("block"):
        return Waiting(kind="block", reason=f"runs are blocked until `unblock`: {block['reason']}")
    batch = Interrupted(**store.recall("interrupted") or {})
    for record in pending if batch.outages or batch.probes else ():
        if record.id in batch.record_ids and record.error_class:
            failure = f"{record.error_class}: {record.error_message}"
            reason = f"the last attempt failed with {failure.rstrip('.')}; a later run tries again"
            return Waiting(kind="outage", reason=reason)
    soonest = min(pending, key=lambda record: record.next_attempt_at or 0, default=None)
    if soonest and (due := soonest.next_attempt_at) and due > now:
        reason = f"{soonest.error_class}: the first run after {to_the_minute(due)} tries again"
        if soonest.is_gathering:
            reason = f"edits are gathered until {to_the_minute(due)}; `reconcile` sends them now"
        return Waiting(kind="backoff", reason=reason, until=due)
    return None


def graph_warnings(config: Config, store: Store) -> list[str]:
    """Why search may not find what the queue calls done."""
    lines = [
        f"Notes whose episodes are in the group {group!r}: {count:,}. `group_id` is "
        f"{config.group_id!r}, where search does not find their facts. Set `group_id` to that "
        "group, or `refresh` them into this one."
        for group, count in store.other_groups(config.group_id).items()
    ]
    if missing := _missing(store):
        lines.append(
            f"Neo4j lacks episodes or passages that it had, at least {missing:,}. It may have been "
            "emptied or restored, or be another one. Run `graphiti-import verify`."
        )
    return lines


def _statements(health: Health) -> dict[str, int]:
    counts = [provider.statements for provider in health.providers]
    return {"kept": sum(c.kept for c in counts), "dropped": sum(c.dropped for c in counts)}


def _missing(store: Store) -> int:
    return int((store.recall("missing") or {}).get("count", 0))


def _states(records: Iterable[Record]) -> dict[str, int]:
    counts = Counter(record.state for record in records)
    return {state.value: counts[state] for state in State}


def _states_by_source(records: list[Record]) -> dict[str, dict[str, int]]:
    return {source: _states(r for r in records if r.source == source) for source in Source}


def _paths(records: Iterable[Record]) -> list[str]:
    return [record.relative_path for record in records]


def _videos(records: list[Record], seen_in_last_scan: list[str]) -> dict[str, Any]:
    rows = [record for record in records if record.source == "youtube"]
    successful = [record for record in rows if record.completed_at is not None]
    queued_ids = {record.youtube_id for record in rows} - {None}
    known = queued_ids.union(seen_in_last_scan)
    states = _states(rows)
    return {
        "videos_known": len(known),
        "rows": len(rows),
        "unique_ids": len(queued_ids),
        "successful_rows": len(successful),
        "successful_ids": len({record.youtube_id for record in successful} - {None}),
        "never_queued": len(known - queued_ids),
        "open": {state.value: states[state] for state in (*PENDING, *NEEDS_PERSON)},
    }


def _hints(health: Health | None, forecast: Estimate, now: float) -> list[str]:
    if health is None:
        return []
    hints = list(health.warnings)
    quotas = known_quotas(health)
    if forecast.finish_at and not all(q.calls_per_day or q.tokens_per_day for q in quotas):
        hints.append("The finish date assumes no daily quota, since the provider's is not known.")
    takes_days = (forecast.finish_at or now) - now > DAY_SECONDS
    is_long = takes_days or forecast.calls > LONG_BACKLOG_CALLS
    if is_long and health.packing == "off" and not health.batches:
        hints.append(
            "The backlog is long and packing is off. `graphiti-gateway pack-check` shows "
            "whether your model can answer several calls in one request."
        )
    return hints
