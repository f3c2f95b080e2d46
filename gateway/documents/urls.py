"""Links that open a note in Obsidian, or a video at a given second."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

# Obsidian leaves these out when it links to a heading.
_NOT_IN_A_HEADING_LINK = re.compile(r"[#|^\\:\[\]\s]+")
_VIDEO_PATH = re.compile(r"(?:downloads|database):([\w-]{11})")


def url_of(
    note: Mapping[str, Any], heading: str | None = None, second: int | None = None
) -> str | None:
    """Built here, and never taken from a caller, so it is always one of these two kinds."""
    if video := note["youtube_id"] or _video_in_path(note):
        start = {} if second is None else {"t": f"{second}s"}
        return f"https://www.youtube.com/watch?{urlencode({'v': video} | start)}"
    if note["source"] != "obsidian" and not note["vault"]:
        return None
    anchor = _NOT_IN_A_HEADING_LINK.sub(" ", heading or "").strip()
    file = note["relative_path"] + (f"#{anchor}" if anchor and heading != note["title"] else "")
    vault = {"vault": note["vault"]} if note["vault"] else {}
    return f"obsidian://open?{urlencode(vault | {'file': file}, quote_via=quote)}"


def _video_in_path(note: Mapping[str, Any]) -> str | None:
    """Format 1 has no `youtube_id`."""
    match = _VIDEO_PATH.fullmatch(note["relative_path"])
    return match[1] if match and note["source"] == "youtube" else None
