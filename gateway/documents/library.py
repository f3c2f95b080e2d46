"""Stores, removes and reads documents, and keeps all their passages in the word index."""

import asyncio
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from gateway.common.hashes import sha256
from gateway.common.logs import log
from gateway.common.tasks import wait_at_most
from gateway.documents import passages
from gateway.documents.captions import Timeline, timeline_of
from gateway.documents.messages import Document, NoteAddress, Passages
from gateway.documents.urls import url_of
from gateway.failure import Failure, Kind
from gateway.graph import documents, links
from gateway.graph.connection import Graph, Query, Rows
from gateway.graph.indexes import Indexes

# The rest of a longer document gets its terms in the background, so that no write takes long.
TERMS_A_WRITE = 200
_RETRY_SECONDS = 5
_LOOK_AGAIN_SECONDS = 300


class Library:
    def __init__(self, graph: Graph, indexes: Indexes, on_change: Callable[[], None]) -> None:
        self._graph = graph
        self._indexes = indexes
        self._on_change = on_change
        self._terms_owed = asyncio.Event()
        # Two notes that arrived at once would not see each other, and their link would be lost.
        self._writing = asyncio.Lock()

    async def store(self, document: Document) -> dict[str, Any]:
        """Returns the receipt. It counts nothing as created if the text was there already."""
        repeated = Passages.model_validate(document.model_dump())
        fingerprint = sha256(repeated.model_dump_json(exclude={"queue_id"}))
        properties = {
            **document.model_dump(exclude={"chunks", "links", "episodes"}),
            **links.properties(document.group_id, document.relative_path, document.links),
            "fingerprint": fingerprint,
            "passages_hash": sha256(
                document.model_dump_json(include={"title", "aliases", "chunks"})
            ),
        }
        count = len(document.chunks)

        async def write(query: Query) -> bool:
            before = await documents.stored(query, document.key)
            outdated = before.get("format") != documents.FORMAT
            rewrite = outdated or before["passages_hash"] != properties["passages_hash"]
            owed = {"lacks_terms": count > TERMS_A_WRITE or None} if rewrite else {}
            await documents.write(query, document.key, before, properties | owed, document.episodes)
            if rewrite:
                await documents.replace_chunks(query, document.key, list(_chunks(document)))
            return before.get("fingerprint") != fingerprint

        await self._indexes.ensure()
        async with self._writing:
            is_new = await self._graph.transact(write)
        self._on_change()
        if count > TERMS_A_WRITE:
            self._terms_owed.set()
        return repeated.model_dump() | {
            "created_nodes": count + 1 if is_new else 0,
            "created_relationships": max(2 * count - 1, 0) if is_new else 0,
            "chunk_count": count,
        }

    async def remove(self, address: documents.Address) -> int:
        await self._indexes.ensure()
        async with self._writing:
            removed = await self._graph.transact(lambda query: documents.remove(query, address))
        self._on_change()
        return removed

    async def read(self, address: NoteAddress) -> dict[str, Any]:
        await self._indexes.ensure()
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
        text, timeline = _joined([chunk for chunk in row["chunks"] if not chunk["is_properties"]])
        return {
            **{name: value for name, value in note.items() if name != "vault"},
            "url": url_of(note),
            "text": text,
            **({"timeline": timeline} if timeline else {}),
            "properties": "\n".join(c["text"] for c in row["chunks"] if c["is_properties"]),
            "links": row["links"],
            "backlinks": row["backlinks"],
        }

    async def keep_terms_complete(self) -> None:
        """Adds the terms that very long documents lack, and those stored in format 1."""
        while True:
            self._terms_owed.clear()
            try:
                await self._indexes.ensure()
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
                lacking = _lacking_terms(row)
                while batch := list(islice(lacking, TERMS_A_WRITE)):
                    await documents.add_terms(query, batch)
                await documents.mark_complete(query, key)
        self._on_change()


def _joined(chunks: Rows) -> tuple[str, Timeline]:
    pieces: list[str] = []
    timeline, length = [], 0
    for chunk, body in zip(chunks, passages.bodies(c["text"] for c in chunks), strict=True):
        gap = "" if not pieces else "\n\n" if chunk["gap"] is None else chunk["gap"]
        timeline += timeline_of(chunk, length + len(gap))
        pieces += [gap, body]
        length += len(gap) + len(body)
    return "".join(pieces).rstrip(), timeline


def _chunks(document: Document) -> Iterator[dict[str, Any]]:
    names = passages.Names(document.relative_path, document.title, document.aliases).terms()
    chunks = sorted(document.chunks, key=lambda chunk: chunk.chunk_index)
    bodies = passages.bodies(chunk.text for chunk in chunks)
    for position, (chunk, body) in enumerate(zip(chunks, bodies, strict=True)):
        yield {
            **chunk.model_dump(),
            "captions": list(chain(*chunk.captions)) or None,
            **_placed(document.title, chunk.heading, chunk.text, body),
            **(passages.terms(names, chunk.heading, body) if position < TERMS_A_WRITE else {}),
        }


def _lacking_terms(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    title = document["title"]
    names = passages.Names(document["relative_path"], title, document["aliases"]).terms()
    chunks: Rows = document["chunks"]
    for chunk, body in zip(chunks, passages.bodies(c["text"] for c in chunks), strict=True):
        if not chunk["has_terms"]:
            heading, text = chunk["heading"], chunk["text"]
            properties = _placed(title, heading, text, body) | passages.terms(names, heading, body)
            yield {"id": chunk["id"], "text": text, "properties": properties}


def _placed(title: str, heading: str | None, text: str, body: str) -> dict[str, Any]:
    return {
        "overlap": len(text) - len(body),
        "vector_key": passages.vector_key(title, heading, body),
    }
