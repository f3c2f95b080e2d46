"""Has the graph follow a note: it now reads so, it is gone, or it is to be forgotten.

None of this needs the provider or the Graphiti service. The graph changes last and in one
transaction, so whatever a kill has left is finished by saying the same again.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import asdict, replace
from datetime import datetime
from functools import partial

from gateway.common.clock import Clock, now_by
from gateway.common.logs import log
from gateway.derivation import changes
from gateway.derivation.correcting import drop_lost_aliases
from gateway.derivation.update import Erased
from gateway.documents.library import Library
from gateway.documents.messages import Document, document_of
from gateway.episodes.door import EpisodeDoor
from gateway.failure import Failure
from gateway.graph import documents, notes, statements
from gateway.graph.adoption import adopt
from gateway.graph.changes import mark_deleted
from gateway.graph.connection import Graph, Query
from gateway.graph.notes import NoteEpisode
from gateway.knowledge.corrections import still_written
from gateway.knowledge.likeness import words_of
from gateway.notes.comparison import Revision, revise
from gateway.notes.dates import Dates, stamped
from gateway.notes.finding import Finder, load_record, save_record
from gateway.notes.memory import Memory
from gateway.notes.record import Record, Stored
from gateway.notes.takeover import dates_in_the_graph
from gateway.notes.text import link_names, parsed
from gateway.web.messages import validate
from shared.parts import head_of, longest_block
from shared.wire import Forgotten, Note, NoteName, Progress


class Keeper:
    def __init__(
        self, graph: Graph, library: Library, episodes: EpisodeDoor, memory: Memory, clock: Clock
    ) -> None:
        self.finder = Finder(graph, episodes.ledger)
        self._graph = graph
        self._library = library
        self._episodes = episodes
        self._memory = memory
        self._clock = clock
        self._locks = defaultdict[str, asyncio.Lock](asyncio.Lock)

    @asynccontextmanager
    async def at_work_on(self, group: str) -> AsyncIterator[None]:
        self._episodes.admission.check_not_closing()
        async with self._locks[group]:
            await self._library.indexes.ensure()
            yield

    async def put(self, note: Note) -> Progress:
        async with self.at_work_on(note.group_id):
            stood = await documents.of_note(self._graph.query, note.key, note.proof.address)
            linked = link_names(path for paths in stood.values() for path in paths)
            if note.is_local and not await self._was_ever_shared(note):
                progress, episodes = Progress(), []  # if that changes, it is dated as a new note
            else:
                revision = await self.follow(note, linked)
                progress, episodes = revision.progress, [*revision.record.landed]
            refusal = await self._store_passages(note, episodes, stood)
            if note.is_local and stood:
                await self._withdraw(note)
        cache = await self._episodes.remover.purge()
        update = {"refusal": refusal, "cache_problem": cache["cache_problem"]}
        return progress.model_copy(update=update)

    async def _was_ever_shared(self, note: Note) -> bool:
        record = await load_record(self._graph.query, note.key)
        return bool(note.proof.episodes or self._memory.get(note.key) or (record and record.parts))

    async def _withdraw(self, note: Note) -> None:
        """What its document fed before it was local: the names of entities, and the embedder."""
        drop = partial(drop_lost_aliases, groups=[note.group_id], now=now_by(self._clock))
        async with self._episodes.turns.take():
            await self._graph.transact(drop)
        async with self._episodes.remover.graphiti.embedding:
            pass  # passages that were read before it was local are not sent after this returns

    async def _store_passages(
        self, note: Note, episodes: list[str], stood: Iterable[documents.Address]
    ) -> str | None:
        """Returns why there are none. An older version does not stand in for it then."""
        try:
            fields = await asyncio.to_thread(document_of, note, episodes)
            document, refusal = validate(Document, fields), None
        except Failure as failure:
            document, refusal = None, failure.message
        if document:
            await self._library.store(document)
        for address in stood:
            if not document or address.key != document.key:
                await self._library.remove(address)
        return refusal

    async def follow(
        self, note: Note, linked: Collection[str] = (), found_elsewhere: Sequence[NoteEpisode] = ()
    ) -> Revision:
        """Brings the graph in line with the note's text. Call this while at work on its group."""
        record, now = await load_record(self._graph.query, note.key), now_by(self._clock)
        is_cut_so = record and record.sent and record.content_hash == note.content_hash
        longest = record.longest_block if record and is_cut_so else longest_block(note)
        head = head_of(note)
        if note.is_local:  # to the graph of facts, it says nothing, not even its title
            note, head = note.model_copy(update={"text": "", "removed": "erase"}), ""
        text = await asyncio.to_thread(parsed, note.text, head, longest)

        async with self._turn(note, record, found_elsewhere):
            stored = await self.finder.stored(note, text, record, found_elsewhere)
            before = self._memory.get(note.key) or dates_in_the_graph(stored, note, text)
            dates = self._memory.follow(before, note, text, linked, now)
            revision = await asyncio.to_thread(revise, stored, note, text, dates)
            if revision.spared:
                lost_words = _words_in(stored.episodes.values()) - text.words
                self._episodes.ledger.forget(stored.record.landed)  # its entries have the old title
                await self._episodes.remover.erase_answers(revision.spared, [], lost_words)
            self._memory.put(note.key, note.group_id, revision.dates, now)
            await self._graph.transact(partial(_write, stored, revision, now))
            if revision.spared or len(revision.statements) < len(stored.statements):
                written = still_written(stored.statements, text.words)
                await self._episodes.corrector.take_back(note.group_id, written)
        await self._hand_over(note, revision.dates)
        return revision

    async def gone(self, note: NoteName) -> None:
        """Its facts are hidden, and no longer end other facts. They return with the note."""
        async with self.at_work_on(note.group_id):
            record, now = await load_record(self._graph.query, note.key), now_by(self._clock)
            async with self._turn(note, record):
                found = await self.finder.own(note, record)
                uuids = [episode.uuid for episode in found]
                record = self.finder.booked(note, record, found)
                record = replace(record, is_gone=True, unjudged_since=record.unjudged_since or now)

                async def hide(query: Query) -> None:
                    await self._remove_passages(query, note)
                    await adopt(query, uuids)
                    said = await statements.find(query, "episode", uuids)
                    await changes.revise(query, said, (replace(s, dormant=True) for s in said), now)
                    await save_record(query, note.key, record, uuids)
                    if note.is_deleted:
                        await mark_deleted(query, note)

                await self._library.changing(hide)
            if dates := self._memory.get(note.key):
                dates = replace(dates, deleted_at=dates.deleted_at or now)
                self._memory.put(note.key, note.group_id, dates, now)
                await self._hand_over(note, dates)

    async def forget(self, note: NoteName) -> Forgotten:
        remover = self._episodes.remover
        async with self.at_work_on(note.group_id), self._episodes.turns.take():
            record = await load_record(self._graph.query, note.key)
            found = await self.finder.own(note, record)
            found += [e for e in await self.finder.with_its_key(note) if not e.note]
            found = found or await self.finder.foreign(note)
            uuids, now = {episode.uuid for episode in found}, now_by(self._clock)
            owners = {note.key, *(record.import_keys if record else ())}
            owners.update(episode.import_key for episode in note.proof.episodes)
            owners.update(episode.part[0] for episode in found if episode.part)
            self._memory.drop(note.key)
            await remover.erase_answers(dict.fromkeys(owners, ()), uuids, _words_in(found))

            async def remove_all(query: Query) -> Erased:
                groups = await self._remove_passages(query, note)
                await notes.delete(query, [note.key])
                removed = await changes.forget(query, uuids, now)
                await drop_lost_aliases(query, groups, now)
                return removed

            removed = await self._library.changing(remove_all)
            await self._episodes.corrector.take_back(note.group_id)
            async with remover.graphiti.embedding:
                pass  # passages that were read before the removal are not sent after this returns
        log("note forgotten", **asdict(removed))
        return Forgotten(**asdict(removed), **await remover.purge())

    def _turn(
        self, note: NoteName, record: Record | None, more: Collection[object] = ()
    ) -> AbstractAsyncContextManager[object]:
        """Waits for the running batch, which may hold one of its episodes. A new note has none."""
        is_begun = (record and record.sent) or note.proof.episodes or more
        return self._episodes.turns.take() if is_begun else nullcontext()

    async def _remove_passages(self, query: Query, note: NoteName) -> set[str]:
        """Returns the groups that they were in."""
        addresses = await documents.of_note(query, note.key, note.proof.address)
        for address in addresses:
            await documents.remove(query, address)
        return {address.group_id or "" for address in addresses}

    async def _hand_over(self, note: NoteName, dates: Dates) -> None:
        """Text that was pasted elsewhere before it was cut here gets its old date there."""
        now = now_by(self._clock)
        for key, after in self._memory.handed_over(note, dates, now).items():
            async with self._episodes.turns.take():
                await self._graph.transact(partial(_redate, key, after, now))
            self._memory.put(key, note.group_id, after, now)


async def _write(stored: Stored, revision: Revision, now: datetime, query: Query) -> None:
    await changes.revise(query, stored.written, revision.statements, now)
    await notes.rewrite(query, revision.episodes.items())
    await changes.forget(query, stored.record.landed.keys() - revision.record.landed, now)
    await save_record(query, revision.note.key, revision.record)


async def _redate(key: str, dates: Dates, now: datetime, query: Query) -> None:
    record = await load_record(query, key)
    said = await statements.find(query, "episode", record.landed if record else ())
    await changes.revise(query, said, (stamped(statement, dates) for statement in said), now)


def _words_in(episodes: Iterable[NoteEpisode]) -> set[str]:
    return {word for episode in episodes for word in words_of(episode.content)}
