"""Gives notes that only the graph knows their records back, so that none is sent twice."""

import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from importer.client.replies import GraphDocument, GraphEpisode
from importer.queue.records import Change, Record
from importer.queue.store import Store
from shared import keys
from shared.sources import Source
from shared.wire import Address, Episode

_LABEL = re.compile(r"\d{1,6}((?:\.[12]){0,20})/([1-9]\d{0,5})")


def restore(
    store: Store,
    orphans: Iterable[GraphEpisode],
    documents: Mapping[Address, GraphDocument],
    now: float,
) -> int:
    """Returns how many notes with episodes it found.

    `documents` are those of the group. Follow this with a scan, which finds what has changed since.
    """
    joined = {uuid: at for at, document in documents.items() for uuid in document.episodes}
    by_key = {document.note: at for at, document in documents.items() if document.note}
    known = {record.address for record in store.records()}
    notes: dict[tuple[Address, str | None], list[GraphEpisode]] = defaultdict(list)
    notes |= {(at, d.note): [] for at, d in documents.items() if at not in known}
    for episode in sorted(orphans, key=lambda episode: episode.created_at or ""):
        if at := joined.get(episode.id) or by_key.get(episode.markers.get("note", "")):
            notes[at, documents[at].note].append(episode)
        elif at := _first_address(episode):
            notes[at, episode.markers.get("note")].append(episode)

    rebuilt = [
        (_record(at, key, own, documents.get(at), now), own) for (at, key), own in notes.items()
    ]
    _drop_clashes(store, [record for record, _ in rebuilt])
    for record, episodes in rebuilt:
        at_path = store.record_at(record.relative_path, record.source)
        # Without a key, it is of release 0.3 or before, and is known by its path.
        has_key = any("note" in episode.markers for episode in episodes)
        own = store.with_key(record.key) or (None if has_key else at_path)
        if not own:
            [own] = store.apply([Change("rebuilt", record, "from the graph")], now)
        if not own.synced_path:
            own = replace(own, synced_path=record.synced_path, synced_group=record.synced_group)
        store.set_episodes(own, [*store.episodes(own), *map(_proof, episodes)])
        store.save(replace(own, was_sent=own.was_sent or bool(episodes), synced=""))
    return sum(bool(episodes) for episodes in notes.values())


def make_a_whole(labels: Iterable[str]) -> bool:
    """Whether these labels cover one document exactly once, however it was cut and halved."""
    matches = [_LABEL.fullmatch(label) for label in labels]
    parsed = {match[0]: (match[1].count("."), int(match[2])) for match in matches if match}
    shares = [Fraction(1, total * 2**halvings) for halvings, total in parsed.values()]
    totals = {total for _, total in parsed.values()}
    return len(parsed) == len(matches) and len(totals) == 1 and sum(shares) == 1


def _drop_clashes(store: Store, rebuilt: Sequence[Record]) -> None:
    """A scan made these in ignorance of the graph, and they would hide a rename."""
    paths = {(record.source, record.relative_path) for record in rebuilt}
    hashes = {record.seen_hash for record in rebuilt}
    videos = {record.youtube_id for record in rebuilt} - {None}
    for record in store.records():
        clashes = (record.source, record.relative_path) in paths or record.seen_hash in hashes
        if (clashes or record.youtube_id in videos) and not (record.is_begun or record.synced_path):
            store.delete(record)


def _record(
    at: Address,
    key: str | None,
    episodes: Sequence[GraphEpisode],
    document: GraphDocument | None,
    now: float,
) -> Record:
    """The gateway says whether anything is left to read, when it is next told of the note."""
    newest = episodes[-1].markers if episodes else {}
    seen_hash = (document and document.content_hash) or newest.get("content_hash", "")
    content_hash = newest.get("content_hash", seen_hash)
    record = Record(
        key=key or secrets.token_hex(16),
        source=Source(at.source),
        relative_path=at.relative_path,
        content_hash=content_hash,
        seen_hash=seen_hash,
        size=0,
        queued_at=now,
        youtube_id=newest.get("youtube_id"),
        proof_hash=content_hash,
    )
    labels = (
        e.markers["part"] for e in episodes if e.markers["import_key"] == newest["import_key"]
    )
    if make_a_whole(labels):
        record = record.completed(now)
    if document is None or document.note != key:
        return record.deleted()
    return replace(record, synced_path=at.relative_path, synced_group=at.group_id)


def _proof(episode: GraphEpisode) -> Episode:
    import_key, label = episode.markers["import_key"], episode.markers["part"]
    group_id = episode.group_id or ""
    return Episode(import_key=import_key, label=label, group_id=group_id, uuid=episode.id)


def _first_address(episode: GraphEpisode) -> Address | None:
    """Up to release 0.3, only the import key tells the source."""
    markers = episode.markers
    number = int(text) if (text := markers.get("take", "")).isdecimal() else 1
    for source in Source:
        key = keys.import_key(source, markers["path"], markers["content_hash"])
        if markers.get("source") == source or keys.numbered(key, number) == markers["import_key"]:
            return Address(source=source, group_id=episode.group_id, relative_path=markers["path"])
    return None
