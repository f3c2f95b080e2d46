"""What the routes for search, entities, paths and changes are asked."""

import unicodedata
from calendar import monthrange
from dataclasses import fields
from datetime import date, datetime
from functools import partial
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from gateway.documents.messages import Day, Path, Tag
from gateway.documents.passages import property_term
from gateway.graph.passages import Filters
from gateway.web.messages import Text
from shared.days import storable
from shared.sources import Source

MOST_RESULTS = 1000
LAST_OFFSET = 10**9


def _time(text: object) -> datetime:
    try:
        return storable(datetime.fromisoformat(str(_day_of_a_month(text, is_last=False))))
    except ValueError:
        message = "must be a date such as 2026-03-01, or a time such as 2026-03-01T08:00Z"
        raise ValueError(message) from None


def _from_the_vaults_root(path: str) -> str:
    return path.strip().removeprefix("./").lstrip("/")


def _key_and_value(text: str) -> str:
    key, _, value = text.partition(":")
    if not (key.strip() and value.strip()):
        raise ValueError("must be KEY:VALUE, such as status:active")
    return property_term(key, value)


def _listed(given: object) -> object:
    return [given] if isinstance(given, str) else given


def _day_of_a_month(text: object, *, is_last: bool) -> object:
    """A month such as 2026-03 stands for its first or last day."""
    try:
        first = date.fromisoformat(f"{text}-01")
    except ValueError:
        return text
    return str(first.replace(day=monthrange(first.year, first.month)[1] if is_last else 1))


FirstDay = Annotated[Day, BeforeValidator(partial(_day_of_a_month, is_last=False))]
LastDay = Annotated[Day, BeforeValidator(partial(_day_of_a_month, is_last=True))]
Name = Annotated[Text, Field(max_length=500)]
Property = Annotated[str, Field(max_length=1000), AfterValidator(_key_and_value)]
Properties = Annotated[list[Property], Field(max_length=20), BeforeValidator(_listed)]


class Question(BaseModel, extra="forbid"):
    group_id: str | None = None
    limit: int = Field(default=100, ge=1, le=MOST_RESULTS)
    offset: int = Field(default=0, ge=0, le=LAST_OFFSET)

    @property
    def page(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class Dated(Question):
    since: FirstDay | None = None
    until: LastDay | None = None
    as_of: LastDay | None = None

    @model_validator(mode="after")
    def _has_days_in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until")
        return self


class Filtered(Dated):
    """The filters that every way of searching takes."""

    source: Source | None = None
    path: Annotated[Path, AfterValidator(_from_the_vaults_root)] | None = None
    tag: Tag | None = None
    task: Literal["open", "done"] | None = None
    properties: Properties = Field(default=[], alias="property")

    @property
    def filters(self) -> Filters:
        return Filters(**self.model_dump(include={field.name for field in fields(Filters)}))


class Search(Filtered):
    q: Annotated[str, AfterValidator(str.strip)] = Field(default="", max_length=2000)
    limit: int = Field(default=10, ge=1, le=100)
    by: Literal["note"] | None = None

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.q or self.filters.narrow_the_group):
            raise ValueError("q must not be blank, unless a filter says which notes to list")
        return self


class EntitiesQuestion(Question):
    q: Name | None = None
    limit: int = Field(default=20, ge=1, le=MOST_RESULTS)


class EntityQuestion(Dated):
    source: Source | None = None
    holds: bool | None = None
    q: str = Field(default="", max_length=500)
    neighbour: str | None = None
    order: Literal["newest", "main"] = "newest"

    @property
    def choice(self) -> dict[str, object]:
        """Which of the entity's facts are wanted."""
        words = unicodedata.normalize("NFC", self.q).lower().split()
        return self.model_dump(include={"holds", "since", "until", "neighbour"}) | {"words": words}


class NamedQuestion(Question):
    name: Text = Field(max_length=4096)
    source: Source | None = None


class PathQuestion(Question):
    start: Name = Field(alias="from")
    end: Name = Field(alias="to")
    as_of: LastDay | None = None
    limit: int = Field(default=3, ge=1, le=50)


class ChangesQuestion(Question):
    since: Annotated[datetime, BeforeValidator(_time)] | None = None
