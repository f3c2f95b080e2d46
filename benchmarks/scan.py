"""Times `graphiti-import scan` as a whole process, on generated vaults and on hostile notes."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.results import Target

SAMPLES = Path(__file__).parent.parent / "tests" / "data" / "samples"
SAMPLE_CONFIG = SAMPLES / "config.json"
REPEATS = 5

_ALIASES = "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 40))
_SENTENCE = "Die Station misst den Wind. "
HOSTILE_NOTES = {
    "5 MB of text": f"{_SENTENCE * 10}\n\n" * 18_000,
    "5 MB image in a note": f"{_SENTENCE * 10}![Dach](data:image/png;base64,{'A' * 5_000_000})",
    "1 MB without blank lines": f"{_SENTENCE}\n" * 34_000,
    "1 MB on one line": _SENTENCE * 35_000,
    "YAML alias bomb": f"---\na0: &a0 [x]\n{_ALIASES}title: *a39\n---\n{_SENTENCE * 10}",
}


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def write_vault(vault: Path, scale: int = 1) -> None:
    """For the sample config, and per unit of scale: 1,613 denied files, 423 outside
    `allow_roots`, 1 that opts out and 184 allowed, with a median of about 2.5 KB."""
    rng = random.Random(0)
    words = (SAMPLES / "note.md").read_text(encoding="utf-8").split()
    roots = json.loads(SAMPLE_CONFIG.read_text(encoding="utf-8"))["allow_roots"]

    def write(count: int, pattern: str, folders: list[str], opening: str = "") -> None:
        for n in range(count * scale):
            length = max(int(rng.lognormvariate(5.8, 0.9)), 30)
            body = " ".join(rng.choices(words, k=length))
            file = vault / folders[n % len(folders)] / f"Thema {n // 200}" / pattern.format(n)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"{opening}# Notiz {n}\n\n{body}\n", encoding="utf-8")

    write(400, "Anhang {}.png", [".obsidian", *roots])
    write(900, "Video {}.md", ["YouTube-Research"])
    write(313, "Notiz {}.md", ["06-Daily-Notes", "07-Archiv", "Runbooks/Vorlagen"])
    write(423, "Notiz {}.md", ["02-Inbox", "Rezepte"])
    write(1, "Entwurf {}.md", roots, opening="---\ndraft: true\n---\n")
    write(184, "Notiz {}.md", roots)


def measure(vault: Path, queue: Path, *command: str) -> Measurement:
    options = ["--config", str(SAMPLE_CONFIG), "--vault", str(vault), "--db", str(queue)]
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        arguments = [sys.executable, "-m", "importer", *options, *command]
        process = subprocess.Popen(arguments, stdout=output, stderr=output)
        _, _, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Measurement(seconds, megabytes, output.read())


def time_scan(folder: Path, scale: int) -> Measurement:
    vault = folder / f"vault-{scale}"
    write_vault(vault, scale)
    runs = [measure(vault, folder / f"{scale}-{n}.db", "scan", "--json") for n in range(REPEATS)]
    report: dict[str, Any] = json.loads(runs[0].output)
    seconds = statistics.median(run.seconds for run in runs)
    megabytes = max(run.megabytes for run in runs)
    print(f"{report['scanned']:,} files: {seconds:.2f} s, {megabytes:.0f} MB")
    print(f"  allowed {report['allowed']}, excluded {report['reasons']}")
    return Measurement(seconds, megabytes, runs[0].output)


def time_hostile_notes(folder: Path) -> None:
    note = folder / "hostile" / "Runbooks" / "Notiz.md"
    note.parent.mkdir(parents=True)
    for name, text in HOSTILE_NOTES.items():
        note.write_text(text, encoding="utf-8")
        run = measure(folder / "hostile", folder / "hostile.db", "preview", str(note))
        print(f"preview, {name}: {run.seconds:.2f} s, {run.megabytes:.0f} MB")
        print(f"  {run.output.splitlines()[0]}")


def _time_everything(folder: Path) -> list[Target]:
    print(f"A first scan into an empty queue; the median of {REPEATS} processes.")
    folder.mkdir(parents=True)
    # An installed package has its bytecode, so one unmeasured process compiles it here.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    measure(folder, folder / "warm-up.db", "scan")
    small, large = time_scan(folder, 1), time_scan(folder, 10)
    time_hostile_notes(folder)
    growth = large.seconds / small.seconds
    return [
        Target("Scan of 2,221 files", "under 1 s", f"{small.seconds:.2f} s", small.seconds < 1),
        Target(
            "Scan of ten times the files",
            "at most 10 times as long, under 100 MB",
            f"{growth:.1f} times, {large.megabytes:.0f} MB",
            growth <= 10 and large.megabytes < 100,
        ),
    ]


def run(folder: Path) -> list[Target]:
    """From a fresh, small process: Linux starts a child's peak memory at that of its parent."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_time_everything, folder).result()
