"""One version of a note or video, read and ready to be sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from importer.text.dates import DATE_KEYS, NameFormat, date_in_path, parse_date
from importer.text.front_matter import FrontMatter
from importer.text.properties import byline, byline_of, properties_of, tags_of
from importer.text.secrets import masked
from shared import keys
from shared.days import local_time
from shared.markdown import links_of, title_of
from shared.sources import Source

_TITLE_CHARS = 150
_FLAGS = ("true", "false", "yes", "no")  # `published` is as often a switch as a date
MODIFICATION_TIME = "modification time"

# Pairs of an offset in the prose and the second of the video at which it is said, ascending.
Timeline = Sequence[tuple[int, float]]


class Date(NamedTuple):
    moment: datetime
    source: str  # where it came from, in words for the user
    warning: str | None  # of a stated date that was passed over


@dataclass(frozen=True)
class Local:
    """Why a note is searched, and sent to no provider."""

    rule: Literal["local_only", "mark", "key", "min_chars"]
    detail: str

    @property
    def is_asked_for(self) -> bool:
        return self.rule in ("local_only", "mark")


@dataclass(frozen=True)
class Document:
    """Title, tags and aliases are worked out on demand, because a scan needs none of them."""

    source: Source
    relative_path: str
    content_hash: str
    prose: str
    modified_at: float
    metadata: FrontMatter | dict[str, str]
    youtube_id: str | None = None
    timeline: Timeline = ()
    name_formats: Sequence[NameFormat] = ()  # how its vault writes a date in a file's name
    pages: Sequence[int] = ()  # where in the prose each page of a PDF begins
    local: Local | None = None
    has_hidden_text: bool = False  # to comment all of a note out is an edit, and no deletion

    @property
    def import_key(self) -> str:
        return keys.import_key(self.source, self.relative_path, self.content_hash)

    @cached_property
    def title(self) -> str:
        title = self._field("title", "titel") or title_of(self.prose) or self._file_name()
        return " ".join(title.split())[:_TITLE_CHARS].rstrip()

    @cached_property
    def tags(self) -> list[str]:
        """Without `#`. Those in comments are left out, since comments never leave the machine."""
        return tags_of(self._front_matter, self.prose)

    @cached_property
    def links(self) -> list[str]:
        """The notes that it links to, as it names them. The gateway finds out which they are."""
        return links_of(self.prose, self._front_matter.text)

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
        return self.date.moment.isoformat(timespec="seconds")

    @property
    def edit_time(self) -> str:
        return local_time(self.modified_at).isoformat(timespec="seconds")

    @property
    def is_about_one_day(self) -> bool:
        """Then even what an edit adds is dated to that day."""
        stated = self.date.source in ("front matter key date", "front matter key datum")
        named = date_in_path(self.relative_path, self.name_formats)
        return stated or self.source == "youtube" or bool(named and named.is_a_day)

    @cached_property
    def date(self) -> Date:
        """The first that it states, else that of its name, else the time of its last change."""
        named, problems = date_in_path(self.relative_path, self.name_formats), []
        moment = named.start if named else local_time(self.modified_at)
        source = "file name" if named else MODIFICATION_TIME
        for key in DATE_KEYS:
            if (value := self.metadata.get(key)) and value.lower() not in _FLAGS:
                try:
                    moment, is_note = parse_date(value), isinstance(self.metadata, FrontMatter)
                    source = f"front matter key {key}" if is_note else "video's upload date"
                    break
                except ValueError as problem:
                    problems.append(f"the date {value!r:.60} {problem}")
        advice = f"so the {source} is used; write it as YYYY-MM-DD"
        return Date(moment, source, f"{problems[0]}, {advice}" if problems else None)

    @property
    def _front_matter(self) -> FrontMatter:
        return self.metadata if isinstance(self.metadata, FrontMatter) else FrontMatter("")

    def _field(self, *names: str) -> str | None:
        return next(filter(None, map(self.metadata.get, names)), None)

    def _file_name(self) -> str:
        return masked(PurePosixPath(self.relative_path).stem.strip() or self.relative_path)
