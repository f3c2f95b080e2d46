"""One provider's sliding window of calls, on disk, kept so that the limit holds as it sees it.

The provider counts a call when it arrives, which is later than when it was let through. So a
call under way always counts as sent just now, and gets its final stamp once it must have arrived.
"""

import logging
import math
from contextlib import suppress

from pyrate_limiter import Rate, RateItem, SQLiteBucket

from gateway.common.logs import log
from gateway.failure import Failure
from gateway.settings import DEFAULT_PROVIDER, ProviderConfig
from gateway.storage.state import State

_UNDER_WAY, _ARRIVED = "under way", "arrived"
# pyrate-limiter's bucket wants a table of its own, with these columns.
_CREATE = """
CREATE TABLE IF NOT EXISTS {table} (name TEXT NOT NULL, item_timestamp INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS {table}_by_time ON {table} (item_timestamp);
CREATE INDEX IF NOT EXISTS {table}_by_name ON {table} (name);
"""
# A stamp in the future means that the clock was set back. Left there, it would block until then.
_RESTAMP = """
UPDATE {table} SET item_timestamp = :now WHERE name = :under_way OR item_timestamp > :now + 1
"""
_ARRIVE = "UPDATE {table} SET name = ?, item_timestamp = ? WHERE rowid = ?"
_ARRIVE_ALL = "UPDATE {table} SET name = ?, item_timestamp = ? WHERE name = ?"
_COUNT = "SELECT count(*) FROM {table} WHERE item_timestamp >= ?"


def _milliseconds(seconds: float) -> int:
    return math.ceil(seconds * 1000)


class Window:
    def __init__(self, config: ProviderConfig, state: State, now: float) -> None:
        self._state = state
        suffix = "" if config.name == DEFAULT_PROVIDER else f"_{config.name.encode().hex()}"
        self._table = f"window_sends{suffix}"
        self._rate = Rate(config.calls, _milliseconds(config.window_seconds))
        # No file lock of the bucket's own: the state folder's lock keeps other processes out.
        self._bucket = SQLiteBucket([self._rate], state.db, self._table)
        self._arrivals: list[tuple[str, int, int]] = []
        with state.transaction() as db:
            db.executescript(self._sql(_CREATE))
            # What a killed process had under way has arrived by now, or never will.
            db.execute(self._sql(_ARRIVE_ALL), (_ARRIVED, _milliseconds(now), _UNDER_WAY))
            if state.was_lost:
                log("state file was missing; the first call waits one window", logging.WARNING)
                self._bucket.put(RateItem(_ARRIVED, _milliseconds(now), config.calls))

    def _sql(self, statement: str) -> str:
        return statement.format(table=self._table)

    def wait(self, now: float) -> float:
        """Seconds until the window has room."""
        self._bring_up_to(now)
        with self._state.transaction():
            oldest = self._bucket.peek(self._rate.limit - 1)
        return max(0, (oldest.timestamp + self._rate.interval + 1) / 1000 - now) if oldest else 0

    def take(self, now: float) -> int | None:
        """Count a send, and return its ticket. None means that the window is full."""
        stamp = int(now * 1000)
        self._bring_up_to(now)
        with self._state.transaction() as db:
            self._bucket.leak(stamp)
            if not self._bucket.put(RateItem(_UNDER_WAY, stamp)):
                return None
            return int(db.execute("SELECT last_insert_rowid()").fetchone()[0])

    def arrived(self, ticket: int, at: float) -> None:
        self._arrivals.append((_ARRIVED, _milliseconds(at), ticket))
        with suppress(Failure):  # kept for the next `take`, which fails until it is stored
            self._store_arrivals()

    def _bring_up_to(self, now: float) -> None:
        self._store_arrivals()
        with self._state.transaction() as db:
            db.execute(self._sql(_RESTAMP), {"now": int(now * 1000), "under_way": _UNDER_WAY})

    def _store_arrivals(self) -> None:
        with self._state.transaction() as db:
            db.executemany(self._sql(_ARRIVE), self._arrivals)
        self._arrivals.clear()

    def used(self, now: float) -> int:
        with self._state.transaction() as db:
            since = now * 1000 - self._rate.interval
            return int(db.execute(self._sql(_COUNT), (since,)).fetchone()[0])
