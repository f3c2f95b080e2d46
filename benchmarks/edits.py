"""What following a vault costs: in text, in requests, and in the importer's processor time.

The importer runs in this process, on a clock that is set by hand, so eight hours take a minute.
"""

import json
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

import httpx

from benchmarks.results import Target
from gateway.settings import SetupError
from importer.client.gateway import Gateway
from importer.config import Config
from importer.delivery.runner import Runner, RunOptions
from importer.queue.locks import QueueLock
from importer.queue.store import own_queue
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack

LONG_NOTE_CHARS, MAX_SENT_CHARS = 12_000, 2_500
NOTES, NOTE_CHARS, MAX_FOR_ALL_NOTES = 50, 3_500, 6
HOURS, TIMER_SECONDS, MAX_FOR_A_DAY = 8, 300, 16
MAX_TIME_RATIO = 10
MAX_OF_THE_IMPORTER = 5
CALLS_A_DAY = 50
_NO_LIMIT = 10_000
_NOT_FOR_AN_EDIT = ("/health", "/importer/report")
_WORDS = "pump valve cistern filter gauge roof cellar garden winter morning pressure water".split()  # noqa: SIM905


class _ObservedGateway(Gateway):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.paths: list[str] = []

    def _send(self, method: str, path: str, **request: Any) -> httpx.Response:
        self.paths.append(path)
        return super()._send(method, path, **request)


class Vault:
    """With a group, a queue and a clock of its own."""

    def __init__(self, stack: SimulatedStack, name: str) -> None:
        self.folder = stack.folder / name
        self.downloads = stack.folder / f"{name}-downloads"
        self.time = time.time()
        self.paths: list[str] = []
        """Those that the last run has asked the gateway for."""
        self._stack = stack
        for folder in (self.folder, self.downloads):
            folder.mkdir()
            (folder / "cover.png").touch()  # an empty folder counts as unmounted
        self._config = Config.model_validate(
            {
                "vault": self.folder,
                "allow_roots": ["*"],
                "group_id": name,
                "db": self.folder.with_suffix(".db"),
                "youtube": {"downloads": self.downloads},
            }
        )

    def now(self) -> float:
        return self.time

    def sleep(self, seconds: float) -> None:
        self.time += seconds

    def write(self, name: str, sections: list[str]) -> None:
        (self.folder / name).write_text("\n\n".join(sections), "utf-8")

    def run(self, *, wait: bool = False) -> list[str]:
        """Returns the prompts that it took."""
        earlier = len(self._stack.provider_calls())
        self.run_unobserved(wait=wait)
        return [call.prompt or "" for call in self._stack.provider_calls()[earlier:]]

    def run_unobserved(self, *, wait: bool) -> None:
        path = self._config.queue_path
        lock = QueueLock(path, for_run=True)
        gateway = _ObservedGateway(self._stack.gateway_url)
        self.paths = gateway.paths
        with own_queue(path, self.time, lock) as store, gateway:
            options = RunOptions(wait=wait)
            run = Runner(self._config, store, lock, gateway, self, options, lambda _: None).run()
        if run.errors or run.outcome != "finished":
            raise SetupError(
                f"A run ended as {run.outcome}, with {run.errors} errors: {run.reason}"
            )


class Writer:
    """Sections of three paragraphs, each of about 400 characters with one value in it."""

    def __init__(self) -> None:
        self._random, self._numbers = Random(1), count(1000)

    def value(self) -> str:
        return f"Pump{next(self._numbers)} has 16 bar."

    def paragraph(self) -> str:
        sentences = (
            f"Tank{next(self._numbers)} feeds the {' '.join(self._random.sample(_WORDS, 11))}."
            for _ in range(4)
        )
        return " ".join([next(sentences), self.value(), *sentences])

    def sections(self, chars: int) -> list[str]:
        blocks: list[str] = []
        while len("\n\n".join(blocks)) < chars - 450:
            heading = [] if len(blocks) % 3 else [f"## Part {next(self._numbers)}"]
            blocks.append("\n\n".join([*heading, self.paragraph()]))
        return blocks


def _with_one_edit(blocks: list[str]) -> list[str]:
    middle = len(blocks) // 2
    return [*blocks[:middle], blocks[middle].replace("16 bar", "64 bar"), *blocks[middle + 1 :]]


def _note_chars(prompts: list[str]) -> int:
    inputs = (json.loads(prompt.rpartition("\n")[2]) for prompt in prompts)
    notes = [note for given in inputs for note in given.get("notes", ())]
    return sum(len(note["text"]) + len(note.get("context") or "") for note in notes)


def _at_most(name: str, measured: int, most: int) -> Target:
    return Target(name, f"1 to {most:,}", f"{measured:,}", 0 < measured <= most)


def _one_note(vault: Vault, writer: Writer) -> Iterator[Target]:
    vault.write("Long.md", blocks := writer.sections(LONG_NOTE_CHARS))
    vault.run(wait=True)
    vault.write("Long.md", blocks := _with_one_edit(blocks))
    name = f"Characters sent for one changed sentence in {LONG_NOTE_CHARS:,}, with context"
    yield _at_most(name, _note_chars(vault.run(wait=True)), MAX_SENT_CHARS)
    asked = [path for path in vault.paths if path not in _NOT_FOR_AN_EDIT]
    print(f"For one edit, the importer asks {', '.join(asked)}.")
    name = "The importer's requests for an edit, without health and report"
    yield _at_most(name, len(asked), MAX_OF_THE_IMPORTER)

    requests = []
    for changed in (blocks[3:], [*blocks[9:], *blocks[3:9]]):
        vault.write("Long.md", changed)
        requests.append(len(vault.run(wait=True)))
    (vault.folder / "Long.md").rename(vault.folder / "Renamed.md")
    requests.append(len(vault.run(wait=True)))
    name = "Requests to delete a section, to reorder sections, to rename a note"
    yield Target(name, "0, 0, 0", ", ".join(map(str, requests)), not any(requests))


def _many_notes(vault: Vault, writer: Writer) -> Target:
    notes = {f"{number}.md": writer.sections(NOTE_CHARS) for number in range(NOTES)}
    for change in (list, _with_one_edit):
        for name, blocks in notes.items():
            vault.write(name, change(blocks))
        requests = len(vault.run(wait=True))
    name = f"Requests for {NOTES} notes of {NOTE_CHARS:,} characters with one edit each"
    return _at_most(name, requests, MAX_FOR_ALL_NOTES)


def _a_day_of_writing(vault: Vault, writer: Writer) -> Target:
    vault.write("Log.md", blocks := writer.sections(1000))
    requests = len(vault.run())
    for _ in range(HOURS * 3600 // TIMER_SECONDS):
        vault.sleep(TIMER_SECONDS)
        vault.write("Log.md", blocks := [*blocks, writer.value()])
        requests += len(vault.run())
    requests += len(vault.run(wait=True))
    name = f"Requests for {HOURS} hours of saving every five minutes, on {CALLS_A_DAY} a day"
    return _at_most(name, requests, MAX_FOR_A_DAY)


def _seconds_for_a_transcript(stack: SimulatedStack, name: str, hours: int) -> float:
    """As YouTube's automatic captions have it: each line twice, and no full stop."""
    random, cues, last = Random(name), ["WEBVTT"], ""
    for second in range(0, hours * 3600, 3):
        start, end = (time.strftime("%H:%M:%S.000", time.gmtime(s)) for s in (second, second + 3))
        line = " ".join(random.choices(_WORDS, k=7))
        cues.append(f"{start} --> {end}\n{last}\n{line}".replace("\n\n", "\n"))
        last = line
    vault = Vault(stack, name)
    (vault.downloads / f"Talk [{name:_<11}].en.vtt").write_text("\n\n".join(cues), "utf-8")
    started = time.process_time()
    vault.run_unobserved(wait=True)
    return time.process_time() - started


def _long_transcript(stack: SimulatedStack) -> Target:
    _, short, long = (
        _seconds_for_a_transcript(stack, name, hours)
        for name, hours in (("warm-up", 1), ("one-hour", 1), ("ten-hours", 10))
    )
    return Target(
        "The importer's processor time for a transcript of ten hours, against one hour",
        f"at most {MAX_TIME_RATIO} times",
        f"{long / short:.1f} times: {long:.2f} s and {short:.2f} s",
        long <= MAX_TIME_RATIO * short,
    )


def run(folder: Path) -> list[Target]:
    provider = Behaviour(window_calls=_NO_LIMIT, window_seconds=1, log_prompts=True)
    settings = {"LIMIT_CALLS": str(_NO_LIMIT), "LIMIT_CALLS_PER_DAY": str(CALLS_A_DAY)}
    stack, writer = SimulatedStack(folder, provider, settings), Writer()
    with stack.running():
        day = _a_day_of_writing(Vault(stack, "day"), writer)
        stack.processes.restart("gateway", {"LIMIT_CALLS_PER_DAY": str(_NO_LIMIT)})
        stack.wait_until_ready()
        return [
            *_one_note(Vault(stack, "one"), writer),
            _many_notes(Vault(stack, "many"), writer),
            day,
            _long_transcript(stack),
        ]
