"""What a scan of one source found, and what it remembers for the next."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

from pydantic import TypeAdapter

from importer.config import Config
from importer.errors import Unreadable
from importer.sources.document import MODIFICATION_TIME, Document, Local
from importer.sources.scope import Exclusion, OptOut, Reason
from shared.keys import sha256
from shared.sources import Source

# What a source says about one path. None: there is no such file or video.
Sighting = Document | Exclusion | None
T = TypeVar("T")

_RELEASE = version("graphiti-gateway")
_NO_PART_IN_A_VERDICT = {"db", "graphiti_url", "priorities", "corrections"}
_COARSEST_TICK_SECONDS = 2  # of a file system's clock, which is FAT's
_NO_STAMP = ""


@dataclass(frozen=True, slots=True)
class Found:
    relative_path: str
    content_hash: str
    size: int
    youtube_id: str | None = None
    undated: bool = False  # its modification time stands in for a date
    has_prose: bool = True  # and not only a title and properties
    local: Local | None = None


# What a scan keeps of a path.
Finding = Found | Exclusion
_FINDING = TypeAdapter[Finding](Finding)


def found_of(document: Document) -> Found:
    return Found(
        document.relative_path,
        document.content_hash,
        len(document.prose),
        document.youtube_id,
        undated=document.date.source == MODIFICATION_TIME,
        has_prose=document.has_hidden_text or not _is_only_a_title(document),
        local=document.local,
    )


def _is_only_a_title(document: Document) -> bool:
    return "\n" not in document.prose and document.prose == f"# {document.title}"


def finding_of(verdict: Document | Exclusion) -> Finding:
    """Without a word of the text, which the detail of an opt-out can quote."""
    if isinstance(verdict, Document):
        return found_of(verdict)
    return verdict if verdict.held_back else replace(verdict, detail="")


@dataclass
class Inventory:
    source: Source
    found: dict[str, Found] = field(default_factory=dict)
    reasons: Counter[Reason] = field(default_factory=Counter)
    several_rules: int = 0
    unread_formats: Counter[str] = field(default_factory=Counter)  # only `extensions` lacks them
    held_back: dict[str, str] = field(default_factory=dict)
    opted_out: dict[str, OptOut] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    withheld: set[str] = field(default_factory=set)  # until a note about them can be read
    unseen_prefixes: list[str] = field(default_factory=list)
    outages: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    videos: set[str] = field(default_factory=set)

    @property
    def undated(self) -> int:
        """How many of the documents fall back on their modification time."""
        return sum(found.undated and not found.local for found in self.found.values())

    @property
    def local(self) -> dict[str, Local]:
        return {path: found.local for path, found in self.found.items() if found.local}

    def add(self, path: str, verdict: Finding) -> None:
        if verdict.youtube_id:
            self.videos.add(verdict.youtube_id)
        if isinstance(verdict, Exclusion):
            self.reasons[verdict.reason] += 1
            if verdict.held_back:
                self.held_back[path] = verdict.detail
            if verdict.opt_out:
                self.opted_out[path] = verdict.opt_out
        else:
            self.found[path] = verdict
            if verdict.local and verdict.local.rule == "key":
                self.held_back[path] = verdict.local.detail

    @contextmanager
    def reading(self, path: str) -> Iterator[None]:
        """If the file proves unreadable, that is noted, and the scan goes on."""
        try:
            yield
        except Unreadable as problem:
            self.unreadable[path] = str(problem)

    def add_outage(self, prefix: str, cause: str) -> None:
        self.unseen_prefixes.append(prefix)
        self.outages.append(cause)

    def proves_gone(self, path: str) -> bool:
        """What could not be read may still be there."""
        unseen = path in self.unreadable or path.startswith(tuple(self.unseen_prefixes))
        return path not in self.found and path not in self.withheld and not unseen


class Entry(NamedTuple):
    stamp: str  # a hash of all that the value depends on
    value: str  # JSON


class Memory:
    """What earlier scans made of each file, so that a scan opens only those that have changed.

    It holds hashes, sizes and verdicts, and no text. It never decides what leaves the machine: a
    note is read afresh before that. The caller stores what `changes` gives, and `load` returns it.
    """

    def __init__(
        self,
        config: Config,
        load: Callable[[], dict[str, Entry]] = dict,
        now: Callable[[], float] = time.time,
    ) -> None:
        self._rules = sha256(_RELEASE + repr(config.model_dump(exclude=_NO_PART_IN_A_VERDICT)))
        self._load = load
        self._now = now
        self._asked: set[str] = set()
        self._new: dict[str, Entry] = {}
        self._copies: dict[tuple[str, str | None], Exclusion] | None = None

    def stamp(self, files: Iterable[str | Path], *more: object) -> str:
        """Differs once one of the files has changed, or `more`, the rules or the release."""
        states: list[object] = []
        for file in files:
            try:
                status = os.lstat(file)
            except OSError as error:
                states.append(error.errno)
                continue
            if abs(self._now() - status.st_ctime) < _COARSEST_TICK_SECONDS:
                return _NO_STAMP  # it may change again and keep its times
            states.append((status.st_ctime_ns, status.st_mtime_ns, status.st_size))
        return sha256(repr((self._rules, states, more)))[:32]

    def recall(self, path: str, stamp: str, form: TypeAdapter[T], read: Callable[[], T]) -> T:
        """What `read` gave when the path last had this stamp, or else what it gives now."""
        self._asked.add(path)
        if stamp and (entry := self._entries.get(path)) and entry.stamp == stamp:
            return form.validate_python(json.loads(entry.value))
        value = read()
        self._new[path] = Entry(stamp, json.dumps(form.dump_python(value, exclude_defaults=True)))
        return value

    def finding(self, path: str, stamp: str, judge: Callable[[], Document | Exclusion]) -> Finding:
        return self.recall(path, stamp, _FINDING, lambda: finding_of(judge()))

    def earlier(self, path: str) -> Finding | None:
        """What the last scan made of the note, whatever has changed since."""
        entry = self._entries.get(path)
        return _FINDING.validate_python(json.loads(entry.value)) if entry else None

    def as_copy(self, path: str, content_hash: str) -> Exclusion | None:
        """If the last scan took this text under this name for a copy, in whichever folder."""
        if self._copies is None:
            paths = (path for path, entry in self._entries.items() if "copy_hash" in entry.value)
            self._copies = {
                (PurePosixPath(known).name, copy.copy_hash): copy
                for known in paths
                if isinstance(copy := self.earlier(known), Exclusion)
            }
        return self._copies.get((PurePosixPath(path).name, content_hash))

    def distrust(self, path: str) -> None:
        """For a file that proved to differ from the last scan, which its times may not show."""
        if entry := self._entries.get(path):
            self._entries[path] = entry._replace(stamp=_NO_STAMP)

    def changes(self, is_gone: Callable[[str], bool]) -> tuple[dict[str, Entry], list[str]]:
        """Ends a scan, with the entries to store and the paths to drop."""
        new, self._new = self._new, {}
        gone = list(filter(is_gone, self._entries.keys() - self._asked))
        self._asked.clear()
        for path in gone:
            del self._entries[path]
        self._entries.update(new)
        self._copies = None
        return new, gone

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return self._load()
