"""Front matter, read one key at a time, so that a broken line costs only its own value."""

import re

_BLOCK = re.compile(r"\s*+---[ \t]*+\n(.*?)^(?:---|\.\.\.)[ \t]*+$\n?", re.DOTALL | re.MULTILINE)
_ENTRY = re.compile(
    r"""^["']?(\w[\w-]*+(?: [\w-]++)?)["']?[ \t]*+:(.*+(?:\n++[ \t#\]-].*+)*+)""", re.MULTILINE
)
_MAX_VALUE_CHARS = 1_000


class FrontMatter:
    """`date_created`, `Date created` and `dateCreated` are one key."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._entries: dict[str, list[str]] = {}
        for key, value in _ENTRY.findall(text):
            self._entries.setdefault(_plain(key), []).append(value)

    def __contains__(self, key: str) -> bool:
        return _plain(key) in self._entries

    def get(self, key: str) -> str | None:
        """A scalar, or the first item of a list."""
        return next(iter(self.items_of(key)), None)

    def items_of(self, key: str) -> list[str]:
        return _scalars(self.unparsed(key)[-1]) if key in self else []

    def unparsed(self, key: str) -> list[str]:
        """What follows the colon, for each time that the key appears."""
        return self._entries.get(_plain(key), [])


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    block = _BLOCK.match(text)
    # Two horizontal rules around prose look the same, but hold no key.
    if block and (not block[1].strip() or _ENTRY.search(block[1])):
        return FrontMatter(block[1]), text[block.end() :]
    return FrontMatter(""), text


def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def _scalars(value: str) -> list[str]:
    """Only the parser's events are read, so YAML aliases are never expanded."""
    import yaml  # slow to import, and most commands need none

    value = value[:_MAX_VALUE_CHARS]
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
