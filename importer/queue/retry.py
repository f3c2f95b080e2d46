"""What a failure means for a record. Waiting is not failing, and only a refusal is final."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

from importer.errors import Failure
from importer.queue.records import MODEL_SET_ASIDE, Change, Phase, Record, Step

BACKOFF_SECONDS = (60, 5 * 60, 15 * 60, 3600, 4 * 3600, 12 * 3600)
WASTED_CALLS_BEFORE_A_LONG_WAIT = 5
LONGEST_WAIT_DAYS = 14
OUTAGES_BEFORE_PROBE = 3
_EXCUSE = "the model that failed on it was set aside"


def after_attempt(
    record: Record, failure: Failure | None, now: float, max_attempts: int, *, batches: bool
) -> Change:
    """For one that has left nothing to read, or has failed."""
    if failure is None:
        return Change("done", record.completed(now))
    if failure.is_whole_batch:
        why = "its batch failed as a whole, so it goes singly"
        return Change("split", replace(record, singly=True), why)
    if failure.scope == "global":
        return Change("deferred", deferred(record, failure, now), str(failure))
    return Change(
        "failed", failed(record, failure, now, max_attempts, batches=batches), str(failure)
    )


def deferred(record: Record, failure: Failure, now: float) -> Record:
    """After a global failure, which costs no attempt. `record` has its state from before."""
    if failure.kind == "maintenance":
        return replace(record, phase=Phase.MAINTENANCE_DEFERRED)
    return _noting(record, failure).after(
        Step.WAIT,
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
        return record.after(Step.FIND_SEVERAL, next_attempt_at=None)
    if failure.is_refusal and refusals >= max_attempts:
        return record.after(Step.GIVE_UP, attempts=record.attempts + 1, next_attempt_at=None)
    if failure.wastes_calls:
        return _rationed(backed_off(record, now), failure.provider_calls, now, batches)
    return backed_off(record, now)


def backed_off(record: Record, now: float) -> Record:
    wait = BACKOFF_SECONDS[min(record.attempts, len(BACKOFF_SECONDS) - 1)]
    return record.after(Step.WAIT, attempts=record.attempts + 1, next_attempt_at=now + wait)


def _rationed(record: Record, calls: int, now: float, batches: bool) -> Record:
    """Spaces the attempts of a note that the model fails on, by the calls that they waste."""
    since = now if record.failing_since is None else record.failing_since
    # Graphiti's own pipeline makes many good calls before the bad one, and a retry replays them.
    is_replayed = not record.wasted_calls and not batches
    wasted = record.wasted_calls + calls
    record = replace(record, wasted_calls=wasted, failing_since=since, singly=True)
    if is_replayed or wasted <= WASTED_CALLS_BEFORE_A_LONG_WAIT:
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


def _noting(record: Record, failure: Failure) -> Record:
    return replace(
        record,
        error_class=failure.kind,
        error_message=failure.message,
        http_status=failure.status,
        reply=failure.reply,
    )


@dataclass(frozen=True)
class Interrupted:
    """The batch that a kill or a global failure stopped.

    It goes first and is cut the same way, so that the answers that were paid for still fit. If it
    keeps meeting outages, its text may be their cause; a probe, which is one other record, tells.
    """

    record_ids: Sequence[int] = ()
    outages: int = 0  # in a row, during the batch's own post
    probes: int = 0  # those that met an outage too
    probe_landed: bool = False

    def __bool__(self) -> bool:
        return bool(self.record_ids)

    @property
    def needs_probe(self) -> bool:
        return self.outages >= OUTAGES_BEFORE_PROBE and not self.probe_landed

    @property
    def is_at_fault(self) -> bool:
        """Several records get one more try after the probe, since sending them singly is costly."""
        tried_again = self.outages > OUTAGES_BEFORE_PROBE
        return self.probe_landed and (len(self.record_ids) == 1 or tried_again)

    def including(self, record_ids: Sequence[int]) -> Self:
        return replace(self, record_ids=list(dict.fromkeys([*record_ids, *self.record_ids])))

    def without(self, record_ids: Collection[int]) -> "Interrupted":
        left = [record_id for record_id in self.record_ids if record_id not in record_ids]
        return replace(self, record_ids=left) if left else Interrupted()

    def after_outage(self, *, in_probe: bool) -> Self:
        """If the probe fails too, the outage is general and the batch is not to blame."""
        if in_probe:
            return replace(self, outages=0, probes=self.probes + 1)
        return replace(self, outages=self.outages + 1)

    def after_landed_probe(self) -> Self:
        return replace(self, outages=OUTAGES_BEFORE_PROBE, probe_landed=True)

    def probe_among(self, due: Sequence[Record]) -> Record | None:
        """A small record from outside the batch, else one of several in it; another each time."""
        others = [record for record in due if record.id not in self.record_ids]
        candidates = others or (due if len(due) > 1 else ())
        by_size = sorted(candidates, key=lambda record: (record.has_failed, record.size, record.id))
        return by_size[self.probes % len(by_size)] if by_size else None
