"""The notes that a person names: their records, why they are in or out, and what would be sent."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from importer.errors import ImporterError, Unreadable, UsageError
from importer.queue.notes import note_of
from importer.queue.records import Record
from importer.queue.scanner import Scanner
from importer.queue.store import PartCounts
from importer.sources.document import Document
from importer.sources.files import link_on_the_way, normalise
from importer.sources.inventory import Sighting, found_of
from importer.sources.scope import Exclusion, reason_of
from importer.sources.youtube.ids import route_of
from shared.parts import chunks_of, first_episodes
from shared.sources import Source
from shared.wire import Episode


def find_record(scanner: Scanner, name: str) -> Record:
    """The record with this id, or the current one at this path."""
    store = scanner.store
    if name.isdecimal() and (record := store.record(int(name))):
        return store.with_key(record.key) or record
    source, path = _resolve_path(scanner, name)
    if record := store.record_at(path, source) or store.record_at(path):
        return record
    raise UsageError(f"The queue has no record {name}; `list` shows ids and paths.")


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


def explain(scanner: Scanner, typed_path: str) -> dict[str, Any]:
    source, path = _resolve_path(scanner, typed_path)
    try:
        verdict = _verdict(_look(scanner, source, path))
    except Unreadable as problem:
        verdict = {"verdict": "unreadable", "detail": str(problem)}
    store = scanner.store
    versions, counts = store.records_at(path, source), store.part_counts()
    if verdict["verdict"] == "missing" and not versions:
        raise UsageError(f"{typed_path}: there is no such file, and no record of one.")
    records = [
        describe(record, counts[record.id])
        | {"episodes": _by_label(store.episodes(record)), "history": store.history(record)}
        for record in versions
    ]
    blank = dict.fromkeys(("reason", "warning", "reference_time", "date_source"))
    return {"source": source, "relative_path": path, **blank} | verdict | {"records": records}


def preview(scanner: Scanner, typed_path: str) -> dict[str, Any]:
    source, path = _resolve_path(scanner, typed_path)
    try:
        document = _look(scanner, source, path)
    except Unreadable as problem:
        raise Unreadable(f"{path} cannot be read: {problem}") from None
    if document is None:
        raise UsageError(f"{typed_path}: there is no such file.")
    if isinstance(document, Exclusion):
        raise ImporterError(f"{path} is excluded ({document.reason}): {document.detail}.")
    record = scanner.store.record_at(path, source) or scanner.new_record(source, found_of(document))
    note = note_of(replace(record, seen_hash=document.content_hash), (), document, scanner.config)
    chunks = [chunk for chunk, passage in chunks_of(note) if passage]
    return {
        "relative_path": path,
        "title": note.title,
        "import_key": note.import_key,
        "chunks": chunks,
        "properties": note.properties,
        "chunk_count": len(chunks),
        "episodes": [] if note.is_local else first_episodes(note),
        "local": note.why_local or None,
        "warning": document.date.warning,
        "date_source": document.date.source,
    }


def _resolve_path(scanner: Scanner, typed: str) -> tuple[Source, str]:
    """The source and relative path for an absolute or vault-relative path, or `downloads:ID`."""
    folders = [reader.folder for reader in scanner.readers.values() if reader.folder]
    folders.sort(key=lambda folder: not folder.prefix)  # the vault may hold the others
    vault = folders[-1]
    path = normalise(typed)
    if route_of(path) != "notes":
        return Source.YOUTUBE, path
    given = Path(typed)
    if given.is_absolute() or ".." in given.parts:
        for folder in folders:
            if (name := _below(folder.root.resolve(), given.absolute())) is not None:
                return folder.source, folder.prefix + normalise(name)
        raise UsageError(f"{typed} is outside the vault {vault.root}.")
    path = normalise(given.as_posix())
    return next(folder.source for folder in folders if path.startswith(folder.prefix)), path


def _below(root: Path, file: Path) -> str | None:
    """Links are resolved only as far as the root, so that one inside it can be named."""
    for parent in reversed(file.parents):
        rest = file.relative_to(parent)
        if ".." not in rest.parts and (real := parent.resolve()).is_relative_to(root):
            return (real / rest).relative_to(root).as_posix()
    return "." if file.resolve() == root else None


def _by_label(episodes: Iterable[Episode]) -> dict[str, str | None]:
    """The parts of an edit are numbered anew, so a label may come again."""
    labelled: dict[str, str | None] = {}
    for episode in episodes:
        again = f" of {episode.import_key[:8]}" if episode.label in labelled else ""
        labelled[episode.label + again] = episode.uuid
    return labelled


def _look(scanner: Scanner, source: Source, path: str) -> Sighting:
    folder = scanner.readers[source].folder
    if folder and (link := link_on_the_way(folder.root, path.removeprefix(folder.prefix))):
        raise Unreadable(f"{link} is a symbolic link, which is never followed")
    return scanner.look(source, path)


def _verdict(sighting: Sighting) -> dict[str, Any]:
    if isinstance(sighting, Document):
        local = sighting.local
        return {
            "verdict": "local" if local else "allowed",
            "reason": reason_of(local) if local else None,
            "detail": local.detail if local else "no rule excludes it",
            "warning": sighting.date.warning,
            "reference_time": sighting.reference_time,
            "date_source": sighting.date.source,
        }
    if sighting is None:
        return {"verdict": "missing", "detail": "there is no such file"}
    return {"verdict": "excluded", "reason": sighting.reason, "detail": sighting.detail}
