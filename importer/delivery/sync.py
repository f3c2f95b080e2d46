"""A run's work that needs no provider, and so goes on during a pause: all but extraction."""

import math
from collections.abc import Callable, Collection

from importer.client.gateway import Gateway
from importer.client.replies import Health
from importer.clock import Clock
from importer.config import Config
from importer.delivery.chunk_graph import ChunkGraph
from importer.delivery.corrections import Corrector
from importer.errors import Failure, GatewayError
from importer.queue.runs import Run
from importer.queue.scanner import Scanner
from importer.queue.store import Store
from importer.repair.following import Follower
from importer.repair.repairer import Repairer
from importer.repair.verify import check_sample
from importer.reports.status import graph_warnings, send_report

SHORTEST_INTERVAL_SECONDS = 60
LONGEST_INTERVAL_SECONDS = 600
# Scans and reports read the whole queue, so each may take only this share of a run's time.
TIME_SHARE = 1 / 20


class Periodic:
    """When a task that reads the whole queue is next due."""

    def __init__(self, clock: Clock) -> None:
        self._done_at = -math.inf
        self._clock = clock
        self._interval: float = SHORTEST_INTERVAL_SECONDS

    @property
    def is_due(self) -> bool:
        return not 0 <= self._clock.now() - self._done_at < self._interval

    def note_done(self, started_at: float) -> None:
        self._done_at = self._clock.now()
        fair = (self._done_at - started_at) / TIME_SHARE
        self._interval = min(max(fair, SHORTEST_INTERVAL_SECONDS), LONGEST_INTERVAL_SECONDS)


class GraphSync:
    def __init__(
        self,
        config: Config,
        store: Store,
        scanner: Scanner,
        gateway: Gateway,
        clock: Clock,
        run: Run,
        only_paths: Collection[str] | None,
        should_stop: Callable[[], object],
        say: Callable[[str], None],
    ) -> None:
        """With `only_paths`, nothing is scanned."""
        self._config = config
        self._store = store
        self._scanner = scanner
        self._gateway = gateway
        self._clock = clock
        self._run = run
        self._may_scan = only_paths is None
        self._should_stop = should_stop
        self._say = say
        self._chunks = ChunkGraph(store, scanner, gateway, config.group_id, only_paths)
        self._repairer = Repairer(config, store, scanner, gateway, clock, say)
        self._corrector = Corrector(config, gateway)
        self._follower = Follower(config, store, scanner, gateway, clock)
        self._is_check_due = True
        self._said: dict[str, list[str]] = {}
        self._scans = Periodic(clock)
        self._reports = Periodic(clock)

    @property
    def has_work(self) -> bool:
        is_unseen = self._may_scan and self._scanner.is_outdated
        has_to_follow = self._repairer.has_to_forget or self._follower.has_work
        return is_unseen or has_to_follow or bool(self._chunks.owed())

    def scan_if_due(self) -> bool:
        if not (self._may_scan and (self._scans.is_due or self._scanner.is_outdated)):
            return False
        started = self._clock.now()
        scan = self._scanner.scan()
        self._scans.note_done(started)
        self._is_check_due = True
        counts, run = scan.counts(), self._run
        run.scanned, run.allowed = counts["scanned"], counts["allowed"]
        run.excluded = counts["excluded"]
        run.needs_person |= bool(scan.outages)
        self._say_news("scan", scan.notices())
        return True

    def prepare_graph(self, health: Health) -> Failure | None:
        """Takes back what has left the vault, and looks for losses. Until then, nothing is sent."""
        if not health.neo4j:
            return health.obstacle()
        try:
            if self._is_check_due:
                self._repairer.claim_group()
                self._check_for_loss()
                self._is_check_due = False
            self._repairer.forget_opt_outs()
            self._follower.follow()
        except GatewayError as error:
            return error.failure
        return self.drop_replaced()

    def drop_replaced(self) -> Failure | None:
        try:
            self._follower.drop_replaced()
        except GatewayError as error:
            return error.failure
        return None

    def _check_for_loss(self) -> None:
        self._run.needs_person |= check_sample(self._store, self._gateway) > 0
        self._say_news("graph", graph_warnings(self._config, self._store))

    def _say_news(self, topic: str, lines: list[str]) -> None:
        known, self._said[topic] = set(self._said.get(topic, ())), lines
        for line in lines:
            if line not in known:
                self._say(line)

    def write_passages(self) -> Failure | None:
        """And the corrections, which have to know the aliases in the documents."""

        def between_notes() -> object:
            self.report_if_due()
            return self._should_stop()

        try:
            self._chunks.settle(between_notes, self._say)
            if not self._should_stop():
                self._corrector.apply_after(self._chunks.changes)
        except GatewayError as error:
            return error.failure
        return None

    def name_faulty_corrections(self) -> None:
        """After the sending, which may bring what a line is about."""
        self._run.needs_person |= self._corrector.was_refused
        self._say_news("corrections", self._corrector.notices)

    def report_if_due(self) -> None:
        """During a long run, or the gateway would take the timer for dead."""
        if self._reports.is_due:
            self.report()

    def report(self, *, run_active: bool = True) -> None:
        started = self._clock.now()
        send_report(self._config, self._store, self._gateway, started, run_active=run_active)
        self._reports.note_done(started)
