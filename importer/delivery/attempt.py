"""One attempt to bring one record into Neo4j, part by part."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from importer.client import preflight
from importer.client.gateway import Gateway
from importer.clock import Clock
from importer.config import Config
from importer.documents.document import Document
from importer.documents.parts import Part, halve
from importer.errors import Failure, GatewayError
from importer.queue import retry
from importer.queue.records import PENDING, Change, Phase, Record, State
from importer.queue.scanner import Scanner
from importer.queue.store import Store


@dataclass
class Attempt:
    record: Record
    failure: Failure | None = None
    posting: bool = False  # it ended inside a POST /episodes
    landed: int = 0  # episodes that this attempt had extracted


class Delivery:
    """Each step is on disk before the next begins, so the process may die between any two."""

    def __init__(
        self, config: Config, store: Store, scanner: Scanner, gateway: Gateway, clock: Clock
    ) -> None:
        self._config = config
        self._store = store
        self._scanner = scanner
        self._gateway = gateway
        self._clock = clock

    def attempt(self, record: Record, should_stop: Callable[[], object]) -> Attempt:
        """Raises `Unreadable` if there is no telling whether the record is still in scope."""
        attempt = Attempt(record)
        document = self._recheck(attempt)
        if document is None:
            return attempt

        state_before, started = attempt.record.state, self._clock.now()
        self._update(
            attempt, state=State.PROCESSING, phase=Phase.PREFLIGHT, last_attempt_at=started
        )
        try:
            if not attempt.record.frozen:
                self._freeze(attempt, document)
            complete = self._land_parts(attempt, should_stop)
        except GatewayError as error:
            attempt.failure, complete = error.failure, False

        if attempt.record.is_live:
            duration = self._clock.now() - started
            record = replace(attempt.record, state=state_before, duration_s=duration)
            change = self._verdict(record, attempt.failure, complete)
            [attempt.record] = self._store.apply([change], self._clock.now())
        return attempt

    def _verdict(self, record: Record, failure: Failure | None, complete: bool) -> Change:
        now = self._clock.now()
        if complete:
            return Change("done", record.completed(now))
        if failure is None:
            return Change("released", record, "the run stopped between two parts")
        if failure.scope == "global":
            return Change("deferred", retry.deferred(record, failure, now), str(failure))
        failed = retry.failed(record, failure, now, self._config.max_attempts)
        return Change("failed", failed, str(failure))

    def _recheck(self, attempt: Attempt) -> Document | None:
        """The record's document, unless it was deleted, opted out or superseded just now."""
        record = attempt.record
        current = self._scanner.refresh(record.source, record.relative_path)
        attempt.record = self._store.record(record.id) or record
        return current[1] if current and attempt.record.state in PENDING else None

    def _freeze(self, attempt: Attempt, document: Document) -> None:
        parts = preflight.find_imported(
            self._gateway, attempt.record, self._config.group_id, self._store.claimants
        ) or self._scanner.parts_for(document)
        attempt.record = self._store.set_parts(attempt.record, parts)
        if document.warning:
            self._note(attempt, "warning", document.warning)

    def _land_parts(self, attempt: Attempt, should_stop: Callable[[], object]) -> bool:
        while part := self._next_part(attempt.record):
            if uuid := preflight.find_part(self._gateway, part):
                self._store.save_part(attempt.record, replace(part, sent=True, episode_uuid=uuid))
            elif (attempt.landed and should_stop()) or not self._recheck(attempt):
                return False
            else:
                self._post(attempt, replace(part, sent=True))
        return True

    def _next_part(self, record: Record) -> Part | None:
        return next((part for part in self._store.parts(record) if not part.episode_uuid), None)

    def _post(self, attempt: Attempt, part: Part) -> None:
        self._store.save_part(attempt.record, part)
        started = self._clock.now()
        try:
            landing = self._gateway.post_episode(part.body(self._config.episode_fields))
        except GatewayError as error:
            failure = error.failure
            if failure.provider_calls:
                self._store.add_post(failure.provider_calls, self._since(started), landed=False)
            # A request that is too large fails at once, so its halves need not wait.
            if self._halve_if_due(attempt, part, failure) and failure.cause == "too_large":
                return
            attempt.posting = True
            raise

        landed = replace(part, episode_uuid=landing.episode_uuid, degraded=landing.degraded)
        with self._store.transaction():
            self._store.save_part(attempt.record, landed)
            self._update(attempt, phase=Phase.GRAPHITI_CREATED)
            if not landing.duplicate:
                self._store.add_post(landing.provider_calls, self._since(started), landed=True)
                attempt.landed += 1

    def _halve_if_due(self, attempt: Attempt, part: Part, failure: Failure) -> bool:
        if failure.cause == "cut_off":
            part = replace(part, cut_offs=part.cut_offs + 1)
            self._store.save_part(attempt.record, part)
        halves = halve(part) if retry.calls_for_halving(failure, part.cut_offs) else None
        if halves is None:
            return False
        parts = self._store.parts(attempt.record)
        index = parts.index(part)
        with self._store.transaction():
            self._store.set_parts(attempt.record, [*parts[:index], *halves, *parts[index + 1 :]])
            self._note(attempt, "halved", f"part {part.label}: {failure}")
        return True

    def _update(self, attempt: Attempt, **fields: Any) -> None:
        attempt.record = self._store.save(replace(attempt.record, **fields))

    def _note(self, attempt: Attempt, event: str, detail: str) -> None:
        self._store.apply([Change(event, attempt.record, detail)], self._clock.now())

    def _since(self, started: float) -> float:
        return max(self._clock.now() - started, 0)
