"""Keeps the chunk graph equal to the notes as they are now. It costs no LLM call."""

from collections.abc import Callable, Collection

from importer.client.gateway import Gateway
from importer.documents.passages import payload, vault_name
from importer.errors import GatewayError, Unreadable
from importer.queue.chunk_backlog import Backlog, chunks_owed, stamp
from importer.queue.scanner import Scanner
from importer.queue.store import DocumentKey, Store, StoredDocument

PROGRESS_EVERY = 100  # notes


class ChunkGraph:
    """One run's work on the chunk graph. A document that fails waits for the next run."""

    def __init__(
        self,
        store: Store,
        scanner: Scanner,
        gateway: Gateway,
        group_id: str,
        only_paths: Collection[str] | None = None,
    ) -> None:
        self._store = store
        self._scanner = scanner
        self._gateway = gateway
        self._group_id = group_id
        self._vault = vault_name(scanner.vault.root)
        self._only_paths = only_paths
        self.changes = 0
        self._set_aside: set[DocumentKey] = set()

    def owed(self) -> Backlog:
        backlog = chunks_owed(self._store, self._group_id, self._vault)
        return Backlog(
            list(filter(self._concerns_us, backlog.to_remove)),
            list(filter(self._concerns_us, backlog.to_write)),
        )

    def settle(self, should_stop: Callable[[], object], say: Callable[[str], None]) -> None:
        """Raises `GatewayError` if the gateway can take no document at all."""
        while backlog := self.owed():
            steps = [(self._remove, key) for key in backlog.to_remove]
            steps += [(self._write, key) for key in backlog.to_write]
            for done, (step, key) in enumerate(steps):
                if should_stop():
                    return
                if len(steps) > PROGRESS_EVERY and done % PROGRESS_EVERY == 0:
                    say(f"writing passages: {done:,} of {len(steps):,} notes")
                self.changes += 1
                try:
                    step(key)
                except (Unreadable, GatewayError) as error:
                    if isinstance(error, GatewayError) and error.failure.scope == "global":
                        raise
                    self._set_aside.add(key)
                    say(f"chunks of {key.relative_path} not updated: {error}")

    def _concerns_us(self, key: DocumentKey) -> bool:
        chosen = self._only_paths is None or key.relative_path in self._only_paths
        return chosen and key not in self._set_aside

    def _remove(self, key: DocumentKey) -> None:
        self._store.save_document(key, StoredDocument(import_key=None))
        self._gateway.remove_document(key)
        self._store.delete_document(key)

    def _write(self, key: DocumentKey) -> None:
        current = self._scanner.refresh(key.source, key.relative_path)
        if current is None:
            return
        record, document = current
        parts = self._store.parts_of(self._store.note_of(record))
        episodes = sorted({part.episode_uuid for part in parts if part.episode_uuid})
        written = stamp(document.import_key, episodes, self._vault)
        self._store.save_document(key, StoredDocument(import_key=None))
        try:
            self._gateway.post_document(key, record.id, payload(document, episodes, self._vault))
        except GatewayError as error:
            if error.failure.is_refusal:
                self._gateway.remove_document(key)  # an older version must not stand in for it
                self._store.save_document(key, StoredDocument(written, str(error)))
            raise
        self._store.save_document(key, StoredDocument(written))
