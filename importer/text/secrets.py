"""Recognises credentials by their issuers' formats."""

import re
from typing import NamedTuple

_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Each pattern starts with a literal, which lets the search skip ahead quickly.
_FORMATS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        ("a private key", _PRIVATE_KEY),
        ("an age private key", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
        ("an API key", r"sk-(?<![\w-]sk-)(?:or-v1|proj|svcacct|admin|ant-[a-z]+\d\d)-[\w-]{24,}"),
        ("an API key", r"sk-(?<![\w-]sk-)[A-Za-z0-9]{32,}"),
        ("a Groq key", r"gsk_[A-Za-z0-9]{40,}"),
        ("a Google key", r"AIza(?<!\wAIza)[\w-]{35}"),
        ("an AWS key", r"AKIA(?<!\wAKIA)[A-Z0-9]{16}\b"),
        ("a GitHub token", r"gh[pousr]_[A-Za-z0-9]{36,}"),
        ("a GitHub token", r"github_pat_\w{50,}"),
        ("a GitLab token", r"glpat-[\w-]{20,}"),
        ("a Hugging Face token", r"hf_(?<!\whf_)[A-Za-z0-9]{34,}"),
        ("a Slack token", r"xox[abprs]-\d[\w-]{20,}"),
        ("a Stripe key", r"k_live_[A-Za-z0-9]{24,}"),
    )
]
_PLACEHOLDER = re.compile(r"(?:x{12}|\.{3}|example|here)$", re.IGNORECASE)
_WHOLE_PRIVATE_KEY = re.compile(
    _PRIVATE_KEY
    + r"""(?sx: (?:(?!-----BEGIN|-----END).)*+ -----END [A-Z ]{0,30} -----
    | (?: .{0,200}? [A-Za-z0-9+/=]{40,}+ )*+ (?:\n[A-Za-z0-9+/=]++(?![^\n]))?  # its end is missing
    )"""
)


class Secret(NamedTuple):
    """A credential in a text, without any of its characters."""

    kind: str
    line: int


def find_secret(text: str) -> Secret | None:
    for kind, pattern in _FORMATS:
        for match in pattern.finditer(text):
            if not _PLACEHOLDER.search(match[0][-12:]):
                return Secret(kind, text.count("\n", 0, match.start()) + 1)
    return None


def redact(text: str) -> str:
    for _, pattern in _FORMATS:
        text = pattern.sub("[redacted]", text)
    return text


def masked(text: str) -> str:
    """Offsets and lines stay, and the mask is markup in neither Markdown nor YAML."""
    for pattern in (_WHOLE_PRIVATE_KEY, *(pattern for _, pattern in _FORMATS)):
        text = pattern.sub(lambda key: re.sub(r"\S", "\N{FULL BLOCK}", key[0]), text)
    return text
