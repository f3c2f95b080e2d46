"""Has a note's episodes follow it through edits, deletions and returns, with no LLM call.

The queue lets go of a text first, and books the gateway's answer last. So a kill between any two
steps leaves the note out of step, and the next run does it all again.
"""

from collections.abc import Sequence
from dataclasses import replace

from importer.client import inventory, preflight
from importer.client.gateway import Gateway
from importer.client.inventory import NoteChange, Removal, Revised
from importer.clock import Clock
from importer.config import Config
from importer.documents.document import Document
from importer.documents.parts import Part
from importer.errors import Unreadable
from importer.queue.records import Note, Record, State
from importer.queue.scanner import Scanner
from importer.queue.store import Store
from importer.repair import requeue
from importer.repair.forget import require_clean_cache, shared_among
from importer.text.phrases import Sieve

_IN_DOUBT = "?"  # no stamp, so an episode with it is out of step whatever the note says next


class Follower:
    """Each public method raises `GatewayError`, and can be repeated."""

    def __init__(
        self, config: Config, store: Store, scanner: Scanner, gateway: Gateway, clock: Clock
    ) -> None:
        self._store = store
        self._scanner = scanner
        self._gateway = gateway
        self._clock = clock
        self._erases = config.on_change == "follow"
        self._unreadable: set[int] = set()  # notes that wait for the next run
        self._last_answer = Revised()

    @property
    def has_work(self) -> bool:
        return bool(self._out_of_step() or self._store.done_with_replaced_parts())

    def follow(self) -> None:
        try:
            for record in self._out_of_step():
                self._follow(record)
        finally:
            self._compact_if_owed()
        last_answer, self._last_answer = self._last_answer, Revised()
        require_clean_cache(last_answer)

    def succeed(self, note: Note, document: Document) -> Record:
        """Gives a new version its parts. Returns its record."""
        if any(part.told != note.stamp for part in self._store.parts_of(note)):
            note = self._tell(note, document)
        with self._store.transaction():
            parts = self._scanner.plan(document, note)
            if self._erases:
                kept = {part.identity for part in parts}
                note = self._let_go(note, parts, document)
                note = self._store.change_parts(note, lambda p: None if p.identity in kept else p)
                self._drop_empty_versions(note)
            return self._store.set_parts(note.head, parts)

    def drop_replaced(self) -> None:
        """Removes the episodes whose successors have all landed."""
        for note in map(self._store.note_of, self._store.done_with_replaced_parts()):
            self._forget(note, [part for part in self._store.parts_of(note) if part.replaced])
            with self._store.transaction():
                rest = self._store.change_parts(note, lambda part: None if part.replaced else part)
                self._drop_empty_versions(rest)

    def _out_of_step(self) -> list[Record]:
        return [r for r in self._store.out_of_step() if r.note not in self._unreadable]

    def _follow(self, record: Record) -> None:
        try:
            current = record.is_live and self._scanner.refresh(record.source, record.relative_path)
        except Unreadable:
            self._unreadable.add(record.note)
            return
        note = self._store.note_of(record)
        if current and current[0].note == record.note:
            self._tell(note, current[1])
        elif not note.head.is_live:
            self._tell(note, None)

    def _tell(self, note: Note, document: Document | None) -> Note:
        """Without a document, the note has left the scope."""
        note = self._store.change_parts(note, lambda part: part)  # which spells `told` out
        self._look_for_late_landings(note)
        parts, change = self._store.parts_of(note), NoteChange(episode_uuids=[])
        if any(part.dormant is not (document is None) for part in parts):
            change.dormant = document is None
        with self._store.transaction():
            if document and any(part.told != note.stamp for part in parts):
                plan = self._scanner.plan(document, note)
                change.texts, change.at = [part.content for part in plan], document.edit_time
                if note.head.is_changed or not self._erases:
                    change.removed = "keep" if note.head.is_changed else "end"
                else:
                    note = self._let_go(note, plan, document)
                    self._store.remember("must_compact", True)
            note = self._book(note, change, _IN_DOUBT, None)

        revised = self._revise(note, change)
        with self._store.transaction():
            note = self._book(note, change, note.stamp, change.dormant)
            note = self._send_again_as_asked(note, revised)
        return note

    def _book(self, note: Note, change: NoteChange, told: str, dormant: bool | None) -> Note:
        def booked(part: Part) -> Part:
            part = part if change.texts is None else replace(part, told=told)
            return part if change.dormant is None else replace(part, dormant=dormant)

        return self._store.change_parts(note, booked)

    def _revise(self, note: Note, change: NoteChange) -> Revised:
        parts = self._store.parts_of(note)
        # The model may have answered about parts that never landed, or that the graph has lost.
        self._forget(note, [part for part in parts if part.replaced and not part.episode_uuid])
        uuids = {part.episode_uuid for part in parts if part.episode_uuid}
        change.episode_uuids = sorted(uuids - shared_among(self._store, note, uuids))
        if not change.episode_uuids or (change.texts is None and change.dormant is None):
            return Revised()
        self._last_answer = inventory.revise(self._gateway, change)
        return self._last_answer

    def _look_for_late_landings(self, note: Note) -> None:
        if not any(part.may_land for part in self._store.parts_of(note)):
            return
        inventory.revise(self._gateway, NoteChange(episode_uuids=[]))  # waits for a running batch
        for version in note.versions:
            for part in filter(lambda part: part.may_land, self._store.parts(version)):
                for episode in preflight.episodes_of(self._gateway, part)[:1]:
                    self._store.save_part(version, part.landed_as(episode.uuid))

    def _let_go(self, note: Note, plan: Sequence[Part], document: Document) -> Note:
        """Marks the parts that the plan does not keep, and erases what has left them."""
        kept, sieve = {part.identity for part in plan}, Sieve(document.prose)

        def sifted(part: Part) -> Part:
            if part.identity in kept:
                return part
            return replace(part, replaced=True, text=sieve(part.text), title="", byline="")

        return self._store.change_parts(note, sifted)

    def _send_again_as_asked(self, note: Note, revised: Revised) -> Note:
        if not note.head.is_live or note.head.is_changed:
            return note
        latest = [part for part in self._store.latest_parts(note) if not part.replaced]
        asked = [part for part in latest if part.episode_uuid in revised.outdated]
        if revised.unjudged:
            asked += [part for part in latest if part.quoted] or latest
        return requeue.send_again(self._store, note, asked, self._clock.now()) if asked else note

    def _forget(self, note: Note, parts: Sequence[Part]) -> None:
        landed = {part.episode_uuid for part in parts if part.episode_uuid}
        unlanded = {(p.import_key, p.group_id) for p in parts if not p.episode_uuid}
        others = [part for part in self._store.parts_of(note) if part not in parts]
        staying = {p.episode_uuid for p in others if p.episode_uuid}
        staying |= shared_among(self._store, note, landed)

        def standing(key: str) -> list[str]:
            return [part.label for part in others if part.import_key == key and not part.replaced]

        if landed or unlanded:
            removal = Removal(
                episode_uuids=sorted(landed),
                versions=[
                    {"import_key": key, "group_id": group, "staying_parts": standing(key)}
                    for key, group in sorted(unlanded)
                ],
                shared_uuids=sorted(staying),
            )
            inventory.forget(self._gateway, removal)

    def _drop_empty_versions(self, note: Note) -> None:
        for version in note.versions:
            if version.state is State.SUPERSEDED and not version.frozen:
                self._store.delete(version, heir=note.head)

    def _compact_if_owed(self) -> None:
        if self._store.recall("must_compact"):
            self._store.compact()
            self._store.remember("must_compact", None)
