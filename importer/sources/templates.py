"""Where a vault keeps its templates, by the settings of Obsidian and its plugins."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from importer.errors import Unreadable
from importer.sources import files
from importer.text.tags import fold

# For each file in `.obsidian/`, the key that names a folder of templates or a single one.
_SETTINGS = {
    "templates.json": "folder",
    "daily-notes.json": "template",
    "zk-prefixer.json": "template",
    "note-composer.json": "template",
    "plugins/templater-obsidian/data.json": "templates_folder",
    "plugins/quickadd/data.json": "templateFolderPath",
    "plugins/periodic-notes/data.json": "template",
}


class Templates:
    def __init__(self, vault: Path) -> None:
        self.warnings: list[str] = []
        self._places: set[str] = set()
        for name, key in _SETTINGS.items():
            if os.path.isfile(file := vault / ".obsidian" / name):  # noqa: PTH113 (never raises)
                try:
                    settings = json.loads(files.read_text(file)[0])
                except (Unreadable, ValueError, RecursionError):
                    self.warnings.append(f".obsidian/{name} cannot be read; it may name templates")
                else:
                    self._places.update(map(_folded, _values(settings, key)))

    def __contains__(self, path: str) -> bool:
        folded = _folded(path)
        return any(place and f"{folded}/".startswith(f"{place}/") for place in self._places)


def _values(settings: object, key: str) -> Iterator[str]:
    """Periodic Notes has the key once for each period, one level down."""
    if isinstance(settings, dict):
        for table in (settings, *settings.values()):
            if isinstance(table, dict) and isinstance(table.get(key), str):
                yield table[key]


def _folded(path: str) -> str:
    return fold(path).strip().removeprefix("./").strip("/").removesuffix(".md")
