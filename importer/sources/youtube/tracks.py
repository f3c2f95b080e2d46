"""A download's caption tracks, what its info.json says of them, and which is best."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

# Best first: those without rolling repeats, and plain text last, since it has no times.
FORMATS = (
    *("json3", "json", "vtt", "srt", "srv3", "srv2", "srv1", "ttml", "dfxp", "xml"),
    *("ass", "ssa", "sbv", "tsv", "csv", "lrc", "txt"),
)
_ORIGINAL = "-orig"  # yt-dlp's mark on the automatic captions in the spoken language
_TRANSLATED_FROM = re.compile(r"[a-z]{2,3}(?:-[A-Z]\w+)?-[a-z]{2,3}(?:-.*)?")  # `de-en-US`


def _keys(value: Any) -> Any:
    return frozenset(value) if isinstance(value, dict) else None


Languages = Annotated[frozenset[str] | None, BeforeValidator(_keys)]


class ChapterInfo(BaseModel):
    start_time: float | None = None
    title: str | None = None


class Info(BaseModel):
    """The few fields of an info.json that matter here."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = ""
    kind: str = Field(default="video", alias="_type")
    title: str | None = None
    channel: str | None = None
    language: str | None = None
    upload_date: str | None = None
    chapters: list[ChapterInfo] | None = None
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
    info: Info | None = None
    tracks: list[Track] = field(default_factory=list)


def best_first(download: Download, languages: Sequence[str]) -> list[Track]:
    """Wanted languages in order, their machine translations after them, then the spoken one."""
    info = download.info or Info()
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
