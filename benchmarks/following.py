"""How promptly the importer of `up` follows a large vault, and what it takes while idle.

The provider has no credit, so every note still waits for extraction, as in a first import.
"""

import os
import statistics
import time
from pathlib import Path

import httpx

from benchmarks.edits import Writer
from benchmarks.results import Target
from benchmarks.search.stack import client_of
from gateway.local.importing import EVERY_SECONDS, Importer
from gateway.settings import SetupError
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack

NOTES, NOTE_CHARS, EDITS = 6_000, 1_300, 7
MAX_SECONDS, MAX_IDLE_SHARE = 5, 0.01
_PATIENCE_SECONDS = 600


def write_notes(vault: Path, writer: Writer) -> list[Path]:
    notes = [vault / f"Topic {n // 100}" / f"Note {n} of many.md" for n in range(NOTES)]
    for note in notes:
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text("\n\n".join(writer.sections(NOTE_CHARS)), "utf-8")
    return notes


def _until_searchable(gateway: httpx.Client, note: Path, word: str) -> float:
    note.write_text(f"{note.read_text('utf-8')}\n\nThe valve is named {word}.", "utf-8")
    saved = time.monotonic()
    while not any(
        word in passage["text"]
        for passage in gateway.get("/search", params={"q": word}).json()["passages"]
    ):
        if time.monotonic() - saved > _PATIENCE_SECONDS:
            raise SetupError(f"The edit of {note.name} was never found.")
        time.sleep(0.2)
    return time.monotonic() - saved


def _processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _idle_share(pid: int) -> Target:
    name, wanted = "Processor time of the idle importer", f"{MAX_IDLE_SHARE:.0%}"
    if not Path("/proc/self/stat").exists():
        return Target(name, wanted, "it needs Linux", None)
    time.sleep(EVERY_SECONDS / 2)  # so that the span holds exactly one scheduled run
    before = _processor_seconds(pid)
    time.sleep(EVERY_SECONDS)
    share = (_processor_seconds(pid) - before) / EVERY_SECONDS
    return Target(name, wanted, f"{share:.2%}", share <= MAX_IDLE_SHARE)


def run(folder: Path) -> list[Target]:
    notes = write_notes(folder / "vault", Writer())
    with (
        SimulatedStack(folder, Behaviour(outage="no_credit")).running() as stack,
        client_of(stack) as gateway,
    ):
        stack.run_importer("--vault", str(folder / "vault"), "run")
        importer = Importer(stack.importer("--vault", str(folder / "vault")))
        stack.processes.start(importer.repeating())
        _until_searchable(gateway, notes[0], "warmup")
        seconds = []
        for n in range(1, EDITS + 1):
            time.sleep(5)
            seconds.append(_until_searchable(gateway, notes[n * 800], f"marker{n}x"))
        measured = f"{statistics.median(seconds):.1f} s, at most {max(seconds):.1f} s"
        name = f"From saving to searchable, in {NOTES:,} notes"
        prompt = Target(name, f"{MAX_SECONDS} s", measured, max(seconds) <= MAX_SECONDS)
        return [prompt, _idle_share(stack.processes.pid("importer"))]
