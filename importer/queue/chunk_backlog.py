"""Where the chunk graph differs from the notes, by the queue's own account."""

from dataclasses import dataclass

from importer.queue.store import DocumentKey, Store
from importer.text import keys


@dataclass(frozen=True)
class Backlog:
    to_remove: list[DocumentKey]
    to_write: list[DocumentKey]

    def __len__(self) -> int:
        return len(self.to_remove) + len(self.to_write)


def chunks_owed(store: Store, group_id: str) -> Backlog:
    stored = store.documents()
    wanted = {
        DocumentKey(record.source, group_id, record.relative_path): keys.import_key(
            record.source, record.relative_path, record.seen_hash
        )
        for record in store.records()
        if record.is_live
    }
    return Backlog(
        to_remove=[key for key in stored if key not in wanted],
        to_write=[
            key
            for key, import_key in wanted.items()
            if key not in stored or stored[key].import_key != import_key
        ],
    )
