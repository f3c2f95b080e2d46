"""The importer's routes for notes. Reading posts their unread parts as one batch of episodes."""

from collections.abc import Coroutine, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.common.logs import log_fault
from gateway.episodes.door import EpisodeDoor
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.results import EpisodeResult
from gateway.episodes.submission import Submission
from gateway.failure import Cause, Failure, Kind
from gateway.knowledge.dates import on_its_day
from gateway.knowledge.sentences import TITLE, OfNote, Sentence
from gateway.notes.comparison import Revision
from gateway.notes.finding import load_record, save_record
from gateway.notes.keeper import Keeper
from gateway.notes.record import Part, halves
from gateway.web.messages import read_model
from shared.parts import body_of
from shared.wire import Batch, Note, NoteName, Reading, Readings, Result

CUT_OFFS_BEFORE_HALVING = 2

Done = TypeVar("Done")
_of_note = TypeAdapter(OfNote)


def note_routes(keeper: Keeper, episodes: EpisodeDoor, graphiti: Graphiti) -> list[Route]:
    reader = Reader(keeper, episodes, graphiti)

    async def run(work: Coroutine[Any, Any, Done]) -> Done:
        """It goes on if the caller leaves. A fault of ours on one note stops no other."""
        try:
            return await episodes.work.run(work)
        except Failure:
            raise
        except Exception as fault:
            log_fault("work on a note failed", fault)
            message = f"The gateway met an unexpected {type(fault).__name__}. See its log."
            raise Failure(Kind.GRAPHITI_ERROR, message) from None

    async def put(request: Request) -> Response:
        progress = await run(keeper.put(await read_model(request, Note)))
        return JSONResponse(progress.model_dump())

    async def gone(request: Request) -> Response:
        await run(keeper.gone(await read_model(request, NoteName)))
        return JSONResponse({"gone": True})

    async def forget(request: Request) -> Response:
        forgotten = await run(keeper.forget(await read_model(request, NoteName)))
        return JSONResponse(forgotten.model_dump())

    async def read(request: Request) -> Response:
        batch = await read_model(request, Batch)
        readings = Readings(notes=await run(reader.read(batch, request.state.request_id)))
        return Response(readings.model_dump_json(), media_type=JSONResponse.media_type)

    return [
        Route("/notes", put, methods=["POST"]),
        Route("/notes/gone", gone, methods=["POST"]),
        Route("/notes/forget", forget, methods=["POST"]),
        Route("/notes/read", read, methods=["POST"]),
    ]


@dataclass
class _Room:
    """What is left of a batch. Each batch costs a request to the judge, so we fill it."""

    episodes: int
    chars: int
    singly: bool
    is_empty: bool = True

    def take(self, revision: Revision) -> Iterator[Part]:
        for part in revision.record.pending:
            self.chars -= part.size(revision.text)
            goes_alone = self.singly and part.was_sent
            if not self.is_empty and (self.chars < 0 or goes_alone):
                self.episodes = 0
            if not self.episodes:
                return
            self.episodes, self.is_empty = 0 if goes_alone else self.episodes - 1, False
            yield part


class Reader:
    def __init__(self, keeper: Keeper, episodes: EpisodeDoor, graphiti: Graphiti) -> None:
        self._keeper, self._query = keeper, keeper.finder.graph.query
        self._episodes = episodes
        self._graphiti = graphiti

    async def read(self, batch: Batch, request_id: str) -> list[Reading]:
        """Returns a result for each of the first notes, until the batch was full."""
        if any(note.is_local for note in batch.notes):
            raise Failure(Kind.INVALID_REQUEST, "A local note is never read.")
        async with self._keeper.at_work_on(batch.notes[0].group_id):
            self._episodes.admission.check()
            await self._graphiti.check_health()
            await self._episodes.remover.purge()  # or the cache could answer with what has left
            most = batch.max_episodes if self._graphiti.takes_batches else 1
            room = _Room(most, batch.max_chars, batch.singly)
            shares: list[tuple[Revision, list[Part]] | Reading] = []
            for note in batch.notes:
                if room.episodes:
                    shares.append(await self._share(note, room))

            sent = [share for share in shares if not isinstance(share, Reading)]
            posts = [self._post(revision, part) for revision, parts in sent for part in parts]
            outcomes = iter(await self._episodes.post(posts, request_id) if posts else ())
            return [
                share if isinstance(share, Reading) else await self._book(*share, outcomes)
                for share in shares
            ]

    async def _share(self, note: Note, room: _Room) -> tuple[Revision, list[Part]] | Reading:
        """The parts of the note that go into this batch, or else why none can."""
        keeper = self._keeper
        record = await load_record(self._query, note.key)
        found = await keeper.finder.with_its_key(note)
        if not (record and record.sent) and all(episode.note for episode in found):
            if len(foreign := await keeper.finder.foreign(note)) > 1:
                return _refused(note, [episode.uuid for episode in foreign])
            found += foreign
        revision = await keeper.follow(note, found_elsewhere=found)
        parts = [replace(part, was_sent=True) for part in room.take(revision)]
        return await self._save(revision, {part.identity: [part] for part in parts}), parts

    async def _save(
        self, revision: Revision, sent: Mapping[tuple[str, str], Sequence[Part]]
    ) -> Revision:
        """`sent` has, by a part's identity, what takes its place in the record."""
        record = revision.record
        parts = tuple(new for part in record.parts for new in sent.get(part.identity, [part]))
        record = replace(record, parts=parts, import_keys=record.import_keys | {k for k, _ in sent})
        await save_record(self._query, revision.note.key, record)
        return replace(revision, record=record)

    def _post(self, revision: Revision, part: Part) -> Submission:
        note, text, dates = revision.note, revision.text, revision.dates
        places = part.places(text)
        sentences = [
            replace(sentence, since=dates.sentences[sentence.key].since)
            for sentence in text.sentences_at(places)
        ]
        oldest = min((s.since for s in sentences if s.since), default=dates.note)
        if not self._graphiti.takes_batches:
            oldest = on_its_day(oldest)
        blocks = (text.blocks[place] for place in places)
        body: dict[str, object] = {**body_of(note, blocks, part.import_key, part.label, oldest)}
        if self._graphiti.is_bundled:
            title = Sentence(TITLE, note.title, places[0].section, since=dates.note)
            earlier = {
                s.sentence
                for s in revision.stale
                if s.claim and not (s.outdated and s.quote is None)
                if s.section in part.sections or s.section not in text.sections
            }
            refresh, since = revision.record.refresh, revision.record.unjudged_since
            of_note = OfNote(note.key, [title, *sentences], sorted(earlier), refresh, since)
            body["note"] = _of_note.dump_python(of_note, mode="json")
        return Submission.in_batch(body)

    async def _book(
        self, revision: Revision, sent: Sequence[Part], outcomes: Iterator[EpisodeResult]
    ) -> Reading:
        results, after = [], {}
        for part, outcome in zip(sent, outcomes, strict=False):
            after[part.identity] = own = _after(part, outcome, revision)
            size, reply = part.size(revision.text), outcome.as_json()
            results.append(
                Result(label=part.label, chars=size, reply=reply, is_halved=len(own) > 1)
            )
        if sent:
            revision = await self._save(revision, after)
        if any(part.uuid for own in after.values() for part in own):
            revision = await self._keeper.follow(revision.note)  # drops what they replace
        return Reading(**dict(revision.progress), results=results)


def _after(part: Part, outcome: EpisodeResult, revision: Revision) -> Sequence[Part]:
    """What stands in its place now: itself, or its halves if it seems too long."""
    if not (failure := outcome.failure):
        return [replace(part, uuid=outcome.episode_uuid, degraded=outcome.degraded)]
    part = replace(part, cut_offs=part.cut_offs + (failure.cause is Cause.CUT_OFF))
    is_too_long = failure.cause is Cause.TOO_LARGE or (
        failure.cause is Cause.CUT_OFF and part.cut_offs >= CUT_OFFS_BEFORE_HALVING
    )
    return (is_too_long and not failure.is_global and halves(part, revision.text)) or [part]


def _refused(note: Note, uuids: Sequence[str]) -> Reading:
    failure = Failure(Kind.DUPLICATE, f"{len(uuids)} episodes match: {', '.join(uuids[:10])}")
    result = Result(label="1/1", chars=0, reply=EpisodeResult(failure).as_json())
    return Reading(unread_chars=len(note.text), results=[result])
