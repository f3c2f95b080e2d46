"""Loads the part of the graph that a change can affect, and no more."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from gateway.graph import adoption, statements
from gateway.graph.adoption import Edge, StoredEntity
from gateway.graph.connection import Query
from gateway.graph.statements import StoredName
from gateway.knowledge.corrections import Corrections
from gateway.knowledge.statements import Name, Outcome, Statement, Verdict, claim_key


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

    def add(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            self.names.update(name.key for name in statement.ends)
            self.claims.update(filter(None, [statement.claim]))
            self.facts.update(filter(None, [statement.fact]))
            self.episodes.add(statement.episode)


class Scope:
    """All statements of some claims and facts, all names of some entities, and their verdicts."""

    def __init__(self, query: Query, group: str, corrections: Corrections) -> None:
        self.group = group
        self.corrections = corrections
        self.statements: dict[str, Statement] = {}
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
            scope, wanted = cls(query, group, corrections), touched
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
        for statement in self.statements.values():
            if statement.fact in self._unexplained:
                yield replace(statement, invalid_at=self.edges[statement.fact].invalid_at)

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
        if await adoption.adopt(query, {uuid for edge in edges for uuid in edge.episodes}):
            self._is_stale = True
        found = await statements.find(query, "fact", wanted.facts)
        found += await statements.find(query, "claim", wanted.claims)
        self.statements |= {statement.id: statement for statement in found}
        more.add(found)
        for edge in edges:
            self.edges[edge.uuid] = edge
            more.entities |= {edge.source, edge.target}
            more.claims.add(claim_key(self.group, edge.sentence))
        await self._explain_ends(edges, more)

    async def _explain_ends(self, edges: Collection[Edge], more: Touched) -> None:
        """Find the reasons for ends that were not derived: of these facts, and by them."""
        starts = {edge.valid_at for edge in edges if edge.valid_at and not edge.dormant}
        nearby = await adoption.edges_ending_at(self._query, starts, group=self.group)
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
        likely = await adoption.likely_enders(self._query, self.group, by_graphiti)
        uuids = {edge.uuid: edge.contradicted_by or likely.get(edge.uuid, ()) for edge in ended}
        enders = await adoption.edges(self._query, {uuid for own in uuids.values() for uuid in own})
        found = {edge.uuid: edge for edge in enders if edge.episodes}
        return {uuid: [found[u] for u in own if u in found] for uuid, own in uuids.items()}
