"""Loads the part of the graph that a change can affect, and no more."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from gateway.graph import adoption, statements
from gateway.graph.adoption import StoredEntity
from gateway.graph.connection import Query
from gateway.graph.statements import Placed, StoredName
from gateway.knowledge.adoption import Edge, adopted, same_as_its_edge
from gateway.knowledge.corrections import Corrections
from gateway.knowledge.statements import Name, Outcome, Statement, Verdict, claim_key

UNDATED = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass
class Touched:
    """Where to begin."""

    names: set[str] = field(default_factory=set)
    claims: set[str] = field(default_factory=set)
    plain_names: set[str] = field(default_factory=set)
    entities: set[str] = field(default_factory=set)
    facts: set[str] = field(default_factory=set)
    episodes: set[str] = field(default_factory=set)
    """Those whose statements have changed."""
    erased: set[tuple[str, str]] = field(default_factory=set)
    """The claims of the statements that are gone, each with its relation."""

    def add(self, statement: Statement, fact: str | None = None) -> None:
        self.names.update(name.key for name in statement.ends)
        self.claims.update(filter(None, [statement.claim]))
        self.facts.update(filter(None, [fact]))


async def adopt(query: Query, uuids: Collection[str]) -> bool:
    """Give statements to those of the episodes that have none. Returns whether there were any."""
    episodes = await adoption.take_plain_episodes(query, uuids, UNDATED)
    said = dict(pair for episode in episodes for pair in adopted(episode))
    facts = {statement: cited for statement, cited in said.items() if cited}
    await statements.put(query, said)
    await statements.place(query, {s.id: cited.place for s, cited in facts.items()})
    await statements.put_readings(query, {episode.uuid: None for episode in episodes})
    same = {verdict for s, cited in facts.items() for verdict in same_as_its_edge(s, cited.edge)}
    await statements.put_verdicts(query, same)
    names = {name for statement in said for name in statement.ends}
    stored = await statements.names(query, "", keys=[name.key for name in names])
    placed = {n.name: {"entity": n.name.origin, "dormant": False} for n in stored if not n.entity}
    await statements.put_names(query, placed)
    return bool(episodes)


class Scope:
    """All statements of some claims and facts, all names of some entities, and their verdicts."""

    def __init__(self, query: Query, group: str, corrections: Corrections) -> None:
        self.group = group
        self.corrections = corrections
        self.placed: dict[str, Placed] = {}
        self.names: dict[Name, StoredName] = {}
        self.spellings: set[Name] = set()  # of episodes that have no statements
        self.verdicts: set[Verdict] = set()
        self.implied: set[Verdict] = set()  # by the ends that others gave to facts
        self._unexplained: set[str] = set()  # facts for whose end no reason is known
        self.entities: dict[str, StoredEntity] = {}
        self.edges: dict[str, Edge] = {}
        self.seen = Touched()
        self._query = query
        self._is_stale = False

    @classmethod
    async def around(cls, query: Query, group: str, touched: Touched) -> "Scope":
        """It adopts the episodes that it meets, and then begins again."""
        corrections = await statements.corrections(query, group)
        while True:
            scope = cls(query, group, corrections)
            wanted = replace(touched, episodes=set())
            while any(vars(wanted := scope._unseen(wanted)).values()):
                wanted = await scope._widen(wanted)
            if not scope._is_stale:
                return scope

    def entity_of(self, name: Name) -> str | None:
        """The uuid of the entity that it belongs to so far."""
        uuid = (self.names[name].entity if name in self.names else None) or name.origin
        return uuid if uuid in self.entities else None

    def established_names(self) -> set[Name]:
        called = {uuid: entity.name for uuid, entity in self.entities.items()}
        return {n for n in (*self.names, *self.spellings) if called.get(n.origin) == n.text}

    def with_foreign_ends(self) -> Iterator[Statement]:
        """The statements of facts that were ended for no known reason, each with that end."""
        for placed in self.placed.values():
            if placed.fact in self._unexplained:
                yield replace(placed.statement, invalid_at=self.edges[placed.fact].invalid_at)

    def _unseen(self, wanted: Touched) -> Touched:
        unseen = {kind: keys - getattr(self.seen, kind) for kind, keys in vars(wanted).items()}
        for kind, keys in unseen.items():
            getattr(self.seen, kind).update(keys)
        return Touched(**unseen)

    async def _widen(self, wanted: Touched) -> Touched:
        """Load these. Returns what they lead to."""
        more = Touched()
        await self._load_facts(wanted, more)
        await self._load_entities(wanted, more)
        for verdict in await statements.verdicts(self._query, wanted.names | wanted.claims):
            self.verdicts.add(verdict)
            if verdict.outcome is not Outcome.NEITHER:
                on_names = not self.seen.names.isdisjoint(verdict[:2])
                (more.names if on_names else more.claims).update(verdict[:2])
        return more

    async def _load_entities(self, wanted: Touched, more: Touched) -> None:
        query, group = self._query, self.group
        keys = wanted.names - {name.key for name in self.names}
        found = await statements.names(
            query, group, keys=keys, plains=wanted.plain_names, entities=wanted.entities
        )
        self.names |= {stored.name: stored for stored in found}
        for entity in await adoption.entities(query, wanted.entities):
            self.entities[entity.uuid] = entity
            self.spellings.update(
                Name(group, text, origin=entity.uuid) for text in entity.spellings
            )
        for name in (*self.names, *self.spellings):
            more.names.add(name.key)
            more.plain_names |= {name.plain, *self.corrections.related_to(name.plain)}
        more.entities.update(stored.entity for stored in self.names.values() if stored.entity)

    async def _load_facts(self, wanted: Touched, more: Touched) -> None:
        query = self._query
        edges = await adoption.edges(query, wanted.facts)
        if await adopt(query, {uuid for edge in edges for uuid in edge.episodes}):
            self._is_stale = True
        found = await statements.find(query, "fact", wanted.facts)
        for placed in found + await statements.find(query, "claim", wanted.claims):
            self.placed[placed.statement.id] = placed
            more.add(placed.statement, placed.fact)
        for edge in edges:
            self.edges[edge.uuid] = edge
            more.entities |= {edge.source, edge.target}
            more.claims.add(claim_key(self.group, edge.sentence))
        await self._explain_ends(edges, more)

    async def _explain_ends(self, edges: Collection[Edge], more: Touched) -> None:
        """Find the reasons for ends that were not derived: of these facts, and by them."""
        starts = {edge.valid_at for edge in edges if edge.valid_at and not edge.dormant}
        nearby = await adoption.edges_ending_at(self._query, self.group, starts)
        ended = {edge.uuid: edge for edge in (*edges, *nearby) if edge.has_a_foreign_end}
        enders = await self._enders(ended.values())
        for uuid, edge in ended.items():
            if uuid not in self.edges:
                if any(ender.uuid in self.edges for ender in enders[uuid]):
                    more.facts.add(uuid)
                continue
            own_key = claim_key(self.group, edge.sentence)
            for ender in enders[uuid]:
                more.facts.add(ender.uuid)
                key = claim_key(self.group, ender.sentence)
                self.implied.add(Verdict.on(own_key, key, Outcome.CONTRADICTS))
            if not enders[uuid]:
                self._unexplained.add(uuid)

    async def _enders(self, ended: Collection[Edge]) -> dict[str, list[Edge]]:
        by_graphiti = [
            e for e in ended if e.contradicted_by is None and e.expired_at and e.valid_at
        ]
        uuids = {edge.uuid: edge.contradicted_by or () for edge in ended}
        likely = await adoption.likely_enders(self._query, self.group, by_graphiti)
        uuids |= {uuid: tuple(own) for uuid, own in likely.items()}
        wanted = {uuid for own in uuids.values() for uuid in own}
        found = {
            edge.uuid: edge for edge in await adoption.edges(self._query, wanted) if edge.episodes
        }
        return {uuid: [found[u] for u in own if u in found] for uuid, own in uuids.items()}
