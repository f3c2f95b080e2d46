"""Answers that an unfinished episode has paid for, kept so that its retry gets them free.

Lean extraction has its own cache, so this serves stock Graphiti and a service of the user's own.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from typing import Any

from gateway.common.clock import Clock
from gateway.common.json_values import parse_json
from gateway.knowledge.likeness import words_of
from gateway.providers.classify.replies import Reply
from gateway.providers.upstream import PROVIDER_HEADER
from gateway.settings import DAY, DEFAULT_PROVIDER
from gateway.storage.state import State

KEEP_SECONDS = 7 * DAY
MAX_BYTES = 64 * 2**20

_CLAIM = """
UPDATE journal SET episode = ? WHERE request_hash = ? AND stored_at > ?
RETURNING content_type, provider, body
"""
# An answer from before there were traces may quote any note.
_HAS_A_TRACE = """
traces IS NULL OR EXISTS (
    SELECT 1 FROM json_each(traces) WHERE value IN (SELECT value FROM json_each(?))
)
"""
_STORE = """
INSERT INTO journal (request_hash, episode, stored_at, content_type, provider, body, traces)
VALUES (?, ?, ?, ?, ?, ?, ?)
"""


class Journal:
    def __init__(self, state: State, clock: Clock, max_bytes: int = MAX_BYTES) -> None:
        self._state = state
        self._clock = clock
        self._max_bytes = max_bytes
        with state.transaction() as db:
            # Kept up to date from here on, since adding it up reads the whole table.
            self._bytes = int(db.execute("SELECT total(length(body)) FROM journal").fetchone()[0])

    def replay(self, request_hash: str, episode: str) -> Reply | None:
        """The stored answer. From here on it belongs to `episode`, and goes when that lands."""
        with self._state.transaction() as db:
            oldest = self._clock() - KEEP_SECONDS
            rows = db.execute(_CLAIM, (episode, request_hash, oldest)).fetchall()
        if not rows:
            return None
        [(content_type, provider, body)] = rows
        return Reply(200, {"content-type": content_type, PROVIDER_HEADER: provider}, body)

    def store(
        self,
        request_hash: str,
        episode: str,
        reply: Reply,
        provider: str = DEFAULT_PROVIDER,
        traces: Iterable[str] = (),
    ) -> None:
        """`traces` are what it is erased by: its batch's episodes, and words of other notes."""
        content_type = reply.headers.get("content-type", "application/json")
        self._delete("request_hash = ?", request_hash)
        with self._state.transaction() as db:
            row = (request_hash, episode, self._clock(), content_type, provider, reply.body)
            db.execute(_STORE, (*row, json.dumps(sorted(traces))))
        self._bytes += len(reply.body)
        while self._bytes > self._max_bytes:
            if not self._delete("rowid = (SELECT min(rowid) FROM journal)"):
                self._bytes = 0

    def drop(self, episode: str) -> None:
        self._delete("episode = ?", episode)

    def erase(self, traces: Collection[str]) -> None:
        if traces:
            self._delete(_HAS_A_TRACE, json.dumps(list(traces)))

    def expire(self) -> None:
        self._delete("stored_at <= ?", self._clock() - KEEP_SECONDS)

    def _delete(self, condition: str, *values: object) -> int:
        with self._state.transaction() as db:
            statement = f"DELETE FROM journal WHERE {condition} RETURNING length(body)"
            sizes = [size for (size,) in db.execute(statement, values)]
        self._bytes -= sum(sizes)
        return len(sizes)


def words_in(value: object) -> set[str]:
    """Of the texts in a JSON value, also where those are JSON in turn. Keys are no texts."""
    return {word for text in _texts(value) for word in words_of(text)}


def borrowed_words(request: Mapping[str, Any], answer: bytes, own: Set[str]) -> set[str]:
    """What the request took from the graph, and the answer repeats."""
    messages = request.get("messages") or request.get("input")
    if isinstance(messages, list):
        messages = [
            m.get("content") for m in messages if isinstance(m, dict) and m.get("role") != "system"
        ]
    borrowed = words_in(messages) - own
    whole = parse_json(answer)  # a stream is none, and cuts words in two
    return borrowed if whole is None else borrowed & words_in(whole)


def _texts(value: object) -> Iterator[str]:
    stack = [value]
    while stack:
        match stack.pop():
            case dict() as fields:
                stack += fields.values()
            case list() as items:
                stack += items
            case str() as text if text.startswith("{") and (
                inner := parse_json(text.encode(errors="replace"))
            ):
                stack.append(inner)
            case str() as text:
                yield text
