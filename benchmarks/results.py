"""What a benchmark hands back, and how it is shown."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    name: str
    wanted: str
    measured: str
    met: bool | None
    """None if what it needs did not run."""


def print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, so that it can go into docs/performance.md as it is."""
    lines = [head, *([f"{c:,}" if isinstance(c, int) else str(c) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
    print(flush=True)


def print_targets(targets: Iterable[Target]) -> None:
    verdicts = {True: "met", False: "MISSED", None: "not measured"}
    rows = ((t.name, t.wanted, t.measured, verdicts[t.met]) for t in targets)
    print_table(["Target", "Wanted", "Measured", "Verdict"], rows)


def machine() -> str:
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.*)", details.read_text())
    processor = named[1] if named else platform.machine()
    python = platform.python_version()
    return f"{os.cpu_count()} cores of {processor}, {platform.system()}, Python {python}"


def load_average() -> str:
    return "load average over 1 and 5 minutes: {:.1f}, {:.1f}".format(*os.getloadavg())
