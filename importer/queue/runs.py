"""What a run did, and the lock that allows one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from filelock import FileLock, Timeout

from importer.errors import RunActive
from importer.queue.records import UNSAVED

# Long enough for `is_run_active` in another process to let go again.
_PATIENCE_SECONDS = 0.25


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


@contextmanager
def run_lock(queue_path: Path) -> Iterator[None]:
    """The kernel frees this lock when its holder dies, however it dies."""
    queue_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(_lock_path(queue_path))
    try:
        lock.acquire(timeout=_PATIENCE_SECONDS)
    except Timeout:
        raise RunActive(f"Another run is active on {queue_path}.") from None
    try:
        yield
    finally:
        lock.release()


def is_run_active(queue_path: Path) -> bool:
    if not _lock_path(queue_path).exists():
        return False
    try:
        with FileLock(_lock_path(queue_path), timeout=0):
            return False
    except Timeout:
        return True


def _lock_path(queue_path: Path) -> Path:
    return Path(f"{queue_path.resolve()}.lock")
