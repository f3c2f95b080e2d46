"""Real Markdown that this project did not write: the READMEs of its pinned dependencies."""

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from importlib.metadata import metadata
from itertools import islice
from pathlib import Path

ROOT = Path(__file__).parents[2]
LONGEST = 40_000
# Named, so that a new dependency does not change the figures.
DOCUMENTS = (
    *("annotated-types", "filelock", "graphiti-core", "httpcore", "httpcore2", "httpx", "httpx2"),
    *("huggingface-hub", "idna", "markupsafe", "numpy", "pillow", "posthog", "prometheus-client"),
    *("py-rust-stemmers", "pydantic-settings", "requests", "ruff", "schemathesis", "typer"),
    *("types-jsonschema", "typing-extensions", "urllib3", "uvicorn"),
)
_MORE_TO_CUT = (
    *("openai", "loguru", "rich", "python-dotenv", "fastembed", "jsonschema-rs"),
    *("charset-normalizer", "pydantic"),
)
_FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)


def _readme(package: str) -> str:
    return str(metadata(package).json["description"])


def _write(vault: Path, notes: Iterable[tuple[str, str]]) -> list[Path]:
    """Each is a day younger than the one before."""
    vault.mkdir(parents=True)
    for day, (name, text) in enumerate(notes):
        file = vault / f"{name}.md"
        file.write_text(text, encoding="utf-8")
        written = (_FIRST_DAY + timedelta(days=day)).timestamp()
        os.utime(file, (written, written))
    return sorted(vault.iterdir())


def write_vault(vault: Path, count: int) -> list[Path]:
    """Write `count` of the documents, spread evenly from the shortest to the longest."""
    by_length = sorted(DOCUMENTS, key=lambda name: len(_readme(name)))
    chosen = [by_length[round(n * (len(by_length) - 1) / (count - 1))] for n in range(count)]
    return _write(vault, ((name, f"# {name}\n\n{_readme(name)}") for name in sorted(chosen)))


def _full_pieces(text: str, chars: int) -> Iterator[str]:
    """Cut between lines. The short rest is left out, since it would make the import cheaper."""
    while len(text) > chars:
        end = text.rfind("\n", 0, chars) + 1 or chars
        yield text[:end]
        text = text[end:]


def write_pieces(vault: Path, count: int, chars: int) -> list[Path]:
    """Write `count` notes, each as close to `chars` characters as whole lines allow."""
    pieces = (
        (f"{name} {number}", piece)
        for name in (*DOCUMENTS, *_MORE_TO_CUT)
        for number, piece in enumerate(_full_pieces(_readme(name), chars), 1)
    )
    return _write(vault, islice(pieces, count))
