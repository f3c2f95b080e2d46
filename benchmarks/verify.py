"""Times `graphiti-import verify` on a queue and a graph of 100,000 imported notes."""

import json
import time
from pathlib import Path

from neo4j import GraphDatabase

from benchmarks.results import Target
from gateway.graph.documents import Address
from gateway.local.simulator.behaviour import Behaviour
from gateway.local.stack import SimulatedStack
from importer.documents.parts import Part
from importer.queue.records import Record
from importer.queue.store import DocumentKey, Store, StoredDocument, open_queue
from importer.text.keys import sha256

RECORDS = 100_000
LOST = 10
BATCH = 5000
MAX_SECONDS = 60
_CREATE = """
UNWIND $notes AS note
CREATE (d:GatewayDocument)-[:HAS_CHUNK]->(:GatewayChunk), (d)-[:HAS_EPISODE]->(e:Episodic)
SET d = note.document, e = note.episode
"""


def _import(store: Store, number: int) -> dict[str, object]:
    """Enters a note in the queue, and returns what the graph would hold of it."""
    path, text_hash = f"Topic-{number % 100}/Note-{number}.md", sha256(str(number))
    record = store.save(Record("obsidian", path, text_hash, text_hash, 3000, 0).completed(0))
    origin = f"path={path} content_hash={text_hash}"
    part = Part("1/1", record.import_key, "notes", "Note", "word " * 600, "", origin)
    uuid, key = sha256(path)[:36], DocumentKey("obsidian", "notes", path)
    store.set_parts(record, [part.landed_as(uuid)])
    store.save_document(key, StoredDocument(record.import_key))
    description = part.body({})["source_description"]
    return {
        "document": vars(key) | {"key": Address(**vars(key)).key, "import_key": record.import_key},
        "episode": {"uuid": uuid, "group_id": "notes", "source_description": description},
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
