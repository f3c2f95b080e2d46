"""One version of a note or video, read and ready to be sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from importer.text import keys
from importer.text.cutting import sections
from importer.text.dates import DATE_KEYS, date_in_path, on_its_day, parse_date
from importer.text.front_matter import FrontMatter
from importer.text.properties import byline, byline_of, properties_of
from importer.text.tags import tags_of

_TITLE_CHARS = 150
_FLAGS = ("true", "false", "yes", "no")  # `published` is as often a switch as a date
MODIFICATION_TIME = "modification time"

# Pairs of an offset in the prose and the second of the video at which it is said, ascending.
Timeline = Sequence[tuple[int, float]]


class _Date(NamedTuple):
    moment: datetime
    source: str
    warning: str | None


@dataclass(frozen=True)
class Document:
    """Title, tags and aliases are worked out on demand, because a scan needs none of them."""

    source: keys.Source
    relative_path: str
    content_hash: str
    prose: str
    modified_at: float
    metadata: FrontMatter | dict[str, str]
    youtube_id: str | None = None
    timeline: Timeline = ()

    @property
    def import_key(self) -> str:
        return keys.import_key(self.source, self.relative_path, self.content_hash)

    @cached_property
    def title(self) -> str:
        title = self._field("title", "titel") or self._opening_heading() or self._file_name()
        return " ".join(title.split())[:_TITLE_CHARS].rstrip()

    @cached_property
    def tags(self) -> list[str]:
        """Without `#`. Those in comments are left out, since comments never leave the machine."""
        return tags_of(self._front_matter, self.prose)

    @cached_property
    def aliases(self) -> list[str]:
        names = self._front_matter.items_of("aliases") + self._front_matter.items_of("alias")
        return list(dict.fromkeys(names))

    @cached_property
    def properties(self) -> str:
        """For the search index alone. No provider is sent them."""
        return properties_of(self._front_matter)

    @cached_property
    def byline(self) -> str:
        """Tells the model whose "I" this is, as in `Author: Ada`. Empty for the vault's owner."""
        if self.prose == f"# {self.title}":
            return ""
        if (stated := byline_of(self._front_matter)) is not None:
            return stated
        if self.source == "youtube":
            return byline("Speaker", self._field("channel") or f"the speaker of {self.title}")
        if (self._field("source", "url", "quelle") or "").startswith(("http://", "https://")):
            return byline("Author", f"the author of {self.title}")
        return ""

    @property
    def reference_time(self) -> str:
        return self._date.moment.isoformat(timespec="seconds")

    @property
    def edit_time(self) -> str:
        return self._modified.isoformat(timespec="seconds")

    @property
    def is_about_one_day(self) -> bool:
        """Then even what an edit adds is dated to that day."""
        stated = self.date_source in ("front matter key date", "front matter key datum")
        return stated or self.source == "youtube" or bool(date_in_path(self.relative_path))

    @property
    def date_source(self) -> str:
        """Where `reference_time` came from, in words for the user."""
        return self._date.source

    @property
    def warning(self) -> str | None:
        return self._date.warning

    @cached_property
    def _date(self) -> _Date:
        problems: list[str] = []
        moment, source = self._stated_date(problems) or self._implied_date()
        advice = f"so the {source} is used; write it as YYYY-MM-DD"
        return _Date(moment, source, f"{problems[0]}, {advice}" if problems else None)

    def _stated_date(self, problems: list[str]) -> tuple[datetime, str] | None:
        is_note = isinstance(self.metadata, FrontMatter)
        for key in DATE_KEYS:
            if (value := self.metadata.get(key)) and value.lower() not in _FLAGS:
                try:
                    source = f"front matter key {key}" if is_note else "video's upload date"
                    return parse_date(value), source
                except ValueError as problem:
                    problems.append(f"the date {value!r:.60} {problem}")
        return None

    def _implied_date(self) -> tuple[datetime, str]:
        if moment := date_in_path(self.relative_path):
            return moment, "file name"
        return self._modified, MODIFICATION_TIME

    @property
    def _modified(self) -> datetime:
        return on_its_day(datetime.fromtimestamp(self.modified_at, UTC).astimezone())

    @property
    def _front_matter(self) -> FrontMatter:
        return self.metadata if isinstance(self.metadata, FrontMatter) else FrontMatter("")

    def _field(self, *names: str) -> str | None:
        return next(filter(None, map(self.metadata.get, names)), None)

    def _opening_heading(self) -> str | None:
        first = next((section for section in sections(self.prose) if section.level), None)
        return first.heading if first and first.level == 1 else None

    def _file_name(self) -> str:
        return PurePosixPath(self.relative_path).stem.strip() or self.relative_path
