"""What a search is asked."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from gateway.documents.messages import Day, Path, Tag
from gateway.graph.passages import Filters
from gateway.search.questions import LAST_OFFSET

_MOST_CANDIDATES = 1100


def _from_the_vaults_root(path: str) -> str:
    return path.strip().removeprefix("./").lstrip("/")


class Search(BaseModel, extra="forbid"):
    q: Annotated[str, AfterValidator(str.strip)] = Field(default="", max_length=2000)
    group_id: str | None = None
    limit: int = Field(default=10, ge=1, le=100)
    offset: int = Field(default=0, ge=0, le=LAST_OFFSET)
    by: Literal["note"] | None = None
    source: Literal["obsidian", "youtube"] | None = None
    path: Annotated[Path, AfterValidator(_from_the_vaults_root)] | None = None
    tag: Tag | None = None
    since: Day | None = None
    until: Day | None = None
    as_of: Day | None = None

    @property
    def page(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    @property
    def depth(self) -> int:
        """How many candidates of each kind a query needs for this page."""
        return min(self.page.stop, _MOST_CANDIDATES)

    @property
    def filters(self) -> Filters:
        return Filters(self.group_id, self.source, self.path, self.tag, self.since, self.until)

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if not (self.q or self.filters.narrow_the_group):
            raise ValueError("q must not be blank, unless a filter says which notes to list")
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until")
        return self
