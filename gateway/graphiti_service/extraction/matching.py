"""Compares what a batch says with the graph and with itself, and gathers the doubts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from gateway.derivation.scope import Touched
from gateway.graph.candidates import Candidates, FactLookup, FoundEntity, Vector
from gateway.graphiti_service.extraction.arrivals import Arrival
from gateway.knowledge import matching
from gateway.knowledge.likeness import Spelling, likeness
from gateway.knowledge.matching import Comparable, Doubt, Known, Suspicion
from gateway.knowledge.statements import Name, Statement

_FACTS_IN_A_DESCRIPTION = 2


async def match(
    graph: Candidates, group: str, arrivals: Sequence[Arrival], vectors: Mapping[str, Vector]
) -> "Matches":
    """The arrivals are of one group, oldest first."""
    matches = Matches(graph, group, vectors)
    await matches.match_names(arrivals)
    await matches.match_facts(arrivals)
    return matches


def cosines(rows: Sequence[Vector], columns: Sequence[Vector]) -> np.ndarray:
    if not rows or not columns:
        return np.zeros((len(rows), len(columns)))
    left, right = (
        matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
        for matrix in (np.array(rows), np.array(columns))
    )
    return np.asarray(left @ right.T)


class Matches:
    def __init__(self, graph: Candidates, group: str, vectors: Mapping[str, Vector]) -> None:
        self.doubts: list[Doubt] = []
        # Entities and facts of the very same wording. They may have no statements to be found by.
        self.touched = Touched()
        self._graph = graph
        self._group = group
        self._vectors = vectors
        self._may_be: dict[Name, frozenset[str]] = {}  # the entities that a name may stand for
        self._stored: set[str] = set()  # those of them that are in the graph

    async def match_names(self, arrivals: Sequence[Arrival]) -> None:
        firsts: dict[Name, Arrival] = {}
        for arrival in arrivals:
            firsts |= {name: arrival for name in arrival.names if name not in firsts}
        vectors = {name.text: self._vectors[name.text] for name in firsts}
        found = await self._graph.entities(self._group, vectors)
        in_the_graph = await self._known(found)
        closeness = cosines(list(vectors.values()), list(vectors.values())).tolist()
        place = {text: index for index, text in enumerate(vectors)}
        earlier: list[Known] = []
        for name, arrival in firsts.items():
            new = Known(name.text, [name], _said_of(name, arrival))
            near = {known: closeness[place[name.text]][place[known.called]] for known in earlier}
            for hit in found[name.text]:
                known = in_the_graph.get(hit.uuid)
                if known and (known.answers_to(new) or not hit.outdated):
                    near[known] = hit.cosine
            equal = [known for known in near if known.answers_to(new)]
            beside = {other.plain for other in arrival.names}
            candidates = matching.candidates_for(new, near, beside, arrival.of_note.unjudged_since)
            self._may_be[name] = frozenset([name.plain]).union(
                *({k.uuid} if k.uuid else self._may_be[k.names[0]] for k in (*equal, *candidates))
            )
            self.touched.entities.update(known.uuid for known in equal if known.uuid)
            if candidates:
                self.doubts.append(matching.doubt_about_name(arrival.uuid, new, candidates))
            if candidates or not equal:  # else later names are compared with the equal one
                earlier.append(new)

    async def _known(self, found: Mapping[str, Sequence[FoundEntity]]) -> dict[str, Known]:
        """By uuid, those that are worth a closer look."""
        likely = {
            hit.uuid: hit
            for text, hits in found.items()
            for hit in hits
            if hit.is_spelt_so or _is_near(Spelling.of(text), Spelling.of(hit.name), hit.cosine)
        }
        names = await self._graph.names(self._group, likely)
        self._stored.update(names)
        return {
            uuid: Known(hit.name, names[uuid], hit.summary, uuid, hit.created_at)
            for uuid, hit in likely.items()
            if uuid in names
        }

    async def match_facts(self, arrivals: Sequence[Arrival]) -> None:
        said = [(arrival, s) for arrival in arrivals for s in arrival.statements if s.claim]
        batch = [self._comparable(statement) for _, statement in said]
        wanted = {new: lookup for new in batch if (lookup := self._lookup(new))}
        replaced = {sentence for arrival in arrivals for sentence in arrival.of_note.earlier}
        found = await self._graph.facts(self._group, list(wanted.values()), replaced)
        in_the_graph = dict(zip(wanted, found, strict=True))
        vectors = [self._vectors[new.sentence] for new in batch]
        closeness = cosines(vectors, vectors)
        about: dict[str, list[int]] = defaultdict(list)
        suspicions: dict[Arrival, list[Suspicion]] = defaultdict(list)
        for index, ((arrival, _), new) in enumerate(zip(said, batch, strict=True)):
            earlier = sorted({other for end in new.ends for other in about[end]})
            near = {batch[other]: float(closeness[index, other]) for other in earlier}
            near = in_the_graph.get(new, {}) | near
            if suspicion := self._suspicion(arrival, new, near):
                suspicions[arrival].append(suspicion)
            for end in new.ends:
                about[end].append(index)
        facts = Counter(arrival for arrival, _ in said)
        self.doubts.extend(
            matching.doubt_about_fact(arrival.uuid, suspicion)
            for arrival, own in suspicions.items()
            for suspicion in matching.worth_asking(own, facts[arrival])
        )

    def _suspicion(
        self, arrival: Arrival, new: Comparable, near: Mapping[Comparable, float]
    ) -> Suspicion | None:
        equal = [known for known in near if known.claim == new.claim]
        self.touched.facts.update(known.uuid for known in equal if known.uuid)
        if since := arrival.of_note.unjudged_since:
            near = {k: c for k, c in near.items() if not k.created_at or k.created_at > since}
        elif equal:
            return None  # verdicts are on claims, so this one has had its own
        return matching.suspicion_about(new, near)

    def _comparable(self, s: Statement) -> Comparable:
        sources, targets = (self._may_be[name] for name in s.ends)
        period = s.start, s.invalid_at
        episodes = frozenset([s.episode])
        return Comparable(
            s.claim or "", s.sentence, s.relation, sources, targets, *period, episodes
        )

    def _lookup(self, new: Comparable) -> FactLookup | None:
        sources, targets = (sorted(end & self._stored) for end in (new.sources, new.targets))
        lookup = FactLookup(sources, new.relation, targets, new.moment, self._vectors[new.sentence])
        return lookup if sources or targets else None


def _is_near(one: Spelling, other: Spelling, cosine: float) -> bool:
    return bool(likeness(one, other, cosine)) or one.shares_a_word_with(other)


def _said_of(name: Name, arrival: Arrival) -> str:
    sentences = [s.sentence for s in arrival.statements if name in s.ends and s.sentence]
    return " ".join(sentences[:_FACTS_IN_A_DESCRIPTION])
