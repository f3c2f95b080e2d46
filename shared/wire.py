"""What the importer says of a note, and what the gateway answers."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from shared import keys
from shared.days import storable
from shared.sources import Source

MAX_BATCH = 64
MAX_LINKS = 20_000
MAX_TEXT_CHARS = 1_000_000
_MAX_EPISODES = 20_000

# `name` is missing because the gateway needs it under that name.
EpisodeField = Literal["content", "source_description", "reference_time", "group_id"]
Removed = Literal["erase", "keep", "end"]
"""What becomes of a statement that its note no longer makes."""
_Time = Annotated[AwareDatetime, AfterValidator(storable)]
_Key = Annotated[str, Field(pattern=r"^[\w-]{16,64}$")]


class Address(BaseModel, frozen=True):
    """Where a note's passages stand."""

    source: str = Source.OBSIDIAN
    group_id: str | None = None
    relative_path: str = Field(min_length=1)


class Episode(BaseModel, frozen=True):
    """One part of a note. Without a uuid, it has yet to land."""

    import_key: str = Field(min_length=1, max_length=2000)
    label: str
    group_id: str
    uuid: str | None = None
    degraded: bool = False


class Proof(BaseModel, frozen=True):
    """What the queue has on a note. By it, the gateway finds what it has no record of."""

    address: Address | None = None
    episodes: tuple[Episode, ...] = Field(default=(), max_length=_MAX_EPISODES)
    content_hash: str = ""
    """Of the text that the episodes are of."""
    is_whole: bool = False
    """Whether they hold all of that text."""


class NoteName(BaseModel, frozen=True):
    key: _Key
    """It stays through renames and edits."""
    source: Source
    group_id: str
    relative_path: str = Field(min_length=1)
    content_hash: str = Field(max_length=200)
    youtube_id: str | None = Field(default=None, max_length=200)
    proof: Proof = Proof()
    is_deleted: bool = False
    """Its file is gone. The name of one that has merely been left out is not shown."""

    @property
    def import_key(self) -> str:
        return keys.import_key(self.source, self.relative_path, self.content_hash)


class Note(NoteName, frozen=True):
    """How a note reads now."""

    title: str = Field(min_length=1, max_length=1000)
    text: str = Field(max_length=2 * MAX_TEXT_CHARS)
    byline: str = ""
    properties: str = ""
    tags: list[str] = []
    aliases: list[str] = []
    links: list[str] = Field(default=[], max_length=MAX_LINKS)
    timeline: list[tuple[int, float]] = []
    """Pairs of an offset in the text and the second of the video at which it is said."""
    pages: list[int] = []
    """The offset in the text at which each page of a PDF begins."""
    vault: str | None = None
    queue_id: int | None = None
    date: _Time
    is_dated: bool = True
    """False if `date` is only the time of the file's last change."""
    is_one_day: bool = False
    """Then even what an edit adds is dated to that day."""
    edited_at: _Time
    is_local: bool = False
    """It has passages, and nothing of it is read. What was read of it is erased."""
    why_local: str = ""
    removed: Removed = "erase"
    refresh: str | None = None
    """With a new value, all of it is read again."""
    episode_chars: int = Field(default=12_000, ge=300)
    episode_fields: dict[EpisodeField, str] = {}


class Progress(BaseModel):
    """How far a note has been read."""

    episodes: list[Episode] = []
    unread_chars: int = 0
    refusal: str | None = None
    """Why it has no passages."""
    cache_problem: str | None = None
    """Why the service cannot erase what was taken back."""


class Forgotten(BaseModel):
    episodes: int
    facts: int
    entities: int
    blank_summaries: int
    cache_pending: bool
    cache_problem: str | None


class Batch(BaseModel, frozen=True):
    """Asks for these notes to be read, in this order and as far as one batch goes."""

    notes: list[Note] = Field(min_length=1, max_length=MAX_BATCH)
    max_chars: int = Field(ge=1)
    max_episodes: int = Field(default=MAX_BATCH, ge=1, le=MAX_BATCH)
    singly: bool = False
    """Whether a part that has failed before goes alone."""


class Result(BaseModel):
    label: str
    chars: int
    reply: dict[str, Any]
    """What `POST /episodes` would have answered, with its `status`."""
    is_halved: bool = False


class Reading(Progress):
    results: list[Result] = []
    """One for each part that the batch had room for."""


class Readings(BaseModel):
    notes: list[Reading]
