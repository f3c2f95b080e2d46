"""The sliding windows on disk, kept so that the limit holds as the provider sees it.

The provider counts a call when it arrives, which is later than when it was let through. So a
call under way always counts as sent just now, and gets its final stamp once it must have arrived.
"""

import logging
import math
from contextlib import suppress

from pyrate_limiter import Rate, RateItem, SQLiteBucket

from gateway.common.logs import log
from gateway.failure import Failure
from gateway.settings import DAY, Settings
from gateway.storage.state import State

_UNDER_WAY, _ARRIVED = "under way", "arrived"
# A stamp in the future means that the clock was set back. Left there, it would block until then.
_RESTAMP = """
UPDATE window_sends SET item_timestamp = :now WHERE name = :under_way OR item_timestamp > :now + 1
"""
_RESTAMP_DAY = "UPDATE day_sends SET item_timestamp = :now WHERE item_timestamp > :now"
_ARRIVE = "UPDATE window_sends SET name = ?, item_timestamp = ? WHERE rowid = ?"
_ARRIVE_ALL = "UPDATE window_sends SET name = ?, item_timestamp = ? WHERE name = ?"


def _milliseconds(seconds: float) -> int:
    return math.ceil(seconds * 1000)


class Window:
    def __init__(self, state: State, settings: Settings, now: float) -> None:
        self._state = state
        self._rate = Rate(settings.limit_calls, _milliseconds(settings.limit_window_seconds))
        # No file lock of the bucket's own: the state folder's lock keeps other processes out.
        self._bucket = SQLiteBucket([self._rate], state.db, "window_sends")
        self._arrivals: list[tuple[str, int, int]] = []
        self._day_cap = settings.limit_calls_per_day
        self._day = SQLiteBucket([Rate(self._day_cap or 1, DAY * 1000)], state.db, "day_sends")
        with state.transaction() as db:
            # What a killed process had under way has arrived by now, or never will.
            db.execute(_ARRIVE_ALL, (_ARRIVED, _milliseconds(now), _UNDER_WAY))
            if state.was_lost:
                log("state file was missing; the first call waits one window", logging.WARNING)
                self._bucket.put(RateItem(_ARRIVED, _milliseconds(now), settings.limit_calls))

    def wait(self, now: float) -> float:
        """Seconds until the window has room, after `take` has found it full."""
        with self._state.transaction():
            oldest = self._bucket.peek(self._rate.limit - 1)
        return max(0, (oldest.timestamp + self._rate.interval + 1) / 1000 - now) if oldest else 0

    def take(self, now: float) -> int | None:
        """Count a send, and return its ticket. None means that the window is full."""
        stamp = int(now * 1000)
        self._store_arrivals()
        with self._state.transaction() as db:
            db.execute(_RESTAMP, {"now": stamp, "under_way": _UNDER_WAY})
            self._bucket.leak(stamp)
            if not self._bucket.put(RateItem(_UNDER_WAY, stamp)):
                return None
            (ticket,) = db.execute("SELECT last_insert_rowid()").fetchone()
            if self._day_cap:
                self._day.leak(stamp)
                self._day.put(RateItem(_ARRIVED, stamp))
        return int(ticket)

    def arrived(self, ticket: int, at: float) -> None:
        self._arrivals.append((_ARRIVED, _milliseconds(at), ticket))
        with suppress(Failure):  # kept for the next `take`, which fails until it is stored
            self._store_arrivals()

    def _store_arrivals(self) -> None:
        with self._state.transaction() as db:
            db.executemany(_ARRIVE, self._arrivals)
        self._arrivals.clear()

    def used(self, now: float) -> int:
        with self._state.transaction() as db:
            query = "SELECT count(*) FROM window_sends WHERE item_timestamp >= ?"
            return int(db.execute(query, (now * 1000 - self._rate.interval,)).fetchone()[0])

    def day_wait(self, now: float) -> float:
        """Seconds until the day cap, which covers any 24 hours, has room."""
        if not self._day_cap:
            return 0
        with self._state.transaction() as db:
            db.execute(_RESTAMP_DAY, {"now": int(now * 1000)})
            oldest = self._day.peek(self._day_cap - 1)
        return max(0, (oldest.timestamp + 1) / 1000 + DAY - now) if oldest else 0

    def used_today(self, now: float) -> int:
        with self._state.transaction() as db:
            query = "SELECT count(*) FROM day_sends WHERE item_timestamp >= ?"
            return int(db.execute(query, ((now - DAY) * 1000,)).fetchone()[0])
