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
_VIDEO_PATH = re.compile(rf"(downloads|database):{_ID}")


def id_in_url(text: str) -> str | None:
    match = _URL.search(text)
    return match[1] if match else None


def id_in_value(value: str) -> str | None:
    """A field that holds an id or a URL."""
    return value.strip() if _BARE.fullmatch(value.strip()) else id_in_url(value)


def id_in_file_name(stem: str) -> str | None:
    match = _IN_BRACKETS.search(stem) or _AT_THE_END.search(stem.removesuffix("_transcript"))
    return match[1] if match else None


def video_path(route: Route, youtube_id: str) -> str:
    return f"{route}:{youtube_id}"


def route_of(path: str) -> Route:
    match = _VIDEO_PATH.fullmatch(path)
    return next((route for route in ROUTES if match and match[1] == route), "notes")
