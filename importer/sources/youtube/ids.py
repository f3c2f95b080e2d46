"""Video ids, and the paths that stand for videos without a note."""

import re
from typing import Literal

Route = Literal["notes", "downloads", "database"]
ROUTES: tuple[Route, ...] = ("notes", "downloads", "database")  # the preferred one first

_ID = r"([A-Za-z0-9_-]{11})(?![A-Za-z0-9_-])"
_URL = re.compile(
    r"(?:youtu\.be/|youtube(?:-nocookie)?\.com/"
    r"(?:watch/?\?(?:[^\s#)]{0,200}?[&;])?v=|(?:embed|shorts|live|v)/(?!videoseries)))" + _ID,
    re.IGNORECASE,
)
_BARE = re.compile(_ID)
_IN_BRACKETS = re.compile(rf"\[{_ID}\]")
_AT_THE_END = re.compile(rf"(?:^|[ _-]){_ID}$")
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]++|\d++)(?:[-_]|$))++")


def id_in_url(text: str) -> str | None:
    match = _URL.search(text)
    return match[1] if match else None


def id_in_value(value: str) -> str | None:
    """A field that holds an id or a URL."""
    return value.strip() if _BARE.fullmatch(value.strip()) else id_in_url(value)


def id_in_file_name(stem: str) -> str | None:
    match = _IN_BRACKETS.search(stem) or _AT_THE_END.search(stem.removesuffix("_transcript"))
    return match[1] if match else None


def looks_like_words(youtube_id: str) -> bool:
    """`Besprechung` and `lecture-001` have the form of an id, but real ids are random."""
    return bool(_WORDS.fullmatch(youtube_id))


def video_path(route: Route, name: str) -> str:
    """`name` is the video's id, or the file name of a recording that has none."""
    return f"{route}:{name}"


def route_of(path: str) -> Route:
    return next((route for route in ROUTES if path.startswith(f"{route}:")), "notes")
