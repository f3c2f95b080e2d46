"""The rules that leave a file out altogether, and those that keep a note local.

A local note is searched and shown, and no provider is sent any of it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from importer.config import Config, keeps_local
from importer.sources.document import Document, Local
from importer.text.front_matter import FrontMatter
from importer.text.properties import local_mark_in, opt_out_by_folder, opt_out_in
from importer.text.secrets import find_secret, masked
from shared.markdown import without_embedded_files
from shared.sources import Source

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


@dataclass(frozen=True)
class Exclusion:
    reason: Reason
    detail: str
    opted_out: bool = False
    held_back: bool = False  # the user did not ask for this, so it is pointed out
    opt_out: OptOut | None = None  # the note that opted out, which may be another than this path
    copy_hash: str | None = None  # of a text that was found to be a copy
    youtube_id: str | None = None


WRONG_SUFFIX = Exclusion("denylist", "its suffix is not in extensions")
SYNC_COPY = Exclusion("denylist", "it is a conflict copy or an old version, left by a tool")
# Editors keep their trash, old versions and settings there, and Obsidian shows none.
HIDDEN_FOLDER = Exclusion("denylist", "it is in a hidden folder")
NO_PROSE = Exclusion(
    "content", "it has no prose and no properties, only comments, queries, views or drawing data"
)
NO_CAPTIONS = Exclusion("content", "it has no transcript")


def reason_of(local: Local) -> Reason:
    """Under which a local note is counted among those that are not sent."""
    return "not-allowlisted" if local.rule == "local_only" else "content"


def opt_out(text: str, exclude_tags: Sequence[str], path: str = "") -> Exclusion | None:
    detail = opt_out_by_folder(path, exclude_tags) or opt_out_in(text, exclude_tags)
    return Exclusion("content", detail, opted_out=True) if detail else None


@lru_cache(maxsize=2)  # a long video is looked at before each of its batches
def unwanted_content(text: str) -> Exclusion | None:
    """For a transcript, which has neither tags nor properties."""
    return (opt_out(text, ()) or held_back(text)) if text.strip() else NO_CAPTIONS


def held_back(text: str) -> Exclusion | None:
    text, most = without_embedded_files(text), MAX_LINES_AND_MARKERS
    if len(text) > MAX_TEXT_CHARS:
        detail = f"it has more than {MAX_TEXT_CHARS:,} characters; split it"
    elif len(text) > most and len(_LINE_OR_MARKER.findall(text)) > most:
        detail = f"it has more than {most:,} lines and list markers; split it"
    else:
        return None
    return Exclusion("content", detail, held_back=True)


def local_by_path(source: Source, path: str, config: Config) -> Local | None:
    for pattern in config.local_only:
        if keeps_local(pattern, source, path):
            return Local("local_only", f"it matches {pattern!r} in local_only")
    return None


def local_on_request(source: Source, path: str, text: str, config: Config) -> Local | None:
    mark = local_mark_in(text)
    return local_by_path(source, path, config) or (Local("mark", mark) if mark else None)


def with_local_rule(document: Document, text: str, config: Config) -> Document:
    """With the rule that keeps it local, if one does. `text` is all of it, comments too."""
    local = local_on_request(document.source, document.relative_path, text, config)
    if secret := _secret_in(document, text):
        return replace(_masked(document), local=local or Local("key", f"it holds {secret}"))
    # Properties alone cost no request, so `min_chars` has nothing to save there.
    if not local and document.prose and (size := len(text.strip())) < config.min_chars:
        local = Local("min_chars", f"it has {size} characters, and min_chars is {config.min_chars}")
    return replace(document, local=local)


def _secret_in(document: Document, text: str) -> str | None:
    if secret := find_secret(without_embedded_files(text)):
        return f"{secret.kind} on line {secret.line}"
    fields = [] if isinstance(document.metadata, FrontMatter) else document.metadata.values()
    # A comment in its middle hides a key in the text, and not in the prose.
    secret = find_secret("\n".join([document.relative_path, *fields, document.prose]))
    return secret.kind if secret else None


def _masked(document: Document) -> Document:
    fields = document.metadata
    if isinstance(fields, FrontMatter):
        fields = FrontMatter(masked(fields.text))
    else:
        fields = {name: masked(value) for name, value in fields.items()}
    return replace(document, prose=masked(document.prose), metadata=fields)
