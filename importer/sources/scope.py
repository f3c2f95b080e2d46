"""The rules that decide which files may leave the machine. The first match wins."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from importer.config import Config
from importer.sources import copies
from importer.sources.files import is_hidden
from importer.text.opt_outs import opt_out_by_folder, opt_out_in
from importer.text.prose import without_embedded_files
from importer.text.secrets import find_secret

Reason = Literal["denylist", "not-allowlisted", "content"]
REASONS: tuple[Reason, ...] = ("denylist", "not-allowlisted", "content")

MAX_TEXT_CHARS = 1_000_000
# The Markdown parser takes a second for about 50,000 of these.
MAX_LINES_AND_MARKERS = 100_000

_LINE_OR_MARKER = re.compile(r"\n++|(?<!\S)(?:[-*+]|\d{1,9}[.)])(?=[ \t])")


@dataclass(frozen=True)
class OptOut:
    """The version of a note that opts out, by a line, a tag or its folder."""

    content_hash: str
    modified_at: float


@dataclass(frozen=True)
class Exclusion:
    reason: Reason
    detail: str
    opted_out: bool = False
    held_back: bool = False  # the user did not ask for this, so it is pointed out
    opt_out: OptOut | None = None  # the note that opted out, which may be another than this path
    emptied: str | None = None  # the hash of a text that is too short to import


def wrong_suffix(path: str, config: Config) -> Exclusion | None:
    if path.lower().endswith(config.extensions):
        return None
    return Exclusion("denylist", "its suffix is not in extensions")


def denied(path: str, config: Config) -> Exclusion | None:
    lowered = path.lower()
    for pattern in config.deny_patterns:
        if pattern.lower() in lowered:
            return Exclusion("denylist", f"its path contains the deny pattern {pattern!r}")
    return None


def sync_copy(path: str) -> Exclusion | None:
    if copies.is_copy(path):
        return Exclusion("denylist", "it is a conflict copy or an old version, left by a tool")
    return None


def copy_of(name: str, original: str, text: str, config: Config) -> Exclusion | None:
    """For a name such as `Rent 2.md`: only its text can show that it is a copy of `Rent.md`."""
    new = copies.new_share(text, original)
    if new == 0:
        return Exclusion("content", f"it is a copy of {name} and adds nothing", held_back=True)
    if new <= 0.5 and opt_out(original, config.exclude_tags):
        return Exclusion("content", f"it is a copy of {name}, which opts out", held_back=True)
    return None


def not_allowed(path: str, config: Config) -> Exclusion | None:
    root = path.partition("/")[0]
    if root in config.allow_roots or "*" in config.allow_roots:
        return None
    return Exclusion("not-allowlisted", f"{root!r} is not in allow_roots")


def hidden_folder(path: str) -> Exclusion | None:
    """Editors keep their trash, old versions and settings there, and Obsidian shows none."""
    if is_hidden(path.rpartition("/")[0]):
        return Exclusion("denylist", "it is in a hidden folder")
    return None


def opt_out(text: str, exclude_tags: Sequence[str], path: str = "") -> Exclusion | None:
    detail = opt_out_by_folder(path, exclude_tags) or opt_out_in(text, exclude_tags)
    return Exclusion("content", detail, opted_out=True) if detail else None


@lru_cache(maxsize=2)  # a long video is looked at before each of its batches
def unwanted_content(text: str, min_chars: int) -> Exclusion | None:
    """For a transcript, which has neither tags nor properties."""
    return opt_out(text, ()) or short_content(len(text.strip()), min_chars) or held_back(text)


def held_back(text: str) -> Exclusion | None:
    text = without_embedded_files(text)
    if len(text) > MAX_TEXT_CHARS:
        detail = f"it has more than {MAX_TEXT_CHARS:,} characters; split it"
    elif len(text) > MAX_LINES_AND_MARKERS and _lines_and_markers(text) > MAX_LINES_AND_MARKERS:
        detail = f"it has more than {MAX_LINES_AND_MARKERS:,} lines and list markers; split it"
    elif secret := find_secret(text):
        detail = f"it holds {secret}"
    else:
        return None
    return Exclusion("content", detail, held_back=True)


def _lines_and_markers(text: str) -> int:
    return len(_LINE_OR_MARKER.findall(text))


def short_content(size: int, min_chars: int) -> Exclusion | None:
    if size >= max(min_chars, 1):
        return None
    return Exclusion("content", f"it has {size} characters, and min_chars is {min_chars}")
