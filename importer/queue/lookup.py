"""Finds the note or record that a person has named."""

from pathlib import Path

from importer.errors import UsageError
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
        for folder in filter(None, (notes, scanner.vault)):
            if (name := _below(folder.root.resolve(), given.absolute())) is not None:
                return folder.source, folder.prefix + normalise(name)
        raise UsageError(f"{typed} is outside the vault {scanner.vault.root}.")
    path = normalise(given.as_posix())
    return "youtube" if notes and path.startswith(notes.prefix) else "obsidian", path


def _below(root: Path, file: Path) -> str | None:
    """Links are resolved only as far as the root, so that one inside it can be named."""
    for parent in reversed(file.parents):
        rest = file.relative_to(parent)
        if ".." not in rest.parts and (real := parent.resolve()).is_relative_to(root):
            return (real / rest).relative_to(root).as_posix()
    return "." if file.resolve() == root else None


def find_record(store: Store, scanner: Scanner, name: str) -> Record:
    """The record with this id, or the current one at this path."""
    if name.isdecimal() and (record := store.record(int(name))):
        return record
    source, path = resolve_path(scanner, name)
    if note := store.note_at(path, source) or store.note_at(path):
        return note.head
    raise UsageError(f"The queue has no record {name}; `list` shows ids and paths.")
