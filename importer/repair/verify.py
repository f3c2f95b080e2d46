"""Notices what the graph has lost, cheaply in each run and in full for `verify`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from importer.client.gateway import Gateway
from importer.client.replies import Expected, GraphDocument, GraphEpisode
from importer.queue.records import Change, Record, State
from importer.queue.store import Store
from shared.wire import Address, Episode

SAMPLE_SIZE = 500


@dataclass(frozen=True)
class GraphSide:
    episodes: Sequence[GraphEpisode]
    documents: Mapping[Address, GraphDocument]

    def documents_in(self, group_id: str) -> dict[Address, GraphDocument]:
        return {at: document for at, document in self.documents.items() if at.group_id == group_id}


@dataclass(frozen=True)
class Findings:
    checked: int
    lost: Mapping[Record, set[str]]  # uuids, of deleted records too, since those can return
    missing_passages: list[Record]
    duplicates: list[list[GraphEpisode]]  # each list stands for one part
    orphaned_episodes: list[GraphEpisode]
    orphaned_passages: list[Address]

    @property
    def missing(self) -> Expected:
        uuids = (uuid for record, lost in self.lost.items() if record.is_live for uuid in lost)
        addresses = filter(None, (record.address for record in self.missing_passages))
        return Expected(episode_uuids=sorted(uuids), documents=list(addresses))

    def counts(self) -> dict[str, int]:
        return {
            "missing_episodes": len(self.missing.episode_uuids),
            "missing_passages": len(self.missing_passages),
            "duplicates": sum(len(copies) - 1 for copies in self.duplicates),
            "orphans": len(self.orphaned_episodes) + len(self.orphaned_passages),
        }


def read_graph(gateway: Gateway) -> GraphSide:
    return GraphSide(gateway.episodes(), gateway.documents())


def compare(
    proofs: Mapping[Record, Sequence[Episode]], graph: GraphSide, group_id: str
) -> Findings:
    """Only `group_id` is searched for what is too much, since other groups have other owners."""
    present = {episode.id for episode in graph.episodes}
    proved = {r: {e.uuid for e in own if e.uuid} for r, own in proofs.items() if not r.must_forget}
    by_part = defaultdict(list)
    for episode in graph.episodes:
        is_ours = {"import_key", "part", "path", "content_hash"} <= episode.markers.keys()
        if is_ours and episode.group_id == group_id:
            by_part[episode.markers["import_key"], episode.markers["part"]].append(episode)
    # The gateway may have sent more of a note than the queue has heard of.
    known = {r.key for r in proofs if r.was_sent} | {e.uuid for own in proofs.values() for e in own}
    planned = {(episode.import_key, episode.label) for own in proofs.values() for episode in own}
    wanted = {(record.source, record.relative_path) for record in proofs if record.is_live}
    wanted |= {(record.source, record.synced_path or "") for record in proofs}
    return Findings(
        checked=sum(record.is_live for record in proofs),
        lost={record: uuids - present for record, uuids in proved.items() if uuids - present},
        missing_passages=[r for r in proofs if _lacks_passages(r, graph.documents)],
        duplicates=[copies for copies in by_part.values() if len(copies) > 1],
        orphaned_episodes=[
            first
            for part, (first, *others) in by_part.items()
            if not others and part not in planned
            if first.id not in known and first.markers.get("note", "") not in known
        ],
        orphaned_passages=[
            at for at in graph.documents_in(group_id) if (at.source, at.relative_path) not in wanted
        ],
    )


def _lacks_passages(record: Record, documents: Mapping[Address, GraphDocument]) -> bool:
    if not (record.address and record.synced) or record.refusal:
        return False  # never stored, so they cannot be lost
    document = documents.get(record.address)
    return not (
        document and document.has_chunks and record.synced.startswith(f"{document.content_hash} ")
    )


def check_sample(store: Store, gateway: Gateway) -> int:
    """Looks for the newest entries, which an old backup lacks, and for others at random.

    What was missing is looked for again, so a loss is reported until it is mended.
    """
    earlier = Expected(**store.recall("missing") or {})
    uuids = store.sample_episodes(SAMPLE_SIZE, earlier.episode_uuids)
    addresses = store.sample_documents(SAMPLE_SIZE, [a.relative_path for a in earlier.documents])
    expected = Expected(episode_uuids=uuids, documents=addresses)
    missing = gateway.post(Expected, "/inventory/missing", expected) if expected else expected
    _remember(store, missing)
    return len(missing)


def verify(store: Store, gateway: Gateway, group_id: str) -> Findings:
    proofs = store.proofs()  # first, so that what a run adds meanwhile is not missed
    findings = compare(proofs, read_graph(gateway), group_id)
    _remember(store, findings.missing)
    return findings


def _remember(store: Store, missing: Expected) -> None:
    some = {name: entries[:SAMPLE_SIZE] for name, entries in missing.model_dump().items()}
    store.remember("missing", {**some, "count": len(missing)} if missing else None)


def requeue_losses(store: Store, findings: Findings, now: float) -> None:
    """The next run sends the lost parts, and writes the lost passages."""
    with store.transaction():
        for record in findings.missing_passages:
            store.save(replace(record, synced=""))
        for record, lost in findings.lost.items():
            proof = store.episodes(record)
            unproved = (e.model_copy(update={"uuid": None}) if e.uuid in lost else e for e in proof)
            store.set_episodes(record, unproved)
            store.apply([Change("lost", _not_done(record), "Neo4j lacks it")], now)
        store.remember("missing", None)


def _not_done(record: Record) -> Record:
    record = replace(record, completed_at=None, synced="", content_hash=record.seen_hash)
    if record.is_live:
        return record.requeued() if record.state is State.DONE else record
    return replace(record, former_state=State.QUEUED)
