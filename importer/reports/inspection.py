"""Offline answers about single notes: why they are in or out, and what would be sent."""

from dataclasses import asdict
from typing import Any

from importer.config import Config
from importer.documents.document import Document
from importer.documents.passages import passages_of
from importer.errors import ImporterError, Unreadable, UsageError
from importer.queue.lookup import resolve_path
from importer.queue.records import Record
from importer.queue.scanner import Scanner
from importer.queue.store import PartCounts, Store
from importer.sources.files import link_on_the_way
from importer.sources.inventory import Sighting
from importer.sources.scope import Exclusion
from importer.text.keys import Source


def describe(record: Record, parts: PartCounts) -> dict[str, Any]:
    return {
        "id": record.id,
        **asdict(record),
        "import_key": record.import_key,
        "changed": record.is_changed,
        "parts": parts.total,
        "parts_landed": parts.landed,
        "degraded": bool(parts.degraded),
    }


def explain(store: Store, scanner: Scanner, typed_path: str) -> dict[str, Any]:
    source, path = resolve_path(scanner, typed_path)
    try:
        verdict = _verdict(_look(scanner, source, path))
    except Unreadable as problem:
        verdict = {"verdict": "unreadable", "detail": str(problem)}
    versions, counts = store.records_at(path, source), store.part_counts()
    if verdict["verdict"] == "missing" and not versions:
        raise UsageError(f"{typed_path}: there is no such file, and no record of one.")
    records = [
        describe(record, counts.get(record.id, PartCounts()))
        | {
            "episodes": {part.label: part.episode_uuid for part in store.parts(record)},
            "history": store.history(record),
        }
        for record in versions
    ]
    blank = dict.fromkeys(("reason", "warning", "reference_time", "date_source"))
    return {"source": source, "relative_path": path, **blank} | verdict | {"records": records}


def preview(config: Config, store: Store, scanner: Scanner, typed_path: str) -> dict[str, Any]:
    source, path = resolve_path(scanner, typed_path)
    try:
        document = _look(scanner, source, path)
    except Unreadable as problem:
        raise Unreadable(f"{path} cannot be read: {problem}") from None
    if document is None:
        raise UsageError(f"{typed_path}: there is no such file.")
    if isinstance(document, Exclusion):
        raise ImporterError(f"{path} is excluded ({document.reason}): {document.detail}.")
    chunk_graph = passages_of(document)
    parts = scanner.parts_for(document)
    return chunk_graph | {
        "chunk_count": len(chunk_graph["chunks"]),
        "episodes": [part.body(config.episode_fields) for part in parts if part.text],
        "warning": document.warning,
        "date_source": document.date_source,
    }


def _look(scanner: Scanner, source: Source, path: str) -> Sighting:
    folder = scanner.vault if source == "obsidian" else scanner.videos.notes
    if folder and (link := link_on_the_way(folder.root, path.removeprefix(folder.prefix))):
        raise Unreadable(f"{link} is a symbolic link, which is never followed")
    return scanner.look(source, path)


def _verdict(sighting: Sighting) -> dict[str, Any]:
    if isinstance(sighting, Document):
        return {
            "verdict": "allowed",
            "detail": "no rule excludes it",
            "warning": sighting.warning,
            "reference_time": sighting.reference_time,
            "date_source": sighting.date_source,
        }
    if sighting is None:
        return {"verdict": "missing", "detail": "there is no such file"}
    return {"verdict": "excluded", "reason": sighting.reason, "detail": sighting.detail}
