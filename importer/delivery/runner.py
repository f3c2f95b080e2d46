"""A run: scan, write passages, send what is due, and with `--wait` sleep and do so again."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from importer.client.gateway import Gateway
from importer.client.replies import Health
from importer.clock import Clock
from importer.config import Config
from importer.delivery.sender import Sender
from importer.delivery.upkeep import Upkeep
from importer.errors import Failure, GatewayError, UsageError
from importer.queue import retry
from importer.queue.locks import QueueLock
from importer.queue.order import Schedule
from importer.queue.records import MODEL_SET_ASIDE, Change, Outcome, Record, Run, State, Step
from importer.queue.store import Store
from importer.repair.syncer import Syncer
from shared.days import to_the_minute

# A waiting run looks again this often, so it notices `resume` and `block`.
LONGEST_SLEEP_SECONDS = 15
SHORTEST_SLEEP_SECONDS = 0.2


@dataclass(frozen=True)
class RunOptions:
    ids: frozenset[int] | None = None
    force: bool = False
    limit: int | None = None
    max_seconds: float | None = None
    wait: bool = False


class Runner:
    """Serves one run. The caller holds `lock`."""

    def __init__(
        self,
        config: Config,
        store: Store,
        lock: QueueLock,
        gateway: Gateway,
        clock: Clock,
        options: RunOptions,
        say: Callable[[str], None],
        has_news: Callable[[], bool] = lambda: False,
    ) -> None:
        """`has_news` says whether a file has changed since it was last asked."""
        self._store = store
        self._lock = lock
        self._gateway = gateway
        self._clock = clock
        self._options = options
        self._say = say
        self._named = [self._existing(record_id) for record_id in sorted(options.ids or ())]
        self._run = Run(started_at=clock.now())
        gathers = not options.wait and options.ids is None
        self._schedule = Schedule(store, clock.now, config.priorities, options.ids, gathers)
        syncer = Syncer(config, store, gateway, clock, say, options.ids)
        self._upkeep = Upkeep(syncer, self._run, self._must_stop, has_news)
        self._sender = Sender(syncer, self._schedule, self._run, options.limit)
        self._force_pending = options.force
        self._idle_turns = 0

    def run(self) -> Run:
        run = self._run
        self._store.save_run(run)
        try:
            run.outcome, run.reason = self._work()
        except KeyboardInterrupt:
            # The gateway finishes an episode without its caller, and the next run finds it.
            run.outcome = Outcome.INTERRUPTED
        run.finished_at = self._clock.now()
        if self._lock.is_writer:  # not if it was interrupted in its sleep
            self._store.release_abandoned(run.finished_at)
        self._store.save_run(run)
        self._upkeep.report(run_active=False)
        for record in self._named if run.outcome is Outcome.FINISHED else ():
            current = self._existing(record.id)
            if (current.state, current.last_attempt_at) == (record.state, record.last_attempt_at):
                self._say(f"not taken: {record.relative_path} is {record.state}")
        return run

    def _work(self) -> tuple[Outcome, str | None]:
        obstacle = announced = None
        while not (halt := self._halt()):
            obstacle = self._turn()
            self._upkeep.name_faulty_corrections()
            pending = self._is_anything_pending()
            if pending and (halt := self._halt()):
                break
            refused = obstacle is not None and obstacle.ends_waiting
            if refused or not (self._options.wait and pending):
                break
            if obstacle and str(obstacle) != announced:
                self._say(f"waiting, {obstacle}")
            announced = obstacle and str(obstacle)
            self._sleep(obstacle)
        self._run.needs_person |= bool(obstacle and obstacle.needs_person)
        return halt or ((Outcome.DEFERRED, str(obstacle)) if obstacle else (Outcome.FINISHED, None))

    def _turn(self) -> Failure | None:
        """Do all that can be done now. Returns what stands in the way of the rest."""
        self._upkeep.scan_if_due()
        try:
            health = self._health()
        except GatewayError as error:
            return error.failure
        if obstacle := self._upkeep.follow(health):
            return obstacle
        obstacle = health.obstacle()
        if obstacle is None:
            obstacle = self._send_due(health)
        elif obstacle.kind == "maintenance" and (due := self._schedule.due()):
            self._store.save(retry.deferred(due[0], obstacle, self._clock.now()))
        if obstacle and obstacle.kind == MODEL_SET_ASIDE:
            self._excuse_failures(since=self._store.last_completed_at())
        return obstacle

    def _health(self) -> Health:
        health = self._gateway.health()
        self._store.remember("limits", health.limits.model_dump())
        if health.graphiti:  # a service that is down does not say what it takes
            self._store.remember("batches", health.batches)
            self._sender.batches = health.batches
        return health

    def _send_due(self, health: Health) -> Failure | None:
        self._force()
        self._schedule.sort()
        done, errors, started = self._run.done, self._run.errors, self._clock.now()
        obstacle = None
        while self._schedule and not self._halt():
            self._lock.stop_waiting()
            self._upkeep.report_if_due()
            if obstacle := self._sender.send_next(self._must_stop):
                break
            self._idle_turns = 0
            has_news = self._lock.give_way()
            has_news = self._upkeep.scan_if_due() or has_news
            if has_news and (obstacle := self._upkeep.follow(health)):
                break
            if has_news or not self._schedule:
                self._schedule.sort()
        if self._run.done > done:
            obstacle = self._upkeep.apply_corrections(after_reading=True) or obstacle
        if self._run.errors > errors:
            with suppress(GatewayError):
                return self._check_models(health, started) or obstacle
        return obstacle

    def _check_models(self, before: Health, since: float) -> Failure | None:
        """The failures since `before` may have set a model aside, be it one of several."""
        health = self._health()
        set_aside = health.providers_blocked_by(MODEL_SET_ASIDE)
        if set_aside - before.providers_blocked_by(MODEL_SET_ASIDE) and health.ready:
            self._excuse_failures(since)
        obstacle = health.obstacle()
        return obstacle if obstacle and obstacle.needs_person else None

    def _excuse_failures(self, since: float) -> None:
        excused = retry.excused(self._store.waiting(), since)
        why = "the model is at fault, not the note"
        self._store.apply([Change("excused", record, why) for record in excused], self._clock.now())

    def _force(self) -> None:
        if not self._force_pending:
            return
        self._force_pending = False
        record = self._existing(self._named[0].id)
        if record.state in (State.RETRY_WAIT, State.FAILED_PERMANENT):
            forced = record.after(Step.WAIT, next_attempt_at=None)
            self._store.apply([Change("forced", forced)], self._clock.now())

    def _must_stop(self) -> tuple[Outcome, str] | None:
        block, seconds = self._store.recall("block"), self._options.max_seconds
        if block and not self._options.force:
            return Outcome.BLOCKED, f"blocked since {to_the_minute(block['at'])}: {block['reason']}"
        if seconds is not None and self._clock.now() - self._run.started_at >= seconds:
            return Outcome.STOPPED, "--max-time is over"
        return None

    def _halt(self) -> tuple[Outcome, str] | None:
        if self._sender.has_reached_limit:
            return Outcome.STOPPED, "--limit is reached"
        return self._must_stop()

    def _is_anything_pending(self) -> bool:
        is_waiting = self._force_pending or self._schedule.next_due_at() is not None
        return is_waiting or self._upkeep.has_work

    def _sleep(self, obstacle: Failure | None) -> None:
        now = self._clock.now()
        if obstacle is None:
            seconds = (self._schedule.next_due_at() or now) - now
        elif obstacle.retry_after is None:
            seconds = SHORTEST_SLEEP_SECONDS * 1.5 ** min(self._idle_turns, 20)
        else:
            seconds = obstacle.retry_after
        if self._options.max_seconds is not None:
            seconds = min(seconds, self._run.started_at + self._options.max_seconds - now)
        self._idle_turns += 1
        self._store.save_run(self._run)
        with self._lock.lent():
            self._upkeep.report()
            self._clock.sleep(min(max(seconds, SHORTEST_SLEEP_SECONDS), LONGEST_SLEEP_SECONDS))

    def _existing(self, record_id: int) -> Record:
        record = self._store.record(record_id)
        if record is None:
            raise UsageError(f"There is no record {record_id}; `list` shows the ids.")
        return record
