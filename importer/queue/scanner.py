"""Keeps the queue in step with its sources."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from importer.clock import Clock
from importer.config import Config
from importer.documents.document import Document
from importer.documents.parts import Part
from importer.documents.plan import plan_parts
from importer.documents.revision import revise
from importer.errors import Unreadable
from importer.queue.changes import Rules, follow
from importer.queue.identity import identify
from importer.queue.order import gathered, priority_warnings
from importer.queue.records import Change, Note, Record, notes_of
from importer.queue.store import Store
from importer.sources import files
from importer.sources.inventory import Inventory, Sighting
from importer.sources.scope import REASONS, Exclusion
from importer.sources.vault import Vault
from importer.sources.youtube.ids import route_of
from importer.sources.youtube.library import KnownVideo, VideoLibrary
from importer.text.keys import Source


@dataclass(frozen=True)
class Scan:
    vault: Inventory
    youtube: Inventory
    changes: list[Change]

    @property
    def outages(self) -> list[str]:
        return self.vault.outages + self.youtube.outages

    def counts(self) -> dict[str, Any]:
        return _counts([self.vault, self.youtube])

    def notices(self) -> list[str]:
        """What a person would want to hear of, one line each."""
        lines = [f"cannot read {outage}; nothing is deleted" for outage in self.outages]
        for inventory in (self.vault, self.youtube):
            lines += [f"unreadable: {path} ({why})" for path, why in inventory.unreadable.items()]
            lines += [f"held back: {path} ({why})" for path, why in inventory.held_back.items()]
            lines += inventory.warnings
        return lines

    def summary(self) -> dict[str, Any]:
        both = (self.vault, self.youtube)
        events = Counter(change.event for change in self.changes if change.event != "moved")
        return self.counts() | {
            "sources": {inventory.source: _counts([inventory]) for inventory in both},
            "changes": dict(events),
            "unreadable": self.vault.unreadable | self.youtube.unreadable,
            "held_back": self.vault.held_back | self.youtube.held_back,
            "outages": self.outages,
            "warnings": self.vault.warnings + self.youtube.warnings,
        }


class Scanner:
    def __init__(self, config: Config, store: Store, clock: Clock) -> None:
        self.vault = Vault(config)
        self.videos = VideoLibrary(
            config, lambda: [_known_video(r) for r in store.records("youtube")]
        )
        self.is_outdated = False  # a file differed from the last scan, so others may too
        self._config = config
        self._store = store
        self._clock = clock

    def survey(self) -> Scan:
        """Read every source, and work out the changes without making them."""
        notes, videos = self._store.records("obsidian"), self._store.records("youtube")
        vault, youtube = self.vault.scan(), self.videos.scan()
        found = [(each.source, path) for each in (vault, youtube) for path in each.found]
        vault.warnings += priority_warnings(self._config.priorities, found)
        return Scan(vault, youtube, self._follow(notes, vault) + self._follow(videos, youtube))

    def commit(self, scan: Scan) -> None:
        now = self._clock.now()
        with self._store.transaction():
            self._store.apply(scan.changes, now)
            self._store.remember("last_scan", scan.summary() | {"at": now})
            self._store.remember("opt_out_rules", self._opt_out_rules)
            if not scan.outages:
                self._store.remember(
                    "opt_outs", sorted(scan.vault.opted_out | scan.youtube.opted_out)
                )
            self._store.remember("videos", sorted(scan.youtube.videos))
        self.is_outdated = False

    def scan(self) -> Scan:
        scan = self.survey()
        self.commit(scan)
        return scan

    def look(self, source: Source, path: str) -> Sighting:
        return (self.vault if source == "obsidian" else self.videos).look(path)

    def refresh(self, source: Source, path: str) -> tuple[Record, Document] | None:
        """Judge one path afresh, just before its text leaves. None: it must not leave."""
        sighting = self.look(source, path)
        inventory = Inventory(source)
        if sighting:
            inventory.add(path, sighting)
        changes = self._follow(self._store.records_at(path, source), inventory)
        if changes:
            if isinstance(sighting, Exclusion):
                changes = [Change(c.event, c.record, sighting.detail) for c in changes]
            self._store.apply(changes, self._clock.now())
            self.is_outdated = True
        if not isinstance(sighting, Document):
            return None
        note = self._store.note_at(path, source)
        return (note.head, sighting) if note and note.head.is_live else None

    def parts_for(self, document: Document) -> list[Part]:
        """The parts that a document is sent as."""
        note = self._store.note_at(document.relative_path, document.source)
        for version in note.versions if note else ():
            if version.frozen and version.content_hash == document.content_hash:
                return revise(self._store.parts(version), document, self._config.episode_chars)
        return self.plan(document, note)

    def plan(self, document: Document, note: Note | None) -> list[Part]:
        """Its parts, given those of the note's earlier versions."""
        return plan_parts(
            document,
            self._config.group_id,
            self._config.episode_chars,
            self._store.parts_of(note) if note else (),
            succeeds=self._store.latest_parts(note) if note else (),
            refresh=note.head.refresh if note else None,
            is_taken=self._store.has_part,
        )

    def _follow(self, records: Sequence[Record], inventory: Inventory) -> list[Change]:
        config, recall, now = self._config, self._store.recall, self._clock.now()
        same_rules = recall("opt_out_rules") == self._opt_out_rules
        opt_outs = recall("opt_outs") if same_rules and inventory.opted_out else None
        notes, texts = notes_of(records), _Texts(self, self._store, inventory.source)
        owners = identify(notes, inventory, texts, None if opt_outs is None else set(opt_outs))
        rules = Rules(config.on_change, config.on_opt_out == "forget", same_rules)
        sent_at = recall("edits_sent_at")
        return [
            replace(change, record=gathered(change.record, sent_at, now))
            if change.event in ("queued", "edited")
            else change
            for change in follow(notes, owners, inventory, rules, now)
        ]

    @property
    def _opt_out_rules(self) -> str:
        config = self._config
        return repr((config.exclude_tags, config.extensions, str(config.youtube.notes)))


@dataclass(frozen=True)
class _Texts:
    scanner: Scanner
    store: Store
    source: Source

    def has_file(self, path: str) -> bool:
        return self._locate(path) is not None

    def of_file(self, path: str) -> str:
        """One that opts out is read too, only to be compared."""
        with suppress(Unreadable):
            if isinstance(document := self.scanner.look(self.source, path), Document):
                return document.prose
            if file := self._locate(path):
                return files.read_text(file)[0]
        return ""

    def _locate(self, path: str) -> Path | None:
        folder = self.scanner.vault if self.source == "obsidian" else self.scanner.videos.notes
        with suppress(Unreadable):
            return folder.locate(path) if folder else None
        return None

    def of_note(self, note: Note) -> str:
        return self.store.text_of(note)

    def of_all_notes(self) -> list[str]:
        return self.store.texts_of_notes()


def _known_video(record: Record) -> KnownVideo:
    return KnownVideo(
        route=route_of(record.relative_path),
        youtube_id=record.youtube_id,
        seen_hash=record.seen_hash,
        size=record.size,
        is_live=record.is_live,
        is_begun=record.is_begun,
        is_completed=record.completed_at is not None,
        forgotten=record.forgotten,
        relative_path=record.relative_path,
    )


def _counts(inventories: Iterable[Inventory]) -> dict[str, Any]:
    reasons = Counter[str](dict.fromkeys(REASONS, 0))
    allowed = read_errors = several_rules = undated = 0
    for inventory in inventories:
        reasons.update(inventory.reasons.elements())
        allowed += len(inventory.found)
        read_errors += len(inventory.unreadable)
        several_rules += inventory.several_rules
        undated += inventory.undated
    return {
        "scanned": allowed + reasons.total() + read_errors,
        "allowed": allowed,
        "excluded": reasons.total(),
        "reasons": dict(reasons),
        "read_errors": read_errors,
        "several_rules": several_rules,
        "dated_by_mtime": undated,
    }
