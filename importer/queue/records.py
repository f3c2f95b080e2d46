"""A record is one version of a note or video, and how far it has come."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

from importer.text import keys

UNSAVED = 0
NO_HASH = ""  # no text has it, so a version with it never revives
# The error class of a record that a previous importer called done, but that is not in Neo4j.
ADOPTED_MISSING = "adopted_missing"
MODEL_SET_ASIDE = "misconfigured"


class State(StrEnum):
    QUEUED = "queued"
    PROCESSING = "processing"
    RETRY_WAIT = "retry_wait"
    DONE = "done"
    DUPLICATE = "duplicate"
    FAILED_PERMANENT = "failed_permanent"
    DELETED = "deleted"
    SUPERSEDED = "superseded"


class Phase(StrEnum):
    PREFLIGHT = "preflight"
    GRAPHITI_CREATED = "graphiti_created"
    VERIFIED = "verified"
    PROVIDER_LIMITED = "provider_limited"
    MAINTENANCE_DEFERRED = "maintenance_deferred"


PENDING = (State.QUEUED, State.PROCESSING, State.RETRY_WAIT)
NEEDS_PERSON = (State.DUPLICATE, State.FAILED_PERMANENT)
RETIRED = (State.DELETED, State.SUPERSEDED)


@dataclass(frozen=True, slots=True)
class Record:
    source: keys.Source
    relative_path: str
    content_hash: str
    seen_hash: str  # the text that the source holds now
    size: int
    queued_at: float
    youtube_id: str | None = None
    id: int = UNSAVED
    note: int = UNSAVED  # the id of its note's first record
    state: State = State.QUEUED
    former_state: State | None = None  # what a retired record goes back to
    phase: Phase | None = None
    frozen: bool = False  # it has parts, so something may be in Neo4j
    forgotten: bool = False  # taken out of the graph on request, while still in scope
    opted_out: bool = False  # deleted by an edit that opts out, and yet to be forgotten
    refresh: str | None = None  # names the request to extract it anew
    attempts: int = 0  # those that failed through the record's own fault
    refusals: int = 0  # those among them that count towards max_attempts
    wasted_calls: int = 0  # spent on failures of its text, since a part last landed
    failing_since: float | None = None  # when the first of those was
    singly: bool = False  # its parts that failed stay out of batches
    error_class: str | None = None
    error_message: str | None = None
    http_status: int | None = None
    reply: str | None = None
    duration_s: float | None = None
    last_attempt_at: float | None = None
    next_attempt_at: float | None = None
    completed_at: float | None = None

    @property
    def import_key(self) -> str:
        return keys.import_key(self.source, self.relative_path, self.content_hash)

    @property
    def is_live(self) -> bool:
        return self.state not in RETIRED

    @property
    def is_changed(self) -> bool:
        return self.is_live and self.seen_hash != self.content_hash

    @property
    def is_edit(self) -> bool:
        return self.note not in (UNSAVED, self.id) and not self.refresh

    @property
    def is_gathering(self) -> bool:
        """It waits for further edits, and not after a failure."""
        return self.state is State.QUEUED and self.next_attempt_at is not None

    @property
    def is_begun(self) -> bool:
        """Whether Neo4j holds, may hold or once held something of it."""
        return self.frozen or self.forgotten or self.error_class in (ADOPTED_MISSING, "duplicate")

    @property
    def has_failed(self) -> bool:
        return self.attempts > 0 or self.error_class == MODEL_SET_ASIDE

    def released(self) -> Self:
        """Waiting again after an attempt that ended without a verdict."""
        if self.state is not State.PROCESSING:
            return self
        return replace(self, state=State.RETRY_WAIT if self.attempts else State.QUEUED)

    def retired(self, state: State) -> Self:
        former = self.released().state if self.is_live else self.former_state
        # An error's words may quote the note, which may have been taken back.
        return replace(self, state=state, former_state=former, error_message=None, reply=None)

    def revived(self) -> Self:
        state = self.former_state or State.QUEUED
        return replace(self, state=state, former_state=None, opted_out=False)

    def without_error(self) -> Self:
        return replace(
            self,
            error_class=None,
            error_message=None,
            http_status=None,
            reply=None,
            next_attempt_at=None,
        )

    def requeued(self) -> Self:
        """A fresh start, as if it had never failed."""
        return replace(
            self.without_error(),
            state=State.QUEUED,
            former_state=None,
            phase=None,
            forgotten=False,
            opted_out=False,
            attempts=0,
            refusals=0,
            wasted_calls=0,
            failing_since=None,
            singly=False,
        )

    def completed(self, now: float) -> Self:
        return replace(
            self.without_error(), state=State.DONE, phase=Phase.VERIFIED, completed_at=now
        )


@dataclass(frozen=True, eq=False)
class Note:
    """All versions of one note or video, oldest first. They share its path."""

    versions: Sequence[Record]

    @cached_property
    def head(self) -> Record:
        return current_version(self.versions)

    @property
    def path(self) -> str:
        return self.head.relative_path

    @property
    def is_frozen(self) -> bool:
        return any(version.frozen for version in self.versions)

    @property
    def stamp(self) -> str:
        """What its episodes have to follow: its text, and whether an edit of that is kept out."""
        return "kept " * self.head.is_changed + self.head.seen_hash

    def has_had(self, content_hash: str) -> bool:
        return any(content_hash in (v.content_hash, v.seen_hash) for v in self.versions)


def current_version(versions: Iterable[Record]) -> Record:
    return max(versions, key=lambda r: (r.is_live, r.state is State.DELETED, r.id))


def notes_of(records: Iterable[Record]) -> list[Note]:
    versions: dict[int, list[Record]] = defaultdict(list)
    for record in records:
        versions[record.note].append(record)
    return list(map(Note, versions.values()))


@dataclass(frozen=True)
class Change:
    """A record's new value, and the word for it in its history."""

    event: str
    record: Record
    detail: str = ""
