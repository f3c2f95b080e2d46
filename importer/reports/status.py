"""The queue in figures, for a person and for the gateway's metrics."""

import math
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from importer.client.gateway import Gateway
from importer.client.replies import Health, Limits
from importer.config import Config
from importer.documents.passages import vault_name
from importer.errors import Failure, GatewayError
from importer.queue.chunk_backlog import chunks_owed
from importer.queue.interruption import Interrupted
from importer.queue.order import due_in_order, priority_warnings
from importer.queue.overview import Overview
from importer.queue.records import NEEDS_PERSON, PENDING, Record, State
from importer.queue.runs import Outcome
from importer.queue.store import Store
from importer.reports.cost import Work, cost_of
from importer.reports.estimate import DAY_SECONDS, Estimate, estimate, known_quotas
from importer.reports.waiting import reason_for_waiting, waiting_of
from importer.text.keys import SOURCES

LONG_BACKLOG_CALLS = 1_000
NEXT_SHOWN = 5


def send_report(
    config: Config, store: Store, gateway: Gateway, now: float, *, run_active: bool
) -> None:
    with suppress(GatewayError):
        gateway.report(_report(config, store, gateway.health(), now, run_active))


def _report(
    config: Config, store: Store, health: Health, now: float, run_active: bool
) -> dict[str, Any]:
    queue = Overview(store)
    pending, scan = queue.in_states(PENDING), store.recall("last_scan")
    waiting, run = waiting_of(store, pending, now), store.last_run()
    return {
        "last_run_at": (run.finished_at or run.started_at) if run and not run_active else now,
        "run_active": run_active,
        "waiting": waiting and asdict(waiting),
        "chunks_owed": len(chunks_owed(store, config.group_id, vault_name(config.vault))),
        "queue": _states_by_source(queue.records),
        "due": _count_due(pending, now),
        "needs_person": len(queue.in_states(NEEDS_PERSON)),
        "missing": _missing(store),
        "oldest_waiting_at": min((record.queued_at for record in pending), default=None),
        "estimated_finish_at": _estimate(config, store, queue, health, now).finish_at,
        "scan": scan and {k: scan[k] for k in ("scanned", "allowed", "read_errors", "reasons")},
    }


def status(
    config: Config, store: Store, gateway: Health | Failure, now: float, *, run_active: bool
) -> dict[str, Any]:
    queue = Overview(store)
    pending, last_run = queue.in_states(PENDING), store.last_run()
    if last_run and last_run.outcome is Outcome.RUNNING and not run_active:
        last_run.outcome = Outcome.CRASHED
    health = gateway if isinstance(gateway, Health) else None
    forecast = _estimate(config, store, queue, health, now)
    documents = store.documents().items()
    live = [(record.source, record.relative_path) for record in queue.records if record.is_live]
    return {
        "states": _states(queue.records),
        "sources": _states_by_source(queue.records),
        "due": _count_due(pending, now),
        "needs_person": len(queue.in_states(NEEDS_PERSON)),
        "missing": _missing(store),
        "next": _next(config, store, pending, now),
        "changed": _paths(queue.changed()),
        "left_in_graph": _paths(queue.left_in_graph()),
        "degraded": _paths(queue.degraded()),
        "statements": health and _statements(health),
        "chunks_owed": len(chunks_owed(store, config.group_id, vault_name(config.vault))),
        "chunks_refused": {key.relative_path: d.refusal for key, d in documents if d.refusal},
        "youtube": _videos(queue.records, store.recall("videos") or []),
        "run_active": run_active,
        "block": store.recall("block"),
        "waiting": reason_for_waiting(store, pending, gateway, now, run_active),
        "estimate": asdict(forecast),
        "gateway": health and health.model_dump(),
        "hints": graph_warnings(config, store)
        + _hints(health, forecast, now)
        + priority_warnings(config.priorities, live),
        "last_run": last_run and asdict(last_run),
        "last_scan": store.recall("last_scan"),
    }


def graph_warnings(config: Config, store: Store) -> list[str]:
    """Why search may not find what the queue calls done."""
    lines = [
        f"Notes that were imported into the group {group!r}: {count:,}. `group_id` is now "
        f"{config.group_id!r}, where search does not find their facts. Set `group_id` back, use "
        f"`search --group {group}`, or `forget` and `retry` them to import them again."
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
    return {source: _states(r for r in records if r.source == source) for source in SOURCES}


def _paths(records: Iterable[Record]) -> list[str]:
    return [record.relative_path for record in records]


def _count_due(pending: Iterable[Record], now: float) -> int:
    return sum((record.next_attempt_at or 0) <= now for record in pending)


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


def _estimate(
    config: Config, store: Store, queue: Overview, health: Health | None, now: float
) -> Estimate:
    episodes, chars = 0, 0.0
    for record in queue.in_states(PENDING):
        parts = queue.parts(record)
        planned = parts.total or math.ceil(record.size / config.episode_chars) or 1
        episodes += planned - parts.landed
        chars += record.size * (1 - parts.landed / planned)
    batches = health.batches if health and health.graphiti else bool(store.recall("batches"))
    cost = cost_of(Work(episodes, chars), store.posts(), config.batch_chars if batches else None)
    if health:
        return estimate(episodes, cost, known_quotas(health), now, health.retry_after or 0)
    remembered = store.recall("limits")
    return estimate(episodes, cost, Limits(**remembered).providers if remembered else [], now)


def _next(config: Config, store: Store, pending: list[Record], now: float) -> list[str]:
    first = Interrupted(**store.recall("interrupted") or {}).record_ids
    due = due_in_order(pending, now, config.priorities, first, store.recall("last_source"))
    return _paths(due[:NEXT_SHOWN])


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
