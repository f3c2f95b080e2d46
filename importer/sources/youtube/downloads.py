"""A folder of yt-dlp downloads or transcript-API files."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from importer.config import Config, describe_invalid
from importer.documents.document import Document
from importer.errors import Unreadable
from importer.sources import files, scope
from importer.sources.inventory import Found, Inventory, Sighting
from importer.sources.scope import Exclusion
from importer.sources.youtube import ids
from importer.sources.youtube.captions import Chapter, transcript
from importer.text.front_matter import whole_characters
from importer.text.keys import sha256

_PREFIX = ids.video_path("downloads", "")
_INFO_SUFFIX = ".info.json"
_FORMATS = ("json3", "json", "vtt", "srt")  # those without rolling repeats first
_CAPTION_NAME = re.compile(
    rf"(?P<stem>.+?)(?:\.(?P<language>[a-z]{{2,3}}(?:-[\w-]+)?))?\.(?P<format>{'|'.join(_FORMATS)})",
    re.IGNORECASE,
)
NO_CAPTIONS = Exclusion("content", "it has no transcript")


class _ChapterInfo(BaseModel):
    start_time: float | None = None
    title: str | None = None


class _Info(BaseModel):
    """The few fields of an info.json that matter here."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = ""
    kind: str = Field(default="video", alias="_type")
    title: str | None = None
    channel: str | None = None
    language: str | None = None
    upload_date: str | None = None
    chapters: list[_ChapterInfo] | None = None


@dataclass(frozen=True)
class _Track:
    file: Path
    language: str
    format: str


@dataclass
class _Download:
    info: _Info | None = None
    tracks: list[_Track] = field(default_factory=list)


class Downloads:
    def __init__(self, config: Config, root: Path) -> None:
        self._config = config
        self._root = root
        self._index: dict[str, _Download] | None = None

    def scan_into(
        self, inventory: Inventory, excluded: Mapping[str, Exclusion], sizes: Mapping[str, int]
    ) -> None:
        """`sizes` has the captions seen before, by hash. Parsing them all again takes minutes."""
        try:
            self._index = self._read_index(inventory)
        except Unreadable as problem:
            inventory.add_outage(_PREFIX, str(problem))
            return
        for video, download in self._index.items():
            path = ids.video_path("downloads", video)
            inventory.videos.add(video)
            try:
                inventory.add(path, excluded.get(video) or self._recognise(video, download, sizes))
            except Unreadable as problem:
                inventory.unreadable[path] = str(problem)

    def look(self, path: str) -> Sighting:
        video = path.removeprefix(_PREFIX)
        download = (self._index or {}).get(video)
        if download is None or not all(track.file.exists() for track in download.tracks):
            survey = Inventory("youtube")
            self._index = self._read_index(survey)
            download = self._index.get(video)
            if download is None and not survey.proves_gone(path):
                raise Unreadable(f"{self._root} cannot be read in full")
        return self._judge(video, download) if download else None

    def _recognise(
        self, video: str, download: _Download, sizes: Mapping[str, int]
    ) -> Document | Found | Exclusion:
        if download.tracks:
            content_hash = sha256(_read_track(self._track(download))[0])
            if size := sizes.get(content_hash):
                known = Found(ids.video_path("downloads", video), content_hash, size, video)
                return scope.short_content(size, self._config.min_chars) or known
        return self._judge(video, download)

    def _judge(self, video: str, download: _Download) -> Document | Exclusion:
        if not download.tracks:
            return NO_CAPTIONS
        info, track = download.info or _Info(), self._track(download)
        text, modified_at = _read_track(track)
        chapters = [Chapter(c.start_time or 0, c.title or "") for c in info.chapters or ()]
        try:
            prose = transcript(text, chapters)
        except Unreadable as problem:
            raise Unreadable(f"{files.normalise(track.file.name)} {problem}") from None
        if exclusion := scope.unwanted_content(prose, self._config.min_chars):
            return exclusion
        metadata = video_metadata(video, info.title, info.channel, info.upload_date)
        path = ids.video_path("downloads", video)
        return Document("youtube", path, sha256(text), prose, modified_at, metadata, video)

    def _track(self, download: _Download) -> _Track:
        spoken = download.info and download.info.language
        wanted = [*self._config.youtube.languages, *([spoken] if spoken else [])]
        return min(download.tracks, key=lambda track: _preference(track, wanted))

    def _read_index(self, inventory: Inventory) -> dict[str, _Download]:
        files.require_files(self._root)

        def skip(name: str, cause: str) -> None:
            inventory.unreadable[_PREFIX + name] = cause
            inventory.unseen_prefixes.append(_PREFIX)  # there is no telling which video it was

        by_stem: dict[str, _Download] = defaultdict(_Download)
        broken = set()
        for name, entry in files.walk(self._root, skip):
            if files.is_hidden(name) or name.endswith(".live_chat.json"):
                continue
            if name.endswith(_INFO_SUFFIX):
                stem = name.removesuffix(_INFO_SUFFIX)
                try:
                    by_stem[stem].info = _read_info(Path(entry.path))
                except Unreadable as problem:
                    skip(name, str(problem))
                    broken.add(stem)
            elif match := _CAPTION_NAME.fullmatch(name):
                track = _Track(Path(entry.path), match["language"] or "", match["format"].lower())
                by_stem[match["stem"]].tracks.append(track)

        index: dict[str, _Download] = {}
        for stem, download in by_stem.items():
            if stem in broken or (download.info and download.info.kind != "video"):
                continue
            stated = download.info and ids.id_in_value(download.info.id)
            if video := stated or ids.id_in_file_name(stem.rpartition("/")[2]):
                merged = index.setdefault(video, _Download())
                merged.info = merged.info or download.info
                merged.tracks += download.tracks
            else:
                inventory.unreadable[_PREFIX + stem] = "no video id in its name or an info.json"
        return index


def video_metadata(
    video: str, title: str | None, channel: str | None, date: str | None
) -> dict[str, str]:
    # A transcript rarely says who is speaking, so the channel goes into the title.
    name = title or f"YouTube video {video}"
    full_title = f"{name} ({channel})" if channel else name
    return {"title": whole_characters(full_title), "date": date or ""}


def _preference(track: _Track, wanted: Sequence[str]) -> tuple[int, bool, int, str, int]:
    """Wanted languages in order, then the original one; `de` before `de-en`, a translation."""
    bases = [language.lower().partition("-")[0] for language in wanted]
    base = track.language.lower().partition("-")[0]
    rank = bases.index(base) if base in bases else len(bases)
    original = base in bases or track.language.endswith("-orig")
    return rank, not original, len(track.language), track.language, _FORMATS.index(track.format)


def _read_track(track: _Track) -> tuple[str, float]:
    try:
        return files.read_text(track.file)
    except Unreadable as problem:
        raise Unreadable(f"{files.normalise(track.file.name)} {problem}") from None


def _read_info(file: Path) -> _Info:
    try:
        return _Info.model_validate(json.loads(files.read_text(file)[0]))
    except ValidationError as error:
        raise Unreadable(f"is not an info.json of yt-dlp: {describe_invalid(error)}") from None
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is not valid JSON: {error}") from None
