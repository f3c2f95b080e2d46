"""The overlapping passages that make a note searchable without any LLM call."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from importer.text import keys
from importer.text.cutting import BLANK_LINES, LINES, WORDS, pack, sections

CHUNK_CHARS = 1_500
OVERLAP_CHARS = 150
_HEADING_CHARS = 300


@dataclass(frozen=True)
class Chunk:
    chunk_key: str
    chunk_index: int
    heading: str
    text: str
    text_hash: str


class Place(NamedTuple):
    start: int  # in the prose, of the text that follows the chunk's overlap
    end: int
    gap: str  # the white space between the chunk before and this one


def chunks_of(prose: str, import_key: str) -> list[Chunk]:
    return [chunk for chunk, _ in placed_chunks(prose, import_key)]


def placed_chunks(prose: str, import_key: str) -> Iterator[tuple[Chunk, Place]]:
    overlap, end = "", 0
    for index, (heading, body) in enumerate(_bodies(prose)):
        text, start = overlap + body, prose.index(body, end)
        text_hash = keys.sha256(text)
        key = keys.chunk_key(import_key, index, text_hash)
        place = Place(start, start + len(body), prose[end:start])
        yield Chunk(key, index, heading, text, text_hash), place
        overlap, end = body[-OVERLAP_CHARS:] + "\n", place.end


def property_chunks(properties: str, import_key: str, first_index: int) -> Iterator[Chunk]:
    """They follow the chunks of the prose, whose keys thus do not depend on them."""
    for index, text in enumerate(pack([properties], CHUNK_CHARS, (LINES, WORDS)), first_index):
        text_hash = keys.sha256(text)
        key = keys.chunk_key(import_key, index, text_hash)
        yield Chunk(key, index, "Properties", text, text_hash)


def _bodies(prose: str) -> Iterator[tuple[str, str]]:
    for section in sections(prose):
        for body in pack([section.text], CHUNK_CHARS, (BLANK_LINES, LINES, WORDS)):
            yield section.heading[:_HEADING_CHARS], body
