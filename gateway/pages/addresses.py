"""Where each page is. All but the first are under `/pages`, away from the JSON routes."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

PREFIX = "/pages/"
MARKED_CHARS = 600  # of the words that a link marks in a note
PLACES = {"at", "heading"}  # the parameters that open a note at some words, or at a section


def address(page: str, parameters: Mapping[str, object] | None = None, /, **more: object) -> str:
    """Parameters without a value are left out."""
    given = {name: value for name, value in {**(parameters or {}), **more}.items() if value}
    path = "/" if page == "search" else PREFIX + quote(page)
    return f"{path}?{urlencode(given)}" if given else path


def note_address(note: Mapping[str, Any], words: str | None = None, offset: int = 0) -> str:
    """With `words`, the note opens where it says them."""
    place = address(
        "note",
        path=note.get("path") or note["relative_path"],
        group_id=note.get("group_id"),
        source=note.get("source"),
        offset=offset,
        at=words and words[:MARKED_CHARS],
    )
    return f"{place}#here" if words else place


def is_a_page(target: str) -> bool:
    """Whether a browser that is sent there stays on these pages."""
    return target == "/" or target.startswith(("/?", PREFIX))
