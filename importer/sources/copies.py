"""The copies that sync tools and editors leave beside a note, and their old versions."""

import re

_CONFLICTED_COPY = (  # Dropbox writes it in the user's language
    "conflicted copy|in konflikt stehende kopie|copie en conflit|copia en conflicto"
    "|c[oó]pia (?:em conflito|in conflitto)|conflicterende kopie|exemplaar met conflict"
    "|конфликтующая копия|競合コピー|冲突副本"
)
_MARKS = (
    r"\.sync-conflict-\d{8}-\d{6}",  # Syncthing
    rf"\([^()/]*(?:{_CONFLICTED_COPY})",  # Dropbox, Nextcloud, ownCloud, Obsidian Sync
    r"\((?:case|selective sync|unicode encoding) conflict(?: \d+| \(\d+\))?\)",  # Dropbox
    r"_conflict-\d{8}-\d{6}",  # older Nextcloud and ownCloud
    r"\((?:sfconflict |# (?:edit conflict|name clash) )",  # Seafile, Proton Drive
    r"\(conflict[^()/]*\d{4}-\d\d-\d\d[ _-]\d\d[-_.:]?\d\d",  # Google Drive, FileCloud and others
    r"_[a-z]{3}-\d\d-\d{4,6}-\d{4}_\w*conflict",  # Synology Drive
    r"(?-i:\.Conflict)\d*\.\w+$",  # Resilio Sync
    r"(?-i:-(?:DESKTOP-[A-Z0-9]{7}|LAPTOP-[A-Z0-9]{8}))(?:-\d+)?\.\w+$",  # OneDrive
    r"-safebackup-\d{4}\.\w+$",  # OneDrive's client for Linux
    r"(?:^|/)logseq/(?:bak|version-files|\.recycle)/",
    r"(?:^|/)\._",  # macOS, on a disk that cannot hold its metadata
    r"(?:^|/)(?:\.stversions|\.dropbox\.cache|\.sync/archive|\.debris|\.synologyworkingdirectory"
    r"|[#@]recycle|#snapshot|\.trash-\d+)/",
)
_COPY = re.compile("|".join(_MARKS), re.IGNORECASE)
# iCloud and Google Drive count, OneDrive adds the computer's name, and pCloud a word.
_MAYBE_COPY = re.compile(
    r"(?: \d\d?| ?\(\d\d?\)| [(\[]conflict(?:ed)?(?: \d+)?[)\]]"
    r"|-[^-/]*(?:-[^-/]*)??(?:macbook|imac|mac.mini|laptop|desktop|\bpc\b)[^/]*?)(?=\.\w+$)",
    re.IGNORECASE,
)


def is_copy(path: str) -> bool:
    """Whether the name alone proves it."""
    return bool(_COPY.search(path))


def possible_originals(path: str) -> list[str]:
    """For a name that a person may have chosen too, such as `Chapter 2.md`."""
    starts = (n for n in range(path.rfind("/") + 2, len(path)) if path[n] in " -(")
    matches = filter(None, (_MAYBE_COPY.match(path, start) for start in starts))
    return [path[: match.start()] + path[match.end() :] for match in matches]


def new_share(text: str, original: str) -> float:
    """How much of the text, from 0 to 1, is in lines that the original does not have."""
    known = set(map(str.strip, original.split("\n")))
    lines = [line.strip() for line in text.split("\n")]
    return sum(len(line) for line in lines if line not in known) / max(sum(map(len, lines)), 1)
