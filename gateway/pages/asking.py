"""The pages that ask the graph. Each gives the beginning of its lists, and `?show=` one whole."""

import asyncio
from dataclasses import dataclass

from pydantic import BaseModel

from gateway.answers.review import Reviewer
from gateway.derivation.correcting import Corrector
from gateway.knowledge.corrections import CorrectionKind
from gateway.pages.addresses import address, is_a_page
from gateway.pages.answering import Answering
from gateway.pages.site import Context, Form, question
from gateway.pages.status import Status
from gateway.search.explorer import Explorer
from gateway.search.questions import (
    ChangesQuestion,
    EntitiesQuestion,
    EntityQuestion,
    Filtered,
    PathQuestion,
    Search,
)
from gateway.search.searcher import Searcher

FIRST, WHOLE = 10, 50  # entries of a list, in an overview and by itself
PATHS = 3
_STARTS_A_SEARCH = {"q", "source", "path", "tag", "since", "until", "task", "property"}
_NARROWS_AN_ENTITY = {"q", "since", "until", "neighbour"}


class Click(BaseModel):
    """A button that corrects the graph. `text` is a sentence, or the name that a join keeps."""

    group_id: str = ""
    kind: CorrectionKind
    text: str
    other: str = ""


@dataclass(frozen=True)
class Asking:
    searcher: Searcher
    explorer: Explorer
    reviewer: Reviewer
    corrector: Corrector
    answering: Answering
    status: Status

    async def search(self, form: Form) -> Context:
        asked = self._found(form) if form.keys() & _STARTS_A_SEARCH else self._start(form)
        outlook, context = await asyncio.gather(self.status.outlook(), asked)
        return context | {"outlook": outlook, "answer": self.answering.shown(form)}

    async def _start(self, form: Form) -> Context:
        known, new = await asyncio.gather(
            self.explorer.entities(question(EntitiesQuestion, form, limit=2 * FIRST)),
            self.explorer.changes(question(ChangesQuestion, form, limit=6)),
        )
        return {"entities": known["entities"], "notes": new["notes"]}

    async def _found(self, form: Form) -> Context:
        show, size = _shown(form, "facts", "passages")
        grouping = {} if "task" in form else {"by": "note"}
        found = await self.searcher.search(question(Search, form | grouping, limit=size))
        return {"found": found, "show": show, "size": size}

    async def entities(self, form: Form) -> Context:
        found = await self.explorer.entities(question(EntitiesQuestion, form, limit=WHOLE))
        return found | {"size": WHOLE}

    async def entity(self, form: Form) -> Context:
        show, size = _shown(form, "facts", "timeline", "neighbours", "notes", "links")
        is_narrowed = bool(form.keys() & _NARROWS_AN_ENTITY)
        order = "newest" if show or is_narrowed else "main"
        asked = question(EntityQuestion, form, limit=WHOLE if is_narrowed else size, order=order)
        holding = asked.model_copy(update={"holds": True})
        entity = await self.explorer.entity(form["uuid"], holding)
        history, duplicates, done = await asyncio.gather(
            self.explorer.history(entity["uuid"], asked),
            self.reviewer.duplicates_of(entity),
            self._done(form),
        )
        history["by_day"] = _by_day(history["facts"], "invalid_at")
        context = {"entity": entity, "history": history, "duplicates": duplicates, "done": done}
        facts = entity["facts"] + history["facts"]
        ends = (fact[end] for fact in facts for end in ("source", "target"))
        context["neighbour"] = next((e for e in ends if e and e["uuid"] == asked.neighbour), None)
        if "same_as" in form:
            other = {"q": form["same_as"], "group_id": entity["group_id"] or ""}
            context["others"] = await self.explorer.entities(question(EntitiesQuestion, other))
        return context | {"asked": asked, "is_narrowed": is_narrowed, "show": show}

    async def path(self, form: Form) -> Context:
        if not {"from", "to"} <= form.keys():
            return {}
        found = await self.explorer.path(question(PathQuestion, form, limit=PATHS))
        return {"found": found, "size": PATHS}

    async def changes(self, form: Form) -> Context:
        show, size = _shown(form, "facts", "notes")
        asked = question(ChangesQuestion, form, limit=size)
        found = await self.explorer.changes(asked)
        days = {kind: _by_day(found[kind], "changed_at") for kind in ("facts", "notes")}
        return found | {"days": days, "show": show, "size": size}

    async def review(self, form: Form) -> Context:
        show, size = _shown(form, "superseded", "conflicts", "duplicates", "corrections")
        found = await self.reviewer.review(question(Filtered, form, limit=size))
        corrections = await self.corrector.listed(form.get("group_id"))
        found["corrections"] = corrections[found["offset"] :][:size]
        found["corrections_total"] = len(corrections)
        return {"found": found, "done": await self._done(form), "show": show, "size": size}

    async def correct(self, form: Form) -> str:
        click = question(Click, form)
        texts = (click.text,) if click.kind == "wrong" else (click.text, click.other)
        return _back(form, *await self.corrector.add(click.group_id, click.kind, *texts))

    async def undo(self, form: Form) -> str:
        has_followed = await self.corrector.undo(form.get("group_id", ""), form.get("id", ""))
        return _back(form, "undone", has_followed)

    async def _done(self, form: Form) -> Context | None:
        """The correction that has just been made."""
        listed = await self.corrector.listed(None) if "done" in form else []
        return next((one for one in listed if one["id"] == form["done"]), None)


def _shown(form: Form, *lists: str) -> tuple[str | None, int]:
    return (form["show"], WHOLE) if form.get("show") in lists else (None, FIRST)


def _by_day(entries: list[Context], time: str) -> list[tuple[str, list[Context]]]:
    """The latest day first. A fact that is yet to begin goes by its start."""
    days: dict[str, list[Context]] = {}
    for entry in entries:
        is_upcoming = time == "invalid_at" and entry["status"] == "upcoming"
        days.setdefault((entry["valid_at" if is_upcoming else time] or "")[:10], []).append(entry)
    return sorted(days.items(), reverse=True)


def _back(form: Form, done: str, has_followed: bool) -> str:
    """The page of the button, which then says what was done."""
    page = form["back"] if is_a_page(form.get("back", "")) else address("review")
    return f"{page}{'&' if '?' in page else '?'}done={done}{'' if has_followed else '&late=1'}"
