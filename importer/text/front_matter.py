"""Front matter in YAML, JSON or TOML.

YAML is read one key at a time, so that a broken line costs only its own value.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

_BLOCK = re.compile(
    r"""\s*+ (?: --- (?:ya?ml|json|toml)? | (?P<mark> \+\+\+ | ;;; ) ) [ \t]*+ \n
    (?P<text>.*?) ^ (?(mark) (?P=mark) | (?:---|\.\.\.) ) [ \t]*+ $ \n?""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_IN_A_KEY = r"[\w.()\u0300-\u036f-]"
_KEY = rf"""["']?(\w{_IN_A_KEY}*+(?: {_IN_A_KEY}++){{0,4}})["']?[ \t]*+:"""
_ENTRY = re.compile(rf"^{_KEY}(.*+(?:\n++[ \t#\]-].*+)*+)", re.MULTILINE)
_FIRST_KEY = re.compile(rf"^(?P<indent>[ \t]*+){_KEY}", re.MULTILINE)
_OBJECT_START = re.compile(r'\s*+(?=\{\s*+")')
_MAX_VALUE_CHARS = 4_000


class FrontMatter:
    """`date_created`, `Date created` and `dateCreated` are one key."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._entries: dict[str, list[str]] = {}
        self._spellings: dict[str, str] = {}
        for key, value in _table_entries(text) or _yaml_entries(text):
            self._entries.setdefault(plain_key(key), []).append(value)
            self._spellings.setdefault(plain_key(key), key)

    def __contains__(self, key: str) -> bool:
        return plain_key(key) in self._entries

    def __iter__(self) -> Iterator[str]:
        """The keys, as they are written."""
        return iter(self._spellings.values())

    def get(self, key: str) -> str | None:
        """A scalar, or the first item of a list."""
        return next(iter(self.items_of(key)), None)

    def items_of(self, key: str) -> list[str]:
        return _scalars(self.unparsed(key)[-1]) if key in self else []

    def unparsed(self, key: str) -> list[str]:
        """What follows the colon, for each time that the key appears."""
        return self._entries.get(plain_key(key), [])


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    if block := _BLOCK.match(text):
        front_matter = FrontMatter(block["text"])
        # Two horizontal rules around prose look the same, but hold no key.
        if block["mark"] or not block["text"].strip() or any(front_matter):
            return front_matter, text[block.end() :]
    elif start := _OBJECT_START.match(text):  # Hugo's JSON has no marks around it
        with suppress(ValueError, RecursionError):
            _, end = json.JSONDecoder().raw_decode(text, start.end())
            if not text[end:].partition("\n")[0].strip():
                return FrontMatter(text[:end]), text[end:]
    return FrontMatter(""), text


def plain_key(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def _table_entries(text: str) -> list[tuple[str, str]]:
    """Of JSON or TOML. Each value is written as JSON, which is YAML too."""
    with suppress(ValueError, RecursionError):
        table = json.loads(text) if _OBJECT_START.match(text) else tomllib.loads(text)
        return [
            (whole_characters(key), " " + json.dumps(value, ensure_ascii=False, default=str))
            for key, value in table.items()
        ]
    return []


def _yaml_entries(text: str) -> list[tuple[str, str]]:
    first = _FIRST_KEY.search(text)
    indent = first["indent"] if first else ""
    return _ENTRY.findall("\n".join(line.removeprefix(indent) for line in text.split("\n")))


def _scalars(value: str) -> list[str]:
    """Only the parser's events are read, so YAML aliases are never expanded."""
    import yaml  # slow to import, and most commands need none

    value = whole_characters(value[:_MAX_VALUE_CHARS])
    if value.lstrip(" \"'").startswith(("{{", "<%")):
        return []  # a template's placeholder
    try:
        events = list(yaml.parse(f"key:{value}", Loader=yaml.BaseLoader))
    except (yaml.YAMLError, ValueError, OverflowError):
        return [value.strip()]
    scalars = [str(event.value).strip() for event in events if isinstance(event, yaml.ScalarEvent)]
    return [whole_characters(text) for text in scalars[1:] if text not in ("", "~", "null")]


def whole_characters(text: str) -> str:
    """Join the surrogate pairs that escapes in YAML or JSON leave, and replace lone halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
