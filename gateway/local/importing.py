"""The importer under `up --vault`. It is a child process, known only by its command line."""

import json
import math
import subprocess
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from gateway.local.processes import Program
from gateway.settings import SetupError

# Every run reads the whole vault, so the pause between two grows with the time that this takes.
PAUSE_PER_SCAN = 10
SHORTEST_PAUSE_SECONDS = 10
LONGEST_PAUSE_SECONDS = 300
PROGRESS_EVERY_SECONDS = 30
_USAGE_ERROR = 2
_PENDING = ("queued", "processing", "retry_wait")

Report = Mapping[str, Any]


class Importer:
    def __init__(self, program: Program) -> None:
        """`program` has the importer's global options, and no command yet."""
        self._program = program
        self._scan_seconds = 0.0

    def scan(self) -> Report:
        """Fills the queue, sends nothing, and returns the status."""
        started = time.monotonic()
        scan = self._ask("scan")
        self._scan_seconds = time.monotonic() - started
        if scan.returncode == _USAGE_ERROR or not (status := self.status()):
            raise SetupError(scan.stderr.strip())
        return status

    def status(self) -> Report | None:
        answer = self._ask("status", "--json").stdout
        return json.loads(answer) if answer else None

    def repeating(self) -> Program:
        pause = PAUSE_PER_SCAN * self._scan_seconds
        seconds = min(max(pause, SHORTEST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
        return self._with("run", "--every", f"{seconds:.0f}s", "--json")

    def _with(self, *command: str) -> Program:
        return replace(self._program, arguments=[*self._program.arguments, *command])

    def _ask(self, *command: str) -> subprocess.CompletedProcess[str]:
        return self._with(*command).run()


class Progress:
    """Shows what the runs say, without what each of them repeats, and how far they have got."""

    def __init__(self, importer: Importer) -> None:
        self._importer = importer
        self._last_run: set[str] = set()
        self._this_run: set[str] = set()
        self._summary: list[str] = []
        self._has_news = True
        self._asked_at = -math.inf
        self._shown: str | None = None

    def lines_for(self, output: list[str], now: float) -> Iterator[str]:
        for line in output:
            if line == "{" or self._summary:  # a run ends with its summary in JSON
                self._summary.append(line)
                if line == "}":
                    self._end_run()
            else:
                if line not in self._this_run and line not in self._last_run:
                    self._has_news = True
                    yield line
                self._this_run.add(line)
        if self._has_news and now - self._asked_at >= PROGRESS_EVERY_SECONDS:
            self._asked_at, status = now, self._importer.status()
            self._has_news = bool(status and status["chunks_owed"])  # a run posts those silently
            if status and (line := standing(status)) != self._shown:
                self._shown = line
                yield line

    def _end_run(self) -> None:
        run = json.loads("".join(self._summary))
        self._this_run.add(repr([run[name] for name in ("outcome", "reason", "allowed", "done")]))
        self._has_news |= self._this_run != self._last_run
        self._last_run, self._this_run, self._summary = self._this_run, set(), []


def announcement(status: Report, providers: str | None, embedder: str | None) -> str:
    """How many notes will go where. `providers` and `embedder` name hosts."""
    waiting, done = _counts(status)
    left_out = (status["last_scan"] or {}).get("excluded", 0)
    lines = [f"In scope: {_notes(waiting + done)}. Files left out: {left_out:,}."]
    if providers:
        lines.append(
            f"The text of {_notes(waiting)} will go to {providers}, and so will new and edited "
            "ones. Ctrl-C stops it."
        )
    if embedder:
        lines.append(f"The text of all of them goes to {embedder}, for search by meaning.")
    return "\n".join(lines)


def standing(status: Report) -> str:
    waiting, done = _counts(status)
    gateway = status["gateway"] or {}
    if status["chunks_owed"]:
        sentences = [f"Search has yet to get {_notes(status['chunks_owed'])}."]
    else:
        sentences = [f"Search is up to date, with {_notes(waiting + done)}."]
    if gateway.get("provider_configured", True):
        sentences.append(f"Extracted: {done:,} of {waiting + done:,}.")
        if waiting and (finish_at := status["estimate"]["finish_at"]):
            local = datetime.fromtimestamp(finish_at, UTC).astimezone()
            sentences.append(f"The rest takes until about {local:%Y-%m-%d %H:%M}.")
        if gateway.get("blocked_by"):
            sentences.append(gateway["reason"])
    if status["needs_person"]:
        sentences.append(f"Need a person: {status['needs_person']:,}; see the status page.")
    return " ".join(sentences)


def _counts(status: Report) -> tuple[int, int]:
    return sum(status["states"][state] for state in _PENDING), status["states"]["done"]


def _notes(count: int) -> str:
    return f"{count:,} note{'' if count == 1 else 's'}"
