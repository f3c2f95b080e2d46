"""Loads a note's record, and finds its episodes: by that, by the queue's proof, and by markers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pydantic import TypeAdapter

from gateway.episodes.ledger import Entry, Ledger
from gateway.graph import adoption, derived, episodes, notes, statements
from gateway.graph.connection import Graph, Query
from gateway.graph.episodes import Lookup, part_identity
from gateway.graph.notes import NoteEpisode
from gateway.knowledge.statements import Outcome, Statement
from gateway.notes.record import Part, Record, Stored
from gateway.notes.takeover import first_record, take_over
from gateway.notes.text import Text
from shared import keys
from shared.wire import Note, NoteName

_record = TypeAdapter(Record)


async def load_record(query: Query, key: str) -> Record | None:
    return _record.validate_json(stored) if (stored := await notes.record(query, key)) else None


async def save_record(query: Query, key: str, record: Record, more: Iterable[str] = ()) -> None:
    """`more` are the uuids of episodes that are the note's, and have no part yet."""
    dumped = _record.dump_json(record, exclude_defaults=True).decode()
    await notes.put(query, key, dumped, {*record.landed, *more})


@dataclass(frozen=True)
class Finder:
    graph: Graph
    ledger: Ledger

    async def stored(
        self, note: Note, text: Text, record: Record | None, found_elsewhere: Sequence[NoteEpisode]
    ) -> Stored:
        """Of the episodes `found_elsewhere`, it takes over those that are no other note's."""
        found = await self.own(note, record)
        found += [e for e in found_elsewhere if not e.note and e not in found]
        by_uuid = {episode.uuid: episode for episode in found}
        record = replace(self.booked(note, record, found), longest_block=text.longest_block)
        written = await statements.find(self.graph.query, "episode", by_uuid)
        record, aligned = take_over(record, found, written, note, text)
        record = await self._returned(record)
        uuids = {*record.landed}
        written = [statement for statement in written if statement.episode in uuids]
        if plain := _to_adopt(record, note, text) - {statement.episode for statement in written}:
            await self.graph.transact(partial(adoption.adopt, uuids=plain))
            written += await statements.find(self.graph.query, "episode", plain)
        said = [*{statement.id: statement for statement in (*written, *aligned)}.values()]
        taken = {e.markers["import_key"] for e in found_elsewhere if e.note not in (None, note.key)}
        return Stored(record, by_uuid, written, said, await self._same(record, text, said), taken)

    async def own(self, note: NoteName, record: Record | None) -> list[NoteEpisode]:
        """Also those that have landed while nobody was listening. Oldest first."""
        proof = note.proof.episodes
        uuids = {*(record.landed if record else ()), *(e.uuid for e in proof if e.uuid)}
        uuids.update(entry.episode_uuid for entry in self._posted(record) if entry.episode_uuid)
        if record and record.import_keys:
            uuids.update(await self._uuids(Lookup(note=note.key)))
        for key, group in set() if record else {(e.import_key, e.group_id) for e in proof}:
            uuids.update(await self._uuids(Lookup(import_key=key, group_id=group), ours=True))
        return [e for e in await self._load(uuids) if e.note in (None, note.key)]

    async def with_its_key(self, note: NoteName) -> list[NoteEpisode]:
        """They may be those of a note that once had this path and this text."""
        lookup = Lookup(import_key=note.import_key, group_id=note.group_id)
        return await self._load(await self._uuids(lookup, ours=True))

    async def foreign(self, note: NoteName) -> list[NoteEpisode]:
        """What another importer has made of this text, in any group, and no note has taken."""
        by_text = Lookup(relative_path=note.relative_path, content_hash=note.content_hash or "-")
        uuids = await self._uuids(Lookup(import_key=note.import_key), by_text, ours=False)
        if not uuids and note.youtube_id:
            uuids = await self._uuids(Lookup(youtube_id=note.youtube_id), ours=False)
        return [episode for episode in await self._load(uuids) if not episode.note]

    def booked(self, note: NoteName, record: Record | None, found: Sequence[NoteEpisode]) -> Record:
        """Each part with its episode. One whose episode is lost is to be sent again."""
        record = record or first_record(note, found)
        by_uuid = {episode.uuid: episode for episode in found}
        entries = {entry.episode.part: entry for entry in self._posted(record)}

        def booked(part: Part) -> Part:
            entry = entries.get(part.identity)
            own = [episode for episode in by_uuid.values() if episode.part == part.identity]
            proved = by_uuid.get(part.uuid or (entry and entry.episode_uuid) or "")
            if not (episode := proved or (own[0] if len(own) == 1 else None)):
                return replace(part, uuid=None, has_quotes=False, is_foreign=False)
            degraded = part.degraded or episode.degraded or bool(entry and entry.degraded)
            has_quotes = bool(episode.reading)
            return replace(part, uuid=episode.uuid, has_quotes=has_quotes, degraded=degraded)

        return record.with_parts(map(booked, record.parts))

    async def _returned(self, record: Record) -> Record:
        """If others have arrived while it was deleted, reading it again has them compared."""
        if not (record.is_gone and record.unjudged_since):
            return record
        last_arrival = await derived.last_arrival(self.graph.query)
        if last_arrival and last_arrival > record.unjudged_since:
            return record.with_parts(part.to_read_again() for part in record.parts)
        return replace(record, unjudged_since=None)

    async def _same(self, record: Record, text: Text, said: list[Statement]) -> dict[str, set[str]]:
        """The judge's word on the claims that may be about to be replaced."""
        changed = {part.uuid for part in record.parts if not part.is_intact(text)}
        claims = {s.claim for s in said if s.claim and s.episode in changed}
        same = defaultdict(set)
        for one, other, outcome in await statements.verdicts(self.graph.query, claims):
            if outcome is Outcome.SAME:
                same[one].add(other)
                same[other].add(one)
        return same

    def _posted(self, record: Record | None) -> list[Entry]:
        """What the ledger has on the parts that were sent, and are not known to have landed."""
        parts = record.pending if record else []
        return self.ledger.of_a_note([], {part.import_key for part in parts if part.was_sent})

    async def _uuids(self, *lookups: Lookup, ours: bool | None = None) -> set[str]:
        return {
            episode.uuid
            for lookup in lookups
            for episode in await episodes.find(self.graph, lookup)
            if ours in (None, bool(part_identity(episode.markers)))
        }

    async def _load(self, uuids: set[str]) -> list[NoteEpisode]:
        found = await notes.episodes(self.graph.query, uuids)
        if len(found) == len(uuids):
            return found
        await adoption.give_uuids(self.graph.query, uuids)
        return await notes.episodes(self.graph.query, uuids)


def _to_adopt(record: Record, note: Note, text: Text) -> set[str]:
    """The episodes without quotes whose facts the change may concern. They need statements."""
    concerns_all = record.title not in (None, keys.sha256(note.title))
    concerns_all |= note.is_dated and record.date not in (None, note.date)
    plain = {uuid: part for uuid, part in record.landed.items() if not part.has_quotes}
    return {uuid for uuid, part in plain.items() if concerns_all or part.has_lost_a_block(text)}
