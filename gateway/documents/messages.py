"""What the routes for documents are asked."""

import unicodedata
from bisect import bisect_right
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from gateway.graph.documents import Address
from shared.markdown import Passage
from shared.parts import chunks_of
from shared.wire import MAX_LINKS, Note

MAX_CHUNKS = 20_000


def _day(text: str) -> str:
    try:
        return datetime.fromisoformat(text).date().isoformat()
    except ValueError:
        raise ValueError("must be a date such as 2026-03-01") from None


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _tag(text: str) -> str:
    if not (tag := _composed(text).strip().removeprefix("#").rstrip("/")):
        raise ValueError("must name a tag")
    return tag


Int64 = Annotated[int, Field(ge=0, lt=2**63)]
Day = Annotated[str, AfterValidator(_day)]
Tag = Annotated[str, AfterValidator(_tag)]
Path = Annotated[str, AfterValidator(_composed)]


class Chunk(BaseModel):
    chunk_key: str
    chunk_index: Int64
    heading: str | None = None
    text: str
    text_hash: str


class PlacedChunk(Chunk):
    gap: str | None = None  # the white space that parts it from the chunk before
    head: str | None = None  # of the table that it begins in
    page: Int64 | None = None  # of a PDF
    second: Int64 | None = None  # where it begins in a video
    captions: list[tuple[Int64, Int64]] = Field(default=[])  # offset after the overlap, second
    is_properties: bool | None = None  # front matter, whose text no embedder is given


class Passages(Address, frozen=True):
    """The fields of format 1, which the reply repeats."""

    queue_id: Int64 | None = None
    title: str
    import_key: str = Field(min_length=1)
    chunks: list[Chunk]


class Document(Passages, frozen=True):
    chunks: list[PlacedChunk] = Field(max_length=MAX_CHUNKS)  # type: ignore[assignment]
    content_hash: str | None = None
    date: Day | None = None
    tags: list[Tag] = Field(default=[])
    aliases: list[str] = Field(default=[])
    links: list[str] = Field(default=[], max_length=MAX_LINKS)
    episodes: list[str] | None = None
    vault: str | None = None
    youtube_id: str | None = None
    note: str | None = None  # its key, if the importer keeps it
    is_one_day: bool | None = None
    local: str | None = Field(default=None, min_length=1)  # why nothing of it may be sent


def document_of(note: Note, episodes: list[str]) -> dict[str, Any]:
    """The fields of its `Document`."""
    fields = note.model_dump(include={*Document.model_fields})
    chunks = [
        chunk | (_placed(passage, note) if passage else {"is_properties": True})
        for chunk, passage in chunks_of(note)
    ]
    own = {"note": note.key, "import_key": note.import_key, "date": note.date.isoformat()}
    local = (note.why_local or "it was posted as a local note") if note.is_local else None
    return fields | own | {"chunks": chunks, "episodes": episodes, "local": local}


def _placed(passage: Passage, note: Note) -> dict[str, Any]:
    """In a video: when the caption begins in which it does, and where and when each later one."""
    page = bisect_right(note.pages, passage.start) or None
    place = {"gap": passage.gap, "head": passage.head or None, "page": page}
    if not (timeline := note.timeline):
        return place
    first, last = (
        max(bisect_right(timeline, offset, key=lambda point: point[0]) - 1, 0)
        for offset in (passage.start, passage.end - 1)
    )
    (_, second), *later = (
        (offset - passage.start, max(int(time), 0)) for offset, time in timeline[first : last + 1]
    )
    return place | {"second": second, "captions": later}


class NoteAddress(BaseModel, extra="forbid"):
    relative_path: Path = Field(min_length=1)
    group_id: str | None = None
    source: str | None = None
