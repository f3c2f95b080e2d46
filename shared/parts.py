"""A note cut into episodes and into chunks: what the gateway stores, and what `preview` shows."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote

from shared import keys, markdown
from shared.markdown import Block, Passage, blocks_of, passages_of, sections_of, write
from shared.wire import EpisodeField, Note

LONGEST_BLOCK = 600


def head_of(note: Note) -> str:
    """What each episode begins with: what the note is about, and who speaks."""
    return "\n\n".join(filter(None, (f"# {note.title}", note.byline)))


def longest_block(note: Note) -> int:
    """Half of an episode at most, which leaves room for what a block stands under."""
    return min(LONGEST_BLOCK, _room(note) // 2)


def content_of(note: Note, blocks: Iterable[Block]) -> str:
    return f"{head_of(note)}\n\n{write(blocks)}".rstrip()


def name_of(note: Note, label: str) -> str:
    return note.title if label == "1/1" else f"{note.title} ({label})"


def pack(note: Note, sections: Iterable[Sequence[Block]]) -> list[list[Block]]:
    """As few episodes as fit. Only a section that is too long for one is cut."""
    room, packs, used = _room(note), list[list[Block]](), 0
    for piece in (piece for section in sections for piece in _pieces(section, room)):
        size = len(write(piece))
        if not packs or used + size > room:
            packs.append([])
            used = 0
        packs[-1] += piece
        used += size + len("\n\n")
    return [blocks for blocks in packs if any(block.says_something for block in blocks)]


def body_of(
    note: Note, blocks: Iterable[Block], import_key: str, label: str, at: datetime
) -> dict[str, str]:
    """For `POST /episodes`."""
    markers = {
        "import_key": import_key,
        "part": label,
        "path": note.relative_path,
        "content_hash": note.content_hash,
        "youtube_id": note.youtube_id,
        "source": note.source,
        "note": note.key,
    }
    fields: dict[EpisodeField, str] = {
        "content": content_of(note, blocks),
        "source_description": " ".join(f"{k}={quote(v)}" for k, v in markers.items() if v),
        "reference_time": at.isoformat(timespec="seconds"),
        "group_id": note.group_id,
    }
    renamed = {note.episode_fields.get(name, name): value for name, value in fields.items()}
    return {"name": name_of(note, label), **renamed}


def first_episodes(note: Note) -> list[dict[str, str]]:
    """The bodies of a note of which nothing has been read."""
    sections = sections_of(blocks_of(note.text, longest_block(note)))
    packs = pack(note, (section.blocks for section in sections))
    return [
        body_of(note, blocks, note.import_key, f"{number}/{len(packs)}", note.date)
        for number, blocks in enumerate(packs, start=1)
    ]


def chunks_of(note: Note) -> list[tuple[dict[str, Any], Passage | None]]:
    """Those of its properties have no passage. They come last, so that no key depends on them."""
    pieces: list[tuple[str, str, Passage | None]]
    pieces = [(p.heading, p.text, p) for p in passages_of(note.text, note.pages)]
    pieces += [("Properties", text, None) for text in markdown.pack(note.properties)]
    chunks, import_key = [], note.import_key
    for index, (heading, text, passage) in enumerate(pieces):
        key = keys.chunk_key(import_key, index, text_hash := keys.sha256(text))
        chunk = {"chunk_key": key, "chunk_index": index, "heading": heading, "text": text}
        chunks.append((chunk | {"text_hash": text_hash}, passage))
    return chunks


def _room(note: Note) -> int:
    return max(note.episode_chars - len(head_of(note)) - len("\n\n"), note.episode_chars // 4)


def _pieces(section: Sequence[Block], room: int) -> Iterator[Sequence[Block]]:
    if len(write(section)) <= room:
        yield section
        return
    piece: list[Block] = []
    for block in section:
        if piece and len(write([*piece, block])) > room:
            yield piece
            piece = []
        piece.append(block)
    yield piece
