"""What the routes for entities, paths and changes are asked."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from gateway.documents.messages import Day
from gateway.graph.facts import in_utc
from gateway.web.messages import Text

MOST_RESULTS = 1000
LAST_OFFSET = 10**9


def _time(text: object) -> datetime:
    if not (time := in_utc(text)):
        raise ValueError("must be a date such as 2026-03-01, or a time such as 2026-03-01T08:00Z")
    return time


Name = Annotated[Text, Field(max_length=500)]


class Question(BaseModel, extra="forbid"):
    group_id: str | None = None
    limit: int = Field(default=100, ge=1, le=MOST_RESULTS)
    offset: int = Field(default=0, ge=0, le=LAST_OFFSET)

    @property
    def page(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class EntitiesQuestion(Question):
    q: Name | None = None
    limit: int = Field(default=20, ge=1, le=MOST_RESULTS)


class EntityQuestion(Question):
    as_of: Day | None = None
    source: Literal["obsidian", "youtube"] | None = None
    holds: bool | None = None


class PathQuestion(Question):
    start: Name = Field(alias="from")
    end: Name = Field(alias="to")
    as_of: Day | None = None
    limit: int = Field(default=3, ge=1, le=50)


class ChangesQuestion(Question):
    since: Annotated[datetime, BeforeValidator(_time)] | None = None
