"""One record's share of a batch: getting its parts ready, and booking what became of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from importer.client import preflight
from importer.client.gateway import Gateway
from importer.client.replies import Landing
from importer.clock import Clock
from importer.config import Config
from importer.documents.document import Document
from importer.documents.parts import Part, halve
from importer.documents.revision import is_stale, revise
from importer.errors import Failure
from importer.queue import retry
from importer.queue.records import PENDING, Change, Phase, Record, State
from importer.queue.scanner import Scanner
from importer.queue.store import Store
from importer.repair.following import Follower


@dataclass
class Attempt:
    record: Record
    document: Document
    state_before: State
    parts: list[Part] = field(default_factory=list)  # those in the batch
    failures: list[Failure] = field(default_factory=list)
    landed: int = 0  # episodes that this attempt had extracted

    @property
    def failure(self) -> Failure | None:
        """The record's own failure if it had one, with the calls of all its failed parts."""
        if own := [failure for failure in self.failures if failure.scope == "record"]:
            return replace(own[0], provider_calls=sum(f.provider_calls for f in own))
        return next(iter(self.failures), None)


class Attempts:
    """Each step is on disk before the next begins, so the process may die between any two."""

    def __init__(
        self, config: Config, store: Store, scanner: Scanner, gateway: Gateway, clock: Clock
    ) -> None:
        self._config = config
        self._store = store
        self._scanner = scanner
        self._gateway = gateway
        self._clock = clock
        self._follower = Follower(config, store, scanner, gateway, clock)

    def begin(self, record: Record) -> Attempt | None:
        """None if the note was deleted, opted out or superseded just now. Raises `Unreadable`."""
        current = self._scanner.refresh(record.source, record.relative_path)
        if current is None or current[0].id != record.id or current[0].state not in PENDING:
            return None
        record, document = current
        now = self._clock.now()
        busy = replace(record, state=State.PROCESSING, phase=Phase.PREFLIGHT, last_attempt_at=now)
        return Attempt(self._store.save(busy), document, record.state)

    def open_parts(self, attempt: Attempt) -> Iterator[Part]:
        """The parts that Neo4j lacks, each looked up as it is taken. Raises `GatewayError`."""
        if attempt.record.frozen:
            self._unfreeze_if_edited(attempt)
        if not attempt.record.frozen:
            self._freeze(attempt)
        parts = self._store.parts(attempt.record)
        if (revised := revise(parts, attempt.document, self._config.episode_chars)) != parts:
            self._set_parts(attempt, revised, "revised", "the note's text has changed")
        # Once a record is under way, the queue knows which of its parts were never posted.
        is_begun = any(part.sent for part in revised)
        return (
            part
            for part in revised
            if (is_begun and part.text and not part.sent and not part.episode_uuid)
            or not self._has_landed(attempt, part)
        )

    def is_current(self, attempt: Attempt) -> bool:
        """Whether the note is still in scope, and as it was read. Raises `Unreadable`."""
        record = attempt.record
        current = self._scanner.refresh(record.source, record.relative_path)
        attempt.record = self._store.record(record.id) or record
        is_same = current and current[1].content_hash == attempt.document.content_hash
        return bool(is_same) and attempt.record.state is State.PROCESSING

    def mark_sent(self, attempt: Attempt) -> None:
        for part in attempt.parts:
            self._store.save_part(attempt.record, replace(part, sent=True, may_land=True))

    def book(self, attempt: Attempt, part: Part, result: Landing | Failure) -> None:
        """`part` is as it was before the post."""
        if isinstance(result, Landing):
            landed = replace(part.landed_as(result.episode_uuid), degraded=result.degraded)
            self._store.save_part(attempt.record, replace(landed, quoted=result.kept is not None))
            attempt.record = replace(attempt.record, phase=Phase.GRAPHITI_CREATED)
            attempt.landed += not result.duplicate
            return
        # An earlier post without a verdict may be at work behind a gateway that turns this away.
        may_land = result.leaves_doubt or (part.may_land and result.scope == "global")
        cut_offs = part.cut_offs + (result.cause == "cut_off")
        part = replace(part, sent=True, may_land=may_land, cut_offs=cut_offs)
        self._store.save_part(attempt.record, part)
        # A request that is too large fails at once, so its halves need not wait.
        if not (self._halve_if_due(attempt, part, result) and result.cause == "too_large"):
            attempt.failures.append(result)

    def end(self, attempt: Attempt, *, batches: bool) -> None:
        """Gives the record its verdict. With parts left and no failure, it is queued again."""
        if attempt.record.state is not State.PROCESSING:
            return
        now, failure = self._clock.now(), attempt.failure
        duration = now - (attempt.record.last_attempt_at or now)
        record = replace(attempt.record, state=attempt.state_before, duration_s=duration)
        if attempt.landed:
            record = replace(record, wasted_calls=0, failing_since=None)
        if failure is None:
            if not (record.frozen and self._store.has_all_parts_landed(record)):
                attempt.record = self._store.save(replace(record, next_attempt_at=None))
                return
            change = Change("done", record.completed(now))
        elif failure.is_whole_batch:
            singly = replace(record, singly=True, next_attempt_at=None)
            change = Change("split", singly, "its batch failed as a whole, so it goes singly")
        elif failure.scope == "global":
            change = Change("deferred", retry.deferred(record, failure, now), str(failure))
        else:
            failed = retry.failed(record, failure, now, self._config.max_attempts, batches=batches)
            change = Change("failed", failed, str(failure))
        [attempt.record] = self._store.apply([change], now)

    def _unfreeze_if_edited(self, attempt: Attempt) -> None:
        """If nothing of the old text is or will be in Neo4j, the new text simply replaces it."""
        record, document = attempt.record, attempt.document
        parts = self._store.parts(record)
        if not record.is_changed and not any(is_stale(part, document) for part in parts):
            return
        landed = [self._has_landed(attempt, part) for part in parts if part.sent or not part.text]
        if not any(landed) and not any(part.may_land for part in parts):
            attempt.record = replace(record, content_hash=document.content_hash)
            self._set_parts(attempt, [], "edited", "queued with the new text")

    def _freeze(self, attempt: Attempt) -> None:
        record, note = attempt.record, self._store.note_of(attempt.record)
        if note.is_frozen:
            attempt.record = self._follower.succeed(note, attempt.document)
        else:
            parts = preflight.find_imported(
                self._gateway, record, self._config.group_id, self._store.claimants
            )
            attempt.record = self._store.set_parts(
                record, parts or self._scanner.plan(attempt.document, note)
            )
        if warning := attempt.document.warning:
            self._store.apply([Change("warning", attempt.record, warning)], self._clock.now())

    def _has_landed(self, attempt: Attempt, part: Part) -> bool:
        if not part.episode_uuid and (uuid := preflight.find_part(self._gateway, part)):
            self._store.save_part(attempt.record, part.landed_as(uuid))
            return True
        return bool(part.episode_uuid)

    def _halve_if_due(self, attempt: Attempt, part: Part, failure: Failure) -> bool:
        halves = halve(part) if retry.calls_for_halving(failure, part.cut_offs) else None
        if halves is None:
            return False
        parts = self._store.parts(attempt.record)
        index = parts.index(part)
        parts[index : index + 1] = halves
        self._set_parts(attempt, parts, "halved", f"part {part.label} ({failure.cause})")
        return True

    def _set_parts(self, attempt: Attempt, parts: Sequence[Part], event: str, why: str) -> None:
        with self._store.transaction():
            attempt.record = self._store.set_parts(attempt.record, parts)
            self._store.apply([Change(event, attempt.record, why)], self._clock.now())
