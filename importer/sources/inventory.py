"""What a scan of one source found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

from importer.documents.document import MODIFICATION_TIME, Document
from importer.sources.scope import Exclusion, OptOut, Reason
from importer.text.keys import Source

# What a source says about one path. None: there is no such file or video.
Sighting = Document | Exclusion | None


@dataclass(frozen=True, slots=True)
class Found:
    relative_path: str
    content_hash: str
    size: int
    youtube_id: str | None = None
    undated: bool = False  # its modification time stands in for a date

    @classmethod
    def of(cls, document: Document) -> Self:
        return cls(
            document.relative_path,
            document.content_hash,
            len(document.prose),
            document.youtube_id,
            undated=document.date_source == MODIFICATION_TIME,
        )


@dataclass
class Inventory:
    source: Source
    found: dict[str, Found] = field(default_factory=dict)
    reasons: Counter[Reason] = field(default_factory=Counter)
    several_rules: int = 0
    held_back: dict[str, str] = field(default_factory=dict)
    opted_out: dict[str, OptOut] = field(default_factory=dict)
    emptied: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    withheld: set[str] = field(default_factory=set)  # until a note about them can be read
    unseen_prefixes: list[str] = field(default_factory=list)
    outages: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    videos: set[str] = field(default_factory=set)

    @property
    def undated(self) -> int:
        """How many of the documents fall back on their modification time."""
        return sum(found.undated for found in self.found.values())

    def add(self, path: str, verdict: Document | Found | Exclusion) -> None:
        if isinstance(verdict, Exclusion):
            self.reasons[verdict.reason] += 1
            if verdict.held_back:
                self.held_back[path] = verdict.detail
            if verdict.opt_out:
                self.opted_out[path] = verdict.opt_out
            if verdict.emptied:
                self.emptied[path] = verdict.emptied
        else:
            self.found[path] = Found.of(verdict) if isinstance(verdict, Document) else verdict

    def add_outage(self, prefix: str, cause: str) -> None:
        self.unseen_prefixes.append(prefix)
        self.outages.append(cause)

    def proves_gone(self, path: str) -> bool:
        """What could not be read may still be there."""
        unseen = path in self.unreadable or path.startswith(tuple(self.unseen_prefixes))
        return path not in self.found and path not in self.withheld and not unseen
