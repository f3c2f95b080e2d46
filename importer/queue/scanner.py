"""Keeps the queue in step with its sources."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, product
from typing import Any

from importer.clock import Clock
from importer.config import Config, keeps_local
from importer.queue.changes import follow
from importer.queue.identity import identify
from importer.queue.order import edits_due_at, pattern_warnings
from importer.queue.records import Change, Record, State
from importer.queue.store import Store
from importer.sources.document import Document
from importer.sources.folder import Reader
from importer.sources.inventory import Found, Inventory, Memory, Sighting, finding_of
from importer.sources.scope import REASONS, Exclusion, reason_of
from importer.sources.vault import Vault
from importer.sources.youtube.library import BegunVideo, VideoLibrary
from shared import keys
from shared.sources import Source


@dataclass(frozen=True)
class Scan:
    inventories: dict[Source, Inventory]
    changes: list[Change]

    @property
    def outages(self) -> list[str]:
        return [outage for each in self.inventories.values() for outage in each.outages]

    def applied_to(self, records: Iterable[Record]) -> list[Record]:
        """The queue's notes as they are once the changes are made."""
        versions = [*records, *(change.record for change in self.changes)]
        return list({r.key: r for r in versions if r.state is not State.SUPERSEDED}.values())

    def notices(self) -> list[str]:
        """What a person would want to hear of, one line each."""
        lines = [f"cannot read {outage}; nothing is deleted" for outage in self.outages]
        for inventory in self.inventories.values():
            lines += [f"unreadable: {path} ({why})" for path, why in inventory.unreadable.items()]
            lines += [f"held back: {path} ({why})" for path, why in inventory.held_back.items()]
            lines += inventory.warnings
        return lines

    def summary(self) -> dict[str, Any]:
        sources = self.inventories.values()
        events = Counter(change.event for change in self.changes)
        return _counts(sources) | {
            "sources": {inventory.source: _counts([inventory]) for inventory in sources},
            "changes": dict(events),
            "unreadable": {path: why for each in sources for path, why in each.unreadable.items()},
            "held_back": {path: why for each in sources for path, why in each.held_back.items()},
            "unread_formats": dict(sum((each.unread_formats for each in sources), Counter[str]())),
            "outages": self.outages,
            "warnings": [warning for each in sources for warning in each.warnings],
        }


class Scanner:
    def __init__(self, config: Config, store: Store, clock: Clock) -> None:
        def memory(source: Source) -> Memory:
            return Memory(config, partial(store.files, source), clock.now)

        begun = partial(_begun_videos, store)
        self.readers: dict[Source, Reader] = {
            Source.OBSIDIAN: Vault(config, memory(Source.OBSIDIAN)),
            Source.YOUTUBE: VideoLibrary(config, begun, memory(Source.YOUTUBE)),
        }
        self.is_outdated = False  # a file differed from the last scan, so others may too
        self.config = config
        self.store = store
        self._clock = clock

    def survey(self) -> Scan:
        """Read every source, and work out the changes without making them."""
        inventories, changes = {}, []
        for source, reader in self.readers.items():
            records = self.store.records(source)
            inventories[source] = reader.scan()
            changes += self._follow(records, inventories[source])
        found = [(source, path) for source, each in inventories.items() for path in each.found]
        for source, inventory in inventories.items():
            if cause := self._renamed_local_folder(inventory, changes, found):
                inventories[source] = Inventory(source, unseen_prefixes=[""], outages=[cause])
                changes = [change for change in changes if change.record.source is not source]
        inventories[Source.OBSIDIAN].warnings += pattern_warnings(self.config, found)
        return Scan(inventories, changes)

    def commit(self, scan: Scan) -> None:
        now = self._clock.now()
        with self.store.transaction():
            self.store.apply(scan.changes, now)
            self.store.remember("last_scan", scan.summary() | {"at": now})
            self.store.remember("opt_out_rules", self._opt_out_rules)
            if not scan.outages:
                paths = {path for each in scan.inventories.values() for path in each.opted_out}
                self.store.remember("opt_outs", sorted(paths))
            self.store.remember("videos", sorted(scan.inventories[Source.YOUTUBE].videos))
            for source, inventory in scan.inventories.items():
                memory = self.readers[source].memory
                self.store.update_files(source, *memory.changes(inventory.proves_gone))
        self.is_outdated = False

    def scan(self) -> Scan:
        scan = self.survey()
        self.commit(scan)
        return scan

    def look(self, source: Source, path: str) -> Sighting:
        return self.readers[source].look(path)

    def refresh(self, record: Record) -> tuple[Record, Document] | None:
        """Judge one note afresh, just before its text leaves. None: it must not leave."""
        source, path = record.source, record.relative_path
        sighting = self.look(source, path)
        inventory = Inventory(source)
        if sighting:
            inventory.add(path, finding_of(sighting))
        changes = self._follow(self.store.records_at(path, source), inventory)
        if changes:
            if isinstance(sighting, Exclusion):
                changes = [Change(c.event, c.record, sighting.detail) for c in changes]
            self.store.apply(changes, self._clock.now())
            self.readers[source].memory.distrust(path)
            self.is_outdated = True
        current = self.store.record(record.id)
        if not (current and current.is_live and current.relative_path == path):
            return None
        return (current, sighting) if isinstance(sighting, Document) else None

    def new_record(self, source: Source, found: Found) -> Record:
        """Its key follows from the file, so that `preview` can show it before the first scan."""
        import_key = keys.import_key(source, found.relative_path, found.content_hash)
        first = keys.sha256(f"{self.config.group_id}|{import_key}")
        candidates = (keys.numbered(first, number)[:32] for number in count(1))
        return Record(
            key=next(key for key in candidates if not self.store.with_key(key)),
            source=source,
            relative_path=found.relative_path,
            content_hash=found.content_hash,
            seen_hash=found.content_hash,
            size=found.size,
            youtube_id=found.youtube_id,
            queued_at=self._clock.now(),
        )

    def _renamed_local_folder(
        self, inventory: Inventory, changes: Iterable[Change], found: Sequence[tuple[Source, str]]
    ) -> str | None:
        """Tidying must not send local notes, so their source waits until the rule has followed."""
        source, folder = inventory.source, self.readers[inventory.source].folder
        idle = [p for p in self.config.local_only if not any(keeps_local(p, *n) for n in found)]
        moved = (c.record for c in changes if c.event == "renamed" and c.record.local)
        for record, pattern in product(moved, idle):
            old = (self.store.record(record.id) or record).relative_path
            new = inventory.found.get(record.relative_path)
            if not (folder and new and not new.local and keeps_local(pattern, source, old)):
                continue
            if not (folder.root / old.removeprefix(folder.prefix)).parent.is_dir():
                return (
                    f"{folder.root} while {pattern!r} in local_only matches nothing, and its "
                    f"notes, such as {new.relative_path}, would be sent. Correct or remove it"
                )
        return None

    def _follow(self, records: Sequence[Record], inventory: Inventory) -> list[Change]:
        config, recall, now = self.config, self.store.recall, self._clock.now()
        same_rules = recall("opt_out_rules") == self._opt_out_rules
        opt_outs = recall("opt_outs") if same_rules and inventory.opted_out else None
        notes = [record for record in records if record.state is not State.SUPERSEDED]
        old_opt_outs = None if opt_outs is None else set(opt_outs)
        reader = self.readers[inventory.source]
        owners = identify(notes, inventory, reader, self.store, old_opt_outs)
        due = edits_due_at(recall("edits_sent_at"), recall("limits"), now)
        new_record = partial(self.new_record, inventory.source)
        return [
            replace(change, record=replace(change.record, queued_at=now, next_attempt_at=due))
            if change.event == "edited" and change.record.is_edit
            else change
            for change in follow(notes, owners, inventory, config, same_rules, new_record)
        ]

    @property
    def _opt_out_rules(self) -> str:
        config = self.config
        return repr((config.exclude_tags, config.extensions, str(config.youtube.notes)))


def _begun_videos(store: Store) -> list[BegunVideo]:
    return [
        BegunVideo(
            r.relative_path, r.youtube_id, r.seen_hash, r.is_live, r.completed_at, r.forgotten
        )
        for r in store.records(Source.YOUTUBE)
        if r.is_begun
    ]


def _counts(sources: Collection[Inventory]) -> dict[str, Any]:
    """A local note is not allowed to leave, so it is among the excluded too."""
    local = [why for each in sources for why in each.local.values()]
    reasons = Counter[str](dict.fromkeys(REASONS, 0))
    reasons.update(reason for each in sources for reason in each.reasons.elements())
    reasons.update(map(reason_of, local))
    allowed = sum(len(each.found) for each in sources) - len(local)
    read_errors = sum(len(each.unreadable) for each in sources)
    return {
        "scanned": allowed + reasons.total() + read_errors,
        "allowed": allowed,
        "excluded": reasons.total(),
        "reasons": dict(reasons),
        "local": len(local),
        "local_rules": dict(Counter(why.rule for why in local)),
        "read_errors": read_errors,
        "several_rules": sum(each.several_rules for each in sources),
        "dated_by_mtime": sum(each.undated for each in sources),
    }
