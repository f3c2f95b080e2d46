"""Wall-clock time is handed in, so that tests can move it."""

from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], float]


def iso(epoch_seconds: float) -> str:
    return datetime.fromtimestamp(epoch_seconds, UTC).isoformat(timespec="milliseconds")


def now_by(clock: Clock) -> datetime:
    return datetime.fromtimestamp(clock(), UTC)
