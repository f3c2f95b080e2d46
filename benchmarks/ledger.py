"""The gateway's ledger over a year of use: its file, and the time of what is asked of it.

It is the real state file with no stack around it. Episodes from the importer bear markers; those
of other programs do not, and the ledger keeps more of them.
"""

import hashlib
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.results import Target, print_table
from gateway.episodes.ledger import Ledger
from gateway.episodes.submission import Submission
from gateway.storage.state import State

EPISODES_A_DAY = 1000
DAYS = (7, 182, 365)
MAX_FILE_GROWTH = 1.1
MAX_EPISODE_MILLISECONDS = 1


class Day(NamedTuple):
    megabytes: float
    episode_ms: float
    trim_ms: float
    lookup_ms: float


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def _land(ledger: Ledger, number: int, *, markers: bool) -> None:
    """What the gateway asks of the ledger for an episode that lands."""
    key, uuid = _hash(f"key {number}"), _hash(f"node {number}")[:36]
    part = (key, "1/1") if markers else None
    episode = Submission(_hash(key), _hash(uuid), f"Notes on meeting {number}", "notes", part)
    ledger.open_entries()
    ledger.get(episode.identity)
    ledger.open(episode, [])
    ledger.claimed([uuid])
    ledger.land(episode.identity, uuid)


def _year(folder: Path, *, markers: bool) -> dict[int, Day]:
    days = {}
    with closing(State(folder)) as state:
        ledger = Ledger(state)
        for day in range(1, DAYS[-1] + 1):
            numbers = range(day * EPISODES_A_DAY, (day + 1) * EPISODES_A_DAY)
            times = [_milliseconds(partial(_land, ledger, n, markers=markers)) for n in numbers]
            trim = _milliseconds(ledger.trim)
            if day in DAYS:
                lookup = _milliseconds(partial(ledger.of_a_note, [], [_hash("an unknown note")]))
                size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
                days[day] = Day(size, statistics.mean(times), trim, lookup)
    return days


def run(folder: Path) -> list[Target]:
    years = {
        "the importer": _year(folder / "importer", markers=True),
        "other programs": _year(folder / "others", markers=False),
    }
    print(f"{EPISODES_A_DAY:,} episodes a day. The size includes the write-ahead log.\n")
    print_table(
        ["Episodes from", "Day", "Size", "Each episode", "Trimming", "Finding a note to forget"],
        (
            [sender, number, f"{day.megabytes:.1f} MB", *(f"{ms:.2f} ms" for ms in day[1:])]
            for sender, year in years.items()
            for number, day in year.items()
        ),
    )
    return [_target(sender, year[DAYS[-2]], year[DAYS[-1]]) for sender, year in years.items()]


def _target(sender: str, midway: Day, last: Day) -> Target:
    growth = last.megabytes / midway.megabytes
    return Target(
        f"The ledger after a year of episodes from {sender}",
        f"at most {MAX_FILE_GROWTH} times its size at half a year, "
        f"under {MAX_EPISODE_MILLISECONDS} ms an episode",
        f"{growth:.2f} times, {last.megabytes:.0f} MB, {last.episode_ms:.2f} ms",
        growth <= MAX_FILE_GROWTH and last.episode_ms < MAX_EPISODE_MILLISECONDS,
    )
