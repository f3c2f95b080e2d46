"""Sorts the files of the downloads folder into videos, and recordings that have no video id."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from importer.config import describe_invalid
from importer.errors import Unreadable
from importer.sources import copies, files
from importer.sources.inventory import Inventory
from importer.sources.youtube import ids
from importer.sources.youtube.tracks import FORMATS, Download, Info, Track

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


def list_downloads(
    root: Path, inventory: Inventory, has_begun: Callable[[str, Download], bool]
) -> dict[str, Download]:
    """By video id, or by file name for a recording. Problems are noted in `inventory`."""
    by_stem, media = _by_stem(root, inventory)
    listing: dict[str, Download] = {}
    for stem, download in by_stem.items():
        if download.info and download.info.kind != "video":
            continue
        is_only_text = all(track.format == "txt" for track in download.tracks)
        if is_only_text and not (download.info or stem in media or stem.endswith("]")):
            # Beside yt-dlp's downloads, that may as well be its archive or the user's cookies.
            inventory.warnings.append(f"{PREFIX}{stem}: a .txt without its recording is not read")
        elif video := _video_of(stem, download, has_begun):
            merged = listing.setdefault(video, Download(video))
            merged.info = merged.info or download.info
            merged.tracks += download.tracks
        else:
            for name, track in _as_recordings(stem, download):
                listing.setdefault(name, Download(info=download.info)).tracks.append(track)
    return listing


def _by_stem(root: Path, inventory: Inventory) -> tuple[dict[str, Download], set[str]]:
    """The captions and info.json of each stem, and the stems of audio and video files."""
    files.require_files(root)

    def skip(name: str, cause: str) -> None:
        inventory.unreadable[PREFIX + name] = cause
        inventory.unseen_prefixes.append(PREFIX)  # its video is unknown

    by_stem: dict[str, Download] = defaultdict(Download)
    media, broken = set(), set()
    for name, entry in files.walk(root, skip):
        if files.is_hidden(name) or name.endswith(".live_chat.json") or copies.is_copy(name):
            continue
        if name.endswith(_INFO_SUFFIX):
            stem = name.removesuffix(_INFO_SUFFIX)
            try:
                by_stem[stem].info = _read_info(Path(entry.path))
            except Unreadable as problem:
                skip(name, str(problem))
                broken.add(stem)
        elif match := _MEDIA_NAME.fullmatch(name):
            media.add(match[1])
        elif (suffix := name.rpartition(".")[2].lower()) in _OTHER_FORMATS:
            inventory.warnings.append(f"{PREFIX}{name}: the format {suffix} is not read; use vtt")
        elif match := _CAPTION_NAME.fullmatch(name):
            track = Track(Path(entry.path), match["language"] or "", match["format"].lower())
            by_stem[match["stem"]].tracks.append(track)
    return {stem: by_stem[stem] for stem in by_stem if stem not in broken}, media


def _video_of(
    stem: str, download: Download, has_begun: Callable[[str, Download], bool]
) -> str | None:
    if download.info and (stated := ids.id_in_value(download.info.id)):
        return stated
    name = stem.rpartition("/")[2]
    video = ids.id_in_file_name(name)
    if video and ids.looks_like_words(video) and f"[{video}]" not in name:
        is_api_file = name.removesuffix("_transcript") == video and len(download.tracks) == 1
        return video if is_api_file or has_begun(video, download) else None
    return video


def _as_recordings(stem: str, download: Download) -> Iterator[tuple[str, Track]]:
    """`Minutes.jan.srt` and `Minutes.feb.srt` are two recordings, and not two languages."""
    for track in download.tracks:
        if download.info or _PLAIN_LANGUAGE.fullmatch(track.language):
            yield stem, track
        else:
            yield f"{stem}.{track.language}", replace(track, language="")


def _read_info(file: Path) -> Info:
    try:
        return Info.model_validate(json.loads(files.read_text(file)[0]))
    except ValidationError as error:
        raise Unreadable(f"is not an info.json of yt-dlp: {describe_invalid(error)}") from None
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is not valid JSON: {error}") from None
