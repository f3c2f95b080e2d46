"""The pages that ask the graph. Each gives the beginning of its lists, and `?show=` one whole."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from gateway.common.clock import Clock, iso
from gateway.pages.drawing import ring
from gateway.pages.site import Context, Form, question
from gateway.pages.status import Status
from gateway.search.explorer import Explorer
from gateway.search.messages import Search
from gateway.search.questions import (
    ChangesQuestion,
    EntitiesQuestion,
    EntityQuestion,
    PathQuestion,
)
from gateway.search.searcher import Searcher

FIRST, WHOLE = 10, 50  # entries of a list, in an overview and by itself
PATHS = 3
RECENT_SECONDS = 7 * 86_400
_STARTS_A_SEARCH = {"q", "source", "path", "tag", "since", "until"}
Json = dict[str, Any]


@dataclass(frozen=True)
class Asking:
    searcher: Searcher
    explorer: Explorer
    status: Status
    clock: Clock

    async def search(self, form: Form) -> Context:
        asked = self._found(form) if form.keys() & _STARTS_A_SEARCH else self._start(form)
        outlook, context = await asyncio.gather(self.status.outlook(), asked)
        return context | {"outlook": outlook}

    async def _start(self, form: Form) -> Context:
        known, new = await asyncio.gather(
            self.explorer.entities(question(EntitiesQuestion, form, limit=2 * FIRST)),
            self.explorer.changes(question(ChangesQuestion, form, since=self._lately(), limit=6)),
        )
        return {"entities": known["entities"], "notes": new["notes"]}

    async def _found(self, form: Form) -> Context:
        show, size = _shown(form, "facts", "passages")
        found = await self.searcher.everything(question(Search, form, limit=size, by="note"))
        return {"found": found, "show": show, "size": size}

    async def entities(self, form: Form) -> Context:
        found = await self.explorer.entities(question(EntitiesQuestion, form, limit=WHOLE))
        return found | {"size": WHOLE}

    async def entity(self, form: Form) -> Context:
        show, size = _shown(form, "facts", "timeline", "neighbours", "notes")
        entity, ended = await asyncio.gather(
            *(
                self.explorer.entity(
                    form["uuid"], question(EntityQuestion, form, limit=size, holds=holds)
                )
                for holds in (True, False)
            )
        )
        ended["by_day"] = sorted(_grouped(ended["facts"], _day_of_change).items(), reverse=True)
        nodes = ring(entity["neighbours"])
        return {"entity": entity, "ended": ended, "nodes": nodes, "show": show, "size": size}

    async def path(self, form: Form) -> Context:
        if not {"from", "to"} <= form.keys():
            return {}
        found = await self.explorer.path(question(PathQuestion, form, limit=PATHS))
        return {"found": found, "size": PATHS}

    async def changes(self, form: Form) -> Context:
        show, size = _shown(form, "facts", "notes")
        asked = question(ChangesQuestion, {"since": self._lately()} | form, limit=size)
        found = await self.explorer.changes(asked)
        days = {
            kind: _grouped(found[kind], lambda change: change["changed_at"][:10]).items()
            for kind in ("facts", "notes")
        }
        return found | {"days": days, "show": show, "size": size}

    def _lately(self) -> str:
        return iso(self.clock() - RECENT_SECONDS)[:10]


def _shown(form: Form, *lists: str) -> tuple[str | None, int]:
    return (form["show"], WHOLE) if form.get("show") in lists else (None, FIRST)


def _day_of_change(fact: Json) -> str:
    moment = fact["valid_at" if fact["status"] == "upcoming" else "invalid_at"]
    return str(moment or "")[:10]


def _grouped(entries: Iterable[Json], key: Callable[[Json], Any]) -> dict[Any, list[Json]]:
    groups: dict[Any, list[Json]] = {}
    for entry in entries:
        groups.setdefault(key(entry), []).append(entry)
    return groups
