"""Tells the gateway how each note stands: it reads so, it is gone, or it is to be forgotten.

That costs no LLM call. A record counts as told only once the gateway has answered, so after a kill
the same is simply said again. Each public method raises `GatewayError`.
"""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from importer.client.gateway import Gateway
from importer.clock import Clock
from importer.config import Config
from importer.errors import CACHE_STUCK, Failure, GatewayError, Unreadable
from importer.queue import notes
from importer.queue.records import Change, Record, State
from importer.queue.scanner import Scanner
from importer.queue.store import Store
from importer.sources.document import Document
from shared.wire import Address, Note, NoteName, Progress

PROGRESS_EVERY = 100  # notes
_CACHE_PENDING = (
    "The Graphiti service does not answer. If it keeps an extraction of the note, the gateway "
    "has that removed as soon as it does."
)


@dataclass
class Syncer:
    config: Config
    store: Store
    gateway: Gateway
    clock: Clock
    say: Callable[[str], None]
    only: Collection[int] | None = None
    synced_notes: int = 0
    on_done: Callable[[Record], None] = lambda _: None
    """For a note that had nothing left to read."""
    _skipped: set[int] = field(default_factory=set)  # until the next run

    def __post_init__(self) -> None:
        self.scanner = Scanner(self.config, self.store, self.clock)

    @property
    def has_work(self) -> bool:
        return bool(self._to_forget() or self._owed())

    def sync(self, should_stop: Callable[[], object], *, only_removals: bool = False) -> None:
        self.forget(self._to_forget())
        for address in self.store.recall("stale_documents") or ():
            self.gateway.remove_document(Address(**address))
        self.store.remember("stale_documents", None)
        cache_problem, is_edit = None, False
        while owed := [r for r in self._owed() if not (only_removals and r.is_live)]:
            is_edit |= any(record.synced_path for record in owed)
            for done, record in enumerate(owed):
                if should_stop():
                    return
                if len(owed) > PROGRESS_EVERY and done % PROGRESS_EVERY == 0:
                    self.say(f"writing passages: {done:,} of {len(owed):,} notes")
                cache_problem = self._sync_or_skip(record) or cache_problem
        if is_edit:
            self.store.compact()  # an old path or an error's words may be what it has taken back
        _require_clean_cache(cache_problem)

    def note_of(self, record: Record, document: Document) -> Note:
        return notes.note_of(record, self.store.episodes(record), document, self.config)

    def is_owed(self, record: Record) -> bool:
        return record.synced != self._stamp(record) and record.id not in self._skipped

    def book(self, record: Record, progress: Progress) -> Record:
        if notes.hides_a_loss(record, self.store.episodes(record), progress):
            return self.store.save(record)
        with self.store.transaction():
            self.store.set_episodes(record, progress.episodes)
            return self.store.save(notes.with_progress(record, progress))

    def forget(self, records: Iterable[Record]) -> int:
        """Returns how many episodes went. The queue lets go first, so no run counts on them."""
        withdrawn = [Change("forgotten", _withdrawn(r)) for r in records if not r.must_forget]
        with self.store.transaction():
            for record in self.store.apply(withdrawn, self.clock.now()):
                self.store.drop_details(record)
        return self.finish_forgetting()

    def finish_forgetting(self) -> int:
        """Also for an earlier process that was killed."""
        episodes, forgotten = 0, None
        for record in self.store.to_forget(opt_outs=False):
            forgotten = self.gateway.forget(self._name_of(record))
            episodes += forgotten.episodes
            with self.store.transaction():
                self.store.set_episodes(record, [])
                self.store.set_phrases(record, "")
                self.store.save(
                    replace(record, must_forget=False, was_sent=False, synced_path=None)
                )
            self.say(f"forgotten: {record.relative_path}")
        if forgotten:
            self.store.compact()
            _require_clean_cache(forgotten.cache_problem)
            if forgotten.cache_pending:
                self.say(_CACHE_PENDING)
        return episodes

    def _to_forget(self) -> list[Record]:
        return self.store.to_forget(opt_outs=self.config.on_opt_out == "forget")

    def _owed(self) -> list[Record]:
        """Whatever `only` says, what has left a note goes, or the judge could be shown it."""
        records = self.store.records()
        chosen = [r for r in records if self.only is None or r.id in self.only or r.was_sent]
        return [r for r in notes.out_of_sync(chosen, self.config) if r.id not in self._skipped]

    def _stamp(self, record: Record) -> str:
        return notes.stamp(record, self.config, notes.vault_name(self.config.vault))

    def _name_of(self, record: Record) -> NoteName:
        return notes.name_of(record, self.store.episodes(record), self.config.group_id)

    def _sync_or_skip(self, record: Record) -> str | None:
        """Returns why the service cannot erase from its cache, if it cannot."""
        try:
            current = self.scanner.refresh(record) if record.is_live else None
            if current:
                return self.put(*current).cache_problem
            if (record := self.store.record(record.id) or record).opted_out:
                self.forget(self._to_forget())
            self._say_gone(self.store.record(record.id) or record)
        except (Unreadable, GatewayError) as error:
            if isinstance(error, GatewayError) and error.failure.scope == "global":
                raise
            self._skipped.add(record.id)
            self.say(f"{record.relative_path} is not up to date in the graph: {error}")
        return None

    def put(self, record: Record, document: Document) -> Progress:
        note = self.note_of(record, document)
        address: dict[str, Any] = {
            "synced_path": record.relative_path,
            "synced_group": self.config.group_id,
        }
        # In doubt until the answer, or an edit that is undone meanwhile would not be told.
        self.store.save(replace(record, synced="", **({} if record.synced_path else address)))
        progress = self.gateway.put_note(note)
        self.synced_notes += 1
        synced = replace(record, synced=self._stamp(record), refusal=progress.refusal, **address)
        with self.store.transaction():
            self.store.set_phrases(record, document.prose)
            if change := notes.after_sync(self.book(synced, progress), self.clock.now()):
                [saved] = self.store.apply([change], self.clock.now())
                if saved.state is State.DONE:
                    self.on_done(saved)
        return progress

    def _say_gone(self, record: Record) -> None:
        if record.is_live or not self.is_owed(record):
            return
        self.store.save(replace(record, synced=""))
        is_deleted = not os.path.lexists(self.config.vault / record.relative_path)
        self.gateway.say_gone(self._name_of(record).model_copy(update={"is_deleted": is_deleted}))
        self.synced_notes += 1
        self.store.save(replace(record, synced=notes.GONE, synced_path=None))


def _withdrawn(record: Record) -> Record:
    # A note that is still in scope would otherwise come back with the next scan.
    stays_out = record.is_live or record.forgotten
    fresh = replace(
        record.requeued(), completed_at=None, refresh=None, unread_chars=None, synced=""
    )
    return fresh.deleted(content_hash=record.seen_hash, forgotten=stays_out, must_forget=True)


def _require_clean_cache(problem: str | None) -> None:
    if problem:
        raise GatewayError(Failure(CACHE_STUCK, f"{problem} The gateway keeps trying."))
