"""Which note each file is, through renames, edits and both at once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Protocol

from importer.queue.records import Note
from importer.sources.inventory import Inventory
from importer.sources.youtube.ids import route_of
from importer.text.phrases import Phrase, phrases_of

LEAST_SHARE = 0.5  # of the shorter text
LEAST_PHRASES = 3
_MOST_HOLDERS = 5  # a phrase that more notes have points to none of them


class Texts(Protocol):
    def has_file(self, path: str) -> bool: ...

    def of_file(self, path: str) -> str: ...

    def of_note(self, note: Note) -> str:
        """Empty if the queue has none."""

    def of_all_notes(self) -> Iterable[str]: ...


def identify(
    notes: Sequence[Note], inventory: Inventory, texts: Texts, old_opt_outs: Collection[str] | None
) -> dict[str, Note]:
    """By path, the note that each found or opted-out file is. A new note is left out.

    `old_opt_outs` are the paths that opted out in the last scan, if that had the same rules.
    """
    hashes = {path: opt_out.content_hash for path, opt_out in inventory.opted_out.items()}
    hashes |= {path: found.content_hash for path, found in inventory.found.items()}
    residents: dict[str, list[Note]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: (note.head.is_live, note.head.id), reverse=True):
        residents[note.path].append(note)

    owners: dict[str, Note] = {}
    for path, content_hash in hashes.items():
        if unchanged := [note for note in residents.get(path, ()) if note.has_had(content_hash)]:
            owners[path] = unchanged[0]
    settled = set(owners.values())
    loose = [
        n for n in notes if n not in settled and (n.path in hashes or inventory.proves_gone(n.path))
    ]
    arrivals = {
        path: content_hash
        for path, content_hash in hashes.items()
        if path not in owners
        and (path in inventory.found or _has_just_opted_out(path, old_opt_outs))
    }

    likeness = _Likeness(texts, loose)

    def stays(note: Note) -> bool:
        is_open = note.path in hashes and note.path not in owners and note not in settled
        return is_open and likeness.is_alike(note, note.path)

    def may_opt_out(note: Note) -> bool:
        """A new rule must erase nothing: not what it excludes, nor what was deleted before."""
        is_excluded = note.path not in inventory.found and texts.has_file(note.path)
        return not is_excluded and (note.head.is_live or old_opt_outs is not None)

    for note, path in _possible_moves(loose, arrivals, likeness):
        is_free = note not in settled and path not in owners
        may_move = path in inventory.found or may_opt_out(note)
        if is_free and may_move and not any(map(stays, [note, *residents.get(path, ())])):
            owners[path] = note
            settled.add(note)

    for path in hashes.keys() - owners.keys():
        for note in residents.get(path, ()):
            is_plain = note.head.is_live or path not in inventory.found or route_of(path) != "notes"
            if note not in settled and (is_plain or not likeness.knows(note) or stays(note)):
                owners[path] = note
                break
    return owners


def _has_just_opted_out(path: str, old_opt_outs: Collection[str] | None) -> bool:
    return route_of(path) == "notes" and path not in (old_opt_outs or ())


def _possible_moves(
    notes: Sequence[Note], arrivals: Mapping[str, str], likeness: "_Likeness"
) -> Iterator[tuple[Note, str]]:
    """The likeliest first."""
    by_hash: dict[str, list[Note]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: not note.is_frozen):
        by_hash[note.head.seen_hash].append(note)
    for path, content_hash in arrivals.items():
        yield from ((note, path) for note in by_hash.get(content_hash, ()))

    edited = [p for p in arrivals if route_of(p) == "notes" and arrivals[p] not in by_hash]
    begun = [note for note in notes if note.is_frozen and route_of(note.path) == "notes"]
    yield from likeness.pairs(begun, edited)


class _Likeness:
    """Reads a text only when it has to, since most scans find no rename."""

    def __init__(self, texts: Texts, notes: Sequence[Note]) -> None:
        self._texts, self._notes = texts, notes
        self._note = cache(lambda note: phrases_of(texts.of_note(note)))
        self._file = cache(lambda path: phrases_of(texts.of_file(path)))
        self._boilerplate = cache(self._find_boilerplate)

    def knows(self, note: Note) -> bool:
        return bool(self._note(note))

    def is_alike(self, note: Note, path: str) -> bool:
        return self._share(note, path) >= LEAST_SHARE

    def pairs(self, notes: Sequence[Note], paths: Sequence[str]) -> list[tuple[Note, str]]:
        """The notes that are like a file at another path, the most alike first."""
        if not any(note.path != path for note in notes for path in paths):
            return []
        holders: dict[Phrase, list[Note]] = defaultdict(list)
        for note in notes:
            for phrase in self._note(note):
                holders[phrase].append(note)
        shares = {}
        for path in paths:
            own = (
                found for p in self._file(path) if len(found := holders.get(p, ())) <= _MOST_HOLDERS
            )
            for note, _ in Counter(note for found in own for note in found).most_common(
                _MOST_HOLDERS
            ):
                if note.path != path and (share := self._share(note, path)) >= LEAST_SHARE:
                    shares[note, path] = share
        return sorted(shares, key=shares.__getitem__, reverse=True)

    def _share(self, note: Note, path: str) -> float:
        old, new = self._note(note), self._file(path)
        if (share := _shared(old, new)) < LEAST_SHARE:
            return share
        own = old - self._boilerplate()
        return _shared(own, new - self._boilerplate()) if len(own) >= LEAST_PHRASES else share

    def _find_boilerplate(self) -> set[Phrase]:
        """What several notes say, as those from one template do, tells none of them apart."""
        wanted = set[Phrase]().union(*map(self._note, self._notes))
        holders = Counter[Phrase]()
        for text in self._texts.of_all_notes():
            holders.update(wanted & phrases_of(text))
        return {phrase for phrase, count in holders.items() if count > 1}


def _shared(one: set[Phrase], other: set[Phrase]) -> float:
    return len(one & other) / max(min(len(one), len(other)), 2 * LEAST_PHRASES)
