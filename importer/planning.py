"""The parts that a document is sent as, given what the queue remembers of its earlier versions."""

from importer.config import Config
from importer.document import Document
from importer.parts import Part, plan_parts
from importer.queue.store import Store


def parts_for(document: Document, config: Config, store: Store) -> list[Part]:
    versions = store.versions(document.relative_path, document.source)
    earlier: list[Part] = []
    for version in versions:
        if version.frozen and version.content_hash == document.content_hash:
            return store.parts(version)
        earlier += store.parts(version)
    return plan_parts(document, config.group_id, config.episode_chars, earlier)
