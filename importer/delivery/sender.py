"""Fills a batch from the schedule, posts it, and counts what became of its records."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from importer.client.gateway import Gateway
from importer.client.replies import MAX_BATCH_EPISODES, Landing
from importer.clock import Clock
from importer.config import Config
from importer.delivery.attempt import Attempt, Attempts
from importer.delivery.batch import Batch
from importer.delivery.schedule import Schedule
from importer.documents.parts import Part
from importer.errors import Failure, GatewayError, Unreadable
from importer.queue import retry
from importer.queue.interruption import Interrupted
from importer.queue.records import NEEDS_PERSON, PENDING, Change, Record, State
from importer.queue.runs import Post, Run
from importer.queue.scanner import Scanner
from importer.queue.store import Store


class Sender:
    def __init__(
        self,
        config: Config,
        store: Store,
        scanner: Scanner,
        gateway: Gateway,
        clock: Clock,
        schedule: Schedule,
        run: Run,
        limit: int | None,
        say: Callable[[str], None],
    ) -> None:
        self.batches = False  # whether the gateway takes them
        self._config = config
        self._store = store
        self._gateway = gateway
        self._clock = clock
        self._schedule = schedule
        self._run = run
        self._records_left = float("inf") if limit is None else limit
        self._say = say
        self._attempts = Attempts(config, store, scanner, gateway, clock)

    @property
    def has_reached_limit(self) -> bool:
        return self._records_left <= 0

    def send_next(self, should_stop: Callable[[], object]) -> Failure | None:
        """One batch. Returns the global failure that stopped it, if one did."""
        interrupted = self._schedule.interrupted
        probe = interrupted.probe_among(self._schedule.due()) if interrupted.needs_probe else None
        if probe:
            self._schedule.put_back([probe])
        episodes = MAX_BATCH_EPISODES if self.batches and not probe else 1
        attempts = self._fill(Batch(episodes, self._config.batch_chars, interrupted.record_ids))
        is_stopped = should_stop() or _obstacle(attempts)
        leaving = [] if is_stopped else [a for a in attempts if a.parts and self._may_leave(a)]
        if leaving:
            self._post(leaving, is_probe=bool(probe))
        with self._store.transaction():
            for attempt in attempts:
                self._end(attempt)
            self._update_interrupted(attempts, leaving, is_probe=bool(probe))
        self._schedule.continue_with([a.record for a in attempts if _is_unfinished(a)])
        if probe:
            self._schedule.sort()
        return _obstacle(attempts)

    def _fill(self, batch: Batch) -> list[Attempt]:
        attempts: list[Attempt] = []
        passed_over: list[Record] = []
        while len(attempts) < min(self._records_left, MAX_BATCH_EPISODES) and not batch.is_full:
            if not (record := self._schedule.pop()):
                break
            if batch.parts and record.singly:
                passed_over.append(record)
            elif not batch.has_room_for(record, self._config.episode_chars):
                passed_over.append(record)
                break
            elif attempt := self._take(record, batch):
                attempts.append(attempt)
                if _obstacle([attempt]):
                    break
        self._schedule.put_back(passed_over)
        return attempts

    def _take(self, record: Record, batch: Batch) -> Attempt | None:
        try:
            attempt = self._attempts.begin(record)
        except Unreadable as problem:
            self._skip(record, problem)
            return None
        if attempt is None:
            return None
        try:
            for part in self._attempts.open_parts(attempt):
                if batch.add(attempt.record, part):
                    attempt.parts.append(part)
                if batch.is_full or part not in attempt.parts:
                    break
        except GatewayError as error:
            attempt.parts.clear()
            attempt.failures.append(error.failure)
        return attempt

    def _may_leave(self, attempt: Attempt) -> bool:
        try:
            return self._attempts.is_current(attempt)
        except Unreadable as problem:
            attempt.record = self._skip(attempt.record, problem)
            return False

    def _skip(self, record: Record, problem: Unreadable) -> Record:
        """Nothing unreadable is sent, since it may have opted out. The next run looks again."""
        self._schedule.skip(record)
        self._run.errors += 1
        self._say(f"unreadable: {record.relative_path} ({problem})")
        noted = replace(record.released(), error_class="unreadable", error_message=str(problem))
        return self._store.save(noted)

    def _post(self, attempts: Sequence[Attempt], *, is_probe: bool) -> None:
        ids = [attempt.record.id for attempt in attempts]
        with self._store.transaction():
            interrupted = self._schedule.interrupted
            if not is_probe and (not interrupted or _overlap(interrupted, ids)):
                self._schedule.interrupted = interrupted.including(ids)  # in case of a kill
            for attempt in attempts:
                self._attempts.mark_sent(attempt)

        episodes = [(attempt, part) for attempt in attempts for part in attempt.parts]
        parts, started = [part for _, part in episodes], self._clock.now()
        results = self._gateway.post_episodes([p.body(self._config.episode_fields) for p in parts])
        with self._store.transaction():
            cost = _cost(parts, results, self._clock.now() - started, self.batches)
            self._store.add_post(cost)
            if cost.provider_calls and any(attempt.record.is_edit for attempt in attempts):
                self._store.remember("edits_sent_at", self._clock.now())
            for (attempt, part), result in zip(episodes, results, strict=True):
                self._attempts.book(attempt, part, result)

    def _end(self, attempt: Attempt) -> None:
        self._attempts.end(attempt, batches=self.batches)
        record, failure = attempt.record, attempt.failure
        if _is_unfinished(attempt) or _is_deferred(attempt):
            return
        self._store.remember("last_source", record.source)
        self._records_left -= record.is_live
        self._run.done += record.state is State.DONE
        self._run.errors += failure is not None
        self._run.needs_person |= record.state in NEEDS_PERSON
        self._store.save_run(self._run)
        self._say(f"{record.state}: {record.relative_path}" + (f" ({failure})" if failure else ""))

    def _update_interrupted(
        self, attempts: Sequence[Attempt], posted: Sequence[Attempt], *, is_probe: bool
    ) -> None:
        stopped = [attempt.record.id for attempt in posted if _is_deferred(attempt)]
        judged = [*posted, *(attempt for attempt in attempts if attempt.failure)]
        batch = self._schedule.interrupted.without(
            {a.record.id for a in judged if not _is_deferred(a)}
        )
        obstacle = _obstacle(posted)
        if obstacle and obstacle.may_be_caused_by_record and (is_probe or _overlap(batch, stopped)):
            batch = batch.after_outage(in_probe=is_probe)
        elif is_probe and any(attempt.landed for attempt in posted):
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


def _is_deferred(attempt: Attempt) -> bool:
    failure = attempt.failure
    return failure is not None and failure.scope == "global" and not failure.is_whole_batch


def _is_unfinished(attempt: Attempt) -> bool:
    """It has parts left, and nothing stands in their way."""
    failure = attempt.failure
    return attempt.record.state in PENDING and (failure is None or failure.is_whole_batch)


def _obstacle(attempts: Sequence[Attempt]) -> Failure | None:
    failures = (failure for attempt in attempts for failure in attempt.failures)
    obstacles = (f for f in failures if f.scope == "global" and not f.is_whole_batch)
    return max(obstacles, key=lambda failure: failure.needs_person, default=None)


def _overlap(interrupted: Interrupted, record_ids: Sequence[int]) -> bool:
    return not set(record_ids).isdisjoint(interrupted.record_ids)


def _cost(
    parts: Sequence[Part], results: Sequence[Landing | Failure], seconds: float, batches: bool
) -> Post:
    """An episode that was there already tells nothing about what one costs."""
    pairs = zip(parts, results, strict=True)
    new = [
        (p, result) for p, result in pairs if isinstance(result, Failure) or not result.duplicate
    ]
    landed = [part for part, result in new if isinstance(result, Landing)]
    return Post(
        provider_calls=sum(result.provider_calls for _, result in new),
        provider_tokens=sum(result.provider_tokens or 0 for _, result in new),
        duration_s=max(seconds, 0),
        landed=len(landed),
        chars=sum(part.new_chars for part in landed),
        batches=batches,
    )
