"""An episode as the service takes it, and when two are the same one."""

import re
from collections.abc import Hashable
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from gateway.graph import episodes
from gateway.graph.connection import Graph
from gateway.graph.episodes import MAX_NAME_CHARS, Lookup, part_identity, read_markers
from gateway.knowledge.sentences import OfNote
from gateway.web.messages import Text, validate
from shared.days import storable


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
    reference_time: Annotated[datetime, AfterValidator(storable)]
    group_id: GroupId | None = None
    note: OfNote | None = None

    @property
    def group(self) -> str:
        return self.group_id or ""  # Graphiti's default group

    @property
    def moment(self) -> datetime:
        return self.reference_time.astimezone(UTC)

    @property
    def import_key(self) -> str | None:
        return read_markers(self.source_description).get("import_key")

    @property
    def part(self) -> tuple[str, str] | None:
        """Its import key and its part's label, if the importer sent it."""
        return part_identity(read_markers(self.source_description))

    @property
    def identity(self) -> Hashable:
        """The importer's markers, or else all that it holds."""
        fields = self.name, self.source_description, self.content, self.moment
        return self.group, self.part or fields

    async def stored_parts(self, graph: Graph) -> list[episodes.StoredEpisode]:
        """Those of its note, oldest first."""
        terms = {"import_key": self.import_key, "group_id": self.group}
        return await episodes.find(graph, validate(Lookup, terms)) if self.part else []

    async def stored_uuid(self, graph: Graph) -> str | None:
        if not self.part:
            fields = self.name, self.source_description, self.content, self.moment
            return await episodes.equal_to(graph, self.group, *fields)
        parts = await self.stored_parts(graph)
        return next((p.uuid for p in parts if part_identity(p.markers) == self.part), None)
