"""What the service is asked."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, BaseModel, Field

from gateway.documents.embedder import Purpose
from gateway.graph.episode_markers import part_identity, read_markers
from gateway.graph.episodes import MAX_NAME_CHARS
from gateway.knowledge.dates import in_utc
from gateway.web.messages import Text

MAX_TEXTS = 256


def _in_the_calendar(moment: datetime) -> datetime:
    if not in_utc(moment):
        raise ValueError("is out of range")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _group_id(name: str) -> str:
    if not re.fullmatch(r"[a-zA-Z0-9_-]*", name):
        raise ValueError("must be made of the letters a to z and A to Z, digits, - and _")
    return name


GroupId = Annotated[str, Field(max_length=200), AfterValidator(_group_id)]


class Episode(BaseModel, frozen=True):
    name: Annotated[Text, Field(max_length=MAX_NAME_CHARS)]
    content: Text
    source_description: str = Field(default="", max_length=10_000)
    # No default: the time is in the prompts, and a retry has to send the same ones.
    reference_time: Annotated[datetime, AfterValidator(_in_the_calendar)]
    group_id: GroupId | None = None

    @property
    def group(self) -> str:
        return self.group_id or ""  # Graphiti's default group

    @property
    def moment(self) -> datetime:
        return self.reference_time.astimezone(UTC)

    @property
    def import_key(self) -> str | None:
        return self._markers.get("import_key")

    @property
    def replaces(self) -> list[str]:
        """The import keys of the note's earlier versions."""
        return [key for key in self._markers.get("replaces", "").split(",") if key]

    @property
    def edited(self) -> datetime | None:
        """From when the text holds that those did not have."""
        with suppress(ValueError):
            return _in_the_calendar(datetime.fromisoformat(self._markers.get("edited", "")))
        return None

    @property
    def refresh(self) -> str | None:
        """A token. The cache's answers count only if they were bought under the same one."""
        return self._markers.get("refresh")

    @property
    def part(self) -> tuple[str, str] | None:
        """Its import key and its part's label, if the importer sent it."""
        return part_identity(self._markers)

    @property
    def _markers(self) -> dict[str, str]:
        return read_markers(self.source_description)


class Search(BaseModel, frozen=True):
    """`group_ids` and `max_facts` are what clients of Graphiti's own server send."""

    query: Annotated[Text, Field(max_length=1000)]
    group_id: GroupId | None = None
    group_ids: list[GroupId] | None = Field(default=None, max_length=32)
    limit: int = Field(
        default=10, ge=1, le=100, validation_alias=AliasChoices("limit", "max_facts")
    )

    @property
    def groups(self) -> list[str] | None:
        """None stands for all."""
        return [*filter(None, [self.group_id]), *(self.group_ids or ())] or None


class Embed(BaseModel, frozen=True):
    texts: list[str] = Field(max_length=MAX_TEXTS)
    purpose: Purpose = "passage"


class Forget(BaseModel, frozen=True):
    import_keys: list[str] = []
    episode_uuids: list[str] = []
