"""Fills a batch from the schedule, has it read, and books what became of its records."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from importer.client.replies import Landing, outcome_of
from importer.errors import Failure, GatewayError, Unreadable
from importer.queue import retry
from importer.queue.order import Schedule
from importer.queue.records import NEEDS_PERSON, Change, Phase, Post, Record, Run, State, Step
from importer.queue.retry import Interrupted
from importer.repair.syncer import Syncer
from shared.wire import MAX_BATCH, Batch, Note, Reading


@dataclass
class _Attempt:
    """One record's share of a batch."""

    record: Record
    note: Note
    failures: list[Failure] = field(default_factory=list)
    landed: int = 0  # episodes that it had extracted

    @property
    def failure(self) -> Failure | None:
        """The record's own failure if it had one, with the calls of all its failed parts."""
        if own := [failure for failure in self.failures if failure.scope == "record"]:
            return replace(own[0], provider_calls=sum(f.provider_calls for f in own))
        return next(iter(self.failures), None)

    @property
    def is_deferred(self) -> bool:
        failure = self.failure
        return failure is not None and failure.scope == "global" and not failure.is_whole_batch

    @property
    def is_unfinished(self) -> bool:
        """It has parts left, and nothing stands in their way."""
        failure = self.failure
        return self.record.is_pending and (failure is None or failure.is_whole_batch)


class Sender:
    def __init__(self, syncer: Syncer, schedule: Schedule, run: Run, limit: int | None) -> None:
        self.batches = False  # whether the gateway takes them
        self._syncer = syncer
        self._config = syncer.config
        self._store = syncer.store
        self._clock = syncer.clock
        self._schedule = schedule
        self._run = run
        self._records_left = float("inf") if limit is None else limit
        syncer.on_done = self._count

    @property
    def has_reached_limit(self) -> bool:
        return self._records_left <= 0

    def send_next(self, should_stop: Callable[[], object]) -> Failure | None:
        """One batch. Returns the global failure that stopped it, if one did."""
        interrupted = self._schedule.interrupted
        probe = interrupted.probe_among(self._schedule.due()) if interrupted.needs_probe else None
        if probe:
            self._schedule.put_back([probe])
        most = MAX_BATCH if self.batches and not probe else 1
        try:
            attempts = self._fill(min(most, self._records_left), interrupted)
        except GatewayError as error:
            return error.failure
        if not attempts or should_stop():
            return None
        self._post(attempts, most, is_probe=bool(probe))
        self._schedule.continue_with([a.record for a in attempts if a.is_unfinished])
        if probe:
            self._schedule.sort()
        return _obstacle(attempts)

    def _fill(self, most: float, interrupted: Interrupted) -> list[_Attempt]:
        """Each batch costs a request to the judge, so it is filled as far as it goes, in order."""
        attempts: list[_Attempt] = []
        passed_over: list[Record] = []
        room = self._config.batch_chars
        while len(attempts) < most and room > 0 and (record := self._schedule.pop()):
            if attempts and record.singly:
                passed_over.append(record)
            elif attempts and not self._may_join(record, attempts[0].record, room, interrupted):
                passed_over.append(record)
                break
            elif attempt := self._begin(record):
                attempts.append(attempt)
                room -= attempt.record.unread_chars or 0
        self._schedule.put_back(passed_over)
        return attempts

    def _may_join(self, record: Record, first: Record, room: int, interrupted: Interrupted) -> bool:
        """An interrupted batch is repeated as it was. Only a note of several parts may overflow."""
        is_repeat = first.id in interrupted.record_ids
        if first.singly or (is_repeat and record.id not in interrupted.record_ids):
            return False
        return not room < (record.unread_chars or 0) <= self._config.episode_chars

    def _begin(self, record: Record) -> _Attempt | None:
        """Scope and text are judged afresh, just before it leaves. None: it stays."""
        try:
            if not (current := self._syncer.scanner.refresh(record)):
                return None
        except Unreadable as problem:  # it may have opted out, and the next run looks again
            self._schedule.skip(record)
            self._run.errors += 1
            self._syncer.say(f"unreadable: {record.relative_path} ({problem})")
            self._store.save(replace(record, error_class="unreadable", error_message=str(problem)))
            return None
        record, document = current
        if self._syncer.is_owed(record):
            self._syncer.put(record, document)
            record = self._store.record(record.id) or record
        if not record.is_pending:
            return None
        if document.date.warning and not record.was_sent:
            self._store.apply([Change("warning", record, document.date.warning)], self._clock.now())
        return _Attempt(record, self._syncer.note_of(record, document))

    def _post(self, attempts: Sequence[_Attempt], max_episodes: int, *, is_probe: bool) -> None:
        ids, started = [attempt.record.id for attempt in attempts], self._clock.now()
        with self._store.transaction():
            interrupted = self._schedule.interrupted
            if not is_probe and (not interrupted or _overlap(interrupted, ids)):
                self._schedule.interrupted = interrupted.including(ids)  # in case of a kill
            for attempt in attempts:
                begun = {"phase": Phase.PREFLIGHT, "last_attempt_at": started, "was_sent": True}
                attempt.record = self._store.save(attempt.record.after(Step.TAKE, **begun))
        batch = Batch(
            notes=[attempt.note for attempt in attempts],
            max_chars=self._config.batch_chars,
            max_episodes=max_episodes,
            singly=attempts[0].record.singly,
        )
        try:
            readings = self._syncer.gateway.read(batch)
        except GatewayError as error:
            readings, failure = [], error.failure
            if len(attempts) > 1 and failure.scope == "record":  # as a body too large for a proxy
                failure = replace(failure, scope="global", cause="batch")
            for attempt in attempts:
                attempt.failures.append(failure)
        with self._store.transaction():
            self._book(attempts, readings, self._clock.now() - started)
            for attempt in attempts:
                self._end(attempt)
            self._update_interrupted(attempts, is_probe=is_probe)

    def _book(
        self, attempts: Sequence[_Attempt], readings: Sequence[Reading], seconds: float
    ) -> None:
        cost = Post(duration_s=max(seconds, 0), batches=self.batches)
        for attempt, reading in zip(attempts, readings, strict=False):
            attempt.record = self._syncer.book(attempt.record, reading)
            for result in reading.results:
                outcome = outcome_of(result.reply)
                if result.is_halved and isinstance(outcome, Failure):
                    why = f"part {result.label} ({outcome.cause})"
                    self._store.apply([Change("halved", attempt.record, why)], self._clock.now())
                if isinstance(outcome, Landing):
                    attempt.record = replace(attempt.record, phase=Phase.GRAPHITI_CREATED)
                    if outcome.duplicate:
                        continue  # it was there already, and tells nothing about what one costs
                    attempt.landed += 1
                    cost.landed += 1
                    cost.chars += result.chars
                # A request that is too large fails at once, so its halves need not wait.
                elif not (result.is_halved and outcome.cause == "too_large"):
                    attempt.failures.append(outcome)
                cost.provider_calls += outcome.provider_calls
                cost.provider_tokens += outcome.provider_tokens or 0
        self._store.add_post(cost)
        if cost.provider_calls and any(attempt.record.is_edit for attempt in attempts):
            self._store.remember("edits_sent_at", self._clock.now())

    def _end(self, attempt: _Attempt) -> None:
        """Gives the record its next state. With parts left and no failure, it is queued again."""
        now, failure = self._clock.now(), attempt.failure
        duration = now - (attempt.record.last_attempt_at or now)
        record = replace(attempt.record.released(), duration_s=duration, next_attempt_at=None)
        if attempt.landed:
            record = replace(record, wasted_calls=0, failing_since=None)
        if failure is None and record.unread_chars != 0:
            attempt.record = self._store.save(record)
            return
        change = retry.after_attempt(
            record, failure, now, self._config.max_attempts, batches=self.batches
        )
        [attempt.record] = self._store.apply([change], now)
        if not (attempt.is_unfinished or attempt.is_deferred):
            self._store.remember("last_source", record.source)
            self._records_left -= 1
            self._count(attempt.record, failure)

    def _count(self, record: Record, failure: Failure | None = None) -> None:
        self._run.done += record.state is State.DONE
        self._run.errors += failure is not None
        self._run.needs_person |= record.state in NEEDS_PERSON
        self._store.save_run(self._run)
        why = f" ({failure})" if failure else ""
        self._syncer.say(f"{record.state}: {record.relative_path}{why}")

    def _update_interrupted(self, attempts: Sequence[_Attempt], *, is_probe: bool) -> None:
        stopped = [attempt.record.id for attempt in attempts if attempt.is_deferred]
        batch = self._schedule.interrupted.without({a.record.id for a in attempts} - {*stopped})
        obstacle = _obstacle(attempts)
        if obstacle and obstacle.may_be_caused_by_record and (is_probe or _overlap(batch, stopped)):
            batch = batch.after_outage(in_probe=is_probe)
        elif is_probe and any(attempt.landed for attempt in attempts):
            batch = batch.after_landed_probe()
        if batch.is_at_fault:
            self._blame([record for n in batch.record_ids if (record := self._store.record(n))])
            batch = Interrupted()
        self._schedule.interrupted = batch

    def _blame(self, records: Sequence[Record]) -> None:
        """Another record landed, so these cause the outages. Of several, we cannot tell which."""
        now = self._clock.now()
        if len(records) == 1:
            failed = retry.backed_off(replace(records[0], singly=True), now)
            why = "another record landed, so the failure was this record's own"
            self._store.apply([Change("blamed", failed, why)], now)
            self._run.errors += 1
        else:
            why = "its batch keeps meeting outages, so it goes singly"
            self._store.apply([Change("split", replace(r, singly=True), why) for r in records], now)


def _obstacle(attempts: Sequence[_Attempt]) -> Failure | None:
    failures = (failure for attempt in attempts for failure in attempt.failures)
    obstacles = (f for f in failures if f.scope == "global" and not f.is_whole_batch)
    return max(obstacles, key=lambda failure: failure.needs_person, default=None)


def _overlap(interrupted: Interrupted, record_ids: Sequence[int]) -> bool:
    return not set(record_ids).isdisjoint(interrupted.record_ids)
