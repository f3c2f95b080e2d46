"""What the service is asked."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from gateway.graph.episodes import MAX_NAME_CHARS


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("is out of range") from None


Text = Annotated[str, AfterValidator(_not_blank)]
GroupId = Annotated[str, Field(pattern=r"^[a-zA-Z0-9_-]*$", max_length=200)]


class Episode(BaseModel, frozen=True):
    name: Annotated[Text, Field(max_length=MAX_NAME_CHARS)]
    content: Text
    source_description: str = Field(default="", max_length=10_000)
    # No default: the time is in the prompts, and a retry has to send the same ones.
    reference_time: Annotated[datetime, AfterValidator(_in_utc)]
    group_id: GroupId | None = None

    @property
    def group(self) -> str:
        return self.group_id or ""  # Graphiti's default group


class Search(BaseModel, frozen=True):
    query: Annotated[Text, Field(max_length=1000)]
    group_id: GroupId | None = None
    limit: int = Field(default=10, ge=1, le=100)
