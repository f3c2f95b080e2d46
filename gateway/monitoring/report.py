"""What the importer tells the gateway during and after a run. Its keys become labels."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

Source = Literal["obsidian", "youtube"]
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
    read_errors: Count = 0
    reasons: dict[Reason, Count] = {}


class Waiting(BaseModel):
    """A reason that only the importer knows. It is free text, so only the pages show it."""

    kind: Literal["block", "outage", "backoff"]
    reason: str
    until: Epoch | None = None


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
    scan: Scan | None = None

    @property
    def pending(self) -> int:
        return self.count("queued", "processing", "retry_wait")

    def count(self, *states: RecordState) -> int:
        return sum(counts.get(state, 0) for counts in self.queue.values() for state in states)
