"""Tags, as Obsidian reads them."""

import re
import unicodedata
from collections.abc import Iterator

from importer.text.front_matter import FrontMatter
from importer.text.prose import without_code

# Anything but white space and punctuation, so letters of every script and emoji count.
_NAME = re.compile(
    r"""[^\s!"#$%&'()*+,.:;<=>?@\[\\\]^`{|}~«»"""
    r"\u2000-\u200c\u200e-\u206f\u3001\u3002\uff01-\uff0c]++"
)
# Links and HTML tags are matched too, so that a `#` inside them is passed over.
_IN_TEXT = re.compile(
    r"\[\[[^\[\]\n]*+\]\]|\[[^\[\]\n]*+\]\([^()\n]*+\)|://\S++"
    r"|</?[a-zA-Z][\w-]*+ [^<>=\n]*+=[^<>\n]*+>"
    rf"|(?<![^\s*~=|>%])#({_NAME.pattern})"
)
_YAML_COMMENT = re.compile(r"(?<!\S)# .*+")


def tags_of(front_matter: FrontMatter, body: str) -> list[str]:
    """Without `#`, each once and in its first spelling."""
    listed = [*front_matter.unparsed("tags"), *front_matter.unparsed("tag")]
    names = [name for value in listed for name in _listed(value)]
    names += _IN_TEXT.findall(without_code(body))
    tags: dict[str, str] = {}
    for name in names:
        if _NAME.fullmatch(name) and not name.isdecimal():
            tags.setdefault(fold(name), unicodedata.normalize("NFC", name))
    return list(tags.values())


def is_within(tag: str, parent: str) -> bool:
    """Whether `tag` is `parent`, or nested in it."""
    return f"{fold(tag)}/".startswith(f"{fold(parent).strip('#/')}/")


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _listed(value: str) -> Iterator[str]:
    """Read without a YAML parser: a list with a syntax error must still be able to opt out."""
    value = _YAML_COMMENT.sub("", value).strip()
    is_list = value.startswith(("[", "-"))
    for item in re.split(r"[,\n]|(?<=\S) (?=#)" if is_list else r"[,\s]", value):
        name = item.strip().removeprefix("-").strip(" \t[]\"'").removeprefix("#")
        if name != "null":
            yield name
