"""Recognises credentials by their issuers' formats."""

import re

# Each pattern starts with a literal, which lets the search skip ahead quickly.
_FORMATS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        ("a private key", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"),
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


def find_secret(text: str) -> str | None:
    """The kind and line of a credential in the text, without any of its characters."""
    for kind, pattern in _FORMATS:
        for match in pattern.finditer(text):
            if not _PLACEHOLDER.search(match[0][-12:]):
                line = text.count("\n", 0, match.start()) + 1
                return f"{kind} on line {line}"
    return None


def redact(text: str) -> str:
    for _, pattern in _FORMATS:
        text = pattern.sub("[redacted]", text)
    return text
