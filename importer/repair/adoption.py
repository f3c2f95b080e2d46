"""`adopt`: takes over what previous importers did, so that nothing is imported twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from importer.client.gateway import Gateway
from importer.client.replies import GraphEpisode
from importer.errors import ImporterError, Unreadable
from importer.queue.records import ADOPTED_MISSING, Change, Record, Step
from importer.queue.scanner import Scan, Scanner
from importer.queue.store import Store
from importer.repair.old_history import OldRow, legacy_hashes
from importer.repair.syncer import Syncer
from importer.sources.files import normalise
from importer.sources.inventory import Found
from shared import keys
from shared.sources import Source
from shared.wire import Episode

_MISSING = (
    "a previous importer called this done, but no episode matches; "
    "`adopt --requeue-missing` or `retry` imports it"
)


@dataclass(frozen=True)
class Match:
    """An old row, tied to a note of today and to the episodes that Neo4j holds of it."""

    row: OldRow
    path: str  # where the note is today, or last was
    content_hash: str  # in today's terms, if the text is unchanged
    youtube_id: str | None
    is_current: bool  # the note still has this text
    episodes: list[GraphEpisode]  # oldest first

    @property
    def note(self) -> tuple[Source, str]:
        return self.row.source, self.path

    @property
    def weight(self) -> tuple[bool, bool, str, bool]:
        """Of several rows for one note, the heaviest says most about it."""
        newest = max((episode.created_at or "" for episode in self.episodes), default="")
        return bool(self.episodes), self.is_current, newest, self.row.succeeded


def adopt(
    rows: Sequence[OldRow], syncer: Syncer, *, requeue_missing: bool, keep_newest: bool
) -> dict[str, Any]:
    """Gives the queue the state that the old history and Neo4j together support."""
    store, scanner, gateway = syncer.store, syncer.scanner, syncer.gateway
    scan = scanner.survey()
    if scan.outages:
        raise ImporterError(f"Nothing was adopted: cannot read {scan.outages[0]}")
    matches = list(map(Matcher(scanner, scan, gateway).match, rows))
    found = defaultdict[tuple[Source, str], set[str]](set)  # a note may have several rows
    for match in matches:
        found[match.note] |= {episode.id for episode in match.episodes}
    if keep_newest:
        matches = [replace(match, episodes=match.episodes[-1:]) for match in matches]
    heaviest = {m.note: m for m in sorted(matches, key=lambda m: m.weight)}

    # One transaction with the scan, or a timer could import what is about to be adopted.
    with store.transaction():
        scanner.commit(scan)
        events = Counter(_adopt_note(syncer, match, requeue_missing) for match in heaviest.values())
    adopted = {episode.uuid for own in store.proofs().values() for episode in own}
    newest = {episode.id for match in heaviest.values() for episode in match.episodes}
    older = sorted(set(chain(*found.values())) - adopted - newest) if keep_newest else []
    for uuid in older:
        gateway.remove_episode(uuid)

    not_found = (match for match in matches if match.row.succeeded and not match.episodes)
    missing = [match for match in not_found if not _is_imported_since(store, match)]
    several = {note for note, uuids in found.items() if len(uuids) > 1 and not keep_newest}
    ambiguous = [match for match in matches if match.episodes and match.note in several]
    foreign = (e for e in gateway.episodes() if "part" not in e.markers and e.id not in adopted)
    return {
        "rows": len(rows),
        "matched": sum(bool(match.episodes) for match in matches) - len(ambiguous),
        "missing": len(missing),
        "ambiguous": len(ambiguous),
        "revived": events["revived"],
        "requeued": events["requeued"],
        "removed": len(older),
        "missing_paths": sorted({match.path for match in missing}),
        "ambiguous_paths": sorted({match.path for match in ambiguous}),
        "not_adopted": dict(Counter(episode.group_id or "" for episode in foreign)),  # by group
    }


def _is_imported_since(store: Store, match: Match) -> bool:
    record = store.record_at(match.path, match.row.source)
    return bool(record and record.completed_at and record.last_attempt_at)


def _adopt_note(syncer: Syncer, match: Match, requeue_missing: bool) -> str | None:
    """Returns the event in its history, if there is one."""
    store, now, source = syncer.store, syncer.clock.now(), match.row.source
    record = store.record_at(match.path, source)
    if record and (record.was_sent or record.forgotten):
        return None
    if len(match.episodes) == 1:
        gone = syncer.scanner.new_record(source, Found(match.path, match.content_hash, 0))
        _adopt_episode(store, record or gone.deleted(), match, now)
        return "adopted"
    if change := record and _without_proof(record, match, requeue_missing):
        store.apply([change], now)
        return change.event
    return None


def _adopt_episode(store: Store, record: Record, match: Match, now: float) -> None:
    """A note edited since then ends up `done` and changed, and a vanished one `deleted`."""
    content_hash = match.content_hash or record.content_hash
    done = replace(
        record.completed(now),
        content_hash=content_hash,
        proof_hash=content_hash,
        was_sent=True,
        synced="",
        youtube_id=record.youtube_id or match.youtube_id,
    )
    [found] = match.episodes
    change = Change("adopted", done if record.is_live else done.deleted(), found.id)
    [saved] = store.apply([change], now)
    group_id = found.group_id or ""
    episode = Episode(import_key=saved.import_key, label="1/1", group_id=group_id, uuid=found.id)
    store.set_episodes(saved, [episode])


def _without_proof(record: Record, match: Match, requeue_missing: bool) -> Change | None:
    if record.error_class == ADOPTED_MISSING and record.is_live and requeue_missing:
        return Change("requeued", record.requeued())
    if not record.is_pending:
        return None
    if match.episodes:
        uuids = ", ".join(episode.id for episode in match.episodes[:10])
        message = f"{len(match.episodes)} episodes match: {uuids}"
        held = record.after(Step.FIND_SEVERAL, error_class="duplicate")
        return Change("adopted", replace(held, error_message=message), message)
    if match.row.succeeded and requeue_missing:
        return Change("requeued", record)
    if match.row.succeeded:
        held = record.after(Step.GIVE_UP, error_class=ADOPTED_MISSING)
        return Change("adopted", replace(held, error_message=_MISSING), _MISSING)
    # The old importers treated a 429 as permanent, so every old failure is tried again.
    return Change("revived", record, f"it was {match.row.status}") if match.row.failed else None


class Matcher:
    def __init__(self, scanner: Scanner, scan: Scan, gateway: Gateway) -> None:
        self._folders = {source: reader.folder for source, reader in scanner.readers.items()}
        self._found = {source: each.found for source, each in scan.inventories.items()}
        self._gateway = gateway

    def match(self, row: OldRow) -> Match:
        same_text = self._by_legacy_hash.get((row.source, row.content_hash), [])
        note = self._found[row.source].get(self._tidy_path(row)) or next(iter(same_text), None)
        # Else the row of a renamed video would share its episode, and `forget` would remove that.
        note = note or self._by_video.get(row.youtube_id)
        is_current = note in same_text
        video = row.youtube_id or (note.youtube_id if note else None)
        return Match(
            row=row,
            path=note.relative_path if note else self._tidy_path(row),
            content_hash=note.content_hash if note and is_current else row.content_hash,
            youtube_id=video,
            is_current=is_current,
            episodes=self._episodes(row, video),
        )

    def _tidy_path(self, row: OldRow) -> str:
        """Old paths may be NFD, absolute, or relative to the folder of video notes."""
        path = normalise(row.path).replace("\\", "/").removeprefix("./")
        folder = self._folders[row.source]
        if folder is None:
            return path
        inside = path.removeprefix(normalise(folder.root.as_posix()) + "/")
        if inside.startswith("/"):  # from where the folder used to be mounted
            inside = inside.partition(f"/{normalise(folder.root.name)}/")[2] or inside
        return folder.prefix + inside.removeprefix(folder.prefix)

    @cached_property
    def _by_video(self) -> dict[str | None, Found]:
        notes = self._found[Source.YOUTUBE].values()
        return {note.youtube_id: note for note in notes if note.youtube_id}

    @cached_property
    def _by_legacy_hash(self) -> dict[tuple[Source, str], list[Found]]:
        notes = defaultdict(list)
        for source, found in self._found.items():
            for note in found.values():
                for old_hash in {note.content_hash, *self._hashes(source, note.relative_path)}:
                    notes[source, old_hash].append(note)
        return notes

    def _hashes(self, source: Source, path: str) -> Iterator[str]:
        folder = self._folders[source]
        with suppress(Unreadable, OSError):
            if folder and (file := folder.locate(path)):
                yield from legacy_hashes(file.read_bytes())

    def _episodes(self, row: OldRow, video: str | None) -> list[GraphEpisode]:
        """In any group, since the previous importer chose its own."""
        episodes: list[GraphEpisode] = []
        for path in dict.fromkeys((row.path, self._tidy_path(row))) if row.content_hash else ():
            import_key = keys.import_key(row.source, path, row.content_hash)
            episodes += self._gateway.find_episodes(import_key=import_key)
            episodes += self._gateway.find_episodes(
                relative_path=path, content_hash=row.content_hash
            )
        if video and not _foreign(episodes):
            episodes = self._gateway.find_episodes(youtube_id=video)
        return _foreign(episodes)


def _foreign(episodes: list[GraphEpisode]) -> list[GraphEpisode]:
    """Those that another importer has made, oldest first."""
    once = {episode.id: episode for episode in episodes if "part" not in episode.markers}
    return sorted(once.values(), key=lambda episode: episode.created_at or "")
