"""What the queue stores: a record for each note or video, its runs, and what their posts cost."""

from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import Any, Self

from shared import keys
from shared.sources import Source
from shared.wire import Address

UNSAVED = 0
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


PENDING = (State.QUEUED, State.PROCESSING, State.RETRY_WAIT)
NEEDS_PERSON = (State.DUPLICATE, State.FAILED_PERMANENT)
LIVE = (*PENDING, State.DONE, *NEEDS_PERSON)


class Step(Enum):
    QUEUE = auto()  # new text, `retry`, `refresh`, a loss, or parts that are left
    TAKE = auto()
    LAND = auto()
    WAIT = auto()
    GIVE_UP = auto()
    FIND_SEVERAL = auto()
    DELETE = auto()
    RETURN = auto()
    SUPERSEDE = auto()  # a copy stays behind, where `on_change` keeps history


# Every change of state: from which, and to which. None is the state before the deletion.
TRANSITIONS: dict[Step, tuple[tuple[State, ...], State | None]] = {
    Step.QUEUE: ((*LIVE, State.DELETED), State.QUEUED),
    Step.TAKE: (PENDING, State.PROCESSING),
    Step.LAND: ((*LIVE, State.DELETED), State.DONE),
    Step.WAIT: ((*PENDING, State.FAILED_PERMANENT), State.RETRY_WAIT),
    Step.GIVE_UP: (PENDING, State.FAILED_PERMANENT),
    Step.FIND_SEVERAL: (PENDING, State.DUPLICATE),
    Step.DELETE: ((*LIVE, State.DELETED), State.DELETED),
    Step.RETURN: ((State.DELETED,), None),
    Step.SUPERSEDE: ((State.DONE,), State.SUPERSEDED),
}


class Phase(StrEnum):
    PREFLIGHT = "preflight"
    GRAPHITI_CREATED = "graphiti_created"
    VERIFIED = "verified"
    PROVIDER_LIMITED = "provider_limited"
    MAINTENANCE_DEFERRED = "maintenance_deferred"


@dataclass(frozen=True, slots=True)
class Record:
    key: str  # by which the gateway knows it
    source: Source
    relative_path: str
    content_hash: str  # of the text that is read, or is to be
    seen_hash: str  # of the text that the source holds now
    size: int
    queued_at: float
    youtube_id: str | None = None
    id: int = UNSAVED
    state: State = State.QUEUED
    former_state: State | None = None  # what a deleted record goes back to
    phase: Phase | None = None
    was_sent: bool = False  # the gateway was asked to read it, so it may have episodes
    local: str | None = None  # why it is only searched. It is done then, and nothing is read
    forgotten: bool = False  # taken out of the graph on request, while still in scope
    opted_out: bool = False  # deleted by an edit that opts out
    must_forget: bool = False  # the gateway has yet to confirm that it is forgotten
    refresh: str | None = None  # names the request to extract it anew
    synced: str = ""  # the `stamp` of what the gateway has last confirmed
    synced_path: str | None = None  # where its passages may stand
    synced_group: str | None = None
    proof_hash: str = ""  # of the text that its episodes are of
    unread_chars: int | None = None
    refusal: str | None = None  # why it has no passages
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
    def address(self) -> Address | None:
        if not self.synced_path:
            return None
        return Address(
            source=self.source, group_id=self.synced_group, relative_path=self.synced_path
        )

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @property
    def is_pending(self) -> bool:
        return self.state in PENDING

    @property
    def is_changed(self) -> bool:
        return self.is_live and self.seen_hash != self.content_hash

    @property
    def is_edit(self) -> bool:
        return self.is_pending and self.completed_at is not None and not self.refresh

    @property
    def is_gathering(self) -> bool:
        """It waits for further edits, and not after a failure."""
        return self.state is State.QUEUED and self.next_attempt_at is not None

    @property
    def is_begun(self) -> bool:
        """Whether Neo4j holds, may hold or once held something of it."""
        is_adopted = self.error_class in (ADOPTED_MISSING, "duplicate")
        return self.was_sent or self.forgotten or is_adopted

    @property
    def has_failed(self) -> bool:
        return self.attempts > 0 or self.error_class == MODEL_SET_ASIDE

    def after(self, step: Step, **changes: Any) -> Self:
        allowed, state = TRANSITIONS[step]
        if self.state not in allowed:
            raise ValueError(f"{step.name} does not apply to a record that is {self.state}")
        state = state or self.former_state or State.QUEUED
        return replace(replace(self, state=state, former_state=None), **changes)

    def released(self) -> Self:
        """Waiting again after an attempt that neither finished it nor failed."""
        if self.state is not State.PROCESSING:
            return self
        return self.after(Step.WAIT if self.attempts else Step.QUEUE)

    def deleted(self, **changes: Any) -> Self:
        former = self.released().state if self.is_live else self.former_state
        # An error's words may quote the note, which may have been taken back.
        silent = replace(self, error_message=None, reply=None)
        return silent.after(Step.DELETE, former_state=former, **changes)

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
        return self.without_error().after(
            Step.QUEUE,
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
        done = self.without_error().after(Step.LAND, phase=Phase.VERIFIED)
        return replace(done, completed_at=now, refresh=None)


@dataclass(frozen=True)
class Change:
    """A record's new value, and the word for it in its history."""

    event: str
    record: Record
    detail: str = ""


class Outcome(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"  # nothing more is due
    DEFERRED = "deferred"  # the gateway cannot take work now
    BLOCKED = "blocked"
    STOPPED = "stopped"  # by --limit or --max-time
    INTERRUPTED = "interrupted"
    CRASHED = "crashed"


@dataclass
class Run:
    started_at: float
    id: int = UNSAVED
    finished_at: float | None = None
    outcome: Outcome = Outcome.RUNNING
    reason: str | None = None
    needs_person: bool = False
    scanned: int = 0
    allowed: int = 0
    excluded: int = 0
    done: int = 0
    errors: int = 0


@dataclass
class Post:
    """One post of an episode or a batch, for the estimate."""

    provider_calls: int = 0
    provider_tokens: int = 0  # 0 if not known
    duration_s: float = 0
    landed: int = 0  # episodes
    chars: int = 0  # of the landed episodes; 0 if not known
    batches: bool = False  # whether the service took batches, which tells its two pipelines apart
