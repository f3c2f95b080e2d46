"""What a failure means for a record. Waiting is not failing, and only a refusal is final."""

from dataclasses import dataclass, replace

from importer.errors import Failure
from importer.queue.records import Phase, Record, State

BACKOFF_SECONDS = (60, 5 * 60, 15 * 60, 3600, 4 * 3600, 12 * 3600)
STALLS_BEFORE_PROBE = 3
CUT_OFFS_BEFORE_HALVING = 2


@dataclass(frozen=True)
class Front:
    """The record that a global failure stopped. It goes first, while the journal still fits it."""

    record_id: int
    stalls: int = 0  # failures in a row that the record itself might be causing

    @property
    def is_suspect(self) -> bool:
        return self.stalls >= STALLS_BEFORE_PROBE


def deferred(record: Record, failure: Failure, now: float) -> Record:
    """After a global failure, which costs no attempt. `record` has its state from before."""
    if failure.kind == "maintenance":
        return replace(record, phase=Phase.MAINTENANCE_DEFERRED)
    return replace(
        _noting(record, failure),
        state=State.RETRY_WAIT,
        phase=Phase.PROVIDER_LIMITED if failure.is_provider_limit else record.phase,
        next_attempt_at=now + (failure.retry_after or 0),
    )


def failed(record: Record, failure: Failure, now: float, max_attempts: int) -> Record:
    """After a failure of the record's own."""
    refusals = record.refusals + failure.is_refusal
    record = replace(_noting(record, failure), refusals=refusals)
    if failure.kind == "duplicate":
        return replace(record, state=State.DUPLICATE, next_attempt_at=None)
    if failure.is_refusal and refusals >= max_attempts:
        attempts = record.attempts + 1
        return replace(
            record, state=State.FAILED_PERMANENT, attempts=attempts, next_attempt_at=None
        )
    return backed_off(record, now)


def backed_off(record: Record, now: float) -> Record:
    wait = BACKOFF_SECONDS[min(record.attempts, len(BACKOFF_SECONDS) - 1)]
    return replace(
        record, state=State.RETRY_WAIT, attempts=record.attempts + 1, next_attempt_at=now + wait
    )


def calls_for_halving(failure: Failure, cut_offs: int) -> bool:
    keeps_being_cut_off = failure.cause == "cut_off" and cut_offs >= CUT_OFFS_BEFORE_HALVING
    return failure.scope == "record" and (failure.cause == "too_large" or keeps_being_cut_off)


def front_after(front: Front | None, record_id: int, failure: Failure, *, posted: bool) -> Front:
    """Who goes first after `record_id` met a global failure."""
    stalled = posted and failure.may_be_caused_by_record
    if front and front.record_id == record_id:
        return Front(record_id, front.stalls + 1 if stalled else front.stalls)
    if front and front.is_suspect:
        # The probe fared no better, which clears the suspect for now.
        return Front(front.record_id) if stalled else front
    return Front(record_id, int(stalled))


def _noting(record: Record, failure: Failure) -> Record:
    return replace(
        record,
        error_class=failure.kind,
        error_message=failure.message,
        http_status=failure.status,
        reply=failure.reply,
    )
