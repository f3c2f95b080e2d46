"""What the gateway is told of a document, so that search can find it and cite it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from importer.documents.document import Document, Timeline
from importer.text.chunks import Place, chunks_of, placed_chunks, property_chunks
from importer.text.front_matter import FrontMatter
from importer.text.links import link_targets

FORMAT = 3  # raise it when the payload gains something, and each document is posted again
MAX_LINKS = 20_000  # that the gateway takes
_WITHOUT_A_NOTE = ("downloads:", "database:")
_COMPOSE_MOUNT = Path("/vault")  # whatever the folder is called on the host


def vault_name(folder: Path) -> str:
    """Obsidian calls a vault after its folder. With no name, a link gives the note alone."""
    return "" if folder == _COMPOSE_MOUNT else folder.resolve().name


def passages_of(document: Document) -> dict[str, Any]:
    """As `preview` shows them."""
    chunks = chunks_of(document.prose, document.import_key)
    return _identity(document) | {
        "chunks": list(map(asdict, chunks)),
        "properties": document.properties,
    }


def payload(document: Document, episodes: Sequence[str], vault: str) -> dict[str, Any]:
    """For `POST /documents`. `episodes` are the landed ones of all the document's versions."""
    is_note = document.source == "obsidian" or not document.relative_path.startswith(
        _WITHOUT_A_NOTE
    )
    properties = document.metadata.text if isinstance(document.metadata, FrontMatter) else ""
    chunks = [
        asdict(chunk) | {"gap": place.gap} | _times(document.timeline, place)
        for chunk, place in placed_chunks(document.prose, document.import_key)
    ]
    listed = property_chunks(document.properties, document.import_key, len(chunks))
    return _identity(document) | {
        "content_hash": document.content_hash,
        "date": document.reference_time,
        "tags": document.tags,
        "aliases": document.aliases,
        "links": link_targets(document.prose, properties)[:MAX_LINKS] if is_note else [],
        "episodes": list(episodes),
        "vault": vault if is_note else None,
        "youtube_id": document.youtube_id,
        "chunks": [*chunks, *(asdict(chunk) | {"is_properties": True} for chunk in listed)],
    }


def _identity(document: Document) -> dict[str, Any]:
    return {name: getattr(document, name) for name in ("relative_path", "title", "import_key")}


def _times(timeline: Timeline, place: Place) -> dict[str, Any]:
    """When the caption begins in which the chunk does, and where and when each later one does."""
    if not timeline:
        return {"second": None}
    first, last = (
        max(bisect_right(timeline, offset, key=lambda point: point[0]) - 1, 0)
        for offset in (place.start, place.end - 1)
    )
    (_, second), *later = (
        (offset - place.start, max(int(time), 0)) for offset, time in timeline[first : last + 1]
    )
    return {"second": second, "captions": later}
