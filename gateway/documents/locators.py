"""Where words stand: the second of a video, and the link that opens it or a note in Obsidian."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import islice
from typing import Any
from urllib.parse import quote as percent_encode
from urllib.parse import urlencode

Timeline = list[tuple[int, int]]  # where in a text each caption begins, and at which second
_WORD = re.compile(r"[^\W_]+")
_TELLING_WORDS = 12
# Obsidian leaves these out when it links to a heading.
_NOT_IN_A_HEADING_LINK = re.compile(r"[#|^\\:\[\]\s]+")
_VIDEO_PATH = re.compile(r"(?:downloads|database):([\w-]{11})")


def url_of(
    note: Mapping[str, Any],
    heading: str | None = None,
    second: int | None = None,
    page: int | None = None,
) -> str | None:
    """Built here, and never taken from a caller, so it is always one of these two kinds."""
    if video := note["youtube_id"] or _video_in_path(note):
        start = {} if second is None else {"t": f"{second}s"}
        return f"https://www.youtube.com/watch?{urlencode({'v': video} | start)}"
    if note["source"] != "obsidian" and not note["vault"]:
        return None
    anchor = f"page={page}" if page else _NOT_IN_A_HEADING_LINK.sub(" ", heading or "").strip()
    file = note["relative_path"] + (f"#{anchor}" if anchor and heading != note["title"] else "")
    vault = {"vault": note["vault"]} if note["vault"] else {}
    return f"obsidian://open?{urlencode(vault | {'file': file}, quote_via=percent_encode)}"


def _video_in_path(note: Mapping[str, Any]) -> str | None:
    """Format 1 has no `youtube_id`."""
    match = _VIDEO_PATH.fullmatch(note["relative_path"])
    return match[1] if match and note["source"] == "youtube" else None


def timeline_of(chunk: Mapping[str, Any], start: int) -> Timeline:
    """For a text in which the chunk, less its overlap, begins at `start`."""
    if chunk["second"] is None:
        return []
    flat = [0, chunk["second"], *(chunk["captions"] or ())]  # Neo4j stores no list of pairs
    return [(start + offset, second) for offset, second in zip(flat[::2], flat[1::2], strict=True)]


def opening_words(quote: str) -> list[str]:
    return [word[0] for word in islice(_WORD.finditer(quote), _TELLING_WORDS)]


def second_of(quote: str, text: str, timeline: Timeline) -> int | None:
    """None if the text lacks the quote. Blanks, punctuation and markup make no difference."""
    words = opening_words(quote)
    if not (timeline and words and (found := re.search(r"[\W_]++".join(words), text))):
        return None
    after = bisect_right(timeline, found.start(), key=lambda caption: caption[0])
    return timeline[max(after - 1, 0)][1]


def second_in_chunk(quote: str, chunk: Mapping[str, Any]) -> int | None:
    return second_of(quote, chunk["text"], timeline_of(chunk, chunk["overlap"] or 0))
