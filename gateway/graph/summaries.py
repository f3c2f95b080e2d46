"""An entity's summary, made of its notes' own sentences with no LLM."""

from collections.abc import Iterable

MAX_SUMMARY_CHARS = 1000  # Graphiti's own limit


def summary_of(sentences: Iterable[str]) -> str:
    """Given the oldest first: as many of the newest as fit, each once and in their order."""
    kept: list[str] = []
    room = MAX_SUMMARY_CHARS
    for sentence in reversed(dict.fromkeys(filter(None, map(str.strip, sentences)))):
        if kept and len(sentence) > room:
            break
        kept.append(sentence[:room])
        room -= len(sentence) + 1
    return " ".join(reversed(kept))
