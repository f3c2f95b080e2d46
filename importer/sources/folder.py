"""What a source offers, and the folder of notes that the vault and YouTube have in common."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from importer.config import Config
from importer.errors import Unreadable
from importer.sources import canvas, copies, files, pdf, scope
from importer.sources.document import Document
from importer.sources.files import Content, HeldBack
from importer.sources.inventory import Finding, Found, Inventory, Memory, Sighting
from importer.sources.scope import NO_PROSE, Exclusion, OptOut
from importer.text.dates import NameFormat
from importer.text.front_matter import FrontMatter, split_front_matter
from shared.keys import sha256
from shared.markdown import prose_of
from shared.sources import Source

FORMATS = {".pdf": pdf.read, ".canvas": canvas.read}  # any other suffix means Markdown
_MOST_NEW_IN_A_COPY = 0.5


class Reader(Protocol):
    """What every source offers."""

    memory: Memory

    @property
    def folder(self) -> "NoteFolder | None":
        """Where its notes are, if it has any."""

    def scan(self) -> Inventory: ...

    def look(self, path: str) -> Sighting:
        """One path, read and judged afresh."""


class NoteFolder(ABC):
    source: Source
    name_formats: Sequence[NameFormat] = ()  # how dates are written in its files' names

    def __init__(self, config: Config, memory: Memory, root: Path, prefix: str = "") -> None:
        self.config = config
        self.memory = memory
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
                suffix = path[path.rfind(".") :].lower()
                is_unasked = suffix in FORMATS and suffix not in self.config.extensions
                if is_unasked and self._may_hold_notes(path):
                    inventory.unread_formats[suffix] += 1
                if entry.is_symlink() and self._may_hold_notes(path + "/"):
                    inventory.warnings.append(f"{path}: symbolic links are never followed")
            elif path in judged:
                inventory.warnings.append(f"{path}: two files spell this name; one is skipped")
            else:
                judged[path] = entry.path
                with inventory.reading(path):
                    inventory.add(path, self.recall(path, entry.path))
        _drop_vanished(inventory, judged)

    def recall(self, path: str, file: str) -> Finding:
        """The file is opened only if it has changed, or one of which it may be a copy."""
        formats = [form.pattern for form in self.name_formats]
        stamp = self.memory.stamp([file, *copies.possible_originals(file)], formats)
        return self.memory.finding(path, stamp, lambda: self._read(path, Path(file)))

    def look(self, path: str) -> Sighting:
        if rules := self.rules_against(path):
            return rules[0]
        if file := self.locate(path):
            return self._read(path, file)
        files.require_files(self.root)
        return None

    def locate(self, path: str) -> Path | None:
        """The note's file, whether it is in scope or not."""
        return files.locate(self.root, path.removeprefix(self.prefix))

    def judge(self, path: str, content: Content) -> Document | Exclusion:
        text, modified_at, prose, pages = content
        if exclusion := scope.opt_out(text, self.config.exclude_tags, self.below_root(path)):
            return replace(exclusion, opt_out=OptOut(content.hash))
        if exclusion := scope.held_back(text):
            return exclusion
        front_matter, body = FrontMatter(""), text
        if prose is None:
            front_matter, body = split_front_matter(text)
            prose = prose_of(body, is_drawing="excalidraw-plugin" in front_matter)
        document = Document(self.source, path, content.hash, prose, modified_at, front_matter)
        document = replace(document, name_formats=self.name_formats, pages=pages)
        document = replace(document, has_hidden_text=body.strip() != prose)
        document = scope.with_local_rule(document, text, self.config)
        if prose:
            return document
        if document.properties or document.aliases:
            return replace(document, prose=f"# {document.title}")
        # To put all of a note into a comment takes it back. An empty file is only a deletion.
        taken_back = OptOut(content.hash) if body.strip() else None
        return replace(NO_PROSE, opt_out=taken_back)

    def below_root(self, path: str) -> str:
        """The path without the folder that the configuration names, which is read on purpose."""
        return path.removeprefix(self.prefix)

    def _read(self, path: str, file: Path) -> Document | Exclusion:
        try:
            content = _content_of(file)
        except HeldBack as problem:
            return Exclusion("content", str(problem), held_back=True)
        # Or else a line that is deleted from the original would come back with its copy.
        if copies.possible_originals(path) and (
            copy := self.memory.as_copy(path, sha256(content.text))
        ):
            return copy
        verdict = self.judge(path, content)
        if isinstance(verdict, Document) and (detail := self._why_a_copy(path, file, content)):
            return Exclusion("content", detail, held_back=True, copy_hash=sha256(content.text))
        return verdict

    def _why_a_copy(self, path: str, file: Path, content: Content) -> str | None:
        """For a name such as `Rent 2.md`: only its text can show that it copies `Rent.md`."""
        for spelling in copies.possible_originals(file.name):
            name = files.normalise(spelling)
            if self.rules_against(original := path[: path.rfind("/") + 1] + name):
                continue
            with suppress(Unreadable):  # mostly there is no such file
                text = _content_of(file.with_name(spelling)).text
                if (new := copies.new_share(content.text, text)) > _MOST_NEW_IN_A_COPY:
                    return None
                earlier = self.memory.earlier(original)
                was_equal = isinstance(earlier, Found) and earlier.content_hash == content.hash
                if new == 0 or was_equal:
                    return f"it is a copy of {name} and adds nothing"
                if scope.opt_out(text, self.config.exclude_tags):
                    return f"it is a copy of {name}, which opts out"
                is_local = scope.local_on_request(self.source, original, text, self.config)
                return f"it is a copy of {name}, which is local" if is_local else None
        return None

    def _may_hold_notes(self, folder: str) -> bool:
        return any(not self.rules_against(folder + suffix) for suffix in self.config.extensions)


def _content_of(file: Path) -> Content:
    read = FORMATS.get(file.suffix.lower())
    return read(file) if read else Content(*files.read_text(file))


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
