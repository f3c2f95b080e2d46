"""Derives a scope again, and writes what has come out differently."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar
from uuid import uuid4

from gateway.derivation.scope import Scope, Touched
from gateway.graph import adoption, derived, statements
from gateway.graph.adoption import Edge
from gateway.graph.connection import Query
from gateway.graph.derived import NewEdge
from gateway.knowledge.derive import derive
from gateway.knowledge.entities import Entity, summary_of
from gateway.knowledge.statements import Name, Statement
from gateway.knowledge.timelines import Fact

Thing = TypeVar("Thing", Entity, Fact)
Vectors = Mapping[str, Sequence[float]]
"""By text. A name or a sentence that has none is embedded later, in the background."""


@dataclass(frozen=True)
class Erased:
    episodes: int = 0
    facts: int = 0
    entities: int = 0
    blank_summaries: int = 0

    def __add__(self, other: "Erased") -> "Erased":
        return Erased(**{key: count + vars(other)[key] for key, count in vars(self).items()})


async def update(
    query: Query, group: str, touched: Touched, now: datetime, vectors: Vectors | None = None
) -> Erased:
    """Call this inside the transaction that has changed the statements."""
    followed: set[Name] = set()
    while True:
        scope = await Scope.around(query, group, touched)
        if lost := await statements.lost_episodes(query, scope.statements):
            await erase(query, await statements.find(query, "episode", lost), touched)
            await statements.delete_readings(query, lost)
            continue
        plan = _Plan(scope, now)
        if not (moved := plan.moved_names() - followed):
            return await plan.write(query, touched.episodes, vectors or {})
        # An entity is merged, split or renamed, so all that is said of it has to follow.
        followed |= moved
        origins = {name.origin for name in moved if name in scope.spellings}
        await adoption.adopt(query, await adoption.episodes_about(query, origins))
        for end in ("source", "target"):
            touched.add(await statements.find(query, end, [name.key for name in moved]))


async def erase(query: Query, gone: Collection[Statement], touched: Touched) -> None:
    touched.add(gone)
    touched.erased |= {(s.claim, s.relation) for s in gone if s.claim}
    await statements.delete(query, gone)


async def summarise(query: Query, element_ids: Collection[str], now: datetime) -> list[str]:
    """Renew the summaries of these entities. Returns those that have changed."""
    found = await derived.sentences_about(query, element_ids, now=now)
    summaries = {id_: new for id_, old, sentences in found if (new := summary_of(sentences)) != old}
    await derived.set_summaries(query, summaries.items())
    return list(summaries.values())


def _uuids_for(
    things: Iterable[Thing], had: Callable[[Thing], Iterable[tuple[Any, str]]]
) -> dict[Thing, str]:
    """`had` gives the uuids that a thing's parts had, each with a rank. The lowest keeps it."""
    uuids = dict.fromkeys(things, "")
    bids = [(rank, uuid, thing) for thing in uuids for rank, uuid in had(thing)]
    taken = set()
    for _, uuid, thing in sorted(bids, key=lambda bid: bid[:2]):
        if not uuids[thing] and uuid not in taken:
            uuids[thing] = uuid
            taken.add(uuid)
    return {thing: uuid or str(uuid4()) for thing, uuid in uuids.items()}


class _Plan:
    def __init__(self, scope: Scope, now: datetime) -> None:
        self._scope, self._now = scope, now
        self._ended = {s.id: s for s in scope.with_foreign_ends()}
        stored = scope.names.values()
        self._derived = derive(
            (scope.statements | self._ended).values(),
            scope.verdicts | scope.implied,
            scope.corrections,
            live=[*scope.spellings, *(name.name for name in stored if name.is_live)],
            dormant=[name.name for name in stored if name.is_used],
            established=scope.established_names(),
            erased_names=[name.name for name in stored if not name.is_used],
            erased_claims=scope.seen.erased,
        )
        self._entities = _uuids_for(self._derived.entities, self._entities_before)
        self._facts = _uuids_for(self._derived.facts, self._facts_before)
        self._fact_of = {s.id: uuid for fact, uuid in self._facts.items() for s in fact.statements}
        self._element_ids = {uuid: entity.element_id for uuid, entity in scope.entities.items()}

    def moved_names(self) -> set[Name]:
        """Graphiti's pipeline keeps no spelling but the entity's name, so renaming moves it."""
        scope = self._scope
        return {
            name
            for entity, uuid in self._entities.items()
            for name in entity.names
            if (before := scope.entity_of(name))
            if before != uuid
            or (name in scope.spellings and entity.name != scope.entities[uuid].name)
        }

    async def write(self, query: Query, episodes: set[str], vectors: Vectors) -> Erased:
        """`episodes` are those whose statements have changed."""
        ids = self._element_ids
        stated = {statement.fact for statement in self._scope.statements.values()}
        edges = self._scope.edges.values()
        unsaid = [e for e in edges if e.uuid not in stated and episodes.intersection(e.episodes)]

        await self._write_entities(query, vectors)
        await derived.list_facts(query, episodes | await self._write_facts(query, vectors, unsaid))
        await derived.write_mentions(query, episodes)
        kept = {uuid: entity for entity, uuid in self._entities.items()}
        await derived.retire_entities(query, (ids[uuid] for uuid, e in kept.items() if e.dormant))
        deleted = await derived.delete_entities(query, (ids[u] for u in ids if u not in kept))

        summaries = await summarise(query, ids.values(), self._now)
        await statements.delete_verdicts(query, self._scope.verdicts - self._derived.verdicts)
        await statements.put_verdicts(query, self._derived.verdicts - self._scope.verdicts)
        blank = sum(not summary for summary in summaries)
        return Erased(facts=len(unsaid), entities=len(deleted), blank_summaries=blank)

    def _entities_before(self, entity: Entity) -> Iterator[tuple[object, str]]:
        for name in entity.names:
            if uuid := self._scope.entity_of(name):
                was_called = self._scope.entities[uuid].name
                yield (was_called != entity.name, name.text != entity.name), uuid

    def _edges_before(self, fact: Fact) -> list[Edge]:
        uuids = {statement.fact or "" for statement in fact.statements}
        return [self._scope.edges[uuid] for uuid in sorted(uuids) if uuid in self._scope.edges]

    def _facts_before(self, fact: Fact) -> Iterator[tuple[object, str]]:
        for edge in self._edges_before(fact):
            yield (fact.dormant, edge.dormant, edge.valid_at != fact.valid_at), edge.uuid

    async def _write_entities(self, query: Query, vectors: Vectors) -> None:
        scope, ids = self._scope, self._element_ids
        new = [uuid for uuid in self._entities.values() if uuid not in ids]
        ids.update(await derived.create_entities(query, new, group=scope.group, now=self._now))
        renamed, awake, names = [], [], []
        for entity, uuid in self._entities.items():
            before = scope.entities.get(uuid)
            if not before or before.name != entity.name:
                vector = vectors.get(entity.name)
                renamed.append({"element_id": ids[uuid], "name": entity.name, "vector": vector})
            if before and before.dormant and not entity.dormant:
                awake.append(ids[uuid])
            for stored in filter(None, map(scope.names.get, entity.names)):
                if (stored.entity, stored.dormant) != (uuid, not stored.is_live):
                    names.append(
                        {"key": stored.name.key, "entity": uuid, "dormant": not stored.is_live}
                    )
        await derived.name_entities(query, renamed)
        await derived.wake_entities(query, awake)
        await statements.place_names(query, names)
        kept = {name for entity in self._entities for name in entity.names}
        await statements.delete_names(query, scope.names.keys() - kept)

    async def _write_facts(self, query: Query, vectors: Vectors, unsaid: list[Edge]) -> set[str]:
        """Returns the episodes whose list of facts may have changed."""
        scope = self._scope
        new, updated, placed = [], [], []
        dropped = {*unsaid, *(edge for fact in self._facts for edge in self._edges_before(fact))}
        for fact, uuid in self._facts.items():
            before = scope.edges.get(uuid)
            edge = self._as_edge(fact, uuid, before)
            if before and before.is_fixed_like(edge):
                dropped.remove(before)
                if edge.differs_in_state_from(before):
                    updated.append(edge)
            else:
                twins = (e for e in self._edges_before(fact) if e.sentence == edge.sentence)
                twin = next((e.element_id for e in twins), None)
                source, target = self._element_ids[edge.source], self._element_ids[edge.target]
                dated = min(statement.dated for statement in fact.statements)
                new.append(NewEdge(edge, source, target, twin, dated, vectors.get(edge.sentence)))
            until = fact.invalid_at.isoformat() if fact.invalid_at else None
            moved = (s for s in fact.statements if (s.fact, s.until) != (uuid, until))
            placed += [replace(s, fact=uuid, until=until) for s in moved]
        await derived.create_facts(query, scope.group, new)
        await derived.update_facts(query, updated)
        await derived.delete_facts(query, dropped)
        await statements.put(query, self._ended.values())
        await statements.place(query, placed)
        return {uuid for edge in (*dropped, *(n.edge for n in new)) for uuid in edge.episodes}

    def _as_edge(self, fact: Fact, uuid: str, before: Edge | None) -> Edge:
        enders = tuple(sorted({self._fact_of[statement.id] for statement in fact.ended_by}))
        learned = (edge.created_at for edge in self._edges_before(fact))
        # In the order of their arrival, since Graphiti takes the first for the fact's origin.
        citing = [s.episode for s in sorted(fact.statements, key=lambda s: (s.dated, s.id))]
        staying = filter(set(citing).__contains__, before.episodes if before else ())
        return Edge(
            element_id=before.element_id if before else "",
            uuid=uuid,
            source=self._entities[fact.source],
            target=self._entities[fact.target],
            relation=fact.relation,
            sentence=fact.sentence,
            episodes=tuple(dict.fromkeys([*staying, *citing])),
            valid_at=fact.valid_at,
            invalid_at=fact.invalid_at,
            created_at=min(filter(None, learned), default=self._now),
            expired_at=self._expired_at(fact, before),
            contradicted_by=enders if fact.invalid_at else None,
            outdated=fact.outdated,
            dormant=fact.dormant,
        )

    def _expired_at(self, fact: Fact, before: Edge | None) -> datetime | None:
        """When the graph learned that it had ended. None for an end that it came with."""
        if not fact.invalid_at:
            return None
        if before and before.invalid_at == fact.invalid_at:
            return before.expired_at
        return self._now if fact.ended_by or (before and fact.invalid_at <= self._now) else None
