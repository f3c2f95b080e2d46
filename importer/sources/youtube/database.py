"""The operator's own SQLite database of videos, read through the operator's own query."""

import re
import sqlite3
from collections.abc import Iterator, Mapping

from importer.config import DatabaseConfig
from importer.documents.document import Document
from importer.errors import Unreadable
from importer.sources import files, scope
from importer.sources.inventory import Inventory, Sighting
from importer.sources.scope import Exclusion
from importer.sources.youtube import ids
from importer.sources.youtube.captions import read_any
from importer.sources.youtube.downloads import NO_CAPTIONS, video_metadata
from importer.text.keys import sha256

_PREFIX = ids.video_path("database", "")
_REQUIRED_COLUMNS = ("youtube_id", "text")
_USED_COLUMNS = ("text", "title", "channel", "date")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")

Row = dict[str, str]


class VideoDatabase:
    """Of several rows for one video, the first with a text counts."""

    def __init__(self, config: DatabaseConfig, min_chars: int) -> None:
        self._file = config.path
        self._query = config.query.strip().rstrip(";")
        self._min_chars = min_chars

    def scan_into(self, inventory: Inventory, excluded: Mapping[str, Exclusion]) -> None:
        has_text: dict[str, bool] = {}
        try:
            for row in self._rows():
                video = ids.id_in_value(row["youtube_id"])
                if video is None:
                    name = files.normalise(row["youtube_id"][:80])
                    inventory.unreadable[_PREFIX + name] = "is not a video id"
                elif not has_text.get(video):
                    has_text[video] = bool(row["text"].strip())
                    if has_text[video]:
                        self._add(inventory, video, excluded.get(video) or row)
        except Unreadable as problem:
            inventory.add_outage(_PREFIX, str(problem))
        inventory.videos.update(has_text)
        for video in (video for video, present in has_text.items() if not present):
            inventory.add(_PREFIX + video, NO_CAPTIONS)

    def look(self, path: str) -> Sighting:
        video = path.removeprefix(_PREFIX)
        for row in self._rows(mentioning=video):
            if ids.id_in_value(row["youtube_id"]) == video and row["text"].strip():
                return self._judge(video, row)
        next(self._rows())  # an empty result is an outage, not a deletion
        return None

    def _add(self, inventory: Inventory, video: str, row: Row | Exclusion) -> None:
        try:
            verdict = row if isinstance(row, Exclusion) else self._judge(video, row)
            inventory.add(_PREFIX + video, verdict)
        except Unreadable as problem:
            inventory.unreadable[_PREFIX + video] = str(problem)

    def _judge(self, video: str, row: Row) -> Document | Exclusion:
        for column in _USED_COLUMNS:
            if _UNDECODED_BYTE.search(row.get(column, "")):
                raise Unreadable(f"its {column} is not UTF-8")
        text = row["text"].removeprefix("\ufeff").replace("\r\n", "\n")
        prose, timeline = read_any(text)
        if exclusion := scope.unwanted_content(prose, self._min_chars):
            return exclusion
        metadata = video_metadata(video, row.get("title"), row.get("channel"), row.get("date"))
        modified_at = self._file.stat().st_mtime
        return Document(
            "youtube", _PREFIX + video, sha256(text), prose, modified_at, metadata, video, timeline
        )

    def _rows(self, mentioning: str | None = None) -> Iterator[Row]:
        with files.read_only_database(self._file) as database:
            database.text_factory = bytes  # sqlite3 would end the query at the first bad value
            if mentioning:
                narrowed = f"SELECT * FROM ({self._query}\n) WHERE instr(youtube_id, ?)"
                yield from map(_as_text, database.execute(narrowed, [mentioning]))
                return
            cursor = database.execute(self._query)
            columns = [column[0].lower() for column in cursor.description or ()]
            if missing := [name for name in _REQUIRED_COLUMNS if name not in columns]:
                raise Unreadable(f"youtube.database.query needs a column `AS {missing[0]}`")
            first = cursor.fetchone()
            if first is None:
                raise Unreadable(f"{self._file}: youtube.database.query returns no rows")
            yield _as_text(first)
            yield from map(_as_text, cursor)


def _as_text(row: sqlite3.Row) -> Row:
    return {
        name.lower(): value.decode(errors="surrogateescape")
        if isinstance(value, bytes)
        else str(value or "")
        for name, value in dict(row).items()
    }
