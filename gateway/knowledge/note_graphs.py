"""What a model found in one note, as the extraction cache keeps it."""

from datetime import datetime

from pydantic import BaseModel

from gateway.knowledge.quotes import Wording


class ExtractedEntity(BaseModel, frozen=True):
    name: str
    summary: str


class ExtractedFact(BaseModel, frozen=True):
    source: str
    relation: str
    target: str | None
    sentence: str
    valid_at: datetime | None
    invalid_at: datetime | None
    quote: str | None = None

    @property
    def wording(self) -> Wording:
        return Wording(self.quote or "", self.sentence, self.source, self.target or "")


class NoteGraph(BaseModel, frozen=True):
    """Each fact's ends are names of `entities`, and no name comes twice."""

    entities: list[ExtractedEntity]
    facts: list[ExtractedFact]
    dropped: int = 0
    """How many facts of the answer fitted no note."""
    is_grounded: bool = False
    """False in the cache's first format, which has no quotes."""
    is_degraded: bool = False
    """The model gave nothing of use, where there must be something."""
