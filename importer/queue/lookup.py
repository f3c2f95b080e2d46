"""Finds the note or record that a person has named."""

from pathlib import Path

from importer.errors import UsageError
from importer.queue.changes import current_version
from importer.queue.records import Record
from importer.queue.scanner import Scanner
from importer.queue.store import Store
from importer.sources.files import normalise
from importer.sources.youtube.ids import route_of
from importer.text.keys import Source


def resolve_path(scanner: Scanner, typed: str) -> tuple[Source, str]:
    """The source and relative path for an absolute or vault-relative path, or `downloads:ID`."""
    notes = scanner.videos.notes
    path = normalise(typed)
    if route_of(path) != "notes":
        return "youtube", path
    given = Path(typed)
    if given.is_absolute() or ".." in given.parts:
        file = given.parent.resolve() / given.name
        for folder in filter(None, (notes, scanner.vault)):
            root = folder.root.resolve()
            if file.is_relative_to(root):
                return folder.source, folder.prefix + normalise(file.relative_to(root).as_posix())
        raise UsageError(f"{typed} is outside the vault {scanner.vault.root}.")
    path = normalise(given.as_posix())
    return "youtube" if notes and path.startswith(notes.prefix) else "obsidian", path


def find_record(store: Store, scanner: Scanner, name: str) -> Record:
    """The record with this id, or the current one at this path."""
    if name.isdecimal() and (record := store.record(int(name))):
        return record
    source, path = resolve_path(scanner, name)
    if versions := store.versions(path, source) or store.versions(path):
        return current_version(versions)
    raise UsageError(f"The queue has no record {name}; `list` shows ids and paths.")
