"""The marks by which a note asks to stay on the machine.

They are found by pattern, not by a parser, so they also count in front matter that is broken,
nested or in another language than YAML, and in Logseq's and Dataview's fields.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from importer.text.front_matter import split_front_matter
from importer.text.prose import without_code
from importer.text.tags import fold, is_within, tags_of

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


def opt_out_in(text: str, exclude_tags: Sequence[str]) -> str | None:
    """What in the text opts it out, in words for the user. Code opts nothing out."""
    folded = fold(text)
    # Few notes hold such a word at all, and only those are parsed.
    suspects = tuple(name for tag in exclude_tags if (name := fold(tag).strip("#/")) in folded)
    flags = list(_flag_pattern(suspects).finditer(text))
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
            return f"its tag #{tag} is covered by exclude_tags"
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
def _flag_pattern(tags: tuple[str, ...]) -> re.Pattern[str]:
    keys = "|".join([_FLAGS, *map(re.escape, filter(None, tags))])
    return re.compile(rf"{_BEFORE_KEY} (?P<key>{keys}) {_AFTER_KEY} {_TRUE}", _MODE)


def _listed_tags(text: str) -> Iterator[str]:
    yield from _LOGSEQ_TAG.findall(text)
    for listed in _TAG_LIST.findall(text):
        uncommented = re.sub(r"(?<!\S)# .*+", "", listed)
        yield from map(str.strip, _BETWEEN_TAGS.split(uncommented))
