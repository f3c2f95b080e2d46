"""What a failure means for a record. Waiting is not failing, and only a refusal is final."""

from collections.abc import Sequence
from dataclasses import replace

from importer.errors import Failure
from importer.queue.records import MODEL_SET_ASIDE, Phase, Record, State

BACKOFF_SECONDS = (60, 5 * 60, 15 * 60, 3600, 4 * 3600, 12 * 3600)
CUT_OFFS_BEFORE_HALVING = 2
WASTED_CALLS_A_DAY = 10
LONGEST_WAIT_DAYS = 14
_EXCUSE = "the model that failed on it was set aside"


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


def failed(
    record: Record, failure: Failure, now: float, max_attempts: int, *, batches: bool = False
) -> Record:
    """After a failure of the record's own. `batches`: the service extracts in batches."""
    refusals = record.refusals + failure.is_refusal
    record = replace(_noting(record, failure), refusals=refusals)
    if failure.kind == "duplicate":
        return replace(record, state=State.DUPLICATE, next_attempt_at=None)
    if failure.is_refusal and refusals >= max_attempts:
        attempts = record.attempts + 1
        return replace(
            record, state=State.FAILED_PERMANENT, attempts=attempts, next_attempt_at=None
        )
    if failure.wastes_calls:
        return _rationed(backed_off(record, now), failure.provider_calls, now, batches)
    return backed_off(record, now)


def backed_off(record: Record, now: float) -> Record:
    wait = BACKOFF_SECONDS[min(record.attempts, len(BACKOFF_SECONDS) - 1)]
    return replace(
        record, state=State.RETRY_WAIT, attempts=record.attempts + 1, next_attempt_at=now + wait
    )


def _rationed(record: Record, calls: int, now: float, batches: bool) -> Record:
    """Spaces the attempts of a note that the model fails on, by the calls that they waste."""
    since = now if record.failing_since is None else record.failing_since
    # Graphiti's own pipeline makes many good calls before the bad one, and a retry replays them.
    is_replayed = not record.wasted_calls and not batches
    wasted = record.wasted_calls + calls
    record = replace(record, wasted_calls=wasted, failing_since=since, singly=True)
    # The next attempt at most doubles the waste, so below half of the allowance it may go now.
    if is_replayed or wasted <= WASTED_CALLS_A_DAY / 2:
        return record
    day = 2 * BACKOFF_SECONDS[-1]  # benchmarks scale the backoff to their own clock
    # A wait in proportion to the failure's age makes each day cheaper than the one before.
    wait = min((now - since) * max(calls / 3, 0.5), LONGEST_WAIT_DAYS * day)
    due = max(now + wait, since + day, record.next_attempt_at or now)
    return replace(record, next_attempt_at=due)


def excused(waiting: Sequence[Record], since: float) -> list[Record]:
    """A fresh start for records that a model failed on, before it was set aside."""
    return [
        replace(record.requeued(), error_class=MODEL_SET_ASIDE, error_message=_EXCUSE)
        for record in waiting
        if record.failing_since is not None
        and record.failing_since >= since
        and not record.refusals
    ]


def calls_for_halving(failure: Failure, cut_offs: int) -> bool:
    keeps_being_cut_off = failure.cause == "cut_off" and cut_offs >= CUT_OFFS_BEFORE_HALVING
    return failure.scope == "record" and (failure.cause == "too_large" or keeps_being_cut_off)


def _noting(record: Record, failure: Failure) -> Record:
    return replace(
        record,
        error_class=failure.kind,
        error_message=failure.message,
        http_status=failure.status,
        reply=failure.reply,
    )
