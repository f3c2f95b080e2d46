"""Gives episodes that the queue does not know their records back, so that none is sent twice."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from importer.client import inventory
from importer.client.gateway import Gateway
from importer.client.inventory import GraphDocument, GraphEpisode
from importer.client.replies import Episode
from importer.documents.document import Document
from importer.documents.parts import Part, make_a_whole
from importer.errors import Unreadable
from importer.queue.records import NO_HASH, UNSAVED, Change, Record, State
from importer.queue.scanner import Scanner
from importer.queue.store import DocumentKey, Store
from importer.repair.comparison import GraphSide
from importer.text import keys

_BYLINE = re.compile(r"\A(?:(?:Author|Speaker): .*\n)+\n")


@dataclass(frozen=True)
class OrphanedVersion:
    content_hash: str
    youtube_id: str | None
    parts: list[Part]

    @property
    def is_whole(self) -> bool:
        return make_a_whole(part.label for part in self.parts)


@dataclass(frozen=True)
class OrphanedNote:
    key: DocumentKey
    document: GraphDocument | None  # none once the note was deleted or had opted out
    versions: list[OrphanedVersion]  # oldest first


def read_notes(
    gateway: Gateway, scanner: Scanner, graph: GraphSide, orphans: Iterable[GraphEpisode]
) -> list[OrphanedNote]:
    """An episode belongs to the document that is joined to it, else to the path in its markers."""
    joined = {uuid: key for key, document in graph.documents.items() for uuid in document.episodes}
    notes: dict[DocumentKey, dict[str, list[GraphEpisode]]] = defaultdict(lambda: defaultdict(list))
    for episode in sorted(orphans, key=lambda episode: episode.created_at or ""):
        if key := joined.get(episode.id) or _first_address(episode):
            notes[key][episode.markers["import_key"]].append(episode)
    return [
        OrphanedNote(
            key,
            graph.documents.get(key),
            [_version(gateway, found, _prose(scanner, key)) for found in versions.values()],
        )
        for key, versions in notes.items()
    ]


def restore(store: Store, notes: Sequence[OrphanedNote], now: float) -> None:
    """Follow this with a scan, which finds what was edited, renamed or removed since."""
    paths = {(note.key.source, note.key.relative_path) for note in notes}
    hashes = {version.content_hash for note in notes for version in note.versions}
    videos = {version.youtube_id for note in notes for version in note.versions} - {None}
    for record in store.records():
        # A scan made these in ignorance of the graph, and they would hide a rename.
        clashes = (record.source, record.relative_path) in paths or record.seen_hash in hashes
        if (clashes or record.youtube_id in videos) and not record.is_begun:
            store.delete(record)
    for note in notes:
        known = store.note_at(note.key.relative_path, note.key.source)
        note_id = known.head.note if known else UNSAVED
        for record, parts in _records(note, now, has_a_record=bool(known)):
            rebuilt = Change("rebuilt", replace(record, note=note_id), "from the graph")
            [saved] = store.apply([rebuilt], now)
            note_id = store.set_parts(saved, parts).note


def _records(
    note: OrphanedNote, now: float, has_a_record: bool
) -> Iterator[tuple[Record, list[Part]]]:
    """The newest version is done if it is whole. The others only keep parts from being sent."""
    for version in note.versions:
        stands = version.is_whole and not has_a_record
        record = Record(
            source=note.key.source,
            relative_path=note.key.relative_path,
            content_hash=version.content_hash if stands else NO_HASH,
            seen_hash=(note.document and note.document.content_hash) or version.content_hash,
            size=sum(len(part.text) for part in version.parts),
            queued_at=now,
            youtube_id=version.youtube_id,
        )
        record = record.completed(now) if stands else record
        if not stands or version is not note.versions[-1]:
            record = record.retired(State.SUPERSEDED)
        elif note.document is None:
            record = record.retired(State.DELETED)
        yield record, version.parts


def _first_address(episode: GraphEpisode) -> DocumentKey | None:
    path, content_hash = episode.markers["path"], episode.markers["content_hash"]
    take = int(text) if (text := episode.markers.get("take", "")).isdecimal() else 1
    for source in keys.SOURCES:
        if (
            keys.of_take(keys.import_key(source, path, content_hash), take)
            == episode.markers["import_key"]
        ):
            return DocumentKey(source, episode.group_id or "", path)
    return None


def _prose(scanner: Scanner, key: DocumentKey) -> str:
    with suppress(Unreadable):
        if isinstance(document := scanner.look(key.source, key.relative_path), Document):
            return document.prose
    return ""


def _version(gateway: Gateway, episodes: Sequence[GraphEpisode], prose: str) -> OrphanedVersion:
    markers, group_id = episodes[0].markers, episodes[0].group_id or ""
    texts = {text.uuid: text for text in inventory.texts(gateway, markers["import_key"], group_id)}
    parts = [
        _part(episode, texts[episode.id], prose) for episode in episodes if episode.id in texts
    ]
    parts.sort(key=lambda part: [n.zfill(6) for n in part.label.partition("/")[0].split(".")])
    return OrphanedVersion(markers["content_hash"], markers.get("youtube_id"), parts)


def _part(episode: GraphEpisode, stored: Episode, prose: str) -> Part:
    """The reverse of `Part.body`."""
    label = episode.markers["part"]
    title, content = stored.name.removesuffix(f" ({label})"), stored.content or ""
    text = content.removeprefix(f"# {title}\n\n")
    if byline := "" if text in prose else "".join(_BYLINE.findall(text)[:1]):
        text = text.removeprefix(byline)
    return Part(
        label=label,
        import_key=episode.markers["import_key"],
        group_id=episode.group_id or "",
        title=title,
        text=content if content in prose else text,
        byline=byline.strip(),
        dormant=None,
        reference_time=stored.reference_time or "",
        origin=stored.source_description.partition(f"part={label} ")[2],
    ).landed_as(episode.id)
