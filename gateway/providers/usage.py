"""One provider's sends and tokens of the last 24 hours, on disk."""

from contextlib import suppress
from typing import Literal

from gateway.failure import Failure
from gateway.settings import DAY
from gateway.storage.state import State

# What a send weighs against a limit: each is an SQL expression over its row.
Weight = Literal["1", "answered", "day_tokens", "minute_tokens", "answered * day_tokens"]

# A stamp in the future means that the clock was set back. Left there, it would block until then.
_RESTAMP = "UPDATE usage SET sent_at = :now WHERE provider = :provider AND sent_at > :now"
_EXPIRE = "DELETE FROM usage WHERE provider = ? AND sent_at < ?"
_ADD = "INSERT INTO usage (provider, sent_at, day_tokens, minute_tokens) VALUES (?, ?, ?, ?)"
_SETTLE = """
UPDATE usage SET answered = ?, day_tokens = ?, minute_tokens = ? WHERE rowid = ?
"""
_SUM = "SELECT total({weight}) FROM usage WHERE provider = ? AND sent_at > ?"
_NEWEST_THAT_MUST_EXPIRE = """
SELECT sent_at FROM (
    SELECT sent_at, sum({weight}) OVER (ORDER BY sent_at DESC ROWS UNBOUNDED PRECEDING) AS used
    FROM usage WHERE provider = :provider AND sent_at >= :since
) WHERE used > :room LIMIT 1
"""


class Usage:
    def __init__(self, provider: str, state: State) -> None:
        self._provider = provider
        self._state = state

    def add(self, now: float, tokens: int) -> int:
        """Count a send with the most that it can cost, and return its row."""
        with self._state.transaction() as db:
            db.execute(_EXPIRE, (self._provider, now - DAY - 1))
            return db.execute(_ADD, (self._provider, now, tokens, tokens)).lastrowid or 0

    def settle(self, row: int, answered: bool, day_tokens: int, minute_tokens: int) -> None:
        with suppress(Failure), self._state.transaction() as db:  # the higher figure then stays
            db.execute(_SETTLE, (answered, day_tokens, minute_tokens, row))

    def since(self, weight: Weight, moment: float) -> int:
        with self._state.transaction() as db:
            query = _SUM.format(weight=weight)
            return int(db.execute(query, (self._provider, moment)).fetchone()[0])

    def wait(self, weight: Weight, room: int, span: float, now: float) -> float:
        """Seconds until the last `span` seconds hold no more than `room`."""
        if room < 0:
            return span
        with self._state.transaction() as db:
            values = {"provider": self._provider, "now": now, "since": now - span, "room": room}
            db.execute(_RESTAMP, values)
            if self.since(weight, now - span - 0.001) <= room:
                return 0
            row = db.execute(_NEWEST_THAT_MUST_EXPIRE.format(weight=weight), values).fetchone()
        return float(row[0] + span + 0.001 - now) if row else 0
