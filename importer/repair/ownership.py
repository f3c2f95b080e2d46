"""Whose a group is, and what its vault's queue has to learn from the graph.

A group belongs to one vault: two in one group would overwrite and forget each other's notes. Each
public function raises `GatewayError`, and can be repeated.
"""

import secrets
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from importer.client.replies import GraphDocument, GroupClaim
from importer.errors import GROUP_TAKEN, Failure, GatewayError
from importer.queue.records import Change
from importer.queue.scanner import Scan
from importer.repair import rebuild, verify
from importer.repair.syncer import Syncer
from importer.repair.verify import GraphSide
from importer.sources.files import normalise
from shared import keys
from shared.sources import Source


def claim_group(syncer: Syncer) -> None:
    """Comes before any change to the graph. A new queue first learns what the graph knows."""
    config, store, gateway = syncer.config, syncer.store, syncer.gateway
    claim, vault_id = gateway.claim_on(config.group_id), store.recall("vault_id")
    is_new = vault_id is None and not store.has_begun()
    if is_new or (claim and claim.vault_id != vault_id):
        graph = verify.read_graph(gateway)
        if refusal := _refusal(syncer, claim, graph):
            raise GatewayError(Failure(GROUP_TAKEN, refusal))
        if is_new:
            _restore(syncer, graph, set(claim.forgotten if claim else ()))
    ours = GroupClaim(
        group_id=config.group_id,
        vault_id=claim.vault_id if claim else vault_id or secrets.token_hex(16),
        folder=normalise(str(config.vault.resolve())),
        forgotten=store.forgotten_hashes(),
    )
    if ours != claim:
        gateway.store_claim(ours)
    store.remember("vault_id", ours.vault_id)


def adopt_orphans(syncer: Syncer) -> GraphSide:
    """Gives a record to whatever the graph holds of this vault, and the queue does not know."""
    syncer.finish_forgetting()  # what a killed `forget` has left would pass for orphans
    graph = verify.read_graph(syncer.gateway)
    _restore(syncer, graph)
    return graph


def repair(syncer: Syncer) -> None:
    graph = adopt_orphans(syncer)
    findings = verify.compare(syncer.store.proofs(), graph, syncer.config.group_id)
    verify.requeue_losses(syncer.store, findings, syncer.clock.now())
    syncer.sync(lambda: False, only_removals=True)


def _refusal(syncer: Syncer, claim: GroupClaim | None, graph: GraphSide) -> str | None:
    """The vault is only read, so it bears no id: it is known by its folder, else by its notes."""
    group_id = syncer.config.group_id
    documents = graph.documents_in(group_id).values()
    if not (documents or claim):
        return None
    scan = syncer.scanner.survey()
    if scan.outages:
        return f"cannot read {scan.outages[0]}, so its notes cannot be matched with the graph"
    if not documents or (claim and Path(claim.folder) == syncer.config.vault.resolve()):
        return None
    is_still_there = bool(claim and any(Path(claim.folder).glob("*")))
    if _has_most_of(scan, documents, by_text_alone=is_still_there):
        return None
    where = f" at {claim.folder}" if claim else ""
    return (
        f"The group {group_id!r} holds the notes of another vault{where}. Give this vault "
        "a `group_id` of its own. If it is the same vault, name its old queue with `db`."
    )


def _has_most_of(scan: Scan, documents: Collection[GraphDocument], *, by_text_alone: bool) -> bool:
    """Names such as "Inbox.md" are in any two vaults, so they count only if the other is gone."""
    found = [(each.source, f) for each in scan.inventories.values() for f in each.found.values()]
    texts = {keys.import_key(source, f.relative_path, f.content_hash) for source, f in found}
    texts |= {f.content_hash for _, f in found}
    paths = {f.relative_path for _, f in found} | scan.inventories[Source.OBSIDIAN].opted_out.keys()
    same_text = [bool({d.import_key, d.content_hash} & texts) for d in documents]
    if by_text_alone:
        return 2 * sum(same_text) > len(documents)
    same_path = [document.relative_path in paths for document in documents]
    return 2 * sum(map(max, same_text, same_path)) >= len(documents)


def _restore(syncer: Syncer, graph: GraphSide, forgotten: Collection[str] = ()) -> None:
    """Notes whose hashes are among the `forgotten` stay out."""
    store, group_id, now = syncer.store, syncer.config.group_id, syncer.clock.now()
    findings, own = verify.compare(store.proofs(), graph, group_id), graph.documents_in(group_id)
    if store.has_begun() and not (findings.orphaned_episodes or findings.orphaned_passages):
        return
    with store.transaction():
        rebuilt = rebuild.restore(store, findings.orphaned_episodes, own, now)
        if own or rebuilt or forgotten:
            syncer.scanner.scan()
        in_graph = {address.relative_path for address in graph.documents}
        changes = [
            Change("forgotten", replace(record, forgotten=True).deleted())
            for record in store.waiting()
            if record.seen_hash in forgotten and record.relative_path not in in_graph
        ]
        store.apply(changes, now)
    if rebuilt:
        syncer.say(f"notes whose records were rebuilt from the graph: {rebuilt:,}")
