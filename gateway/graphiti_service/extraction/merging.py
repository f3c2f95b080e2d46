"""Turns the matches and the verdicts on them into what has to be written."""

from collections.abc import Mapping

from gateway.graph.additions import Additions, Mention, NewEntity, NewFact
from gateway.graph.candidates import Edge, Vector
from gateway.graphiti_service.extraction.doubts import Verdict, Verdicts, entity_pair, fact_pair
from gateway.graphiti_service.extraction.matching import Claim, Matches, Node
from gateway.graphiti_service.extraction.timeline import contradict, is_one_period, restate
from gateway.knowledge.likeness import plain


class Merger:
    def __init__(self, verdicts: Verdicts, vectors: Mapping[str, Vector]) -> None:
        self.additions = Additions()
        self._verdicts = verdicts
        self._vectors = vectors
        self._entity_of: dict[Node, str] = {}
        self._edge_of: dict[Edge, Edge] = {}  # for a claim that turned out to be another fact

    def add(self, matches: Matches) -> None:
        for node in matches.nodes.values():
            self._add_entity(node)
        self.additions.episodes += dict.fromkeys(reading.episode for reading in matches.readings)
        for reading in matches.readings:
            for entity in reading.graph.entities:
                uuid = self._uuid(matches.nodes[plain(entity.name)])
                mention = self._mention(reading.episode.uuid, uuid, entity.name)
                mention.summary = mention.summary or entity.summary
        for claim in matches.claims:
            self._add_fact(claim)

    def _uuid(self, node: Node) -> str:
        return self._entity_of.get(node, node.uuid)

    def _mention(self, episode: str, entity: str, name: str) -> Mention:
        return self.additions.mentions.setdefault((episode, entity), Mention(name, ""))

    def _add_entity(self, node: Node) -> None:
        if not node.first_in:
            return
        for candidate in node.candidates:
            if self._verdicts[entity_pair(node, candidate)] == Verdict.SAME:
                self._entity_of[node] = self._uuid(candidate)
                return
        vector = self._vectors[node.name]
        self.additions.entities.append(
            NewEntity(node.uuid, node.name, vector, node.first_in.episode)
        )

    def _add_fact(self, claim: Claim) -> None:
        new, episode = claim.edge, claim.reading.episode
        new.source, new.target = map(self._uuid, claim.ends)
        equals, rivals = self._judged(claim)
        edge = next((known for known in equals if is_one_period(known, new, claim.fact)), new)
        if edge is new:
            self.additions.facts.append(NewFact(new, self._vectors[new.sentence], episode))
            # What ended an earlier period of this fact contradicts this period too.
            enders = {uuid for known in equals for uuid in known.contradicted_by}
            rivals += [other for other in map(self._edge, claim.neighbours) if other.uuid in enders]
        else:
            restate(edge, new, episode.uuid)
            self._edge_of[new] = edge
        self._cite(claim, edge)
        for changed in (edge, *(contradict(edge, rival) for rival in rivals)):
            if changed:
                self.additions.touched[changed.uuid] = changed

    def _edge(self, edge: Edge) -> Edge:
        return self._edge_of.get(edge, edge)

    def _judged(self, claim: Claim) -> tuple[list[Edge], list[Edge]]:
        """The facts that say the same, and those that contradict it."""
        new = claim.edge
        equals, rivals = [], []
        for neighbour in claim.neighbours:
            edge = self._edge(neighbour)
            verdict = self._verdicts.get(fact_pair(claim, neighbour.sentence))
            # It may have been found through an entity that then proved to be another one.
            shares_an_entity = {new.source, new.target} & {edge.source, edge.target}
            if plain(neighbour.sentence) == plain(new.sentence) or (
                shares_an_entity and verdict == Verdict.SAME
            ):
                equals.append(edge)
            elif shares_an_entity and verdict == Verdict.CONTRADICTS:
                rivals.append(edge)
        return equals, rivals

    def _cite(self, claim: Claim, edge: Edge) -> None:
        """The episode mentions both ends of the fact, or they could be removed from under it."""
        episode, fact, own = claim.reading.episode.uuid, claim.fact, claim.edge
        is_reversed = edge is not own and (edge.source == own.target or edge.target == own.source)
        names = (fact.target, fact.source) if is_reversed else (fact.source, fact.target)
        self._mention(episode, edge.source, names[0]).facts.setdefault(edge.uuid, fact.sentence)
        self._mention(episode, edge.target, names[1])
