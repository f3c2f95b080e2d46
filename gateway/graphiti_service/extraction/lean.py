"""`EXTRACTION=lean`: extract many episodes at once, match locally, judge the doubts, and write."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from gateway.common.clock import Clock
from gateway.failure import Failure
from gateway.graph import additions
from gateway.graph.additions import Additions, NewEpisode
from gateway.graph.candidates import Candidates, Vector
from gateway.graph.connection import Graph
from gateway.graphiti_service.embedders import Embedder
from gateway.graphiti_service.extraction.cache import Cache
from gateway.graphiti_service.extraction.doubts import questions_about
from gateway.graphiti_service.extraction.extractor import Extractor
from gateway.graphiti_service.extraction.judge import Judge
from gateway.graphiti_service.extraction.matching import Reading, match
from gateway.graphiti_service.extraction.merging import Merger
from gateway.graphiti_service.extraction.model import Model
from gateway.graphiti_service.extraction.notes import Note
from gateway.graphiti_service.extraction.vectors import Vectors
from gateway.graphiti_service.messages import Episode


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
        self._vectors = Vectors(embedder, self._candidates)
        self._extractor = Extractor(model, cache, pack_chars)
        self._judge = Judge(model, cache)

    async def prepare(self) -> None:
        await self._candidates.prepare()

    async def add(self, episodes: Sequence[Episode]) -> list[str | Failure]:
        for group in dict.fromkeys(episode.group for episode in episodes):
            await self._vectors.require_fit(group)
        now = datetime.fromtimestamp(self._clock(), UTC)
        # The date is the writer's own, which in UTC may be the day before.
        notes = [Note(e.reference_time.date().isoformat(), e.content) for e in episodes]
        new = [_new(e, now + timedelta(microseconds=n)) for n, e in enumerate(episodes)]
        self._cache.open_notes(
            (note.key, owner)
            for note, episode, stored in zip(notes, episodes, new, strict=True)
            for owner in (stored.uuid, episode.import_key)
            if owner
        )

        extracted = await self._extractor.extract(notes)
        failures = {key: found for key, found in extracted.items() if isinstance(found, Failure)}
        readings = [
            Reading(note.key, episode, graph)
            for note, episode in zip(notes, new, strict=True)
            if isinstance(graphs := extracted[note.key], list)
            for graph in graphs
        ]
        readings.sort(key=lambda reading: reading.episode.valid_at)
        vectors, refused = await self._vectors.embed(readings)
        failures |= refused
        merged = await self._resolve(readings, vectors, failures)

        await self._graph.transact(lambda query: additions.write(query, merged, now))
        self._cache.mark_landed(note.key for note in notes if note.key not in failures)
        return [failures.get(n.key) or episode.uuid for n, episode in zip(notes, new, strict=True)]

    async def _resolve(
        self, readings: list[Reading], vectors: Mapping[str, Vector], failures: dict[str, Failure]
    ) -> Additions:
        """Match and judge. Notes that fail join `failures`, and the rest are matched anew."""
        verdicts: dict[str, str] = {}
        while True:
            groups: dict[str, list[Reading]] = {}
            for reading in readings:
                if reading.note not in failures:
                    groups.setdefault(reading.episode.group_id, []).append(reading)
            matched = [await match(self._candidates, *group, vectors) for group in groups.items()]
            questions = [question for matches in matched for question in questions_about(matches)]
            if not (unjudged := await self._judge.settle(questions, verdicts)):
                break
            failures |= unjudged
        merger = Merger(verdicts, vectors)
        for matches in matched:
            merger.add(matches)
        return merger.additions


def _new(episode: Episode, created_at: datetime) -> NewEpisode:
    return NewEpisode(
        uuid=str(uuid4()),
        name=episode.name,
        group_id=episode.group,
        source_description=episode.source_description,
        content=episode.content,
        valid_at=episode.moment,
        created_at=created_at,
    )
