"""A run's work that needs no provider, and so goes on during a pause: all but extraction."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel

from importer.client.replies import Health
from importer.clock import Clock
from importer.config import Corrections
from importer.errors import Failure, GatewayError
from importer.queue.records import Run
from importer.repair.ownership import claim_group
from importer.repair.syncer import Syncer
from importer.repair.verify import check_sample
from importer.reports.status import graph_warnings, send_report

SCAN_EVERY_SECONDS = 60
REPORT_EVERY_SECONDS = 5
LONGEST_INTERVAL_SECONDS = 600
# Scans and reports read the whole queue, so each may take only this share of a run's time.
TIME_SHARE = 1 / 20


class Periodic:
    """When a task that reads the whole queue is next due."""

    def __init__(self, clock: Clock, shortest_interval: float) -> None:
        self._done_at = -math.inf
        self._clock = clock
        self._interval = self._shortest = shortest_interval

    @property
    def is_due(self) -> bool:
        return not 0 <= self._clock.now() - self._done_at < self._interval

    def note_done(self, started_at: float) -> None:
        self._done_at = self._clock.now()
        fair = (self._done_at - started_at) / TIME_SHARE
        self._interval = min(max(fair, self._shortest), LONGEST_INTERVAL_SECONDS)


class _CorrectionsRequest(Corrections):
    group_id: str


class _CorrectionsReply(BaseModel):
    unmatched: Corrections
    waiting: int = 0  # corrections from the pages, whose notes are yet to be read


@dataclass
class Upkeep:
    """If the syncer has `only` some records, nothing is scanned."""

    syncer: Syncer
    run: Run
    should_stop: Callable[[], object]
    has_news: Callable[[], bool]

    def __post_init__(self) -> None:
        self._is_check_due = True
        self._said: dict[str, list[str]] = {}
        self._scans = Periodic(self.syncer.clock, SCAN_EVERY_SECONDS)
        self._reports = Periodic(self.syncer.clock, REPORT_EVERY_SECONDS)
        self._corrected_after: int | None = None  # so many synced notes
        self._is_a_correction_waiting = False
        self._were_corrections_refused = False
        self._faulty_corrections: list[str] = []

    @property
    def has_work(self) -> bool:
        syncer = self.syncer
        return (syncer.only is None and syncer.scanner.is_outdated) or syncer.has_work

    def scan_if_due(self) -> bool:
        scanner, may_scan = self.syncer.scanner, self.syncer.only is None
        if not (may_scan and (self.has_news() or self._scans.is_due or scanner.is_outdated)):
            return False
        started = self.syncer.clock.now()
        scan = scanner.scan()
        self._scans.note_done(started)
        self._is_check_due = True
        counts, run = scan.summary(), self.run
        run.scanned, run.allowed = counts["scanned"], counts["allowed"]
        run.excluded = counts["excluded"]
        run.needs_person |= bool(scan.outages)
        self._say_news("scan", scan.notices())
        return True

    def follow(self, health: Health) -> Failure | None:
        """Looks for losses, and has the graph follow the vault. Until then, nothing is read."""

        def between_notes() -> object:
            self.report_if_due()
            return self.should_stop()

        syncer = self.syncer
        self._say_news("gateway", health.warnings)
        if not health.neo4j:
            return health.obstacle()
        try:
            if self._is_check_due:
                claim_group(syncer)
                self.run.needs_person |= check_sample(syncer.store, syncer.gateway) > 0
                self._say_news("graph", graph_warnings(syncer.config, syncer.store))
                self._is_check_due = False
            synced_before = syncer.synced_notes
            syncer.sync(between_notes)
            if syncer.synced_notes > synced_before:
                self.report()  # a batch may follow, during which the importer says nothing
        except GatewayError as error:
            return error.failure
        return self.apply_corrections()

    def apply_corrections(self, *, after_reading: bool = False) -> Failure | None:
        """Keeps the graph's corrections equal to the configuration's, also if it has none.

        Neo4j may have lost them, or a line may have been removed. They go again after a sync, as
        the gateway takes the notes' aliases then, and after a reading that may match more of them.
        """
        config, synced = self.syncer.config, self.syncer.synced_notes
        has_lines = any(lines for _, lines in config.corrections)
        may_match_more = after_reading and (has_lines or self._is_a_correction_waiting)
        if self.should_stop() or (self._corrected_after == synced and not may_match_more):
            return None
        request = _CorrectionsRequest(group_id=config.group_id, **config.corrections.model_dump())
        try:
            reply = self.syncer.gateway.post(_CorrectionsReply, "/corrections", request)
        except GatewayError as error:
            if error.failure.scope == "global":
                return error.failure
            self._were_corrections_refused = True
            self._faulty_corrections = [f"[corrections] are not applied: {error.failure.message}"]
        else:
            self._is_a_correction_waiting = reply.waiting > 0
            self._faulty_corrections = [
                f"[corrections] {kind}: {json.dumps(line, ensure_ascii=False)} matches nothing"
                for kind, lines in reply.unmatched
                for line in lines
            ]
        self._corrected_after = synced
        return None

    def _say_news(self, topic: str, lines: list[str]) -> None:
        known, self._said[topic] = set(self._said.get(topic, ())), lines
        for line in lines:
            if line not in known:
                self.syncer.say(line)

    def name_faulty_corrections(self) -> None:
        """After the sending, which may bring what a line is about."""
        self.run.needs_person |= self._were_corrections_refused
        self._say_news("corrections", self._faulty_corrections)

    def report_if_due(self) -> None:
        """During a long run, or the gateway would take the timer for dead."""
        if self._reports.is_due:
            self.report()

    def report(self, *, run_active: bool = True) -> None:
        syncer, started = self.syncer, self.syncer.clock.now()
        send_report(syncer.config, syncer.store, syncer.gateway, started, run_active=run_active)
        self._reports.note_done(started)
