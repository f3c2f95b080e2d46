"""Keeps the notes' dates in the state file, where they outlast an emptied graph."""

import json
import zlib
from collections.abc import Collection, Iterable
from datetime import datetime

from pydantic import TypeAdapter

from gateway.notes import dates as dating
from gateway.notes.dates import JUST_WRITTEN, REMEMBERED, Dated, Dates
from gateway.notes.text import Text
from gateway.storage.state import State
from shared.wire import Note, NoteName

_GET = "SELECT dates FROM note_dates WHERE note = ?"
_PUT = "REPLACE INTO note_dates VALUES (?, ?)"
_DROP = "DELETE FROM note_dates WHERE note = ?"
_DROP_MOVES = "DELETE FROM moves WHERE note = ?"
_EXPIRE_MOVES = "DELETE FROM moves WHERE until < ?"
_PUT_MOVE = "REPLACE INTO moves VALUES (?, ?, ?, ?, ?)"
_MOVED = """
SELECT note, dates FROM note_dates WHERE note != :note AND note IN (
    SELECT note FROM moves WHERE group_id = :group AND has_left = :has_left AND until >= :now
    AND words IN (SELECT value FROM json_each(:words))
)
"""

_dates = TypeAdapter(Dates)


class Memory:
    def __init__(self, state: State) -> None:
        self._state = state

    def get(self, note: str) -> Dates | None:
        with self._state.transaction() as db:
            row = db.execute(_GET, (note,)).fetchone()
        return _unpacked(row[0]) if row else None

    def follow(
        self, before: Dates | None, note: Note, text: Text, linked: Collection[str], now: datetime
    ) -> Dates:
        """The note's dates as it reads now. A new sentence may have come from another note."""
        dates = dating.after_edit(before, note, text, linked, now)
        new = text.fingerprints.keys() - (before.sentences if before else {}).keys()
        givers = self._others(note, (dates.sentences[key] for key in new), now, has_left=True)
        return dating.with_moves(dates, new, givers.values())

    def handed_over(self, note: NoteName, dates: Dates, now: datetime) -> dict[str, Dates]:
        """The new dates of the notes that were given its sentences before it lost them."""

        def is_new(moment: datetime | None) -> bool:
            return moment is not None and now - moment < JUST_WRITTEN

        left = [d for d in dates.departed() if is_new(d.left_at or dates.deleted_at)]
        redated = {}
        for key, before in self._others(note, left, now, has_left=False).items():
            came = (k for k, d in before.sentences.items() if not d.left_at and is_new(d.came_at))
            if (after := dating.with_moves(before, came, [dates])) != before:
                redated[key] = after
        return redated

    def put(self, note: str, group: str, dates: Dates, now: datetime) -> None:
        """Also lists the sentences that have lately come or left, for other notes to find."""
        moves = []
        for dated in dates.sentences.values():
            if left_at := dated.left_at or dates.deleted_at:
                moves.append((True, dated.wording.words, left_at + REMEMBERED))
            elif dated.came_at:
                moves.append((False, dated.wording.words, dated.came_at + JUST_WRITTEN))
        rows = [(group, *move, note, until.timestamp()) for *move, until in moves if until > now]
        with self._state.transaction() as db:
            db.execute(_PUT, (note, zlib.compress(_dates.dump_json(dates, exclude_defaults=True))))
            db.execute(_DROP_MOVES, (note,))
            db.execute(_EXPIRE_MOVES, (now.timestamp(),))
            db.executemany(_PUT_MOVE, rows)

    def drop(self, note: str) -> None:
        with self._state.transaction() as db:
            db.execute(_DROP, (note,))
            db.execute(_DROP_MOVES, (note,))

    def _others(
        self, note: NoteName, sentences: Iterable[Dated], now: datetime, *, has_left: bool
    ) -> dict[str, Dates]:
        """The other notes that one of these sentences has lately left, or come to."""
        wanted: dict[str, object] = {"note": note.key, "group": note.group_id, "has_left": has_left}
        wanted |= {
            "now": now.timestamp(),
            "words": json.dumps([s.wording.words for s in sentences]),
        }
        with self._state.transaction() as db:
            rows = db.execute(_MOVED, wanted).fetchall()
        return {key: _unpacked(packed) for key, packed in rows}


def _unpacked(packed: bytes) -> Dates:
    return _dates.validate_json(zlib.decompress(packed))
