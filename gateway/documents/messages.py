"""What the routes for documents are asked."""

import unicodedata
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from gateway.graph.documents import Address

MAX_CHUNKS = 20_000
MAX_LINKS = 20_000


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
    second: Int64 | None = None  # where it begins in a video
    captions: list[tuple[Int64, Int64]] = Field(default=[])  # offset after the overlap, second
    is_properties: bool | None = None  # front matter, whose text no embedder is given


class Passages(Address):
    """The fields of format 1, which the reply repeats."""

    queue_id: Int64 | None = None
    title: str
    import_key: str = Field(min_length=1)
    chunks: list[Chunk]


class Document(Passages):
    chunks: list[PlacedChunk] = Field(max_length=MAX_CHUNKS)  # type: ignore[assignment]
    content_hash: str | None = None
    date: Day | None = None
    tags: list[Tag] = Field(default=[])
    aliases: list[str] = Field(default=[])
    links: list[str] = Field(default=[], max_length=MAX_LINKS)
    episodes: list[str] | None = None
    vault: str | None = None
    youtube_id: str | None = None


class NoteAddress(BaseModel, extra="forbid"):
    relative_path: Path = Field(min_length=1)
    group_id: str | None = None
    source: str | None = None
