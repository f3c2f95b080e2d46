"""Times `graphiti-import verify` on a queue and a graph of 100,000 imported notes."""

import json
import time
from pathlib import Path

from neo4j import GraphDatabase

from benchmarks.results import Target
from gateway.graph.documents import Address
from importer.queue.records import Record
from importer.queue.store import Store, open_queue
from shared.keys import sha256
from shared.sources import Source
from shared.wire import Episode
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack

RECORDS = 100_000
LOST = 10
BATCH = 5000
MAX_SECONDS = 60
GROUP = "notes"
_CREATE = """
UNWIND $notes AS note
CREATE (d:GatewayDocument)-[:HAS_CHUNK]->(:GatewayChunk), (d)-[:HAS_EPISODE]->(e:Episodic)
SET d = note.document, e = note.episode
"""


def _import(store: Store, number: int) -> dict[str, object]:
    """Enters a note in the queue, and returns what the graph would hold of it."""
    path, text_hash = f"Topic-{number % 100}/Note-{number}.md", sha256(str(number))
    key, uuid = sha256(path)[:32], sha256(path)[:36]
    told = {"synced": f"{text_hash} ", "synced_path": path, "synced_group": GROUP, "was_sent": True}
    new = Record(key, Source.OBSIDIAN, path, text_hash, text_hash, 3000, 0, **told)
    record = store.save(new.completed(0))
    versions = {"import_key": record.import_key, "content_hash": text_hash}
    proof = Episode(import_key=record.import_key, label="1/1", group_id=GROUP, uuid=uuid)
    store.set_episodes(record, [proof])
    markers = versions | {"part": "1/1", "path": path, "note": key}
    description = " ".join(f"{name}={value}" for name, value in markers.items())
    address = {"source": Source.OBSIDIAN.value, "group_id": GROUP, "relative_path": path}
    return {
        "document": address | versions | {"key": Address(**address).key, "note": key},
        "episode": {"uuid": uuid, "group_id": GROUP, "source_description": description},
    }


def run(folder: Path) -> list[Target]:
    stack = SimulatedStack(folder, Behaviour())
    with stack.running():
        with (
            GraphDatabase.driver(stack.neo4j_uri, notifications_min_severity="OFF") as driver,
            open_queue(folder / "queue.sqlite3", create=True) as store,
            store.transaction(),
        ):
            for start in range(0, RECORDS, BATCH):
                notes = [_import(store, number) for number in range(start, start + BATCH)]
                driver.execute_query(_CREATE, notes=notes)
            driver.execute_query(f"MATCH (e:Episodic) WITH e LIMIT {LOST} DETACH DELETE e")
        started = time.monotonic()
        report = json.loads(stack.run_importer("--vault", str(folder), "verify", "--json").stdout)
        seconds = time.monotonic() - started
    found = {name: count for name, count in report.items() if count}
    is_right = found == {"checked": RECORDS, "missing_episodes": LOST}
    return [
        Target(
            f"`verify` of {RECORDS:,} records, {LOST} of them lost",
            f"under {MAX_SECONDS} s",
            f"{seconds:.1f} s" + ("" if is_right else f", but it found {found}"),
            seconds < MAX_SECONDS and is_right,
        )
    ]
