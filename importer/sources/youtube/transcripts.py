"""Videos that have no note: a folder of downloaded captions, and the user's own SQLite database."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from importer.config import Config, DatabaseConfig
from importer.errors import Unreadable
from importer.sources import files, scope
from importer.sources.document import Document
from importer.sources.inventory import Finding, Inventory, Memory, Sighting
from importer.sources.scope import NO_CAPTIONS, Exclusion
from importer.sources.youtube import ids
from importer.sources.youtube.captions import Chapter, Transcript, read_any, transcript
from importer.sources.youtube.listing import PREFIX, Download, Track, best_first, list_downloads
from importer.text.front_matter import whole_characters
from importer.text.properties import opt_out_by_folder
from shared.keys import sha256
from shared.sources import Source

_DATABASE = ids.video_path("database", "")
_REQUIRED_COLUMNS = ("youtube_id", "text")
_USED_COLUMNS = ("text", "title", "channel", "date")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")

Row = dict[str, str]


def _judged(
    path: str, video: str | None, about: Row, speech: Transcript, saved_at: float, config: Config
) -> Document | Exclusion:
    """`about` is what a download or a database row says, in the `_USED_COLUMNS`."""
    (prose, timeline), channel = speech, whole_characters(about.get("channel", ""))
    title = whole_characters(about.get("title") or f"YouTube video {video}")
    title += f" ({channel})" if channel else ""
    fields = {"title": title, "date": about.get("date", ""), "channel": channel}
    text_hash = sha256(about["text"])
    document = Document(Source.YOUTUBE, path, text_hash, prose, saved_at, fields, video, timeline)
    return scope.unwanted_content(prose) or scope.with_local_rule(document, prose, config)


class Downloads:
    """`begun` gives, by path, the hash of the captions with which a video began to arrive."""

    def __init__(
        self, config: Config, memory: Memory, root: Path, begun: Callable[[], Mapping[str, str]]
    ) -> None:
        self._config = config
        self._memory = memory
        self._root = root
        self._ask_begun = begun
        self._begun: Mapping[str, str] = {}
        self._listing: dict[str, Download] = {}

    def scan_into(self, inventory: Inventory, excluded: Mapping[str, Exclusion]) -> None:
        try:
            self._list(inventory)
        except Unreadable as problem:
            inventory.add_outage(PREFIX, str(problem))
            return
        for name, download in self._listing.items():
            if download.youtube_id:
                inventory.videos.add(download.youtube_id)
            with inventory.reading(PREFIX + name):
                exclusion = excluded.get(name) or self._by_folder(name)
                inventory.add(PREFIX + name, exclusion or self._recall(name))

    def look(self, path: str) -> Sighting:
        name = path.removeprefix(PREFIX)
        download = self._listing.get(name)
        if download is None or not all(file.exists() for file in download.files):
            survey = Inventory(Source.YOUTUBE)
            self._list(survey)
            if name not in self._listing and not survey.proves_gone(path):
                raise Unreadable(f"{self._root} cannot be read in full")
        return (self._by_folder(name) or self._judge(name)) if name in self._listing else None

    def _by_folder(self, name: str) -> Exclusion | None:
        paths = (track.file.relative_to(self._root) for track in self._listing[name].tracks)
        details = (opt_out_by_folder(p.as_posix(), self._config.exclude_tags) for p in paths)
        return next((Exclusion("denylist", detail) for detail in details if detail), None)

    def _list(self, inventory: Inventory) -> None:
        self._begun = self._ask_begun()
        self._listing = list_downloads(self._root, inventory, self._memory, self._begun_track)

    def _candidates(self, name: str) -> list[Track]:
        """The track to read, and after it those to try if it is broken."""
        tracks = best_first(self._listing[name], self._config.youtube.languages)
        if PREFIX + name not in self._begun:
            return [track for track in tracks if track.language == tracks[0].language]
        # Another track would be a new text, and cost the whole import again.
        if begun := self._begun_track(name, tracks):
            return [begun]
        for track in tracks:
            _hash_of(track)  # raises: an unreadable track may be the one that was begun
        return tracks[:1]

    def _begun_track(self, name: str, tracks: list[Track]) -> Track | None:
        for track in tracks if PREFIX + name in self._begun else ():
            with suppress(Unreadable):
                if _hash_of(track) == self._begun[PREFIX + name]:
                    return track
        return None

    def _recall(self, name: str) -> Finding:
        path, own = PREFIX + name, self._listing[name].files
        stamp = self._memory.stamp(own, own, self._begun.get(path))
        return self._memory.finding(path, stamp, lambda: self._judge(name))

    def _judge(self, name: str) -> Document | Exclusion:
        video, info, problems = self._listing[name].youtube_id, self._listing[name].info, []
        chapters = tuple(Chapter(c.start_time or 0, c.title or "") for c in info.chapters or ())
        title = info.title or ("" if video else name.rpartition("/")[2])
        about = {"title": title, "channel": info.channel or "", "date": info.upload_date or ""}
        for track in self._candidates(name):
            try:
                about["text"], saved_at = files.read_text(track.file)
                speech = _parsed(about["text"], track.format, chapters)
                return _judged(PREFIX + name, video, about, speech, saved_at, self._config)
            except Unreadable as problem:
                problems.append(_naming(track, problem))
        if problems:
            raise problems[0]
        return NO_CAPTIONS


@lru_cache(maxsize=2)  # a long video is looked at before each of its batches
def _parsed(text: str, format: str, chapters: tuple[Chapter, ...]) -> Transcript:
    return (read_any if format == "txt" else transcript)(text, chapters)


def _hash_of(track: Track) -> str:
    try:
        return sha256(files.read_text(track.file)[0])
    except Unreadable as problem:
        raise _naming(track, problem) from None


def _naming(track: Track, problem: Unreadable) -> Unreadable:
    return Unreadable(f"{files.normalise(track.file.name)} {problem}")


class VideoDatabase:
    """Of several rows for one video, the first with a text counts."""

    def __init__(self, config: Config, database: DatabaseConfig, memory: Memory) -> None:
        self._memory = memory
        self._file = database.path
        self._query = database.query.strip().rstrip(";")
        self._config = config

    def scan_into(self, inventory: Inventory, excluded: Mapping[str, Exclusion]) -> None:
        has_text: dict[str, bool] = {}
        try:
            for row in self._rows():
                video = ids.id_in_value(row["youtube_id"])
                if video is None:
                    name = files.normalise(row["youtube_id"][:80])
                    inventory.unreadable[_DATABASE + name] = "is not a video id"
                elif not has_text.get(video):
                    has_text[video] = bool(row["text"].strip())
                    if has_text[video]:
                        with inventory.reading(path := _DATABASE + video):
                            inventory.add(path, excluded.get(video) or self._recall(video, row))
        except Unreadable as problem:
            inventory.add_outage(_DATABASE, str(problem))
        inventory.videos.update(has_text)
        for video in (video for video, present in has_text.items() if not present):
            inventory.add(_DATABASE + video, NO_CAPTIONS)

    def look(self, path: str) -> Sighting:
        video = path.removeprefix(_DATABASE)
        for row in self._rows(mentioning=video):
            if ids.id_in_value(row["youtube_id"]) == video and row["text"].strip():
                return self._judge(video, row)
        next(self._rows())  # an empty result is an outage, not a deletion
        return None

    def _recall(self, video: str, row: Row) -> Finding:
        stamp = self._memory.stamp([], [row.get(column) for column in _USED_COLUMNS])
        return self._memory.finding(_DATABASE + video, stamp, lambda: self._judge(video, row))

    def _judge(self, video: str, row: Row) -> Document | Exclusion:
        for column in _USED_COLUMNS:
            if _UNDECODED_BYTE.search(row.get(column, "")):
                raise Unreadable(f"its {column} is not UTF-8")
        text = row["text"].removeprefix("\ufeff").replace("\r\n", "\n")
        about, saved_at = row | {"text": text}, self._file.stat().st_mtime
        return _judged(_DATABASE + video, video, about, read_any(text), saved_at, self._config)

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
