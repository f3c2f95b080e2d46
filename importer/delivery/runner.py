"""A run: scan, write the chunk graph, then deliver due records one at a time."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from importer.client.gateway import Gateway
from importer.clock import Clock, iso
from importer.config import Config
from importer.delivery.attempt import Attempt, Delivery
from importer.delivery.chunk_graph import ChunkGraph
from importer.errors import Failure, GatewayError, Unreadable, UsageError
from importer.queue import retry
from importer.queue.records import NEEDS_PERSON, PENDING, Change, Record, State
from importer.queue.retry import Front
from importer.queue.runs import Outcome, Run
from importer.queue.scanner import Scanner
from importer.queue.store import Selection, Store
from importer.reports.status import report_for_gateway

RESCAN_SECONDS = 600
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
    """Serves one run. The caller holds the queue's lock."""

    def __init__(
        self,
        config: Config,
        store: Store,
        gateway: Gateway,
        clock: Clock,
        options: RunOptions,
        say: Callable[[str], None],
    ) -> None:
        self._config = config
        self._store = store
        self._gateway = gateway
        self._clock = clock
        self._options = options
        self._say = say
        self._named = [self._existing(record_id) for record_id in sorted(options.ids or ())]
        self._scanner = Scanner(config, store, clock)
        self._delivery = Delivery(config, store, self._scanner, gateway, clock)
        paths = None if options.ids is None else {record.relative_path for record in self._named}
        self._chunks = ChunkGraph(store, self._scanner, gateway, config.group_id, paths)
        self._run = Run(started_at=clock.now())
        self._scanned_at = -math.inf
        self._force_pending = options.force
        self._taken = 0
        self._idle_turns = 0
        self._unreadable: set[int] = set()

    def run(self) -> Run:
        run = self._run
        self._store.save_run(run)
        try:
            run.outcome, run.reason = self._work()
        except KeyboardInterrupt:
            # The gateway finishes an episode without its caller, and the next run finds it.
            run.outcome = Outcome.INTERRUPTED
        run.finished_at = self._clock.now()
        self._store.release_abandoned(run.finished_at)
        self._store.save_run(run)
        self._report()
        for record in self._named if run.outcome is Outcome.FINISHED else ():
            if record == self._existing(record.id):
                self._say(f"not taken: {record.relative_path} is {record.state}")
        return run

    def _work(self) -> tuple[Outcome, str | None]:
        announced = None
        while not (halt := self._halt()):
            obstacle = self._turn()
            pending = self._is_anything_pending()
            refused = obstacle is not None and obstacle.kind == "gateway_refused"
            if pending and (halt := self._halt()):
                break
            if self._options.wait and not refused and pending:
                if obstacle and str(obstacle) != announced:
                    self._say(f"waiting, {obstacle}")
                announced = obstacle and str(obstacle)
                self._sleep(obstacle)
            elif obstacle:
                self._run.needs_person |= obstacle.needs_person
                return Outcome.DEFERRED, str(obstacle)
            else:
                return Outcome.FINISHED, None
        return halt

    def _turn(self) -> Failure | None:
        """Do all that can be done now. Returns what stands in the way of the rest."""
        try:
            health = self._gateway.health()
        except GatewayError as error:
            self._scan_if_due()
            return error.failure
        self._store.remember("limits", health.limits.model_dump())
        obstacle = health.obstacle()
        if not (obstacle and obstacle.is_provider_limit):
            self._scan_if_due()
        chunk_obstacle = self._write_chunks() if health.neo4j else None
        if obstacle is None:
            obstacle = self._deliver_due()
            chunk_obstacle = chunk_obstacle or self._write_chunks()
        elif obstacle.kind == "maintenance" and (record := self._next()):
            self._store.save(retry.deferred(record, obstacle, self._clock.now()))
        return obstacle or chunk_obstacle

    def _deliver_due(self) -> Failure | None:
        self._force()
        while not self._halt() and (record := self._next()):
            try:
                attempt = self._delivery.attempt(record, self._must_stop)
            except Unreadable as problem:
                self._set_aside(record, problem)
                continue
            self._account(attempt)
            if attempt.failure and attempt.failure.scope == "global":
                return attempt.failure
            if self._scan_if_due():
                self._write_chunks()
            if attempt.landed:
                self._report()
        return None

    def _next(self) -> Record | None:
        selection, now, front = self._selection(), self._clock.now(), self._front()
        probe = front and front.is_suspect and self._store.smallest_other_due(selection, now)
        return probe or self._store.next_due(selection, now)

    def _selection(self) -> Selection:
        front = self._front()
        front_id = front.record_id if front else None
        last_source = self._store.recall("last_source")
        return Selection(self._options.ids, self._unreadable, front_id, last_source)

    def _account(self, attempt: Attempt) -> None:
        record, failure, front = attempt.record, attempt.failure, self._front()
        if failure and failure.scope == "global":
            front = retry.front_after(front, record.id, failure, posted=attempt.posting)
            self._store.remember("front", asdict(front))
            return

        with self._store.transaction():
            self._store.remember("last_source", record.source)
            if front is None or front.record_id == record.id:
                self._store.remember("front", None)
            elif front.is_suspect and attempt.landed:
                self._blame(front)
        self._idle_turns = 0
        self._taken += record.is_live
        self._run.done += record.state is State.DONE
        self._run.errors += failure is not None
        self._run.needs_person |= record.state in NEEDS_PERSON
        self._store.save_run(self._run)
        self._say(f"{record.state}: {record.relative_path}" + (f" ({failure})" if failure else ""))

    def _blame(self, front: Front) -> None:
        now, suspect = self._clock.now(), self._existing(front.record_id)
        detail = "another record landed, so the failure was this record's own"
        self._store.apply([Change("failed", retry.backed_off(suspect, now), detail)], now)
        self._store.remember("front", None)
        self._run.errors += 1

    def _front(self) -> Front | None:
        memo = self._store.recall("front")
        front = Front(**memo) if memo else None
        return front if front and self._existing(front.record_id).state in PENDING else None

    def _set_aside(self, record: Record, problem: Unreadable) -> None:
        """Nothing unreadable is sent, since it may have opted out. The next run looks again."""
        record = self._existing(record.id).released()
        self._store.save(replace(record, error_class="unreadable", error_message=str(problem)))
        self._unreadable.add(record.id)
        self._run.errors += 1
        self._say(f"unreadable: {record.relative_path} ({problem})")

    def _force(self) -> None:
        if not self._force_pending:
            return
        self._force_pending = False
        [record] = self._named
        if record.state in (State.RETRY_WAIT, State.FAILED_PERMANENT):
            forced = replace(record, state=State.RETRY_WAIT, next_attempt_at=None)
            self._store.apply([Change("forced", forced)], self._clock.now())

    def _is_scan_due(self) -> bool:
        overdue = self._clock.now() - self._scanned_at >= RESCAN_SECONDS
        return self._options.ids is None and (overdue or self._scanner.is_outdated)

    def _scan_if_due(self) -> bool:
        if not self._is_scan_due():
            return False
        first = self._scanned_at == -math.inf
        scan = self._scanner.scan()
        self._scanned_at = self._clock.now()
        counts, run = scan.counts(), self._run
        run.scanned, run.allowed = counts["scanned"], counts["allowed"]
        run.excluded = counts["excluded"]
        run.needs_person |= bool(scan.outages)
        for line in scan.notices() if first else scan.outages:
            self._say(line)
        self._report()
        return True

    def _write_chunks(self) -> Failure | None:
        try:
            self._chunks.settle(self._must_stop, self._say)
        except GatewayError as error:
            return error.failure  # extraction may still work, so this does not end the turn
        return None

    def _must_stop(self) -> tuple[Outcome, str] | None:
        block, seconds = self._store.recall("block"), self._options.max_seconds
        if block and not self._options.force:
            return Outcome.BLOCKED, f"blocked since {iso(block['at'])}: {block['reason']}"
        if seconds is not None and self._clock.now() - self._run.started_at >= seconds:
            return Outcome.STOPPED, "--max-time is over"
        return None

    def _halt(self) -> tuple[Outcome, str] | None:
        if self._options.limit is not None and self._taken >= self._options.limit:
            return Outcome.STOPPED, "--limit is reached"
        return self._must_stop()

    def _is_anything_pending(self) -> bool:
        never_scanned = self._options.ids is None and self._scanned_at == -math.inf
        unseen = never_scanned or (self._scanner.is_outdated and self._is_scan_due())
        due_at = self._store.earliest_due_time(self._selection())
        return unseen or self._force_pending or due_at is not None or bool(self._chunks.owed())

    def _sleep(self, obstacle: Failure | None) -> None:
        now = self._clock.now()
        if obstacle is None:
            seconds = (self._store.earliest_due_time(self._selection()) or now) - now
        elif obstacle.retry_after is None:
            seconds = SHORTEST_SLEEP_SECONDS * 1.5 ** min(self._idle_turns, 20)
        else:
            seconds = obstacle.retry_after
        if self._options.max_seconds is not None:
            seconds = min(seconds, self._run.started_at + self._options.max_seconds - now)
        self._idle_turns += 1
        self._report()
        self._clock.sleep(min(max(seconds, SHORTEST_SLEEP_SECONDS), LONGEST_SLEEP_SECONDS))

    def _report(self) -> None:
        # Also sent during a long run, or the gateway would take the timer for dead.
        with suppress(GatewayError):
            health, now = self._gateway.health(), self._clock.now()
            self._gateway.report(report_for_gateway(self._config, self._store, health, now))

    def _existing(self, record_id: int) -> Record:
        record = self._store.record(record_id)
        if record is None:
            raise UsageError(f"There is no record {record_id}; `list` shows the ids.")
        return record
