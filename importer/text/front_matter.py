"""Front matter, read one key at a time, so that a broken line costs only its own value."""

import re

_BLOCK = re.compile(r"\s*+---[ \t]*+\n(.*?)^(?:---|\.\.\.)[ \t]*+$\n?", re.DOTALL | re.MULTILINE)
_ENTRY = re.compile(
    r"""^["']?(\w[\w-]*+(?: [\w-]++)?)["']?[ \t]*+:(.*+(?:\n[ \t-].*+)*+)""", re.MULTILINE
)
_MAX_VALUE_CHARS = 1_000


class FrontMatter:
    def __init__(self, text: str) -> None:
        self.text = text
        self._entries = {key.lower(): value for key, value in _ENTRY.findall(text)}

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def get(self, key: str) -> str | None:
        return _scalar(self._entries[key]) if key in self else None


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    block = _BLOCK.match(text)
    # Two horizontal rules around prose look the same, but hold no key.
    if block and (not block[1].strip() or _ENTRY.search(block[1])):
        return FrontMatter(block[1]), text[block.end() :]
    return FrontMatter(""), text


def _scalar(value: str) -> str | None:
    """A scalar, or the first item of a list. Events are never expanded, so aliases cost nothing."""
    import yaml  # a scan of the vault never gets here

    value = value[:_MAX_VALUE_CHARS]
    if value.lstrip(" \"'").startswith(("{{", "<%")):
        return None  # a template's placeholder
    try:
        events = list(yaml.parse(f"key:{value}", Loader=yaml.BaseLoader))
    except (yaml.YAMLError, ValueError, OverflowError):
        return value.strip()
    scalars = [str(event.value).strip() for event in events if isinstance(event, yaml.ScalarEvent)]
    text = next((s for s in scalars[1:] if s not in ("", "~", "null")), None)
    return text and whole_characters(text)


def whole_characters(text: str) -> str:
    """Join the surrogate pairs that escapes in YAML or JSON leave, and replace lone halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
