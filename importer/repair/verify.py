"""Notices what the graph has lost, cheaply in each run and in full for `verify`."""

from collections import defaultdict
from dataclasses import replace

from importer.client import inventory
from importer.client.gateway import Gateway
from importer.client.inventory import Expected
from importer.documents.parts import Part
from importer.queue.records import Change, Record, State
from importer.queue.store import DocumentKey, Store
from importer.repair.comparison import Findings, GraphSide, QueueSide, compare

SAMPLE_SIZE = 500


def read_queue(store: Store, group_id: str) -> QueueSide:
    with store.transaction():
        live = [record for record in store.records() if record.is_live]
        keys = {r.id: DocumentKey(r.source, group_id, r.relative_path) for r in live}
        return QueueSide(keys, store.part_rows(), store.documents())


def read_graph(gateway: Gateway) -> GraphSide:
    return GraphSide(inventory.episodes(gateway), inventory.documents(gateway))


def check_sample(store: Store, gateway: Gateway) -> int:
    """Looks for the newest entries, which an old backup lacks, and for others at random.

    What was missing is looked for again, so a loss is reported until it is mended.
    """
    earlier = Expected(**store.recall("missing") or {})
    uuids = store.sample_episodes(SAMPLE_SIZE, earlier.episode_uuids)
    keys = store.sample_documents(SAMPLE_SIZE, [a.relative_path for a in earlier.documents])
    expected = Expected(episode_uuids=uuids, documents=keys)
    missing = inventory.missing(gateway, expected) if expected else expected
    _remember(store, missing)
    return len(missing)


def verify(store: Store, gateway: Gateway, group_id: str) -> Findings:
    queue = read_queue(store, group_id)  # first, so that what a run adds meanwhile is not missed
    findings = compare(queue, read_graph(gateway), group_id)
    documents = findings.missing_passages
    _remember(store, Expected(episode_uuids=sorted(findings.missing_episodes), documents=documents))
    return findings


def _remember(store: Store, missing: Expected) -> None:
    some = {name: entries[:SAMPLE_SIZE] for name, entries in missing.model_dump().items()}
    store.remember("missing", {**some, "count": len(missing)} if missing else None)


def requeue_losses(store: Store, findings: Findings, now: float) -> None:
    """The next run sends the lost parts, and writes the lost passages."""
    lost = defaultdict(set)
    for part in findings.lost_parts:
        lost[part.record_id].add(part.episode_uuid)
    with store.transaction():
        for record in filter(None, map(store.record, lost)):
            parts = [
                _unsent(part) if part.episode_uuid in lost[record.id] else part
                for part in store.parts(record)
            ]
            # A part that was only found in the graph has no text, so the note is planned anew.
            if not all(part.text or part.episode_uuid or part.replaced for part in parts):
                parts, record = [], replace(record, content_hash=record.seen_hash)
            [saved] = store.apply([Change("lost", _not_done(record), "Neo4j lacks it")], now)
            store.set_parts(saved, parts)
        for key in findings.missing_passages:
            store.delete_document(key)
        store.remember("missing", None)


def _unsent(part: Part) -> Part:
    return replace(part, sent=False, episode_uuid=None, degraded=False, told=None)


def _not_done(record: Record) -> Record:
    record = replace(record, completed_at=None)
    if record.is_live:
        return record.requeued() if record.state is State.DONE else record
    return replace(record, former_state=State.QUEUED)
