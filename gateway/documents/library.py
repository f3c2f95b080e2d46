"""Stores, removes and reads documents, and keeps all their passages in the word index."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import chain, islice
from typing import Any

from gateway.common.logs import log
from gateway.common.tasks import wait_at_most
from gateway.documents import passages
from gateway.documents.locators import timeline_of, url_of
from gateway.documents.messages import Document, NoteAddress, Passages
from gateway.failure import Failure, Kind
from gateway.graph import documents, links
from gateway.graph.connection import Graph, Query, Result
from gateway.graph.indexes import Indexes
from shared.keys import sha256

# The rest of a longer document gets its terms in the background, so that no write takes long.
TERMS_A_WRITE = 200
_RETRY_SECONDS = 5
_LOOK_AGAIN_SECONDS = 300


class Library:
    def __init__(self, graph: Graph, indexes: Indexes, on_change: Callable[[], None]) -> None:
        self._graph = graph
        self.indexes = indexes
        self._on_change = on_change
        self._take_backs = 0
        self._terms_owed = asyncio.Event()
        # Two notes that arrived at once would not see each other, and their link would be lost.
        self._writing = asyncio.Lock()

    async def store(self, document: Document) -> dict[str, Any]:
        """Returns the receipt. It counts nothing as created if the text was there already."""
        repeated = Passages.model_validate(document.model_dump())
        fingerprint = sha256(repeated.model_dump_json(exclude={"queue_id"}))
        in_order = sorted(document.chunks, key=lambda chunk: chunk.chunk_index)
        chunks = [c.model_dump() | {"captions": list(chain(*c.captions)) or None} for c in in_order]
        of_the_note, tasks = await asyncio.to_thread(passages.structure_of, chunks)
        properties = {
            **of_the_note,
            **document.model_dump(exclude={"chunks", "links", "episodes"}),
            **links.properties(document.group_id, document.relative_path, document.links),
            "is_local": bool(document.local),
            "fingerprint": fingerprint,
            "passages_hash": sha256(
                document.model_dump_json(include={"title", "aliases", "chunks", "local"})
            ),
        }
        count = len(document.chunks)

        async def write(query: Query) -> tuple[bool, bool]:
            before = await documents.stored(query, document.key)
            outdated = before.get("format") != documents.FORMAT
            rewrite = outdated or before["passages_hash"] != properties["passages_hash"]
            owed = {"lacks_terms": count > TERMS_A_WRITE or None} if rewrite else {}
            await documents.write(query, document.key, before, properties | owed, document.episodes)
            if rewrite:
                derived = passages.derived(properties, chunks, tasks, range(TERMS_A_WRITE))
                rows = [chunk | more for chunk, more in zip(chunks, derived, strict=True)]
                await documents.replace_chunks(query, document.key, rows)
            return before.get("fingerprint") != fingerprint, bool(before and rewrite)

        is_new, replaces = await self.changing(write, takes_back=False)
        self._take_backs += replaces
        if count > TERMS_A_WRITE:
            self._terms_owed.set()
        return repeated.model_dump() | {
            "created_nodes": count + 1 if is_new else 0,
            "created_relationships": max(2 * count - 1, 0) if is_new else 0,
            "chunk_count": count,
        }

    async def remove(self, address: documents.Address) -> int:
        return await self.changing(lambda query: documents.remove(query, address))

    async def changing(
        self, work: Callable[[Query], Awaitable[Result]], *, takes_back: bool = True
    ) -> Result:
        """Runs a transaction that writes or removes documents."""
        await self.indexes.ensure()
        async with self._writing:
            result = await self._graph.transact(work)
        self._take_backs += takes_back
        self._on_change()
        return result

    def watch_for_take_backs(self) -> Callable[[], bool]:
        """Gives a test of whether any passages have been replaced or removed since now."""
        before = self._take_backs
        return lambda: self._take_backs != before

    async def sendable(self) -> set[str]:
        """The keys of the documents whose text a provider may be given."""
        return await documents.not_local(self._graph.query)

    async def read(self, address: NoteAddress) -> dict[str, Any]:
        await self.indexes.ensure()
        found = await documents.read(self._graph.query, **address.model_dump())
        if not found:
            raise Failure(Kind.NOT_FOUND, "There is no note at this relative_path.")
        if len(found) > 1:
            places = sorted(
                f"{d['group_id']} ({d['source']})" for d in (r["document"] for r in found)
            )
            message = f"Give group_id or source, since this path is in: {', '.join(places)}."
            raise Failure(Kind.INVALID_REQUEST, message)
        [row] = found
        note = row["document"]
        text, starts = passages.joined(row["chunks"])
        timeline = list(chain(*map(timeline_of, row["chunks"], starts)))
        return {
            **{name: value for name, value in note.items() if name != "vault"},
            "url": url_of(note),
            "text": text,
            **({"timeline": timeline} if timeline else {}),
            "properties": passages.properties_of(row["chunks"]),
            "links": row["links"],
            "backlinks": row["backlinks"],
        }

    async def keep_terms_complete(self) -> None:
        """Adds the terms that very long documents lack, and renews those of an earlier format."""
        while True:
            self._terms_owed.clear()
            try:
                await self.indexes.ensure()
                while keys := await documents.without_terms(self._graph.query):
                    for key in keys:
                        await self._add_terms(key)
                    log("documents_indexed", documents=len(keys))
            except Failure:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            await wait_at_most(_LOOK_AGAIN_SECONDS, self._terms_owed)

    async def _add_terms(self, key: str) -> None:
        query = self._graph.query
        async with self._writing:
            for row in await documents.with_chunks(query, key):
                chunks = row["chunks"]
                of_the_note, tasks = await asyncio.to_thread(passages.structure_of, chunks)
                owed = {at for at, chunk in enumerate(chunks) if not chunk["has_terms"]}
                rows = (
                    {"id": chunks[at]["id"], "text": chunks[at]["text"], "properties": properties}
                    for at, properties in enumerate(passages.derived(row, chunks, tasks, owed))
                    if at in owed
                )
                while batch := list(islice(rows, TERMS_A_WRITE)):
                    await documents.add_terms(query, batch)
                await documents.mark_complete(query, key, of_the_note)
        self._on_change()
