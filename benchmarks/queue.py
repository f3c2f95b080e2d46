"""The importer's own work for each send, in a queue of the usual size and in one ten times that.

The runner, the vault and the queue's file are real. A stub that lands every episode at once stands
in for the gateway, so only the importer is timed. It hears of a note only when that is to be read.
"""

import statistics
import time
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from benchmarks.results import Target, print_table
from importer.client.gateway import Gateway
from importer.client.replies import Health, Limits
from importer.clock import Clock
from importer.config import load_config
from importer.delivery.runner import Runner, RunOptions
from importer.delivery.upkeep import Upkeep
from importer.queue.locks import QueueLock
from importer.queue.store import own_queue
from shared.report import Report
from shared.wire import Batch, Episode, Note, Progress, Reading, Result

SIZES = (2_000, 20_000)
SENDS = 300
MAX_GROWTH = 1.5


class _InstantGateway(Gateway):
    def __init__(self) -> None:
        self.posted_at: list[float] = []

    def health(self) -> Health:
        limits = Limits(calls=12, window_seconds=60, providers=[])
        return Health(
            ready=True, neo4j=True, provider_rate_limited=False, paused_until=None, limits=limits
        )

    def put_note(self, note: Note) -> Progress:
        return Progress(unread_chars=len(note.text))

    def read(self, batch: Batch) -> list[Reading]:
        self.posted_at.append(time.process_time())
        [note] = batch.notes
        episode = Episode(import_key=note.import_key, label="1/1", group_id="notes", uuid=note.key)
        landed = {"status": 201, "episode_uuid": note.key, "provider_calls": 1}
        result = Result(label="1/1", chars=len(note.text), reply=landed)
        return [Reading(episodes=[episode], results=[result])]

    def report(self, report: Report) -> None:
        pass


def _nothing(*_: object, **__: object) -> None:
    pass


def _measure(folder: Path, records: int) -> tuple[float, float]:
    """Processor seconds before the first send, and for each send after it."""
    for n in range(records):
        file = folder / "vault" / f"Thema {n // 200}" / f"Notiz {n}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"Die Station {n} misst den Wind.\n" * 80, encoding="utf-8")
    config = load_config(None, folder / "vault", folder / "queue.db")
    config = config.model_copy(update={"priorities": ("Thema 7/", "youtube")})
    gateway, clock, lock = _InstantGateway(), Clock(), QueueLock(config.queue_path)
    started = time.process_time()
    without_upkeep = patch.multiple(Upkeep, follow=_nothing, apply_corrections=_nothing)
    with without_upkeep, own_queue(config.queue_path, clock.now(), lock) as store:
        Runner(config, store, lock, gateway, clock, RunOptions(limit=SENDS), lambda _: None).run()
    each = statistics.mean(later - earlier for earlier, later in pairwise(gateway.posted_at))
    return gateway.posted_at[0] - started, each


def run(folder: Path) -> list[Target]:
    measured = {records: _measure(folder / str(records), records) for records in SIZES}
    print(f"Processor time, with {SENDS} single sends from each queue:\n")
    print_table(
        ["Records", "First scan and sorting", "Each send"],
        [(n, f"{start:.1f} s", f"{each * 1000:.1f} ms") for n, (start, each) in measured.items()],
    )
    (_, usual), (_, tenfold) = measured.values()
    growth = tenfold / usual
    name = "Work for each send, in ten times the usual queue"
    return [
        Target(name, f"at most {MAX_GROWTH} times", f"{growth:.2f} times", growth <= MAX_GROWTH)
    ]
