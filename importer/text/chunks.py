"""The overlapping passages that make a note searchable without any LLM call."""

from dataclasses import dataclass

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


def chunks_of(prose: str, import_key: str) -> list[Chunk]:
    chunks: list[Chunk] = []
    overlap = ""
    for section in sections(prose):
        heading = section.heading[:_HEADING_CHARS]
        for body in pack([section.text], CHUNK_CHARS, (BLANK_LINES, LINES, WORDS)):
            index, text = len(chunks), overlap + body
            text_hash = keys.sha256(text)
            key = keys.chunk_key(import_key, index, text_hash)
            chunks.append(Chunk(key, index, heading, text, text_hash))
            overlap = body[-OVERLAP_CHARS:] + "\n"
    return chunks
