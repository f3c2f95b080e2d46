"""Takes back a whole note with all its traces, what an edit took out of one, or one episode."""

import asyncio
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import quote

from pydantic import AwareDatetime, BaseModel, Field

from gateway.calls.journal import Journal
from gateway.calls.traces import words_in
from gateway.common.clock import Clock, now_by
from gateway.common.logs import log
from gateway.derivation import changes
from gateway.derivation.correcting import drop_lost_aliases
from gateway.derivation.update import Removed
from gateway.episodes.admission import Admission
from gateway.episodes.forwarding import Forwarder
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.ledger import Ledger
from gateway.episodes.turns import Turns
from gateway.episodes.verdicts import failure_of, failure_stated_in, receipt_in
from gateway.failure import Failure, Kind
from gateway.graph import documents, episodes
from gateway.graph.connection import Graph, Query
from gateway.knowledge import edits
from gateway.providers.classify.replies import Reply
from gateway.storage.state import State

MAX_ITEMS = 10_000
PURGE_SECONDS = 30
PURGE_RETRY_SECONDS = 5


class ImportedVersion(BaseModel):
    import_key: str = Field(min_length=1, max_length=episodes.MAX_NAME_CHARS)
    group_id: str
    staying_parts: list[str] = Field(default=[], max_length=MAX_ITEMS)  # in the extraction cache


class NoteTraces(BaseModel, extra="forbid"):
    """Everything by which the graph knows one note."""

    episode_uuids: list[str] = Field(default=[], max_length=MAX_ITEMS)
    versions: list[ImportedVersion] = Field(default=[], max_length=MAX_ITEMS)
    shared_uuids: list[str] = Field(default=[], max_length=MAX_ITEMS)  # these stay
    addresses: list[documents.Address] = Field(default=[], max_length=MAX_ITEMS)


class NoteChange(BaseModel, extra="forbid"):
    """How a note stands now, against the episodes that it was stored as."""

    episode_uuids: list[str] = Field(max_length=MAX_ITEMS)
    texts: list[str] | None = Field(default=None, max_length=MAX_ITEMS)
    removed: edits.Removed = "erase"
    at: AwareDatetime | None = None
    dormant: bool | None = None


@dataclass(frozen=True)
class Remover:
    state: State
    graph: Graph
    graphiti: Graphiti
    journal: Journal
    ledger: Ledger
    admission: Admission
    turns: Turns
    forwarder: Forwarder
    clock: Clock

    async def forget(self, note: NoteTraces, request_id: str) -> dict[str, Any]:
        """Needs neither the provider nor Graphiti. Repeating it finishes what a kill has left."""
        self.admission.check_not_closing()
        async with self.turns.take():  # or an episode of the note could land afterwards
            uuids = await self._episodes_of(note)
            import_keys = [version.import_key for version in note.versions]
            texts = await episodes.texts_of(self.graph, uuids)
            self._erase_answers(uuids, note.versions, words_in(texts))

            async def remove_all(query: Query) -> Removed:
                for address in note.addresses:
                    await documents.remove(query, address)
                removed = await changes.forget(query, uuids, now := now_by(self.clock))
                await drop_lost_aliases(query, {a.group_id or "" for a in note.addresses}, now)
                return removed

            removed = await self.graph.transact(remove_all)
            async with self.graphiti.embedding:
                pass  # passages that were read before the removal are not sent after this returns
            self.ledger.forget(uuids, import_keys)
            self.state.scrub()
            cache = await self._purge()
        log("note forgotten", request_id=request_id, **asdict(removed))
        return {**asdict(removed), **cache}

    async def revise(self, change: NoteChange, request_id: str) -> dict[str, Any]:
        """Like `forget`, it needs neither the provider nor Graphiti, and can be repeated."""
        self.admission.check_not_closing()
        uuids, now = change.episode_uuids, now_by(self.clock)

        async def revise(query: Query) -> changes.Revision:
            revision = await changes.revise(
                query, uuids, change.texts, change.removed, change.dormant, change.at or now, now
            )
            if revision.cut:  # before the commit, after which a repeat would find nothing to cut
                self._erase_answers(revision.cut, [], revision.lost_words)
                self.ledger.forget(revision.cut)  # it holds their titles
                self.state.scrub()
            return revision

        async with self.turns.take():
            revision = await self.graph.transact(revise)
            cache = await self._purge()
        log("note revised", request_id=request_id, statements=revision.statements)
        return {
            "statements": revision.statements,
            "outdated": revision.outdated,
            "unjudged": revision.unjudged,
            **cache,
        }

    async def _episodes_of(self, note: NoteTraces) -> list[str]:
        uuids = set(note.episode_uuids)
        for version in note.versions:
            found = await episodes.find(
                self.graph,
                episodes.Lookup(import_key=version.import_key, group_id=version.group_id),
            )
            uuids.update(episode.uuid for episode in found)
        return sorted(uuids.difference(note.shared_uuids))

    def _erase_answers(
        self, uuids: list[str], versions: list[ImportedVersion], words: set[str]
    ) -> None:
        """Those about these episodes, and those about others that quote them."""
        import_keys = [version.import_key for version in versions]
        entries = self.ledger.of_a_note(uuids, import_keys)
        owners = {owner for entry in entries for owner in entry.episode.owners}
        if uuids or entries:
            self.journal.erase({*owners, *import_keys, *words})
        owed = self.state.get("purge") or {}
        cached = [" ".join([v.import_key, *v.staying_parts]) for v in versions]
        added = {"import_keys": cached, "episode_uuids": uuids}
        self.state.put("purge", {k: sorted({*owed.get(k, ()), *v}) for k, v in added.items()})

    async def _purge(self) -> dict[str, Any]:
        """Have the bundled service drop the forgotten extractions. Says whether that is owed."""
        if owed := self.state.get("purge"):
            with suppress(Failure, TimeoutError):
                async with asyncio.timeout(PURGE_SECONDS):
                    problem = await self._ask_to_purge(owed)
                self.state.put("purge_problem", problem)
                if not problem and self.state.get("purge") == owed:
                    self.state.put("purge", None)
        return {
            "cache_pending": bool(self.state.get("purge")),
            "cache_problem": self.state.get("purge_problem"),
        }

    async def _ask_to_purge(self, owed: dict[str, list[str]]) -> str | None:
        """Returns why the service refuses. Raises `Failure` if it does not answer."""
        await self.graphiti.check_health()
        if not self.graphiti.is_bundled:
            return None
        reply = await self.graphiti.ask("POST", "/forget", json.dumps(owed).encode())
        if reply.is_success:
            return None
        stated = failure_stated_in(reply)
        cause = stated.message if stated else f"The service answered {reply.status}."
        return f"Text that was taken back is still in the extraction cache. {cause}"

    async def keep_purging(self) -> None:
        while True:
            with suppress(Failure):
                await self._purge()
            await asyncio.sleep(PURGE_RETRY_SECONDS)

    async def remove_episode(self, uuid: str, request_id: str) -> dict[str, Any]:
        """Have Graphiti remove an episode in its own way, which may cost LLM calls."""
        if not await episodes.exists(self.graph, uuid):
            return {"removed": False, "provider_calls": 0}
        self.admission.check()
        async with self.turns.take() as turn:
            self.admission.check()
            await self.graphiti.check_health()
            calls = self.turns.open_calls(turn, f"forget {uuid}", request_id)
            answer = await self.turns.ask(turn, "DELETE", f"/episodes/{quote(uuid, safe='')}")
            if await episodes.exists(self.graph, uuid):
                if isinstance(answer, Reply) and answer.status < 500 and answer.status != 429:
                    message = f"Graphiti answered {answer.status}, and did not remove the episode."
                    raise Failure(Kind.GRAPHITI_ERROR, message)
                raise failure_of(answer, self.forwarder.failure_met(answer, calls, b""))
            # A service of the user's own knows nothing of the episode's statements.
            await self.graph.transact(lambda q: changes.forget(q, [uuid], now_by(self.clock)))
            turn.succeeded = calls.failure is None
            self.ledger.forget([uuid])
            self.journal.drop(calls.episode)
        log("episode removed", request_id=request_id, episode_uuid=uuid)
        return {
            **(receipt_in(answer) or {}),
            "removed": True,
            "provider_calls": calls.provider_calls,
        }
