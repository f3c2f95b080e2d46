"""What a run did, and what its posts cost."""

from dataclasses import dataclass
from enum import StrEnum

from importer.queue.records import UNSAVED


class Outcome(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"  # nothing more is due
    DEFERRED = "deferred"  # the gateway cannot take work now
    BLOCKED = "blocked"
    STOPPED = "stopped"  # by --limit or --max-time
    INTERRUPTED = "interrupted"
    CRASHED = "crashed"


@dataclass
class Run:
    started_at: float
    id: int = UNSAVED
    finished_at: float | None = None
    outcome: Outcome = Outcome.RUNNING
    reason: str | None = None
    needs_person: bool = False
    scanned: int = 0
    allowed: int = 0
    excluded: int = 0
    done: int = 0
    errors: int = 0


@dataclass(frozen=True)
class Post:
    """One post of an episode or a batch, for the estimate."""

    provider_calls: int
    provider_tokens: int  # 0 if not known
    duration_s: float
    landed: int  # episodes
    chars: int  # of the landed episodes; 0 if not known
    batches: bool  # whether the service took batches, which tells its two pipelines apart
