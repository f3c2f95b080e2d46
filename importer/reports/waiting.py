"""Why the queue waits. The gateway's status page is told, so that it gives the same reason."""

from dataclasses import dataclass
from typing import Literal

from importer.client.replies import Health
from importer.clock import iso
from importer.errors import Failure
from importer.queue.interruption import Interrupted
from importer.queue.records import Record
from importer.queue.store import Store


@dataclass(frozen=True)
class Waiting:
    kind: Literal["block", "outage", "backoff"]
    reason: str
    until: float | None = None


def waiting_of(store: Store, pending: list[Record], now: float) -> Waiting | None:
    """The reasons that only the importer knows."""
    if block := store.recall("block"):
        return Waiting("block", f"runs are blocked until `unblock`: {block['reason']}")
    batch = Interrupted(**store.recall("interrupted") or {})
    for record in pending if batch.outages or batch.probes else ():
        if record.id in batch.record_ids and record.error_class:
            failure = f"{record.error_class}: {record.error_message}"
            return Waiting("outage", f"the last attempt failed with {failure}")
    soonest = min(pending, key=lambda record: record.next_attempt_at or 0, default=None)
    if soonest and (due := soonest.next_attempt_at) and due > now:
        if soonest.is_gathering:
            return Waiting("backoff", f"edits are gathered until {iso(due)}, or `reconcile`", due)
        return Waiting("backoff", f"{soonest.error_class}: the next attempt is at {iso(due)}", due)
    return None


def reason_for_waiting(
    store: Store, pending: list[Record], gateway: Health | Failure, now: float, run_active: bool
) -> str | None:
    own = waiting_of(store, pending, now)
    obstacle = gateway.obstacle() if isinstance(gateway, Health) else gateway
    if own and (own.kind == "block" or not obstacle):
        return own.reason
    if obstacle:
        return str(obstacle)
    return "work is due, and no run is active" if pending and not run_active else None
