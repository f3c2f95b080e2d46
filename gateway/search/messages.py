"""What a search is asked."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from gateway.documents.messages import Day, Path, Tag
from gateway.graph.passages import Filters
from gateway.web.messages import Text


class Search(BaseModel, extra="forbid"):
    q: Text = Field(max_length=2000)
    group_id: str | None = None
    limit: int = Field(default=10, ge=1, le=100)
    offset: int = Field(default=0, ge=0, le=1000)
    by: Literal["note"] | None = None
    source: Literal["obsidian", "youtube"] | None = None
    path: Path | None = None
    tag: Tag | None = None
    since: Day | None = None
    until: Day | None = None
    as_of: Day | None = None

    @property
    def page(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    @property
    def filters(self) -> Filters:
        return Filters(self.group_id, self.source, self.path, self.tag, self.since, self.until)

    @model_validator(mode="after")
    def _spans_some_time(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until")
        return self
