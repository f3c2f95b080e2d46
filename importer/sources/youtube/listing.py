"""Sorts the downloads folder's files into videos and recordings, and ranks their caption tracks."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from importer.config import describe_invalid
from importer.errors import Unreadable
from importer.sources import copies, files
from importer.sources.inventory import Inventory, Memory
from importer.sources.youtube import ids

# Best first: those without rolling repeats, and plain text last, since it has no times.
FORMATS = (
    *("json3", "json", "vtt", "srt", "srv3", "srv2", "srv1", "ttml", "dfxp", "xml"),
    *("ass", "ssa", "sbv", "tsv", "csv", "lrc", "txt"),
)
_ORIGINAL = "-orig"  # yt-dlp's mark on the automatic captions in the spoken language
_TRANSLATED_FROM = re.compile(r"[a-z]{2,3}(?:-[A-Z]\w+)?-[a-z]{2,3}(?:-.*)?")  # `de-en-US`
PREFIX = ids.video_path("downloads", "")
_INFO_SUFFIX = ".info.json"
_MEDIA = r"\.(?:wav|mp3|m4a|aac|flac|ogg|opus|mp4|mkv|mov|webm)"
_MEDIA_NAME = re.compile(rf"(.+){_MEDIA}", re.IGNORECASE)
_CAPTION_NAME = re.compile(  # whisper.cpp keeps the recording's suffix: `Talk.wav.vtt`
    rf"(?P<stem>.+?)(?:{_MEDIA})?(?:\.(?P<language>[a-z]{{2,3}}(?:-[\w-]+)?))?"
    rf"\.(?P<format>{'|'.join(FORMATS)})",
    re.IGNORECASE,
)
_PLAIN_LANGUAGE = re.compile(r"(?:[a-z]{2}(?:-.+)?)?")
_OTHER_FORMATS = ("sub", "smi", "sami", "scc", "stl", "aud")


def _keys(value: Any) -> Any:
    return frozenset(value) if isinstance(value, dict) else None


Languages = Annotated[frozenset[str] | None, BeforeValidator(_keys)]


class _Chapter(BaseModel):
    start_time: float | None = None
    title: str | None = None


class Identity(BaseModel, coerce_numbers_to_str=True, serialize_by_alias=True):
    """What an info.json is about."""

    id: str = ""
    kind: str = Field(default="video", alias="_type")


_IDENTITY = TypeAdapter(Identity)


class Info(Identity):
    """The few fields of an info.json that matter here."""

    title: str | None = None
    channel: str | None = None
    language: str | None = None
    upload_date: str | None = None
    chapters: list[_Chapter] | None = None
    subtitles: Languages = None  # the tracks that people wrote
    automatic_captions: Languages = None


@dataclass(frozen=True)
class Track:
    file: Path
    language: str
    format: str


@dataclass
class Download:
    youtube_id: str | None = None
    info_file: Path | None = None
    tracks: list[Track] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        return [*(track.file for track in self.tracks), *filter(None, [self.info_file])]

    @cached_property
    def info(self) -> Info:
        return read_info(self.info_file) if self.info_file else Info()


def read_info(file: Path) -> Info:
    try:
        return Info.model_validate(json.loads(files.read_text(file)[0]))
    except ValidationError as error:
        raise Unreadable(f"is not an info.json of yt-dlp: {describe_invalid(error)}") from None
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is not valid JSON: {error}") from None


def best_first(download: Download, languages: Sequence[str]) -> list[Track]:
    """Wanted languages in order, their machine translations after them, then the spoken one."""
    info = download.info
    labels = [
        *(track.language for track in download.tracks),
        *sorted(info.automatic_captions or ()),
    ]
    originals = [_base(label) for label in labels if label.endswith(_ORIGINAL)]
    spoken = _base(info.language) if info.language else next(iter(originals), None)
    wanted = [_base(language) for language in languages]

    def is_translation(label: str) -> bool:
        if label in (info.subtitles or ()) or label.endswith(_ORIGINAL):
            return False
        is_automatic = info.subtitles is not None or label in (info.automatic_captions or ())
        is_foreign = bool(label and spoken) and _base(label) != spoken
        return bool(
            _TRANSLATED_FROM.fullmatch(label) or (is_foreign and (is_automatic or originals))
        )

    def preference(track: Track) -> tuple[object, ...]:
        label, base = track.language, _base(track.language)
        return (
            base not in wanted,
            is_translation(label),
            wanted.index(base) if base in wanted else base != spoken,
            label not in (info.subtitles or ()),
            len(label),
            label,
            FORMATS.index(track.format),
        )

    return sorted(download.tracks, key=preference)


def _base(language: str) -> str:
    return language.lower().partition("-")[0]


# Of these tracks, the one with which the video of this name began to arrive.
BegunTrack = Callable[[str, list[Track]], Track | None]


def list_downloads(
    root: Path, inventory: Inventory, memory: Memory, begun: BegunTrack
) -> dict[str, Download]:
    """By video id, or by file name for a recording. Problems are noted in `inventory`."""
    by_stem, media = _by_stem(root, inventory, memory)
    listing: dict[str, Download] = {}
    for stem, download in by_stem.items():
        is_only_text = all(track.format == "txt" for track in download.tracks)
        if is_only_text and not (download.info_file or stem in media or stem.endswith("]")):
            # Beside yt-dlp's downloads, that may as well be its archive or the user's cookies.
            inventory.warnings.append(f"{PREFIX}{stem}: a .txt without its recording is not read")
        elif video := download.youtube_id or _video_of(stem, download, begun):
            merged = listing.setdefault(video, Download(video))
            merged.info_file = merged.info_file or download.info_file
            merged.tracks += download.tracks
        else:
            for name, track in _as_recordings(stem, download):
                listing.setdefault(name, Download(None, download.info_file)).tracks.append(track)
    return listing


def _by_stem(
    root: Path, inventory: Inventory, memory: Memory
) -> tuple[dict[str, Download], set[str]]:
    """Each stem's files with the id that its info.json states, and the stems of audio and video."""
    files.require_files(root)

    def skip(name: str, cause: str) -> None:
        inventory.unreadable[PREFIX + name] = cause
        inventory.unseen_prefixes.append(PREFIX)  # its video is unknown

    by_stem: dict[str, Download] = defaultdict(Download)
    media, left_out = set(), set()
    for name, entry in files.walk(root, skip):
        if files.is_hidden(name) or name.endswith(".live_chat.json") or copies.is_copy(name):
            continue
        if name.endswith(_INFO_SUFFIX):
            stem = name.removesuffix(_INFO_SUFFIX)
            by_stem[stem].info_file = file = Path(entry.path)
            try:
                identity = memory.recall(
                    PREFIX + name, memory.stamp([file]), _IDENTITY, partial(read_info, file)
                )
                by_stem[stem].youtube_id = ids.id_in_value(identity.id)
                if identity.kind != "video":
                    left_out.add(stem)
            except Unreadable as problem:
                skip(name, str(problem))
                left_out.add(stem)
        elif match := _MEDIA_NAME.fullmatch(name):
            media.add(match[1])
        elif (suffix := name.rpartition(".")[2].lower()) in _OTHER_FORMATS:
            inventory.warnings.append(f"{PREFIX}{name}: the format {suffix} is not read; use vtt")
        elif match := _CAPTION_NAME.fullmatch(name):
            track = Track(Path(entry.path), match["language"] or "", match["format"].lower())
            by_stem[match["stem"]].tracks.append(track)
    return {stem: by_stem[stem] for stem in by_stem if stem not in left_out}, media


def _video_of(stem: str, download: Download, begun: BegunTrack) -> str | None:
    name = stem.rpartition("/")[2]
    video = ids.id_in_file_name(name)
    if video and ids.looks_like_words(video) and f"[{video}]" not in name:
        is_api_file = name.removesuffix("_transcript") == video and len(download.tracks) == 1
        return video if is_api_file or begun(video, download.tracks) else None
    return video


def _as_recordings(stem: str, download: Download) -> Iterator[tuple[str, Track]]:
    """`Minutes.jan.srt` and `Minutes.feb.srt` are two recordings, and not two languages."""
    for track in download.tracks:
        if download.info_file or _PLAIN_LANGUAGE.fullmatch(track.language):
            yield stem, track
        else:
            yield f"{stem}.{track.language}", replace(track, language="")
