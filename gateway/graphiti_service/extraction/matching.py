"""Finds what each entity and fact of a batch is, or may be, in the graph and in the batch."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import uuid4

import numpy as np

from gateway.graph.additions import NewEpisode
from gateway.graph.candidates import Candidates, Edge, FactLookup, FoundEntity, NameLookup, Vector
from gateway.graphiti_service.extraction.note_graphs import Entity, Fact, NoteGraph
from gateway.graphiti_service.extraction.timeline import is_one_period, new_edge
from gateway.knowledge.likeness import Spelling, likeness, plain

MAX_CANDIDATES = 3
# No cosine tells a contradiction from an unrelated fact, but the shape of the two is a hint.
_SAME_RELATION_BONUS = 0.15
_SAME_END_BONUS = 0.1


@dataclass(frozen=True, eq=False)
class Reading:
    """What the model found in one episode, or in one piece of a long one."""

    note: str
    episode: NewEpisode
    graph: NoteGraph


@dataclass(eq=False)
class Node:
    uuid: str
    name: str
    summary: str
    first_in: Reading | None = None
    """None for an entity that is in the graph already."""
    candidates: list["Node"] = field(default_factory=list)

    @property
    def may_be(self) -> list["Node"]:
        return [self, *self.candidates]


@dataclass(eq=False)
class Claim:
    """A fact as one note states it."""

    reading: Reading
    fact: Fact
    ends: tuple[Node, Node]
    edge: Edge
    neighbours: list[Edge] = field(default_factory=list)
    """The facts that may share an entity with it, the most similar first."""
    candidates: list[str] = field(default_factory=list)
    """The sentences of those to ask the judge about."""


@dataclass(frozen=True)
class Matches:
    """For the readings of one group. Whatever refers to another comes after it."""

    readings: Sequence[Reading]
    nodes: dict[str, Node]
    """By plain name."""
    claims: list[Claim]


async def match(
    graph: Candidates, group: str, readings: Sequence[Reading], vectors: Mapping[str, Vector]
) -> Matches:
    firsts: dict[str, tuple[Reading, Entity]] = {}
    for reading in readings:
        for entity in reading.graph.entities:
            firsts.setdefault(plain(entity.name), (reading, entity))
    lookups = [_name_lookup(entity.name, vectors) for _, entity in firsts.values()]
    nodes = _match_entities(list(firsts.values()), await graph.entities(group, lookups), vectors)

    claims = [_claim(reading, fact, nodes) for reading in readings for fact in reading.graph.facts]
    wanted = {claim: lookup for claim in claims if (lookup := _fact_lookup(claim, vectors))}
    found = await graph.facts(list(wanted.values()))
    _match_facts(claims, dict(zip(wanted, found, strict=True)), vectors)
    return Matches(readings, nodes, claims)


def cosines(rows: Sequence[Vector], columns: Sequence[Vector]) -> np.ndarray:
    if not rows or not columns:
        return np.zeros((len(rows), len(columns)))
    left, right = (
        matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
        for matrix in (np.array(rows), np.array(columns))
    )
    return np.asarray(left @ right.T)


def _name_lookup(text: str, vectors: Mapping[str, Vector]) -> NameLookup:
    name = Spelling.of(text)
    return NameLookup(text, name.words, sorted(name.initials), name.acronym, vectors[text])


def _fact_lookup(claim: Claim, vectors: Mapping[str, Vector]) -> FactLookup | None:
    sources, targets = ([n.uuid for n in end.may_be if not n.first_in] for end in claim.ends)
    lookup = FactLookup(sources, claim.fact.relation, targets, vectors[claim.fact.sentence])
    return lookup if sources or targets else None


def _match_entities(
    firsts: Sequence[tuple[Reading, Entity]],
    found: Sequence[Sequence[FoundEntity]],
    vectors: Mapping[str, Vector],
) -> dict[str, Node]:
    stored = {hit.uuid: Node(hit.uuid, hit.name, hit.summary) for hits in found for hit in hits}
    batch_vectors = [vectors[entity.name] for _, entity in firsts]
    closeness = cosines(batch_vectors, batch_vectors)
    nodes: dict[str, Node] = {}
    earlier: list[tuple[Node, Spelling]] = []
    for (reading, entity), hits, row in zip(firsts, found, closeness, strict=True):
        name = Spelling.of(entity.name)
        if equal := next((hit for hit in hits if plain(hit.name) == name.plain), None):
            node = stored[equal.uuid]
        else:
            scores = {
                other: likeness(name, other_name, cosine)
                for (other, other_name), cosine in zip(earlier, row.tolist(), strict=False)
                if other.first_in is not reading
            }
            scores |= {stored[h.uuid]: likeness(name, Spelling.of(h.name), h.cosine) for h in hits}
            # The model saw the whole note when it listed two names, so it meant two things.
            beside = {plain(other.name) for other in reading.graph.entities}
            alike = [n for n, score in scores.items() if score and plain(n.name) not in beside]
            alike.sort(key=lambda other: (-round(scores[other], 3), other.name))
            node = Node(str(uuid4()), entity.name, entity.summary, reading, alike[:MAX_CANDIDATES])
        nodes[name.plain] = node
        earlier.append((node, name))
    return nodes


def _claim(reading: Reading, fact: Fact, nodes: Mapping[str, Node]) -> Claim:
    source, target = nodes[plain(fact.source)], nodes[plain(fact.target)]
    edge = new_edge(fact, source.uuid, target.uuid, reading.episode.valid_at)
    return Claim(reading, fact, (source, target), edge)


def _match_facts(
    claims: Sequence[Claim],
    found: Mapping[Claim, Sequence[tuple[Edge, float]]],
    vectors: Mapping[str, Vector],
) -> None:
    stored = {edge.uuid: edge for hits in found.values() for edge, _ in hits}
    batch_vectors = [vectors[claim.fact.sentence] for claim in claims]
    closeness = cosines(batch_vectors, batch_vectors)
    earlier: dict[Node, list[int]] = defaultdict(list)
    for index, claim in enumerate(claims):
        ends = [node for end in claim.ends for node in end.may_be]
        near = {stored[edge.uuid]: cosine for edge, cosine in found.get(claim, ())}
        for other in sorted({other for node in ends for other in earlier[node]}):
            if claims[other].reading is not claim.reading:
                near[claims[other].edge] = float(closeness[index, other])
        for node in ends:
            earlier[node].append(index)
        _rank(claim, near)


def _rank(claim: Claim, cosine_of: Mapping[Edge, float]) -> None:
    new = claim.edge

    def order(edge: Edge) -> tuple[float, str]:
        same_ends = len({new.source, new.target} & {edge.source, edge.target})
        bonus = _SAME_END_BONUS * same_ends + _SAME_RELATION_BONUS * (edge.relation == new.relation)
        return -round(cosine_of[edge] + bonus, 3), edge.sentence

    claim.neighbours = sorted(cosine_of, key=order)
    sentence = plain(new.sentence)
    if not any(
        plain(e.sentence) == sentence and is_one_period(e, new, claim.fact) for e in cosine_of
    ):
        others = dict.fromkeys(
            e.sentence for e in claim.neighbours if plain(e.sentence) != sentence
        )
        claim.candidates = list(others)[:MAX_CANDIDATES]
