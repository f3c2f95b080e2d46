"""One version of a note or video, read and ready to be sent."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from importer.text import keys
from importer.text.chunks import chunks_of
from importer.text.cutting import sections
from importer.text.dates import parse_date
from importer.text.front_matter import FrontMatter

_TITLE_CHARS = 150
_DATE_KEYS = ("date", "datum", "upload_date", "published", "created", "date created", "erstellt")


@dataclass(frozen=True)
class Document:
    """The title and date are worked out on demand, because a scan needs neither."""

    source: keys.Source
    relative_path: str
    content_hash: str
    prose: str
    modified_at: float
    metadata: FrontMatter | dict[str, str]
    youtube_id: str | None = None

    @property
    def import_key(self) -> str:
        return keys.import_key(self.source, self.relative_path, self.content_hash)

    @cached_property
    def title(self) -> str:
        title = self._field("title", "titel") or self._opening_heading() or self._file_name()
        return " ".join(title.split())[:_TITLE_CHARS].rstrip()

    @property
    def reference_time(self) -> str:
        moment = self._date[0] or datetime.fromtimestamp(self.modified_at, UTC)
        return moment.isoformat(timespec="seconds")

    @property
    def warning(self) -> str | None:
        return self._date[1]

    def chunk_graph(self) -> dict[str, Any]:
        return {
            "relative_path": self.relative_path,
            "title": self.title,
            "import_key": self.import_key,
            "chunks": [asdict(chunk) for chunk in chunks_of(self.prose, self.import_key)],
        }

    @cached_property
    def _date(self) -> tuple[datetime | None, str | None]:
        value = self._field(*_DATE_KEYS)
        try:
            return (parse_date(value) if value else None), None
        except ValueError as problem:
            advice = "the file's modification time is used; write it as YYYY-MM-DD"
            return None, f"the date {value!r:.60} {problem}, so {advice}"

    def _field(self, *names: str) -> str | None:
        return next(filter(None, map(self.metadata.get, names)), None)

    def _opening_heading(self) -> str | None:
        first = next((section for section in sections(self.prose) if section.level), None)
        return first.heading if first and first.level == 1 else None

    def _file_name(self) -> str:
        return PurePosixPath(self.relative_path).stem.strip() or self.relative_path
