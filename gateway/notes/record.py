"""What has been read of a note, and what is still to be: hashes, and none of its text."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate, count, groupby
from typing import Self

from gateway.graph.notes import NoteEpisode
from gateway.knowledge.likeness import words_of
from gateway.knowledge.partition import grouped
from gateway.knowledge.statements import Statement
from gateway.notes.text import Place, Text, hashed
from shared import keys
from shared.parts import LONGEST_BLOCK, pack
from shared.wire import Note

MIN_HALVABLE_CHARS = 600


@dataclass(frozen=True)
class ReadSection:
    """As much of one section as an episode holds."""

    blocks: tuple[str, ...]
    sentences: frozenset[str]
    words: frozenset[str]
    """Their hashes, by which a later version is seen to have lost one."""
    must_read_again: bool = False


@dataclass(frozen=True)
class Part:
    """One episode of a note. It is written down before it is sent."""

    import_key: str
    label: str  # "2/3", and "2.1/3" for its first half
    group_id: str
    sections: dict[str, ReadSection]
    uuid: str | None = None
    was_sent: bool = False
    cut_offs: int = 0
    degraded: bool = False
    has_quotes: bool = False
    is_foreign: bool = False
    """Another importer has written it."""
    is_history: bool = False
    """It is of an earlier version, and is kept on purpose."""

    @property
    def identity(self) -> tuple[str, str]:
        return self.import_key, self.label

    @property
    def lacks_quotes(self) -> bool:
        """Then each of its facts may rest on any of its blocks, and on nothing else."""
        return bool(self.uuid) and not self.has_quotes

    def places(self, text: Text) -> list[Place]:
        """Where those of its blocks are that the note still has."""
        if self.lacks_quotes:
            own = {block for read in self.sections.values() for block in read.blocks}
            return [place for place in text.blocks if place.block in own]
        places = (Place(key, block) for key, read in self.sections.items() for block in read.blocks)
        return [place for place in places if place in text.blocks]

    def has_lost_a_block(self, text: Text) -> bool:
        return not all(text.block_keys.issuperset(read.blocks) for read in self.sections.values())

    def standing(self, text: Text) -> set[str]:
        """Its sections that are unchanged, and need not be read again."""
        fresh = {key for key, read in self.sections.items() if not read.must_read_again}
        if not self.lacks_quotes:
            return fresh & text.sections
        is_whole = len(fresh) == len(self.sections) and not self.has_lost_a_block(text)
        return fresh if is_whole else set()

    def covered(self, text: Text) -> list[Place]:
        """The blocks that need not be read."""
        standing = self.standing(text)
        places = self.places(text) if standing else []
        return [place for place in places if self.lacks_quotes or place.section in standing]

    def size(self, text: Text) -> int:
        return len(text.head) + sum(len(text.blocks[place].markdown) for place in self.places(text))

    def is_intact(self, text: Text) -> bool:
        return len(self.standing(text)) == len(self.sections) > 0

    def to_read_again(self, sections: Collection[str] | None = None) -> Self:
        """By default, all of it."""
        chosen = self.sections.keys() if sections is None else self.sections.keys() & sections
        again = {key: replace(self.sections[key], must_read_again=True) for key in chosen}
        return replace(self, sections=self.sections | again)


@dataclass(frozen=True)
class Record:
    content_hash: str
    title: str | None
    """Its hash."""
    date: datetime | None
    longest_block: int = LONGEST_BLOCK
    """It stays while the text does, or a new `episode_chars` would make every block a new one."""
    parts: tuple[Part, ...] = ()
    import_keys: frozenset[str] = frozenset()
    """All under which an answer about it may be stored."""
    refresh: str | None = None
    is_gone: bool = False
    unjudged_since: datetime | None = None
    """When it was deleted. What has arrived since was not compared with it."""

    @property
    def landed(self) -> dict[str, Part]:
        """By the uuids of their episodes."""
        return {part.uuid: part for part in self.parts if part.uuid}

    @property
    def pending(self) -> list[Part]:
        return [part for part in self.parts if not part.uuid]

    @property
    def sent(self) -> list[Part]:
        return [part for part in self.parts if part.uuid or part.was_sent]

    def with_parts(self, parts: Iterable[Part]) -> Self:
        return replace(self, parts=tuple(parts))


@dataclass(frozen=True)
class Stored:
    """All that the graph has of a note."""

    record: Record
    episodes: Mapping[str, NoteEpisode]
    written: Sequence[Statement]
    statements: Sequence[Statement]
    """The `written` ones, where those of an earlier release have been given their sentences."""
    same: Mapping[str, Collection[str]]
    """For each claim, those that the judge has found to say the same."""
    foreign_keys: Collection[str]
    """The import keys of other notes' episodes."""


def sections_at(text: Text, places: Iterable[Place]) -> dict[str, ReadSection]:
    sections = {}
    for own in grouped(places, lambda place: place.section):
        sentences = text.sentences_at(own)
        sections[own[0].section] = ReadSection(
            tuple(place.block for place in own),
            frozenset(sentence.key for sentence in sentences),
            hashed(text.words_in(sentences).difference(words_of(text.head))),
        )
    return sections


def planned(
    record: Record, note: Note, text: Text, since: Mapping[Place, datetime], taken: Collection[str]
) -> Record:
    """With parts for all that is unread. `taken` are the import keys of other notes."""
    begun = {part.import_key for part in record.parts if part.was_sent}
    # What has been posted is posted alike again, so that its answers and its markers still fit.
    parts = [p for p in record.parts if p.uuid or (p.import_key in begun and p.is_intact(text))]
    covered = {place for part in parts for place in part.covered(text)}
    unread = {block: place for place, block in text.blocks.items() if place not in covered}
    sections = grouped(unread, lambda block: unread[block].section)
    # An episode has one date, and where facts have no quotes, all of them get it.
    by_date = groupby(sections, lambda blocks: min(since[unread[block]] for block in blocks))
    packs = [blocks for _, equally_old in by_date for blocks in pack(note, equally_old)]

    used = {*taken, *(part.import_key for part in parts)}
    key = next(k for n in count(1) if (k := keys.numbered(note.import_key, n)) not in used)
    for n, blocks in enumerate(packs, start=1):
        own = sections_at(text, [unread[block] for block in blocks])
        parts.append(Part(key, f"{n}/{len(packs)}", note.group_id, own))
    return record.with_parts(parts)


def halves(part: Part, text: Text) -> Sequence[Part]:
    """Empty if it is too short for its length to be the problem."""
    places = part.places(text)
    ends = list(accumulate(len(text.blocks[place].markdown) for place in places))
    if len(places) < 2 or ends[-1] < MIN_HALVABLE_CHARS:
        return ()
    cut = 1 + min(range(len(places) - 1), key=lambda index: abs(2 * ends[index] - ends[-1]))
    number, total = part.label.split("/")
    return [
        replace(part, label=f"{number}.{n}/{total}", sections=sections_at(text, half), cut_offs=0)
        for n, half in enumerate((places[:cut], places[cut:]), start=1)
    ]
