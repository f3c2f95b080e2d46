"""Reads a previous importer's SQLite file, without ever writing to it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from importer.errors import Unreadable, UsageError
from importer.sources.files import read_only_database
from importer.sources.youtube.ids import id_in_value
from shared.keys import sha256
from shared.sources import Source

_SUCCEEDED = ("done", "verified", "duplicate")
_FAILED = ("retry", "retry_wait", "failed", "failed_permanent", "processing")
_VIDEO_COLUMNS = ("youtube_id", "video_id", "youtube_url", "url")


class _Table(NamedTuple):
    name: str
    source: Source
    path_column: str
    status_column: str


_TABLES = (
    _Table("files", Source.OBSIDIAN, "relative_path", "status"),
    _Table("graphiti_import_queue", Source.YOUTUBE, "obsidian_path", "graphiti_status"),
)


@dataclass(frozen=True)
class OldRow:
    source: Source
    path: str  # as the old importer spelled it
    content_hash: str
    status: str
    youtube_id: str | None

    @property
    def succeeded(self) -> bool:
        return self.status in _SUCCEEDED

    @property
    def failed(self) -> bool:
        return self.status in _FAILED


def read_history(file: Path) -> list[OldRow]:
    rows: list[OldRow] = []
    recognised = False
    try:
        with read_only_database(file) as database:
            for table in _TABLES:
                listing = database.execute("SELECT name FROM pragma_table_info(?)", [table.name])
                columns = {name.lower() for (name,) in listing}
                if {table.path_column, table.status_column, "content_hash"} <= columns:
                    recognised = True
                    stored = database.execute(f"SELECT * FROM {table.name}")
                    rows += [_old_row(table, dict(row)) for row in stored]
    except Unreadable as problem:
        raise UsageError(str(problem)) from None
    if not recognised:
        shapes = (f"{t.name} ({t.path_column}, content_hash, {t.status_column})" for t in _TABLES)
        raise UsageError(f"{file} has neither of the tables {' and '.join(shapes)}.")
    return [row for row in rows if row.path]


def legacy_hashes(raw: bytes) -> Iterator[str]:
    """The hashes that an importer may have taken of this file, as to BOM and line ends."""
    yield hashlib.sha256(raw).hexdigest()
    text = raw.decode(errors="replace").removeprefix("\ufeff")
    for bom in ("", "\ufeff"):
        yield sha256(bom + text)
        yield sha256(bom + text.replace("\r\n", "\n"))


def _old_row(table: _Table, stored: dict[str, Any]) -> OldRow:
    row = {name.lower(): str(value or "").strip() for name, value in stored.items()}
    videos = (id_in_value(row.get(column, "")) for column in _VIDEO_COLUMNS)
    return OldRow(
        source=table.source,
        path=row[table.path_column],
        content_hash=row["content_hash"].lower(),
        status=row[table.status_column].lower(),
        youtube_id=next(filter(None, videos), None) if table.source == "youtube" else None,
    )
