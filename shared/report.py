"""What the importer reports to the gateway, and the one rule for why the import waits.

The keys of a report become labels of metrics.
"""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from shared.sources import Source

RecordState = Literal[
    "queued",
    "processing",
    "retry_wait",
    "done",
    "duplicate",
    "failed_permanent",
    "deleted",
    "superseded",
]
Reason = Literal["denylist", "not-allowlisted", "content"]
Count = Annotated[int, Field(ge=0, lt=2**53)]
Epoch = Annotated[float, Field(ge=0, le=2**37)]


class Scan(BaseModel):
    scanned: Count
    allowed: Count
    local: Count = 0  # these are among the `reasons` too
    read_errors: Count = 0
    reasons: dict[Reason, Count] = {}


class Waiting(BaseModel):
    """Its reason is free text, so no metric shows it."""

    kind: str
    """The importer's `failure`, `block`, `outage`, `backoff` or `no_run`, or one of the gateway."""
    reason: str
    until: Epoch | None = None


NO_RUN = Waiting(kind="no_run", reason="work is due, and no run is active")
EMBEDDER_DOWN = Waiting(
    kind="embedder_down",
    reason="The embedder does not answer, so search goes by words alone, and no note is read.",
)


def why_waiting(
    importer: Waiting | None,
    gateway: Waiting | None,
    warnings: Collection[str] = (),
    *,
    lacks_a_run: bool,
    now: float,
) -> Waiting | None:
    """What `status`, `up` and the pages all name: that which has to end first."""
    if importer and importer.kind in ("failure", "block"):
        return importer
    if not gateway and EMBEDDER_DOWN.reason in warnings:
        return EMBEDDER_DOWN
    if importer and importer.until and importer.until <= now:
        importer = None
    return gateway or importer or (NO_RUN if lacks_a_run else None)


class Report(BaseModel):
    last_run_at: Epoch
    run_active: bool = False
    waiting: Waiting | None = None
    chunks_owed: Count = 0
    queue: dict[Source, dict[RecordState, Count]]
    due: Count = 0
    needs_person: Count = 0
    missing: Count = 0  # records or documents that the graph has lost
    oldest_waiting_at: Epoch | None = None
    estimated_finish_at: Epoch | None = None
    tokens_in: Count = 0  # what the backlog will take, by the same estimate
    tokens_out: Count = 0
    scan: Scan | None = None

    @property
    def pending(self) -> int:
        return self.count("queued", "processing", "retry_wait")

    def count(self, *states: RecordState) -> int:
        return sum(counts.get(state, 0) for counts in self.queue.values() for state in states)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cost_in_words(estimate: Mapping[str, Any]) -> str:
    """Of the `estimate` that `scan --json` and `status --json` give."""
    tokens = estimate["tokens_in"] + estimate["tokens_out"]
    days = (f"{counted(n, 'day')} at {int(quota):,}" for quota, n in estimate["days"].items())
    return (
        f"about {counted(estimate['calls'], 'request')} and {round(tokens, -3):,} tokens, "
        f"which is {', or '.join(days)} requests a day"
    )
