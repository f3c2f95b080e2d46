"""The Obsidian vault, and what its settings and plugins say of its templates and dated names."""

import json
import os
import unicodedata
from collections.abc import Iterator
from typing import Any

from importer.config import Config
from importer.errors import Unreadable
from importer.sources import copies, files, scope
from importer.sources.folder import NoteFolder
from importer.sources.inventory import Inventory, Memory
from importer.sources.scope import Exclusion
from importer.text.dates import NameFormat, name_format
from importer.text.properties import fold
from shared.sources import Source

# For each file in `.obsidian/`, the keys that name folders of templates or single ones.
_TEMPLATE_KEYS = {
    "templates.json": ("folder",),
    "daily-notes.json": ("template",),
    "zk-prefixer.json": ("template",),
    "note-composer.json": ("template",),
    "plugins/templater-obsidian/data.json": ("templates_folder",),
    "plugins/quickadd/data.json": ("templateFolderPath", "templateFolderPaths"),
    "plugins/periodic-notes/data.json": ("template", "templatePath"),
    "plugins/calendar/data.json": ("weeklyNoteTemplate",),
}
_FORMAT_KEYS = {
    "daily-notes.json": ("folder", "format"),
    "zk-prefixer.json": ("folder", "format"),
    "plugins/periodic-notes/data.json": ("folder", "format"),
    "plugins/calendar/data.json": ("weeklyNoteFolder", "weeklyNoteFormat"),
}
# Periodic Notes leaves the format empty unless the user has changed it.
_DEFAULT_FORMATS = {"yearly": "YYYY", "year": "YYYY"}


class Vault(NoteFolder):
    source = Source.OBSIDIAN

    def __init__(self, config: Config, memory: Memory | None = None) -> None:
        super().__init__(config, memory or Memory(config), config.vault)
        self.folder: NoteFolder | None = self
        self._video_notes = video_notes_in_vault(config)
        self._read_settings()

    def scan(self) -> Inventory:
        inventory = Inventory(self.source, warnings=self._read_settings())
        self.scan_into(inventory)
        if not inventory.outages:
            present = {"*", *(files.normalise(entry.name) for entry in self.root.iterdir())}
            inventory.warnings += [
                f"allow_roots names {root!r}, which is not in the vault (case matters)"
                for root in self.config.allow_roots
                if root not in present
            ]
        return inventory

    def rules_against(self, path: str) -> list[Exclusion]:
        rules, root = list(filter(None, [self._denial(path)])), path.partition("/")[0]
        is_allowed = root in self.config.allow_roots or "*" in self.config.allow_roots
        if not (is_allowed or scope.local_by_path(self.source, path, self.config)):
            rules.append(Exclusion("not-allowlisted", f"{root!r} is not in allow_roots"))
        if rules:
            return rules
        if (place := _folded(path)) in self._templates or place.startswith(self._template_folders):
            return [Exclusion("denylist", "the vault's settings name it as a template")]
        return [scope.HIDDEN_FOLDER] if files.is_in_hidden_folder(self.below_root(path)) else []

    def below_root(self, path: str) -> str:
        root, _, rest = path.partition("/")
        return rest if root in self.config.allow_roots else path

    def _denial(self, path: str) -> Exclusion | None:
        if not (lowered := path.lower()).endswith(self.config.extensions):
            return scope.WRONG_SUFFIX
        for pattern in self.config.deny_patterns:
            if pattern.lower() in lowered:
                return Exclusion("denylist", f"its path contains the deny pattern {pattern!r}")
        if copies.is_copy(path):
            return scope.SYNC_COPY
        if self._video_notes and path.startswith(self._video_notes):
            return Exclusion("denylist", "it belongs to youtube.notes")
        return None

    def _read_settings(self) -> list[str]:
        """Returns a warning for each file that cannot be read."""
        templates, formats, warnings = [], [], []
        for name, keys in _TEMPLATE_KEYS.items():
            if os.path.isfile(file := self.root / ".obsidian" / name):  # noqa: PTH113 (never raises)
                try:
                    for title, table in _tables(json.loads(files.read_text(file)[0])):
                        templates += [(key, _folded(t)) for key in keys for t in _texts(table, key)]
                        formats.append(_name_format(name, title, table))
                except (Unreadable, ValueError, RecursionError):
                    warnings.append(f".obsidian/{name} cannot be read; it may name templates")
        self._templates = {place for _, place in templates}
        self._template_folders = tuple(f"{p}/" for key, p in templates if "folder" in key.lower())
        self.name_formats = list(filter(None, formats))
        return warnings


def video_notes_in_vault(config: Config) -> str | None:
    """The path prefix of `youtube.notes`, if that folder lies inside the vault."""
    if config.youtube.notes is None:
        return None
    folder, vault = config.youtube.notes.resolve(), config.vault.resolve()
    if vault not in folder.parents:
        return None
    return files.normalise(folder.relative_to(vault).as_posix()) + "/"


def _name_format(file_name: str, title: str, table: dict[str, Any]) -> NameFormat | None:
    if file_name not in _FORMAT_KEYS:
        return None
    folder, layout = ("".join(_texts(table, key)) for key in _FORMAT_KEYS[file_name])
    if not layout and table.get("enabled"):
        layout = _DEFAULT_FORMATS.get(title, "")
    return name_format(_plain(layout), _plain(folder))


def _tables(value: object, title: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """At any depth, since Periodic Notes has one table for each period."""
    if isinstance(value, dict):
        yield title, value
        for key, inner in value.items():
            yield from _tables(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _tables(inner)


def _texts(table: dict[str, Any], key: str) -> list[str]:
    values = value if isinstance(value := table.get(key), list) else [value]
    return [text for text in values if isinstance(text, str)]


def _plain(path: str) -> str:
    return unicodedata.normalize("NFC", path).strip().removeprefix("./").strip("/")


def _folded(path: str) -> str:
    return fold(_plain(path)).removesuffix(".md")
