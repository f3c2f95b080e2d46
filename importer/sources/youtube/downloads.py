"""A folder of transcripts from yt-dlp, youtube-transcript-api or Whisper."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from importer.config import Config
from importer.documents.document import Document
from importer.errors import Unreadable
from importer.sources import files, scope
from importer.sources.inventory import Found, Inventory, Sighting
from importer.sources.scope import Exclusion
from importer.sources.youtube.captions import Chapter, Transcript, read_any, transcript
from importer.sources.youtube.listing import PREFIX, list_downloads
from importer.sources.youtube.tracks import Download, Info, Track, best_first
from importer.text.front_matter import whole_characters
from importer.text.keys import sha256
from importer.text.opt_outs import opt_out_by_folder

NO_CAPTIONS = Exclusion("content", "it has no transcript")


class Downloads:
    """`begun` gives, by path, the hash of the captions with which a video began to arrive."""

    def __init__(self, config: Config, root: Path, begun: Callable[[], Mapping[str, str]]) -> None:
        self._config = config
        self._root = root
        self._ask_begun = begun
        self._begun: Mapping[str, str] = {}
        self._listing: dict[str, Download] = {}

    def scan_into(
        self, inventory: Inventory, excluded: Mapping[str, Exclusion], sizes: Mapping[str, int]
    ) -> None:
        """`sizes` has the captions seen before, by hash. Parsing them all again takes minutes."""
        try:
            self._list(inventory)
        except Unreadable as problem:
            inventory.add_outage(PREFIX, str(problem))
            return
        for name, download in self._listing.items():
            if download.youtube_id:
                inventory.videos.add(download.youtube_id)
            try:
                exclusion = excluded.get(name) or self._by_folder(name)
                verdict = exclusion or self._recognise(name, sizes) or self._judge(name)
                inventory.add(PREFIX + name, verdict)
            except Unreadable as problem:
                inventory.unreadable[PREFIX + name] = str(problem)

    def look(self, path: str) -> Sighting:
        name = path.removeprefix(PREFIX)
        download = self._listing.get(name)
        if download is None or not all(track.file.exists() for track in download.tracks):
            survey = Inventory("youtube")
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
        self._listing = list_downloads(
            self._root, inventory, lambda name, found: bool(self._begun_track(name, found.tracks))
        )

    def _candidates(self, name: str) -> list[Track]:
        """The track to read, and after it those to try if it is broken."""
        tracks = best_first(self._listing[name], self._config.youtube.languages)
        if PREFIX + name not in self._begun:
            return [track for track in tracks if track.language == tracks[0].language]
        # Another track would be a new text, and cost the whole import again.
        if begun := self._begun_track(name, tracks):
            return [begun]
        for track in tracks:
            _read(track)  # raises: an unreadable track may be the one that was begun
        return tracks[:1]

    def _begun_track(self, name: str, tracks: list[Track]) -> Track | None:
        for track in tracks if PREFIX + name in self._begun else ():
            with suppress(Unreadable):
                if sha256(_read(track)[0]) == self._begun[PREFIX + name]:
                    return track
        return None

    def _recognise(self, name: str, sizes: Mapping[str, int]) -> Found | Exclusion | None:
        for track in self._candidates(name)[:1]:
            with suppress(Unreadable):
                text, modified_at = _read(track)
                if size := sizes.get(sha256(text)):
                    known = replace(Found.of(self._unparsed(name, text, modified_at)), size=size)
                    return scope.short_content(size, self._config.min_chars) or known
        return None

    def _judge(self, name: str) -> Document | Exclusion:
        problems = []
        for track in self._candidates(name):
            try:
                document = self._document(name, track)
            except Unreadable as problem:
                problems.append(problem)
            else:
                return scope.unwanted_content(document.prose, self._config.min_chars) or document
        if problems:
            raise problems[0]
        return NO_CAPTIONS

    def _document(self, name: str, track: Track) -> Document:
        text, modified_at = _read(track)
        info = self._listing[name].info or Info()
        chapters = [Chapter(c.start_time or 0, c.title or "") for c in info.chapters or ()]
        with _naming(track):
            prose, timeline = _parsed(text, track.format, tuple(chapters))
        return replace(self._unparsed(name, text, modified_at), prose=prose, timeline=timeline)

    def _unparsed(self, name: str, text: str, modified_at: float) -> Document:
        download = self._listing[name]
        video, info = download.youtube_id, download.info or Info()
        title = info.title or (None if video else name.rpartition("/")[2])
        metadata = video_metadata(name, title, info.channel, info.upload_date)
        return Document("youtube", PREFIX + name, sha256(text), "", modified_at, metadata, video)


def video_metadata(
    video: str, title: str | None, channel: str | None, date: str | None
) -> dict[str, str]:
    channel = whole_characters(channel or "")
    name = title or f"YouTube video {video}"
    full_title = f"{name} ({channel})" if channel else name
    return {"title": whole_characters(full_title), "date": date or "", "channel": channel}


@lru_cache(maxsize=2)  # a long video is looked at before each of its batches
def _parsed(text: str, format: str, chapters: tuple[Chapter, ...]) -> Transcript:
    return (read_any if format == "txt" else transcript)(text, chapters)


def _read(track: Track) -> tuple[str, float]:
    with _naming(track):
        return files.read_text(track.file)


@contextmanager
def _naming(track: Track) -> Iterator[None]:
    try:
        yield
    except Unreadable as problem:
        raise Unreadable(f"{files.normalise(track.file.name)} {problem}") from None
