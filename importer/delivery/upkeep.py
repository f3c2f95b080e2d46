"""A run's work that needs no provider, and so goes on during a pause: scans, passages, reports."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress

from importer.client.gateway import Gateway
from importer.client.replies import Health
from importer.clock import Clock
from importer.config import Config
from importer.delivery.chunk_graph import ChunkGraph
from importer.errors import Failure, GatewayError
from importer.queue.runs import Run
from importer.queue.scanner import Scanner
from importer.queue.store import Store
from importer.reports.status import report_for_gateway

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


class Upkeep:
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
        self._notices: set[str] = set()  # said already
        self._scans = Periodic(clock)
        self._reports = Periodic(clock)

    @property
    def has_work(self) -> bool:
        return (self._may_scan and self._scanner.is_outdated) or bool(self._chunks.owed())

    def scan_if_due(self) -> bool:
        if not (self._may_scan and (self._scans.is_due or self._scanner.is_outdated)):
            return False
        started = self._clock.now()
        scan = self._scanner.scan()
        self._scans.note_done(started)
        counts, run = scan.counts(), self._run
        run.scanned, run.allowed = counts["scanned"], counts["allowed"]
        run.excluded = counts["excluded"]
        run.needs_person |= bool(scan.outages)
        notices = scan.notices()
        for line in notices:
            if line not in self._notices:
                self._say(line)
        self._notices = set(notices)
        return True

    def update_graph(self, health: Health) -> Failure | None:
        """Brings the graph in line with the queue. It follows each scan, and the last batch."""
        if not health.neo4j:
            return None
        try:
            self._chunks.settle(self._should_stop, self._say)
        except GatewayError as error:
            return error.failure
        return None

    def report_if_due(self) -> None:
        """During a long run, or the gateway would take the timer for dead."""
        if self._reports.is_due:
            self.report()

    def report(self) -> None:
        started = self._clock.now()
        with suppress(GatewayError):
            health = self._gateway.health()
            self._gateway.report(report_for_gateway(self._config, self._store, health, started))
        self._reports.note_done(started)
