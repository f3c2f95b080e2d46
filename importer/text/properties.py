"""What a note says of itself: its tags, properties and writer, and whether it may be sent.

The marks by which it opts out or stays local are found by pattern, not by a parser. So they also
count in front matter that is broken, nested or not YAML, and in Logseq's and Dataview's fields.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from importer.text.dates import DATE_KEYS
from importer.text.front_matter import FrontMatter, plain_key, split_front_matter
from shared.markdown import is_tag, links_of, tags_in, visible, without_code

_MAX_CHARS = 20_000
_BYLINE_CHARS = 100
# These are shown in places of their own, or only steer an editor.
_NO_PROPERTIES = frozenset(
    plain_key(key)
    for key in (
        *("title", "titel", "tag", "tags", "alias", "aliases", *DATE_KEYS),
        *("modified", "updated", "date_modified", "cssclass", "cssclasses", "publish", "permalink"),
        *("draft", "private", "privat", "excalidraw-plugin", "kanban-plugin", "obsidianUIMode"),
    )
)
_ROLES = {
    "Speaker": ("speaker", "speakers", "sprecher", "sprecherin"),
    "Author": ("author", "authors", "autor", "autorin", "autoren", "verfasser", "by", "creator"),
}
_CHANNEL_KEYS = ("channel", "channel_name", "kanal", "uploader")
_OWNER = ("me", "myself", "ich")
_YAML_COMMENT = re.compile(r"(?<!\S)# .*+")
_LOCAL_TAGS = ("local-only", "local_only", "localonly")
_LOCAL_FLAG = r"local[-_ ]?only"
_FLAGS = r"draft|entwurf|private?|no[-_ ]?graphiti|exclude[-_ ]?from[-_ ]?graphiti"
# A key stands first on its line or in an inline table, or in Dataview's `[key:: value]`.
_BEFORE_KEY = r"(?: (?:^|[{,]) [^\w\n{,]*+ | [\[(] (?=[\w-]++::) )"
_AFTER_KEY = r"[^\w\n:=]*+ (?:::?|=)"
_TRUE = r"""
    (?:[ \t]*+\n[ \t]++-[ ])? \s*+ (?:!!bool[ ])? ["'\u2018-\u201e`*\[]*+
    (?: (?:true|yes|ja|wahr) (?![ \t]*+\w|-\w) | (?P<terse>on|1) ["']?+ [ \t]*+ $ )
"""
_MODE = re.IGNORECASE | re.MULTILINE | re.VERBOSE
_TAG_LIST = re.compile(
    rf"""{_BEFORE_KEY} tags {_AFTER_KEY}
    ( \s*+ \[ (?!\[) [^\[\]]*+ \] | .*+ (?:\n[ \t]*+-[ ].*+)*+ )""",
    _MODE,
)
_BETWEEN_TAGS = re.compile(r"""[\n,;#"'\[\]{}()]|(?<!\S)-[ ]""")
_LOGSEQ_TAG = re.compile(r"(?<!\S)#\[\[([^\[\]\n]++)\]\]")
_ORNAMENTS = re.compile(r"^[\W\d_]++|(?<![\W\d_])[\W_]++$")


def tags_of(front_matter: FrontMatter, body: str) -> list[str]:
    """Without `#`, each once and in its first spelling."""
    listed = [*front_matter.unparsed("tags"), *front_matter.unparsed("tag")]
    names = [name for value in listed for name in _listed(value) if is_tag(name)]
    tags: dict[str, str] = {}
    for name in [*names, *tags_in(body)]:
        tags.setdefault(fold(name), unicodedata.normalize("NFC", name))
    return list(tags.values())


def is_within(tag: str, parent: str) -> bool:
    """Whether `tag` is `parent`, or nested in it."""
    return f"{fold(tag)}/".startswith(f"{fold(parent).strip('#/')}/")


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def properties_of(front_matter: FrontMatter) -> str:
    """One line for each property that has a value, as in `role: hydrographer`."""
    listed = FrontMatter(front_matter.text[:_MAX_CHARS])
    values = {key: listed.items_of(key) for key in listed if plain_key(key) not in _NO_PROPERTIES}
    return "\n".join(
        f"{key}: {' '.join(', '.join(items).split())}" for key, items in values.items() if items
    )


def byline_of(front_matter: FrontMatter) -> str | None:
    """Who the front matter says wrote or speaks. Empty for the vault's owner."""
    for role, keys in (*_ROLES.items(), ("Speaker", _CHANNEL_KEYS)):
        if names := next(filter(None, map(front_matter.items_of, keys)), None):
            named = ", ".join(map(_name, names))
            return "" if named.lower() in _OWNER else byline(role, named)
    return None


def byline(role: str, name: str) -> str:
    return f"{role}: {' '.join(name.split())}"[:_BYLINE_CHARS].rstrip()


def _name(value: str) -> str:
    """`[[People/Ada]]` names Ada."""
    return visible(value).rpartition("/")[2] if links_of(value) else visible(value)


def _listed(value: str) -> Iterator[str]:
    """Read without a YAML parser: a list with a syntax error must still be able to opt out."""
    value = _YAML_COMMENT.sub("", value).strip()
    is_list = value.startswith(("[", "-"))
    for item in re.split(r"[,\n]|(?<=\S) (?=#)" if is_list else r"[,\s]", value):
        name = item.strip().removeprefix("-").strip(" \t[]\"'").removeprefix("#")
        if name != "null":
            yield name


def opt_out_in(text: str, exclude_tags: Sequence[str]) -> str | None:
    """What in the text opts it out, in words for the user. Code opts nothing out."""
    return _mark_in(text, _FLAGS, exclude_tags, "its tag #{} is covered by exclude_tags")


def local_mark_in(text: str) -> str | None:
    return _mark_in(text, _LOCAL_FLAG, _LOCAL_TAGS, "it has the tag #local-only")


def _mark_in(text: str, keys: str, tags: Sequence[str], about_a_tag: str) -> str | None:
    folded = fold(text)
    # Few notes hold such a word at all, and only those are parsed.
    suspects = tuple(name for tag in tags if (name := fold(tag).strip("#/")) in folded)
    flags = list(_flag_pattern(keys, suspects).finditer(text))
    if not (flags or suspects):
        return None
    front_matter, body = split_front_matter(text)
    head = len(text) - len(body)
    visible = text[:head] + without_code(body)
    for flag in flags:
        key, start = flag["key"], flag.start("key")
        # "Private: 1" in prose is a count, and `draft: 1` may be the number of a draft.
        is_a_number = flag["terse"] and (start >= head or key.lower() in ("draft", "entwurf"))
        if visible.startswith(key, start) and not is_a_number:
            line = text.count("\n", 0, start) + 1
            return f"line {line} sets {key}"
    for tag in [*tags_of(front_matter, body), *_listed_tags(visible)]:
        if any(is_within(tag, suspect) for suspect in suspects):
            return about_a_tag.format(tag)
    return None


def opt_out_by_folder(path: str, exclude_tags: Sequence[str]) -> str | None:
    """A folder counts as a tag of its notes, also if it is called `90 Privat` or `_private`."""
    folders = path.split("/")[:-1]
    for names in (folders, [_ORNAMENTS.sub("", folder) for folder in folders]):
        for depth, folder in enumerate(folders):
            if any(is_within("/".join(names[depth:]), tag) for tag in exclude_tags):
                return f"its folder {folder!r} is named like a tag in exclude_tags"
    return None


@cache
def _flag_pattern(flags: str, tags: tuple[str, ...]) -> re.Pattern[str]:
    keys = "|".join([flags, *map(re.escape, filter(None, tags))])
    return re.compile(rf"{_BEFORE_KEY} (?P<key>{keys}) {_AFTER_KEY} {_TRUE}", _MODE)


def _listed_tags(text: str) -> Iterator[str]:
    yield from _LOGSEQ_TAG.findall(text)
    for listed in _TAG_LIST.findall(text):
        yield from map(str.strip, _BETWEEN_TAGS.split(_YAML_COMMENT.sub("", listed)))
