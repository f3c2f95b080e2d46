"""The importer under `up --vault`. It is a child process, known only by its command line."""

import json
import math
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gateway.local.processes import Program
from gateway.settings import SetupError
from shared.days import to_the_minute
from shared.folders import WHOLE_VAULT
from shared.report import NO_RUN, cost_in_words, counted

# A change in the vault starts a run at once. This is for retries, and for unreported changes.
EVERY_SECONDS = 180
PROGRESS_EVERY_SECONDS = 30
_USAGE_ERROR = 2
_CANNOT_RUN = "The importer cannot run, so no edit is followed until that is mended."
_PENDING = ("queued", "processing", "retry_wait")

_CONFIGURATION = """\
# Used by `graphiti-gateway up` and `graphiti-import` when no --config is given. An edit applies
# from the next run on. All keys: docs/importer.md
vault = {vault}

# The folders at the top of the vault that may go to the provider. ["*"] allows all.
allow_roots = {allow_roots}
# Neither searched nor sent.
deny_patterns = {deny_patterns}
# Searched, and sent to no provider.
# local_only = ["Projects/", "*.pdf"]
# extensions = [".md", ".pdf", ".canvas"]
"""

Report = Mapping[str, Any]


class Importer:
    def __init__(self, program: Program) -> None:
        """`program` has the importer's global options, and no command yet."""
        self._program = program

    def scan(self) -> Report:
        """Fills the queue, sends nothing, and returns the status."""
        scan = self._ask("scan")
        if scan.returncode == _USAGE_ERROR or not (status := self.status()):
            raise SetupError(scan.stderr.strip())
        return status

    def status(self) -> Report | None:
        answer = self._ask("status", "--json").stdout
        return json.loads(answer) if answer else None

    def queue_path(self) -> Path:
        if (answer := self._ask("queue-path")).returncode:
            raise SetupError(answer.stderr.strip())
        return Path(answer.stdout.removesuffix("\n"))

    def repeating(self) -> Program:
        return self._with("run", "--every", f"{EVERY_SECONDS}s", "--json")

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
            if (line := standing(status) if status else _CANNOT_RUN) != self._shown:
                self._shown = line
                yield line

    def _end_run(self) -> None:
        run = json.loads("".join(self._summary))
        self._this_run.add(repr([run[name] for name in ("outcome", "reason", "allowed", "done")]))
        self._has_news |= self._this_run != self._last_run
        self._last_run, self._this_run, self._summary = self._this_run, set(), []


def first_configuration(vault: Path) -> str:
    """It says what `--vault` alone does. These values are the same in JSON and in TOML."""
    # `../Notes` must still be found when the folder in which `up` first ran is gone.
    values = {"vault": str(vault.expanduser().resolve()), **WHOLE_VAULT}
    literals = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    return _CONFIGURATION.format_map(literals)


def announcement(status: Report, providers: str | None, embedder: str | None) -> str:
    """How many notes will go where, and at what cost. `providers` and `embedder` name hosts."""
    waiting, done = _counts(status)
    scan = status["last_scan"] or {}
    left_out = scan.get("excluded", 0) - scan.get("local", 0)
    lines = [f"In scope: {_notes(waiting + done)}. Files left out: {left_out:,}."]
    if local := len(status["local"]):
        lines.append(
            f"Local, so searched and never sent: {_notes(local)} more. `graphiti-import status` "
            "says why."
        )
    if formats := scan.get("unread_formats"):
        counts = " and ".join(f"{count:,} {suffix}" for suffix, count in formats.items())
        lines.append(
            f"Among the files left out: {counts}. To add them, set `extensions = "
            f"{json.dumps(['.md', *formats])}` in the configuration."
        )
    if providers and waiting:
        lines.append(
            f"The text of {_notes(waiting)} will go to {providers}, and so will new and edited "
            f"ones. Ctrl-C stops it.\nThat takes {cost_in_words(status['estimate'])}."
        )
    elif providers:
        lines.append(f"The text of new and edited notes will go to {providers}.")
    if embedder:
        lines.append(f"The text of all in scope goes to {embedder}, for search by meaning.")
    return "\n".join(lines)


def standing(status: Report) -> str:
    waiting, done = _counts(status)
    gateway = status["gateway"] or {}
    if not status["chunks_owed"]:
        sentences = [f"Search is up to date, with {_notes(waiting + done + len(status['local']))}."]
    else:  # no count: the run gives its own, and ours is of another moment
        sentences = ["Search is being updated."]
    if gateway.get("provider_configured", True):
        sentences.append(f"Extracted: {done:,} of {waiting + done:,}.")
        if waiting and (finish_at := status["estimate"]["finish_at"]):
            sentences.append(f"The rest takes until about {to_the_minute(finish_at)}.")
        if status["waiting"] not in (None, NO_RUN.reason):  # `up` starts the next run itself
            sentences.append(f"Waiting: {status['waiting'].rstrip('.')}.")
    if status["needs_person"]:
        sentences.append(f"Need a person: {status['needs_person']:,}; see the status page.")
    return " ".join(sentences)


def _counts(status: Report) -> tuple[int, int]:
    """The notes that wait, and those that are extracted."""
    states = status["states"]
    return sum(states[state] for state in _PENDING), states["done"] - len(status["local"])


def _notes(count: int) -> str:
    return counted(count, "note")
