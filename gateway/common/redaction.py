"""Makes foreign text safe to show: no key, no control characters, no great length."""

import re
from collections.abc import Iterable

MASK = "[redacted]"
EXCERPT_CHARS = 400
# Shorter secrets are placeholders such as "ollama", which would mask ordinary words.
_SHORTEST_SECRET = 8
_KEY_SHAPED = re.compile(
    r"\b(?:sk-|gsk_|xai-|AIza)[\w*.-]{6,}|\bBearer\s+\S+|(?<![\w-])[\w-]+\*{3,}[\w-]*"
)


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):  # one may begin with another
        if len(secret) >= _SHORTEST_SECRET:
            # JSON may spell a slash with a backslash before it.
            text = text.replace(secret, MASK).replace(secret.replace("/", r"\/"), MASK)
    return text


def excerpt(text: str) -> str:
    """One printable line of an error message, with whatever looks like a key masked."""
    masked = _KEY_SHAPED.sub(MASK, text[: 10 * EXCERPT_CHARS])
    line = " ".join("".join(c if c.isprintable() else " " for c in masked).split())
    return line if len(line) <= EXCERPT_CHARS else line[: EXCERPT_CHARS - 1] + "…"
