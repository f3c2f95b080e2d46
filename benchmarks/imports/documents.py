"""Real Markdown that this project did not write: the READMEs of its pinned dependencies."""

import os
import re
from datetime import UTC, datetime, timedelta
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
SHORTEST, LONGEST = 400, 40_000
_FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)


def _plain(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def _readmes() -> dict[str, str]:
    pins = re.findall(r"^([\w.-]+)==", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    pinned = set(map(_plain, pins))
    return {
        name: str(package.metadata.json.get("description", ""))
        for package in distributions()
        if (name := _plain(package.name)) in pinned
        and "markdown" in str(package.metadata.json.get("description_content_type"))
    }


def write_vault(vault: Path, count: int) -> list[Path]:
    """Write `count` documents, spread evenly from the shortest to the longest, a day apart."""
    fitting = [(n, text) for n, text in _readmes().items() if SHORTEST <= len(text) <= LONGEST]
    fitting.sort(key=lambda readme: (len(readme[1]), readme[0]))
    if count > len(fitting):
        raise SystemExit(f"Only {len(fitting)} documents are at hand.")
    chosen = [fitting[round(n * (len(fitting) - 1) / (count - 1))] for n in range(count)]
    vault.mkdir(parents=True)
    for day, (name, text) in enumerate(sorted(chosen)):
        file = vault / f"{name}.md"
        file.write_text(f"# {name}\n\n{text}", encoding="utf-8")
        written = (_FIRST_DAY + timedelta(days=day)).timestamp()
        os.utime(file, (written, written))
    return sorted(vault.iterdir())
