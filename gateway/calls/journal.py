"""Answers that an unfinished episode has paid for, kept so that its retry gets them free."""

from gateway.common.clock import Clock
from gateway.providers.classify.replies import Reply
from gateway.settings import DAY
from gateway.storage.state import State

KEEP_SECONDS = 7 * DAY
MAX_BYTES = 64 * 2**20

_CLAIM = """
UPDATE journal SET episode = ? WHERE request_hash = ? AND stored_at > ?
RETURNING content_type, body
"""
_DROP_OLDEST_OVER_THE_LIMIT = """
DELETE FROM journal WHERE rowid IN (
    SELECT rowid FROM (
        SELECT rowid, sum(length(body)) OVER (ORDER BY rowid DESC) AS kept FROM journal
    ) WHERE kept > ?
)
"""


class Journal:
    def __init__(self, state: State, clock: Clock, max_bytes: int = MAX_BYTES) -> None:
        self._state = state
        self._clock = clock
        self._max_bytes = max_bytes

    def replay(self, request_hash: str, episode: str) -> Reply | None:
        """The stored answer. From here on it belongs to `episode`, and goes when that lands."""
        with self._state.transaction() as db:
            oldest = self._clock() - KEEP_SECONDS
            rows = db.execute(_CLAIM, (episode, request_hash, oldest)).fetchall()
        return Reply(200, {"content-type": rows[0][0]}, rows[0][1]) if rows else None

    def store(self, request_hash: str, episode: str, reply: Reply) -> None:
        content_type = reply.headers.get("content-type", "application/json")
        with self._state.transaction() as db:
            row = (request_hash, episode, self._clock(), content_type, reply.body)
            db.execute("REPLACE INTO journal VALUES (?, ?, ?, ?, ?)", row)
            db.execute(_DROP_OLDEST_OVER_THE_LIMIT, (self._max_bytes,))

    def drop(self, episode: str) -> None:
        with self._state.transaction() as db:
            db.execute("DELETE FROM journal WHERE episode = ?", (episode,))

    def clear(self) -> None:
        with self._state.transaction() as db:
            db.execute("DELETE FROM journal")

    def expire(self) -> None:
        with self._state.transaction() as db:
            db.execute("DELETE FROM journal WHERE stored_at <= ?", (self._clock() - KEEP_SECONDS,))
