"""`EXTRACTION=lean`: read many episodes at once, match locally, judge the doubts, and derive."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from gateway.common.clock import Clock, now_by
from gateway.derivation import changes
from gateway.derivation.changes import Additions
from gateway.failure import Cause, Failure, Kind
from gateway.graph.candidates import Candidates, Vector
from gateway.graph.connection import Graph, Query
from gateway.graphiti_service.embedders import Embedder
from gateway.graphiti_service.extraction.arrivals import Arrival
from gateway.graphiti_service.extraction.cache import Cache
from gateway.graphiti_service.extraction.extractor import Extractor
from gateway.graphiti_service.extraction.judge import LEFT_OPEN, Judge
from gateway.graphiti_service.extraction.matching import Matches, match
from gateway.graphiti_service.extraction.model import Model
from gateway.graphiti_service.extraction.questions import Question, pairs
from gateway.graphiti_service.extraction.vectors import embed_episodes
from gateway.graphiti_service.identity import replaced_by
from gateway.graphiti_service.messages import Episode
from gateway.knowledge.doubts import verdicts_on
from gateway.knowledge.drafts import as_note_graph
from gateway.knowledge.partition import grouped
from gateway.knowledge.statements import Outcome, Verdict

_Failures = dict[str, Failure]
"""By the uuid of the arrival."""


class LeanPipeline:
    saves_by_batching = True

    def __init__(
        self,
        model: Model,
        embedder: Embedder,
        graph: Graph,
        cache: Cache,
        pack_chars: int,
        clock: Clock,
    ) -> None:
        self._graph = graph
        self._cache = cache
        self._clock = clock
        self._candidates = Candidates(graph)
        self._embedder = embedder
        self._extractor = Extractor(model, cache, pack_chars)
        self._judge = Judge(model, cache)

    async def prepare(self) -> None:
        await self._candidates.prepare()

    async def add(self, episodes: Sequence[Episode]) -> list[str | Failure]:
        now = now_by(self._clock)
        given = [Arrival.of(e, await replaced_by(self._graph, e), self._cache) for e in episodes]
        self._cache.open_notes(use for arrival in given for use in arrival.uses)

        arrivals, failures = await self._read(given)
        texts = {arrival.uuid: arrival.texts for arrival in arrivals}
        vectors, refused = await embed_episodes(self._embedder, texts)
        failures |= refused
        additions = await self._resolve(arrivals, vectors, failures, now)

        async def write(query: Query) -> None:
            for new in additions:
                await changes.add(query, new, now, vectors)

        landing = [arrival for arrival in arrivals if arrival.uuid not in failures]
        for arrival in landing:  # first, since after the commit a repeat would not come here
            self._keep_for_a_rebuild(arrival)
        await self._graph.transact(write)
        self._cache.mark_landed(arrival.whole.key for arrival in landing)
        return [failures.get(arrival.uuid) or arrival.uuid for arrival in given]

    async def _read(self, given: Sequence[Arrival]) -> tuple[list[Arrival], _Failures]:
        found = await self._extractor.extract([a.to_read for a in given if a.to_read])
        arrivals, failures = [], {}
        for arrival in given:
            graphs = found[arrival.to_read.key] if arrival.to_read else []
            if isinstance(graphs, Failure):
                failures[arrival.uuid] = graphs
            elif (read := replace(arrival, graphs=graphs)).would_lose_all:
                problem = "The model finds nothing in a note that has facts, so those stay."
                failures[arrival.uuid] = Failure(Kind.BAD_OUTPUT, problem, cause=Cause.USELESS)
            else:
                arrivals.append(read)
        return arrivals, failures

    async def _resolve(
        self,
        arrivals: Sequence[Arrival],
        vectors: Mapping[str, Vector],
        failures: _Failures,
        now: datetime,
    ) -> list[Additions]:
        """Match and judge. Arrivals that fail join `failures`, and the rest are matched anew."""
        notes = {arrival.uuid: arrival.whole.key for arrival in arrivals}
        in_time = sorted(arrivals, key=lambda a: a.episode.edited or a.episode.moment)
        outcomes: dict[str, str] = {}
        while True:
            left = (arrival for arrival in in_time if arrival.uuid not in failures)
            groups = {own[0].episode.group: own for own in grouped(left, lambda a: a.episode.group)}
            matched = {
                g: await match(self._candidates, g, own, vectors) for g, own in groups.items()
            }
            place = {arrival.uuid: index for index, arrival in enumerate(in_time)}
            questions = [
                Question.of(doubt, notes[doubt.episode], group)
                for group, matches in matched.items()
                for doubt in sorted(matches.doubts, key=lambda doubt: place[doubt.episode])
            ]
            if not (unjudged := await self._judge.settle(questions, outcomes)):
                break
            failures |= {uuid: unjudged[note] for uuid, note in notes.items() if note in unjudged}
        moments = {a.uuid: now + timedelta(microseconds=n) for n, a in enumerate(arrivals)}
        return [
            Additions(
                {arrival.as_stored(moments[arrival.uuid]): arrival.reading for arrival in own},
                [statement for arrival in own for statement in arrival.statements],
                _verdicts(matched[group], group, notes, outcomes),
                matched[group].touched,
            )
            for group, own in groups.items()
        ]

    def _keep_for_a_rebuild(self, arrival: Arrival) -> None:
        """An edited note was never read as it stands, and its sentences have their own dates."""
        if not (arrival.draft.earlier and arrival.reading):
            return
        self._cache.store_dates(arrival.whole.key, arrival.reading.dates)
        if arrival.to_read != arrival.whole and not arrival.is_degraded:
            self._cache.store_whole(arrival.whole, as_note_graph(arrival.statements))


def _verdicts(
    matches: Matches, group: str, notes: Mapping[str, str], outcomes: Mapping[str, str]
) -> set[Verdict]:
    """What they are about joins `matches.touched`."""
    verdicts = set()
    for doubt in matches.doubts:
        touched = matches.touched.entities if doubt.kind == "entity" else matches.touched.facts
        for known, pair in zip(doubt.known, pairs(doubt, notes[doubt.episode], group), strict=True):
            if outcomes[pair] == LEFT_OPEN:
                continue
            verdicts |= (own := set(verdicts_on(doubt.new, known, Outcome(outcomes[pair]))))
            if own and known.uuid and outcomes[pair] != Outcome.NEITHER:
                touched.add(known.uuid)
    return verdicts
