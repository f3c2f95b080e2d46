"""Derives a scope again, and writes what has come out differently."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from gateway.derivation.scope import Scope, Touched, adopt
from gateway.graph import adoption, derived, statements
from gateway.graph.connection import Query
from gateway.graph.derived import NewEdge
from gateway.graph.statements import Placed
from gateway.knowledge import continuity
from gateway.knowledge.adoption import Edge
from gateway.knowledge.derive import derive
from gateway.knowledge.entities import Entity, summary_of
from gateway.knowledge.statements import Name
from gateway.knowledge.timelines import Fact

Vectors = Mapping[str, Sequence[float]]
"""By text. A name or a sentence that has none is embedded later, in the background."""


@dataclass(frozen=True)
class Removed:
    episodes: int = 0
    facts: int = 0
    entities: int = 0
    blank_summaries: int = 0

    def __add__(self, other: "Removed") -> "Removed":
        return Removed(**{key: count + vars(other)[key] for key, count in vars(self).items()})


async def update(
    query: Query, group: str, touched: Touched, now: datetime, vectors: Vectors | None = None
) -> Removed:
    """Call this inside the transaction that has changed the statements."""
    followed: set[Name] = set()
    while True:
        scope = await Scope.around(query, group, touched)
        if removed_by_graphiti := {
            p.statement.episode for p in scope.placed.values() if p.is_orphan
        }:
            await erase(
                query, await statements.find(query, "episode", removed_by_graphiti), touched
            )
            await statements.delete_readings(query, removed_by_graphiti)
            continue
        plan = _Plan(scope, now)
        if not (moved := plan.moved_names() - followed):
            return await plan.write(query, touched.episodes, vectors or {})
        # An entity is merged, split or renamed, so all that is said of it has to follow.
        followed |= moved
        origins = {name.origin for name in moved if name in plan.scope.spellings}
        await adopt(query, await adoption.episodes_about(query, origins))
        keys = [name.key for name in moved]
        found = await statements.find(query, "source", keys)
        for placed in found + await statements.find(query, "target", keys):
            touched.add(placed.statement, placed.fact)
            touched.episodes.add(placed.statement.episode)


async def erase(query: Query, gone: Collection[Placed], touched: Touched) -> None:
    for placed in gone:
        touched.add(placed.statement, placed.fact)
        touched.episodes.add(placed.statement.episode)
    touched.erased |= {(s.claim, s.relation) for s, *_ in gone if s.claim}
    await statements.delete(query, (placed.statement for placed in gone))


async def summarise(query: Query, element_ids: Collection[str], now: datetime) -> list[str]:
    """Renew the summaries of these entities. Returns those that have changed."""
    summaries = {
        row["element_id"]: summary
        for row in await derived.sentences_about(query, element_ids, now)
        if (summary := summary_of(row["newest_first"])) != row["summary"]
    }
    await derived.set_summaries(query, summaries)
    return list(summaries.values())


class _Plan:
    def __init__(self, scope: Scope, now: datetime) -> None:
        self.scope = scope
        self._now = now
        self._ended = {s.id: s for s in scope.with_foreign_ends()}
        said = {id_: placed.statement for id_, placed in scope.placed.items()} | self._ended
        stored = scope.names.values()
        self._derived = derive(
            said.values(),
            scope.verdicts | scope.implied,
            scope.corrections,
            live=[*scope.spellings, *(name.name for name in stored if name.is_live)],
            dormant=[name.name for name in stored if name.is_used],
            established=scope.established_names(),
            erased_names=[name.name for name in stored if not name.is_used],
            erased_claims=scope.seen.erased,
        )
        self._entities = continuity.uuids_for(self._derived.entities, self._entities_before)
        self._facts = continuity.uuids_for(self._derived.facts, self._facts_before)
        self._fact_of = {s.id: uuid for fact, uuid in self._facts.items() for s in fact.statements}
        self._element_ids = {uuid: entity.element_id for uuid, entity in scope.entities.items()}

    def moved_names(self) -> set[Name]:
        """Graphiti's pipeline keeps no spelling but the entity's name, so renaming moves it."""
        scope = self.scope
        return {
            name
            for entity, uuid in self._entities.items()
            for name in entity.names
            if (before := scope.entity_of(name))
            if before != uuid
            or (name in scope.spellings and entity.name != scope.entities[uuid].name)
        }

    async def write(self, query: Query, episodes: set[str], vectors: Vectors) -> Removed:
        """`episodes` are those whose statements have changed."""
        ids = self._element_ids
        stated = {placed.fact for placed in self.scope.placed.values()}
        edges = self.scope.edges.values()
        unsaid = [e for e in edges if e.uuid not in stated and episodes.intersection(e.episodes)]

        await self._write_entities(query, vectors)
        await derived.list_facts(query, episodes | await self._write_facts(query, vectors, unsaid))
        await derived.write_mentions(query, episodes)
        kept = {uuid: entity for entity, uuid in self._entities.items()}
        await derived.retire_entities(query, (ids[uuid] for uuid, e in kept.items() if e.dormant))
        deleted = await derived.delete_entities(query, (ids[u] for u in ids if u not in kept))

        summaries = await summarise(query, ids.values(), self._now)
        await statements.delete_verdicts(query, self.scope.verdicts - self._derived.verdicts)
        await statements.put_verdicts(query, self._derived.verdicts - self.scope.verdicts)
        blank = sum(not summary for summary in summaries)
        return Removed(facts=len(unsaid), entities=deleted, blank_summaries=blank)

    def _entities_before(self, entity: Entity) -> Iterator[tuple[object, str]]:
        for name in entity.names:
            if uuid := self.scope.entity_of(name):
                yield (
                    (self.scope.entities[uuid].name != entity.name, name.text != entity.name),
                    uuid,
                )

    def _edges_before(self, fact: Fact) -> list[Edge]:
        uuids = {self.scope.placed[statement.id].fact or "" for statement in fact.statements}
        return [self.scope.edges[uuid] for uuid in sorted(uuids) if uuid in self.scope.edges]

    def _facts_before(self, fact: Fact) -> Iterator[tuple[object, str]]:
        for edge in self._edges_before(fact):
            yield (fact.dormant, edge.dormant, edge.valid_at != fact.valid_at), edge.uuid

    async def _write_entities(self, query: Query, vectors: Vectors) -> None:
        scope, ids = self.scope, self._element_ids
        new = [uuid for uuid in self._entities.values() if uuid not in ids]
        ids |= await derived.create_entities(query, scope.group, new, self._now)
        renamed, awake, names = {}, [], {}
        for entity, uuid in self._entities.items():
            before = scope.entities.get(uuid)
            if not before or before.name != entity.name:
                renamed[ids[uuid]] = entity.name
            if before and before.dormant and not entity.dormant:
                awake.append(ids[uuid])
            for stored in filter(None, map(scope.names.get, entity.names)):
                if (stored.entity, stored.dormant) != (uuid, not stored.is_live):
                    names[stored.name] = {"entity": uuid, "dormant": not stored.is_live}
        await derived.name_entities(query, renamed, vectors)
        await derived.wake_entities(query, awake)
        await statements.put_names(query, names)
        kept = {name for entity in self._entities for name in entity.names}
        await statements.delete_names(query, scope.names.keys() - kept)

    async def _write_facts(self, query: Query, vectors: Vectors, unsaid: list[Edge]) -> set[str]:
        """Returns the episodes whose list of facts may have changed."""
        scope = self.scope
        new, updated = [], {}
        places: dict[str, tuple[str, str | None]] = {}
        dropped = {*unsaid, *(edge for fact in self._facts for edge in self._edges_before(fact))}
        for fact, uuid in self._facts.items():
            before = scope.edges.get(uuid)
            edge = self._as_edge(fact, uuid, before)
            if before and before.is_fixed_like(edge):
                dropped.remove(before)
                if edge.differs_in_state_from(before):
                    updated[before.element_id] = edge
            else:
                twins = (
                    e.element_id for e in self._edges_before(fact) if e.sentence == edge.sentence
                )
                source, target = self._element_ids[edge.source], self._element_ids[edge.target]
                dated = min(statement.dated for statement in fact.statements)
                vector = vectors.get(edge.sentence)
                new.append(NewEdge(edge, source, target, next(twins, None), dated, vector))
            place = uuid, fact.invalid_at.isoformat() if fact.invalid_at else None
            places |= {s.id: place for s in fact.statements if scope.placed[s.id][1:3] != place}
        await derived.create_facts(query, scope.group, new)
        await derived.update_facts(query, updated)
        await derived.delete_facts(query, (edge.element_id for edge in dropped))
        await statements.put(query, self._ended.values())
        await statements.place(query, places)
        return {uuid for edge in (*dropped, *(n.edge for n in new)) for uuid in edge.episodes}

    def _as_edge(self, fact: Fact, uuid: str, before: Edge | None) -> Edge:
        enders = tuple(sorted({self._fact_of[statement.id] for statement in fact.ended_by}))
        learned = (edge.created_at for edge in self._edges_before(fact))
        return Edge(
            element_id="",
            uuid=uuid,
            source=self._entities[fact.source],
            target=self._entities[fact.target],
            relation=fact.relation,
            sentence=fact.sentence,
            episodes=continuity.episodes_of(fact, before),
            valid_at=fact.valid_at,
            invalid_at=fact.invalid_at,
            created_at=min(filter(None, learned), default=self._now),
            expired_at=continuity.expired_at(fact, before, self._now),
            contradicted_by=enders if fact.invalid_at else None,
            outdated=fact.outdated,
            dormant=fact.dormant,
        )
