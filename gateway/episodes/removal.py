"""Erases the stored answers about text that is taken back, and what removed episodes have said."""

import asyncio
import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from gateway.calls.journal import Journal
from gateway.common.clock import Clock, now_by
from gateway.derivation import changes
from gateway.derivation.update import summarise
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.ledger import Ledger
from gateway.episodes.results import failure_stated_in
from gateway.episodes.turns import Turns
from gateway.failure import Failure
from gateway.graph import derived, statements
from gateway.graph.adoption import UNDATED
from gateway.graph.connection import Graph
from gateway.storage.state import State

PURGE_SECONDS = 30
PURGE_RETRY_SECONDS = 5
SWEEP_SECONDS = 3600


@dataclass(frozen=True)
class Remover:
    state: State
    graph: Graph
    graphiti: Graphiti
    journal: Journal
    ledger: Ledger
    turns: Turns
    clock: Clock

    async def erase_answers(
        self, staying: Mapping[str, Iterable[str]], uuids: Collection[str], words: Iterable[str]
    ) -> None:
        """Those about a note, and those about others that quote its `words`.

        `staying` has the keys of the note and of its versions, each with the labels to be spared.
        """
        owners = {
            o for entry in self.ledger.of_a_note(uuids, staying) for o in entry.episode.owners
        }
        self.journal.erase({*owners, *staying, *words})
        owed = self.state.get("purge") or {}
        cached = [" ".join([key, *sorted(labels)]) for key, labels in staying.items()]
        added = {"import_keys": cached, "episode_uuids": uuids}
        self.state.put("purge", {k: sorted({*owed.get(k, ()), *v}) for k, v in added.items()})
        self.ledger.forget(uuids, staying)  # its entries have the note's title
        await self.state.scrub()

    async def purge(self) -> dict[str, Any]:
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
                await self.purge()
            await asyncio.sleep(PURGE_RETRY_SECONDS)

    async def keep_sweeping(self) -> None:
        """Derives again what has changed with no episode passing the door."""
        since = UNDATED
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            with suppress(Failure):
                await self._sweep(since, now := now_by(self.clock))
                since = now

    async def _sweep(self, since: datetime, now: datetime) -> None:
        if uuids := await statements.removed_episodes(self.graph.query):
            async with self.turns.take():
                await self.graph.transact(partial(changes.forget, uuids=uuids, now=now))
        if entities := await derived.entities_changed_by_time(self.graph.query, since, now):
            async with self.turns.take():
                await self.graph.transact(partial(summarise, element_ids=entities, now=now))
