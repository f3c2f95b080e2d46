"""Every paragraph of every note holds a marker of its own, so text can be followed anywhere."""

import re

PREFIX = "zq"
_MARKER = re.compile(rf"{PREFIX}\d+x\d+")


def marker(record: int, paragraph: int) -> str:
    return f"{PREFIX}{record}x{paragraph}"


def markers_in(text: str) -> list[str]:
    return _MARKER.findall(text)


def described(description: str, key: str) -> str:
    """A value in an episode's `source_description`."""
    return dict(word.partition("=")[::2] for word in description.split()).get(key, "")
