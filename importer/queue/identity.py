"""Which note each file is, through renames, edits and both at once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from importer.errors import Unreadable
from importer.queue.records import Record
from importer.queue.store import Store
from importer.sources import files
from importer.sources.document import Document
from importer.sources.folder import Reader
from importer.sources.inventory import Inventory
from importer.sources.youtube.ids import route_of
from importer.text.phrases import phrases_of

LEAST_SHARE = 0.5  # of the shorter text
LEAST_PHRASES = 3
_MOST_HOLDERS = 5  # a phrase that more notes have points to none of them


def identify(
    notes: Sequence[Record],
    inventory: Inventory,
    reader: Reader,
    store: Store,
    old_opt_outs: Collection[str] | None,
) -> dict[str, Record]:
    """By path, the note that each found or opted-out file is. A new note is left out.

    `old_opt_outs` are the paths that opted out in the last scan, if that had the same rules.
    """
    hashes = {path: opt_out.content_hash for path, opt_out in inventory.opted_out.items()}
    hashes |= {path: found.content_hash for path, found in inventory.found.items()}
    residents: dict[str, list[Record]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: (note.is_live, note.id), reverse=True):
        residents[note.relative_path].append(note)

    owners: dict[str, Record] = {}
    for path, content_hash in hashes.items():
        if unchanged := [
            note
            for note in residents.get(path, ())
            if content_hash in (note.content_hash, note.seen_hash)
        ]:
            owners[path] = unchanged[0]
    settled = set(owners.values())
    loose = [
        n
        for n in notes
        if n not in settled
        and (n.relative_path in hashes or inventory.proves_gone(n.relative_path))
    ]
    # A sync tool may make the copy that opts out one scan before it removes the note.
    vanished = {n.seen_hash for n in loose if n.is_live and n.relative_path not in hashes}
    if old_opt_outs:
        old_opt_outs = {path for path in old_opt_outs if hashes.get(path) not in vanished}
    arrivals = {
        path: content_hash
        for path, content_hash in hashes.items()
        if path not in owners
        and (path in inventory.found or _has_just_opted_out(path, old_opt_outs))
    }

    likeness = _Likeness(reader, store, loose)

    def stays(note: Record) -> bool:
        path = note.relative_path
        is_open = path in hashes and path not in owners and note not in settled
        return is_open and likeness.is_alike(note, path)

    def may_opt_out(note: Record) -> bool:
        """A new rule must erase nothing: not what it excludes, nor what was deleted before."""
        path = note.relative_path
        is_excluded = path not in inventory.found and _locate(reader, path)
        return not is_excluded and (note.is_live or old_opt_outs is not None)

    for note, path in _possible_moves(loose, arrivals, likeness):
        is_free = note not in settled and path not in owners
        may_move = path in inventory.found or may_opt_out(note)
        if is_free and may_move and not any(map(stays, [note, *residents.get(path, ())])):
            owners[path] = note
            settled.add(note)

    for path in hashes.keys() - owners.keys():
        for note in residents.get(path, ()):
            is_plain = note.is_live or path not in inventory.found or route_of(path) != "notes"
            if note not in settled and (is_plain or not likeness.knows(note) or stays(note)):
                owners[path] = note
                break
    return owners


def _has_just_opted_out(path: str, old_opt_outs: Collection[str] | None) -> bool:
    return route_of(path) == "notes" and path not in (old_opt_outs or ())


def _possible_moves(
    notes: Sequence[Record], arrivals: Mapping[str, str], likeness: "_Likeness"
) -> Iterator[tuple[Record, str]]:
    """The likeliest first."""
    by_hash: dict[str, list[Record]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: not note.was_sent):
        by_hash[note.seen_hash].append(note)
    for path, content_hash in arrivals.items():
        yield from ((note, path) for note in by_hash.get(content_hash, ()))

    edited = [p for p in arrivals if route_of(p) == "notes" and arrivals[p] not in by_hash]
    yield from likeness.pairs([n for n in notes if route_of(n.relative_path) == "notes"], edited)


class _Likeness:
    """Reads a text only when it has to, since most scans find no rename."""

    def __init__(self, reader: Reader, store: Store, notes: Sequence[Record]) -> None:
        self._store, self._notes = store, notes
        self._note = cache(store.phrases)
        self._file = cache(lambda path: phrases_of(_text_of(reader, path)))
        self._boilerplate = cache(self._find_boilerplate)

    def knows(self, note: Record) -> bool:
        return bool(self._note(note))

    def is_alike(self, note: Record, path: str) -> bool:
        return self._share(note, path) >= LEAST_SHARE

    def pairs(self, notes: Sequence[Record], paths: Sequence[str]) -> list[tuple[Record, str]]:
        """The notes that are like a file at another path, the most alike first."""
        if not any(note.relative_path != path for note in notes for path in paths):
            return []
        holders: dict[int, list[Record]] = defaultdict(list)
        for note in notes:
            for phrase in self._note(note):
                holders[phrase].append(note)
        shares = {}
        for path in paths:
            each = (holders.get(phrase, ()) for phrase in self._file(path))
            votes = Counter(note for some in each if len(some) <= _MOST_HOLDERS for note in some)
            for note, _ in votes.most_common(_MOST_HOLDERS):
                if note.relative_path != path and (share := self._share(note, path)) >= LEAST_SHARE:
                    shares[note, path] = share
        return sorted(shares, key=shares.__getitem__, reverse=True)

    def _share(self, note: Record, path: str) -> float:
        old, new = self._note(note), self._file(path)
        if (share := _shared(old, new)) < LEAST_SHARE:
            return share
        own = old - self._boilerplate()
        return _shared(own, new - self._boilerplate()) if len(own) >= LEAST_PHRASES else share

    def _find_boilerplate(self) -> set[int]:
        """What several notes say, as those from one template do, tells none of them apart."""
        wanted = set[int]().union(*map(self._note, self._notes))
        holders = Counter[int]()
        for phrases in self._store.all_phrases():
            holders.update(wanted & phrases)
        return {phrase for phrase, count in holders.items() if count > 1}


def _shared(one: set[int], other: set[int]) -> float:
    return len(one & other) / max(min(len(one), len(other)), 2 * LEAST_PHRASES)


def _text_of(reader: Reader, path: str) -> str:
    """One that opts out is read too, only to be compared."""
    with suppress(Unreadable):
        if isinstance(document := reader.look(path), Document):
            return document.prose
        if file := _locate(reader, path):
            return files.read_text(file)[0]
    return ""


def _locate(reader: Reader, path: str) -> Path | None:
    with suppress(Unreadable):
        return reader.folder.locate(path) if reader.folder else None
    return None
