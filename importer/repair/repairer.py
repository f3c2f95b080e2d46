"""Keeps the queue and the graph true to each other, for runs, `forget` and `verify`."""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NoReturn

from importer.client import inventory
from importer.client.gateway import Gateway
from importer.client.inventory import GroupClaim
from importer.clock import Clock
from importer.config import Config
from importer.errors import GROUP_TAKEN, Failure, GatewayError
from importer.queue.chunk_backlog import chunks_owed
from importer.queue.records import Change, Record, State
from importer.queue.scanner import Scanner
from importer.queue.store import Store, StoredDocument
from importer.repair import forget, rebuild, verify
from importer.repair.comparison import Findings, GraphSide, compare
from importer.repair.ownership import folder_of, is_same_vault
from importer.sources.files import normalise


@dataclass(frozen=True)
class Repairer:
    """Each method raises `GatewayError`, and can be repeated."""

    config: Config
    store: Store
    scanner: Scanner
    gateway: Gateway
    clock: Clock
    say: Callable[[str], None]

    def claim_group(self) -> None:
        """Comes before any change to the graph. A new queue first learns what the graph knows."""
        group_id, vault_id = self.config.group_id, self.store.recall("vault_id")
        claim = inventory.claim_on(self.gateway, group_id)
        is_new = vault_id is None and not self.store.has_begun()
        if is_new or (claim and claim.vault_id != vault_id):
            graph = verify.read_graph(self.gateway)
            self._require_same_vault(claim, graph)
            if is_new:
                self._adopt_orphans(graph, claim.forgotten if claim else ())
        ours = GroupClaim(
            group_id=group_id,
            vault_id=claim.vault_id if claim else vault_id or secrets.token_hex(16),
            folder=normalise(str(self.config.vault.resolve())),
            forgotten=self.store.forgotten_hashes(),
        )
        if ours != claim:
            inventory.store_claim(self.gateway, ours)
        self.store.remember("vault_id", ours.vault_id)

    def adopt_orphans(self) -> None:
        """Gives a record to whatever the graph holds of this vault, and the queue does not know."""
        self._adopt_orphans(self._settled_graph(), ())

    def traces_of(self, records: Iterable[Record]) -> list[forget.Traces]:
        return [
            forget.find_traces(self.store, self.gateway, note, self.config.group_id)
            for note in map(self.store.note_of, {r.note: r for r in records}.values())
        ]

    def forget(self, notes: Iterable[forget.Traces]) -> None:
        """Also finishes what an earlier process began."""
        forget.withdraw(self.store, notes, self.clock.now())
        forget.finish(self.store, self.gateway, self.say)

    @property
    def has_to_forget(self) -> bool:
        return bool(self._opted_out() or self.store.recall("forgetting"))

    def forget_opt_outs(self) -> None:
        if self.has_to_forget:
            self.forget(self.traces_of(self._opted_out()))

    def _opted_out(self) -> list[Record]:
        return self.store.opted_out() if self.config.on_opt_out == "forget" else []

    def repair(self) -> None:
        graph = self._settled_graph()
        self._adopt_orphans(graph, ())
        findings = self._compare(graph)
        unwanted = chunks_owed(self.store, self.config.group_id, vault="").to_remove
        for key in graph.documents.keys() & {*findings.missing_passages, *unwanted}:
            self.gateway.remove_document(key)
            self.store.delete_document(key)
        verify.requeue_losses(self.store, findings, self.clock.now())

    def _settled_graph(self) -> GraphSide:
        """What a killed `forget` has left would pass for orphans, and get its records back."""
        forget.finish(self.store, self.gateway, self.say)
        return verify.read_graph(self.gateway)

    def _compare(self, graph: GraphSide) -> Findings:
        group_id = self.config.group_id
        return compare(verify.read_queue(self.store, group_id), graph, group_id)

    def _require_same_vault(self, claim: GroupClaim | None, graph: GraphSide) -> None:
        group_id = self.config.group_id
        documents = [d for key, d in graph.documents.items() if key.group_id == group_id]
        if not (documents or claim):
            return
        scan = self.scanner.survey()
        if scan.outages:
            _refuse(f"cannot read {scan.outages[0]}, so its notes cannot be matched with the graph")
        if not is_same_vault(folder_of(claim, self.config.vault.resolve()), documents, scan):
            where = f" at {claim.folder}" if claim else ""
            _refuse(
                f"The group {group_id!r} holds the notes of another vault{where}. Give this vault "
                "a `group_id` of its own. If it is the same vault, name its old queue with `db`."
            )

    def _adopt_orphans(self, graph: GraphSide, forgotten: Iterable[str]) -> None:
        findings, stay_out = self._compare(graph), set(forgotten)
        if not (findings.orphaned_episodes or findings.orphaned_passages or stay_out):
            return
        notes = rebuild.read_notes(self.gateway, self.scanner, graph, findings.orphaned_episodes)
        now = self.clock.now()
        with self.store.transaction():
            rebuild.restore(self.store, notes, now)
            # With no stamp, a run writes a document again, or removes it if its note is gone.
            for key in graph.documents.keys() - self.store.documents().keys():
                if key.group_id == self.config.group_id:
                    self.store.save_document(key, StoredDocument(import_key=None))
            self.scanner.scan()
            in_graph = {key.relative_path for key in graph.documents}
            changes = [
                Change("forgotten", replace(record, forgotten=True).retired(State.DELETED))
                for record in self.store.waiting()
                if record.seen_hash in stay_out and record.relative_path not in in_graph
            ]
            self.store.apply(changes, now)
        if notes:
            self.say(f"notes whose records were rebuilt from the graph: {len(notes):,}")


def _refuse(message: str) -> NoReturn:
    raise GatewayError(Failure(GROUP_TAKEN, message))
