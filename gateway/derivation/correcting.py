"""Keeps the user's corrections, and applies them with the aliases of their notes.

The importer sends those of the configuration in every run. Those that were clicked on a page are in
the state file, so they return with the notes after the graph has been emptied.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from gateway.common.clock import Clock, now_by
from gateway.common.json_values import Json
from gateway.common.tasks import Tasks
from gateway.derivation.scope import Touched
from gateway.derivation.update import update
from gateway.failure import Failure
from gateway.graph import adoption, documents, entities, statements
from gateway.graph.connection import Graph, Query
from gateway.knowledge.corrections import (
    Correction,
    CorrectionKind,
    CorrectionLines,
    Corrections,
    Lines,
    Match,
    Matches,
    alias_lines,
)
from gateway.knowledge.likeness import plain
from gateway.knowledge.statements import claim_key
from gateway.storage.state import State

CLICK_SECONDS = 10  # a page waits no longer for notes that are being read


@dataclass
class Corrector:
    state: State
    graph: Graph
    take_turn: Callable[[], AbstractAsyncContextManager[object]]
    """One writer at a time derives the graph."""
    work: Tasks
    clock: Clock
    _sentences: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each group's configured `wrong` by key, to name one that matches nothing. Never stored."""

    async def configure(self, lines: CorrectionLines) -> Json:
        """Replace the group's configured corrections. Says which of them match nothing."""
        group = lines.group_id
        self._sentences[group] = wrong = {claim_key(group, text): text for text in lines.wrong}
        new = Lines(same=lines.same, different=lines.different, wrong=frozenset(wrong))
        matches = await self.work.run(self._apply_in_turn(group, new))
        unmatched: dict[str, list[object]] = {"same": [], "different": [], "wrong": []}
        for one, names in new.each(group).items():
            if one.matches_nothing(matches):
                unmatched[one.kind].append(names or wrong[one.keys[0]])
        waiting = sum(bool(one.missing(matches)) for one in self._clicked(group))
        return {"unmatched": unmatched, "waiting": waiting}

    async def add(self, group: str, kind: CorrectionKind, *texts: str) -> tuple[str, bool]:
        """Returns its id, and whether the graph has followed already."""
        if kind != "wrong":
            texts = tuple([await self._as_written(group, name) for name in texts])
        new = Correction.of(group, kind, *texts)
        self._save([*(one for one in self._stored() if one != new), new])
        return new.id, await self._follow(group)

    async def undo(self, group: str, id_: str) -> bool:
        """What it had replaced counts again. Returns whether the graph has followed already."""
        undone = [one for one in self._clicked(group) if one.id == id_]
        self._save(one for one in self._stored() if one not in undone)
        return await self._follow(group)

    async def take_back(self, group: str, spared: Iterable[str] = ()) -> None:
        """Erase those whose text has just left the graph. The caller holds the turn.

        `spared` are the keys of what the note still says: that returns when it is read again.
        """
        if clicked := self._clicked(group):
            in_force = (await statements.corrections(self.graph.query, group)).clicked.each(group)
            matches, kept = await _matches(self.graph.query, group, clicked), set(spared)
            if lost := [one for one in in_force if one.missing(matches)]:
                erased = {one.id for one in lost if one.missing(matches) - kept}
                self._save(one for one in self._stored() if one.id not in erased)
                await self.graph.transact(partial(self._apply, group, None))

    async def listed(self, group_id: str | None) -> list[Json]:
        """The clicked ones, the latest first, and then the configured ones."""
        query, listed = self.graph.query, []
        groups = {*await entities.corrected_groups(query), *(c.group for c in self._clicked())}
        for group in sorted(groups & {group_id} if group_id else groups):
            stored, clicked = await statements.corrections(query, group), self._clicked(group)
            configured, sentences = stored.each(group), self._sentences.get(group, {})
            in_force = {(one.id, one.kind) for one in stored.clicked.each(group)}
            found = await _matches(query, group, [*clicked, *configured])
            live = {key: own for key, own in found.items() if own[0].is_live}
            for one in reversed(clicked):
                texts = [live[key][0].text if key in live else None for key in one.keys]
                state = _effect(one, live) if (one.id, one.kind) in in_force else "waiting"
                listed.append(_entry(one, texts, "unmatched" if None in texts else state, one.id))
            for one, names in configured.items():
                key = one.keys[0]
                texts = [*names] or [live[key][0].text if key in live else sentences.get(key)]
                state = "unmatched" if one.matches_nothing(live) else _effect(one, live)
                listed.append(_entry(one, texts, state))
        return listed

    def _clicked(self, group: str | None = None) -> list[Correction]:
        """Those that no later one has replaced, oldest first."""
        stored = [one for one in self._stored() if group in (None, one.group)]
        latest = {one.id: one for one in stored}
        return [one for one in stored if latest[one.id] is one]

    def _stored(self) -> list[Correction]:
        return list(map(Correction.model_validate, self.state.get("corrections") or ()))

    def _save(self, corrections: Iterable[Correction]) -> None:
        self.state.put("corrections", [one.model_dump() for one in corrections])

    async def _as_written(self, group: str, name: str) -> str:
        """A configured line may call an entity by a name that no note uses."""
        related = (await statements.corrections(self.graph.query, group)).related_to(plain(name))
        line = Correction.of(group, "same", name, *sorted(related))
        found = await _matches(self.graph.query, group, [line] if related else [])
        return next((found[key][0].text for key in line.keys if key in found), name)

    async def _follow(self, group: str) -> bool:
        """If this fails, the importer's next run applies what was saved."""
        with suppress(Failure, TimeoutError):
            await asyncio.wait_for(self.work.run(self._apply_in_turn(group)), CLICK_SECONDS)
            return True
        return False

    async def _apply_in_turn(self, group: str, configured: Lines | None = None) -> Matches:
        async with self.take_turn():
            return await self.graph.transact(partial(self._apply, group, configured))

    async def _apply(self, group: str, configured: Lines | None, query: Query) -> Matches:
        lines = configured or await statements.corrections(query, group)
        clicked = self._clicked(group)
        matches = await _matches(query, group, [*clicked, *lines.each(group)])
        new = Corrections.model_validate(dict(lines) | {"clicked": Lines.of(clicked, matches)})
        facts = {match.uuid for key in new.dropped for match in matches.get(key, ()) if match.uuid}
        await _derive_with(query, group, new, Touched(facts=facts), now_by(self.clock))
        return matches


async def drop_lost_aliases(query: Query, groups: Iterable[str], now: datetime) -> None:
    """After documents have been removed."""
    for group in groups:
        if (stored := await statements.corrections(query, group)).aliases:
            await _derive_with(query, group, stored, Touched(), now)


async def _matches(query: Query, group: str, corrections: Collection[Correction]) -> Matches:
    """What the keys of these corrections stand for. Of each key, a live match comes first."""
    keys = {key for one in corrections for key in one.keys}
    claims = {key for one in corrections if one.kind == "wrong" for key in one.keys}
    said = await statements.find(query, "claim", claims)
    found = [Match(s.sentence, not s.dormant, None) for s in said]
    if claims - {s.claim for s in said}:  # 0.2 and Graphiti's pipeline write no statements
        found += await entities.facts_without_statements(query, group)
    if keys - claims:
        found += await entities.names_in(query, group)
    matches = defaultdict(list)
    for match in sorted(found, key=lambda match: (not match.is_live, match.text)):
        if (key := claim_key(group, match.text)) in keys:
            matches[key].append(match)
    return dict(matches)


def _effect(correction: Correction, matches: Matches) -> str:
    """`different` wins over `same`, and so may keep the names of a line apart."""
    named = [{match.uuid for match in matches[key]} for key in correction.keys if key in matches]
    is_overruled = correction.kind == "same" and named and not set.intersection(*named)
    return "overruled" if is_overruled else "in force"


def _entry(one: Correction, texts: list[str | None], state: str, id_: str | None = None) -> Json:
    return {"id": id_, "group_id": one.group, "kind": one.kind, "texts": texts, "state": state}


async def _derive_with(
    query: Query, group: str, lines: Corrections, touched: Touched, now: datetime
) -> None:
    earlier = await statements.corrections(query, group)
    aliases = alias_lines(await documents.titles_with_aliases(query, group))
    new = Corrections.model_validate(dict(lines) | {"aliases": aliases})
    if new.model_dump() != earlier.model_dump():
        await statements.put_corrections(query, group, new)

    named = {name for line in (*new.joined, *new.parted, *aliases) for name in line}
    called = await adoption.entities_called(query, group, named)
    found = {plain(name) for name in called.values()}
    # Graphiti's pipeline knows nothing of corrections, so what it wrote since may break a line.
    apart = [line for line in aliases if len(found.intersection(map(plain, line))) > 1]
    own = {plain(name) for line in (*new.joined, *new.parted, *apart) for name in line}
    touched.plain_names = own | new.names_changed_from(earlier)
    touched.entities = {uuid for uuid, name in called.items() if plain(name) in touched.plain_names}
    touched.claims = set(new.dropped ^ earlier.dropped)
    await update(query, group, touched, now)
