"""A folder of Markdown notes: what the vault and the YouTube notes have in common."""

from abc import ABC, abstractmethod
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from importer.config import Config
from importer.documents.document import Document
from importer.errors import Unreadable
from importer.sources import copies, files, scope
from importer.sources.inventory import Inventory, Sighting
from importer.sources.scope import Exclusion, OptOut
from importer.text.front_matter import split_front_matter
from importer.text.keys import Source, sha256
from importer.text.prose import prose_of

NO_PROSE = Exclusion(
    "content", "it has no prose and no properties, only comments, queries, views or drawing data"
)


class NoteFolder(ABC):
    source: Source

    def __init__(self, config: Config, root: Path, prefix: str = "") -> None:
        self.config = config
        self.root = root
        self.prefix = prefix  # what the notes' relative paths start with

    @abstractmethod
    def rules_against(self, path: str) -> list[Exclusion]:
        """The rules that exclude this path, in their order. Such a file is never opened."""

    def scan_into(self, inventory: Inventory) -> None:
        try:
            files.require_files(self.root)
        except Unreadable as problem:
            inventory.add_outage(self.prefix, str(problem))
            return

        def skip_folder(folder: str, cause: str) -> None:
            inventory.unseen_prefixes.append(self.prefix + folder)
            if self._may_hold_notes(self.prefix + folder):
                inventory.unreadable[self.prefix + folder] = cause

        judged: dict[str, str] = {}
        for name, entry in files.walk(self.root, skip_folder):
            path = self.prefix + name
            if rules := self.rules_against(path):
                inventory.add(path, rules[0])
                inventory.several_rules += len(rules) > 1
                if entry.is_symlink() and self._may_hold_notes(path + "/"):
                    inventory.warnings.append(f"{path}: symbolic links are never followed")
            elif path in judged:
                inventory.warnings.append(f"{path}: two files spell this name; one is skipped")
            else:
                judged[path] = entry.path
                try:
                    inventory.add(path, self._read(path, Path(entry.path)))
                except Unreadable as problem:
                    inventory.unreadable[path] = str(problem)
        _drop_vanished(inventory, judged)

    def look(self, path: str) -> Sighting:
        if rules := self.rules_against(path):
            return rules[0]
        if file := self.locate(path):
            return self._read(path, file)
        files.require_files(self.root)
        return None

    def locate(self, path: str) -> Path | None:
        return files.locate(self.root, path.removeprefix(self.prefix))

    def judge(self, path: str, text: str, modified_at: float) -> Document | Exclusion:
        if exclusion := scope.opt_out(text, self.config.exclude_tags, self.below_root(path)):
            return replace(exclusion, opt_out=OptOut(sha256(text), modified_at))
        if exclusion := scope.held_back(text):
            return exclusion
        front_matter, body = split_front_matter(text)
        prose = prose_of(body, is_drawing="excalidraw-plugin" in front_matter)
        document = Document(self.source, path, sha256(text), prose, modified_at, front_matter)
        if not prose and (document.properties or document.aliases):
            # A title alone costs no request, so `min_chars` has nothing to save here.
            return replace(document, prose=f"# {document.title}")
        too_short = scope.short_content(len(text.strip()), self.config.min_chars)
        if too_short or not prose:
            return replace(too_short or NO_PROSE, emptied=document.content_hash)
        return document

    def below_root(self, path: str) -> str:
        """The path without the folder that the configuration names, which is read on purpose."""
        return path.removeprefix(self.prefix)

    def _read(self, path: str, file: Path) -> Document | Exclusion:
        text, modified_at = files.read_text(file)
        verdict = self.judge(path, text, modified_at)
        if isinstance(verdict, Exclusion):
            return verdict
        return self._as_copy(path, file, text) or verdict

    def _as_copy(self, path: str, file: Path, text: str) -> Exclusion | None:
        folder = path[: path.rfind("/") + 1]
        for original in copies.possible_originals(file.name):
            name = files.normalise(original)
            if not self.rules_against(folder + name):
                with suppress(Unreadable):  # mostly there is no such file
                    original_text, _ = files.read_text(file.with_name(original))
                    return scope.copy_of(name, original_text, text, self.config)
        return None

    def _may_hold_notes(self, folder: str) -> bool:
        return any(not self.rules_against(folder + suffix) for suffix in self.config.extensions)


def _drop_vanished(inventory: Inventory, files_by_path: dict[str, str]) -> None:
    """A note that moves during the walk is met at both paths, and would be imported again."""
    copies = Counter(found.content_hash for found in inventory.found.values())
    twins = [path for path, found in inventory.found.items() if copies[found.content_hash] > 1]
    for path in files_by_path.keys() & {*twins, *inventory.unreadable}:
        try:
            Path(files_by_path[path]).lstat()
        except (FileNotFoundError, NotADirectoryError):
            inventory.found.pop(path, None)
            inventory.unreadable.pop(path, None)
        except OSError:
            continue  # what cannot be read may still be there
