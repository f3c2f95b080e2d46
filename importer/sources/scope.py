"""The rules that decide which files may leave the machine. The first match wins."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from importer.config import Config
from importer.sources import copies
from importer.text.front_matter import split_front_matter
from importer.text.prose import without_embedded_files
from importer.text.secrets import find_secret
from importer.text.tags import fold, is_within, tags_of

Reason = Literal["denylist", "not-allowlisted", "content"]
REASONS: tuple[Reason, ...] = ("denylist", "not-allowlisted", "content")

MAX_TEXT_CHARS = 1_000_000

_OPT_OUT = re.compile(
    r"""
    (?: (?:^|[{,]) [^\w\n{,]*+ | [\[(] (?=[\w-]++::) )  # the latter is Dataview's inline field
    (draft|private|no[-_]graphiti|exclude[-_]from[-_]graphiti)
    [^\w\n:=]*+ (?:::?|=) (?:[ \t]*+\n[ \t]++-[ ])? \s*+ (?:!!bool[ ])?
    ["'\u2018-\u201e`*\[]*+ (?:true|yes) (?![ \t]*+\w|-\w)
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class OptOut:
    """The version of a note that opts out, by front matter or by tag."""

    content_hash: str
    modified_at: float


@dataclass(frozen=True)
class Exclusion:
    reason: Reason
    detail: str
    opted_out: bool = False
    held_back: bool = False  # the user did not ask for this, so it is pointed out
    opt_out: OptOut | None = None  # the note that opted out, which may be another than this path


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
        return Exclusion("denylist", "it is a conflict copy or an old version, left by a sync tool")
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


def opt_out(text: str, exclude_tags: Sequence[str]) -> Exclusion | None:
    if key := _OPT_OUT.search(text):
        line = text.count("\n", 0, key.start(1)) + 1
        return Exclusion("content", f"line {line} sets {key[1]}", opted_out=True)
    return _excluded_tag(text, exclude_tags) if exclude_tags else None


def _excluded_tag(text: str, excluded: Sequence[str]) -> Exclusion | None:
    folded = fold(text)
    # Few notes hold such a word at all, and only those are parsed.
    if suspects := [tag for tag in excluded if fold(tag).strip("#/") in folded]:
        for tag in tags_of(*split_front_matter(text)):
            if any(is_within(tag, suspect) for suspect in suspects):
                detail = f"its tag #{tag} is covered by exclude_tags"
                return Exclusion("content", detail, opted_out=True)
    return None


def unwanted_content(
    text: str, min_chars: int, exclude_tags: Sequence[str] = ()
) -> Exclusion | None:
    if exclusion := opt_out(text, exclude_tags):
        return exclusion
    if too_short := short_content(len(text.strip()), min_chars):
        return too_short
    text = without_embedded_files(text)
    if len(text) > MAX_TEXT_CHARS:
        detail = f"it has more than {MAX_TEXT_CHARS:,} characters; split it"
        return Exclusion("content", detail, held_back=True)
    if secret := find_secret(text):
        return Exclusion("content", f"it holds {secret}", held_back=True)
    return None


def short_content(size: int, min_chars: int) -> Exclusion | None:
    if size >= max(min_chars, 1):
        return None
    return Exclusion("content", f"it has {size} characters, and min_chars is {min_chars}")
