"""`EXTRACTION=lean`: read many episodes at once, match locally, judge the doubts, and derive."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from gateway.calls.embeddings import in_batches
from gateway.common.clock import Clock, now_by
from gateway.derivation import changes
from gateway.derivation.changes import Additions
from gateway.derivation.scope import Touched
from gateway.failure import Cause, Failure, Kind
from gateway.graph.candidates import Candidates, Vector
from gateway.graph.connection import Graph, Query
from gateway.graphiti_service.embedders import Embedder
from gateway.graphiti_service.episode import Episode
from gateway.graphiti_service.extraction.arrivals import Arrival
from gateway.graphiti_service.extraction.cache import Cache, Origin
from gateway.graphiti_service.extraction.extractor import Extractor, Note
from gateway.graphiti_service.extraction.judge import LEFT_OPEN, Judge, Question
from gateway.graphiti_service.extraction.matching import match
from gateway.graphiti_service.openai_client import Model
from gateway.graphiti_service.settings import ServiceSettings
from gateway.knowledge.answers import NoteGraph
from gateway.knowledge.matching import verdicts_on
from gateway.knowledge.partition import grouped
from gateway.knowledge.statements import Outcome, Verdict

_Failures = dict[str, Failure]  # by the uuid of the arrival
_CUT_FROM_AN_ANSWER = Origin("sections", None)


class LeanPipeline:
    def __init__(
        self,
        settings: ServiceSettings,
        embedder: Embedder,
        graph: Graph,
        cache: Cache,
        clock: Clock,
    ) -> None:
        model = Model(settings)
        self.candidates = Candidates(graph)
        self._graph = graph
        self._cache = cache
        self._clock = clock
        self._embedder = embedder
        self._extractor = Extractor(model, cache, settings.extract_chars)
        self._judge = Judge(model, cache)

    async def add(self, episodes: Sequence[Episode]) -> list[str | Failure]:
        """For each episode: its new uuid, or its own failure. One that is raised stops them all."""
        now, given = now_by(self._clock), list(map(Arrival, episodes))
        failures: _Failures = {}
        arrivals = await self._read(given, failures)
        vectors = await self._embed(arrivals, failures)
        additions = await self._resolve(arrivals, vectors, failures, now)

        async def write(query: Query) -> None:
            for new in additions:
                await changes.add(query, new, now, vectors)

        landing = [arrival for arrival in arrivals if arrival.uuid not in failures]
        for arrival in landing:  # before the commit, after which a retry skips this pipeline
            self._cache.store_pieces(arrival.graphs_of_sections(), _CUT_FROM_AN_ANSWER)
        await self._graph.transact(write)
        self._cache.mark_landed(key for a in landing for key in (a.whole.key, *a.sections))
        return [failures.get(arrival.uuid) or arrival.uuid for arrival in given]

    async def _read(self, given: Sequence[Arrival], failures: _Failures) -> list[Arrival]:
        """With their graphs. In this and the other steps, those that fail join `failures`."""
        self._cache.open_notes(use for a in given for use in a.uses([a.whole]))
        known = {a.uuid: read for a in given if (read := self._from_its_sections(a))}
        first = await self._extract({a: [a.whole] for a in given if a.uuid not in known}, failures)
        once = [replace(a, graphs=found[a.whole]) for a, found in first.items()]
        self._cache.open_notes(use for a in once if a.misdated for use in a.uses(a.misdated))
        second = await self._extract({a: list(a.misdated) for a in once}, failures)
        for arrival, found in second.items():
            if (read := replace(arrival, redated=found)).would_lose_all:
                self._cache.drop_pieces(read.whole.key)  # or the retry would get the same answer
                problem = "The model finds nothing in a note that has facts, so those stay."
                failures[read.uuid] = Failure(Kind.BAD_OUTPUT, problem, cause=Cause.USELESS)
            else:
                known[read.uuid] = read
        return [known[arrival.uuid] for arrival in given if arrival.uuid in known]

    def _from_its_sections(self, arrival: Arrival) -> Arrival | None:
        """With no request, if there is nothing to read or the cache has every section."""
        if self._cache.pieces(arrival.whole.key):  # the copies by section have shorter descriptions
            return None
        graphs = [g for key in arrival.sections for g in self._cache.pieces(key).values()]
        is_known = not arrival.body or 0 < len(graphs) == len(arrival.sections)
        return replace(arrival, graphs=graphs) if is_known else None

    async def _extract(
        self, wanted: Mapping[Arrival, Sequence[Note]], failures: _Failures
    ) -> dict[Arrival, dict[Note, list[NoteGraph]]]:
        found = await self._extractor.extract([note for own in wanted.values() for note in own])
        read: dict[Arrival, dict[Note, list[NoteGraph]]] = {arrival: {} for arrival in wanted}
        for arrival, notes in wanted.items():
            for note in notes:
                if isinstance(graphs := found[note], Failure):
                    failures[arrival.uuid] = graphs
                else:
                    read[arrival][note] = graphs
        return {arrival: own for arrival, own in read.items() if arrival.uuid not in failures}

    async def _embed(self, arrivals: Sequence[Arrival], failures: _Failures) -> dict[str, Vector]:
        vectors: dict[str, Vector] = {}

        async def embed(some: Sequence[Arrival]) -> None:
            texts = list(dict.fromkeys(text for arrival in some for text in arrival.texts))
            vectors.update(zip(texts, await self._embedder.create_batch(texts), strict=True))

        async for some, failure in in_batches(arrivals, embed):
            if failure:
                failures |= {arrival.uuid: failure for arrival in some}
        return vectors

    async def _resolve(
        self,
        arrivals: list[Arrival],
        vectors: dict[str, Vector],
        failures: _Failures,
        now: datetime,
    ) -> list[Additions]:
        """Match and judge, group by group. If an arrival fails, the rest are matched anew."""
        notes = {arrival.uuid: arrival.whole.key for arrival in arrivals}
        in_time = sorted(arrivals, key=lambda a: (a.whole.date, a.episode.moment))
        place = {arrival.uuid: index for index, arrival in enumerate(in_time)}
        outcomes: dict[str, str] = {}
        while True:
            groups = []
            left = (arrival for arrival in in_time if arrival.uuid not in failures)
            for own in grouped(left, lambda arrival: arrival.episode.group):
                matches = await match(self.candidates, group := own[0].episode.group, own, vectors)
                doubts = sorted(matches.doubts, key=lambda doubt: place[doubt.episode])
                asked = [Question.of(doubt, notes[doubt.episode], group) for doubt in doubts]
                groups.append((own, asked, matches.touched))
            questions = [question for _, asked, _ in groups for question in asked]
            if not (unjudged := await self._judge.settle(questions, outcomes)):
                break
            failures |= {uuid: unjudged[note] for uuid, note in notes.items() if note in unjudged}
        moments = {a.uuid: now + timedelta(microseconds=n) for n, a in enumerate(arrivals)}
        return [
            Additions(
                {arrival.as_stored(moments[arrival.uuid]): arrival.reading for arrival in own},
                [statement for arrival in own for statement in arrival.statements],
                _verdicts(asked, outcomes, touched),
                touched,
            )
            for own, asked, touched in groups
        ]


def _verdicts(asked: list[Question], outcomes: dict[str, str], touched: Touched) -> set[Verdict]:
    """The entities and facts that they are about join `touched`."""
    verdicts = set()
    for question in asked:
        about = touched.entities if question.doubt.kind == "entity" else touched.facts
        for pair, known in question.known:
            if (outcome := outcomes[pair]) != LEFT_OPEN:
                verdicts |= (own := set(verdicts_on(question.doubt.new, known, Outcome(outcome))))
                if own and known.uuid and outcome != Outcome.NEITHER:
                    about.add(known.uuid)
    return verdicts
