"""Where the chunk graph differs from the notes, by the queue's own account."""

from collections.abc import Iterable
from dataclasses import dataclass

from importer.documents.passages import FORMAT
from importer.queue.store import DocumentKey, Store
from importer.text import keys


@dataclass(frozen=True)
class Backlog:
    to_remove: list[DocumentKey]
    to_write: list[DocumentKey]

    def __len__(self) -> int:
        return len(self.to_remove) + len(self.to_write)


def stamp(import_key: str, episodes: Iterable[str], vault: str) -> str:
    """What the queue keeps of a posted document. It is posted again when any of this changes."""
    digest = keys.sha256(" ".join([str(FORMAT), *sorted(set(episodes))]))
    return f"{import_key} {digest[:16]} {vault}"


def chunks_owed(store: Store, group_id: str, vault: str) -> Backlog:
    stored = store.documents()
    wanted = {
        DocumentKey(source, group_id, path): stamp(
            keys.import_key(source, path, seen), uuids, vault
        )
        for source, path, seen, uuids in store.live_notes()
    }
    return Backlog(
        to_remove=[key for key in stored if key not in wanted],
        to_write=[
            key
            for key, current in wanted.items()
            if key not in stored or stored[key].import_key != current
        ],
    )
