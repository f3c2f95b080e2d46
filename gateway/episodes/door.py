"""Lands an episode exactly once, or says truthfully why it has not landed."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import quote

from gateway.calls.episode_calls import EpisodeCalls
from gateway.calls.journal import Journal
from gateway.common.clock import Clock
from gateway.common.logs import log
from gateway.episodes.admission import Admission
from gateway.episodes.counters import EpisodeCounters
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.ledger import Ledger
from gateway.episodes.proof import Proof
from gateway.episodes.submission import Submission
from gateway.episodes.turns import Turn, Turns
from gateway.episodes.verdicts import Verdict, failure_of, provider_failure_in, receipt_in
from gateway.failure import PAUSES, Failure, Kind
from gateway.graph import episodes
from gateway.graph.connection import Graph
from gateway.providers.classify.replies import Reply, dig
from gateway.providers.pool import Pool
from gateway.storage.state import State

# After this many failures of an episode's own, its stored answers may be the reason.
FAILURES_TO_DROP_ANSWERS = 2
_KEY_REUSED = "This Idempotency-Key was used for another body."


@dataclass
class EpisodeDoor:
    state: State
    graph: Graph
    graphiti: Graphiti
    pool: Pool
    journal: Journal
    admission: Admission
    turns: Turns
    counters: EpisodeCounters
    clock: Clock

    def __post_init__(self) -> None:
        self.running: dict[str, tuple[Submission, asyncio.Task[Verdict]]] = {}
        self._ledger = Ledger(self.state)
        self._proof = Proof(self.graph, self._ledger, self.journal)

    async def post(self, episode: Submission, body: bytes, request_id: str) -> Verdict:
        """The work goes on if the caller leaves, and a second post of the episode joins it."""
        if episode.identity in self.running:
            first, work = self.running[episode.identity]
            if first.body_hash != episode.body_hash:
                raise Failure(Kind.INVALID_REQUEST, _KEY_REUSED, status=422)
            return replace(await asyncio.shield(work), duplicate=True)
        work = asyncio.create_task(
            self._judge(episode, body, EpisodeCalls(episode.identity, request_id))
        )
        self.running[episode.identity] = episode, work
        return await asyncio.shield(work)

    async def _judge(self, episode: Submission, body: bytes, tab: EpisodeCalls) -> Verdict:
        started = asyncio.get_running_loop().time()
        try:
            verdict = await self._land(episode, body, tab)
        except Failure as failure:
            verdict = Verdict(failure)
        finally:
            del self.running[episode.identity]
        seconds = asyncio.get_running_loop().time() - started
        self.counters.count(verdict.label, seconds)
        log(
            "episode",
            request_id=tab.request_id,
            verdict=verdict.label,
            episode_uuid=verdict.episode_uuid,
            seconds=round(seconds, 3),
            provider_calls=tab.provider_calls,
            replayed_calls=tab.replayed_calls,
        )
        return replace(
            verdict, provider_calls=tab.provider_calls, replayed_calls=tab.replayed_calls
        )

    async def _land(self, episode: Submission, body: bytes, tab: EpisodeCalls) -> Verdict:
        entry = self._ledger.get(episode.identity)
        if entry and entry.episode.body_hash != episode.body_hash:
            raise Failure(Kind.INVALID_REQUEST, _KEY_REUSED, status=422)
        if entry and entry.episode_uuid and (uuid := await self._proof.landing(episode)):
            return self._already_there(episode, uuid)
        self.admission.check()
        async with self.turns.take(tab) as turn:
            # First, or this episode could take a namesake's node for its own.
            for unverified in self._ledger.open_entries():
                await self._proof.resolve(unverified.episode)
            look_alikes = await self._proof.look_alikes(episode)
            if uuid := self._proof.landing_among(look_alikes, episode):
                return self._already_there(episode, uuid)
            await self._admit()
            self._ledger.open(episode, (node.uuid for node in look_alikes))
            self._watch(turn, episode)
            answer = await self.turns.ask(turn, self.graphiti.ask("POST", "/episodes", body))
            receipt = receipt_in(answer)
            degraded = self._note_if_degraded(tab)
            if uuid := await self._proof.landing(episode):
                turn.succeeded = receipt is not None
                self._note_landing(tab)
                return Verdict(episode_uuid=uuid, degraded=degraded, graphiti_fields=receipt or {})
            # A service that is idempotent itself points to the node that it had already.
            if (uuid := dig(receipt, "episode_uuid")) in [node.uuid for node in look_alikes]:
                self._ledger.land(episode.identity, uuid)
                return self._already_there(episode, uuid)
            raise self._blame(episode, self._cause(answer, tab, body))

    def _already_there(self, episode: Submission, uuid: str) -> Verdict:
        entry = self._ledger.get(episode.identity)
        return Verdict(episode_uuid=uuid, duplicate=True, degraded=bool(entry and entry.degraded))

    async def _admit(self) -> None:
        """Asked again at the head of the line, since much can change during the wait."""
        self.admission.check()
        await self.graphiti.check_health()

    def _watch(self, turn: Turn, episode: Submission) -> None:
        """Tell the turn how to settle this episode, should it end without a clear outcome."""

        async def has_landed() -> bool:
            self._note_if_degraded(turn.tab)
            try:
                if uuid := await self._proof.landing(episode):
                    self.admission.note_landing()
            except Failure as failure:
                return failure.kind is Kind.DUPLICATE
            return uuid is not None

        async def resolve() -> None:
            self._note_if_degraded(turn.tab)
            await self._proof.resolve(episode)

        turn.has_landed, turn.on_settled = has_landed, resolve

    def _note_if_degraded(self, tab: EpisodeCalls) -> bool:
        """Noted ahead of the landing, which may come to light only in a later attempt."""
        if tab.failure:
            with suppress(Failure):
                self._ledger.degrade(tab.episode)
        return tab.failure is not None

    def _cause(self, answer: Reply | Failure, tab: EpisodeCalls, body: bytes) -> Failure:
        seen = tab.failure
        if seen is None and isinstance(answer, Reply):
            hidden = provider_failure_in(answer, body, self.clock())
            seen = hidden and self.pool.note_bypassed_failure(hidden)
        failure = failure_of(answer, seen)
        if failure.kind in PAUSES and (pause := self.pool.pause):
            return failure.lasting(pause.until - self.clock())
        return failure

    def _blame(self, episode: Submission, failure: Failure) -> Failure:
        # A timeout is no fault of the answers: with them, the next attempt gets further.
        is_own = not failure.is_global and failure.kind is not Kind.TIMEOUT
        if is_own and self._ledger.blame(episode.identity) % FAILURES_TO_DROP_ANSWERS == 0:
            self.journal.drop(episode.identity)
        return self.admission.note_failure(episode, failure)

    def _note_landing(self, tab: EpisodeCalls) -> None:
        self.admission.note_landing()
        if not tab.calls_seen:
            self.pool.note_bypassed_success()
        with suppress(Failure):
            self.state.put("last_landing", {"at": self.clock(), "bypassed": not tab.calls_seen})

    async def settle_open_entries(self) -> None:
        """After a restart: Graphiti may still be working on what the last process forwarded."""
        for entry in self._ledger.open_entries():
            async with self.turns.take(EpisodeCalls(entry.episode.identity, "settling")) as turn:
                self._watch(turn, entry.episode)

    async def forget(self, uuid: str, request_id: str) -> tuple[bool, EpisodeCalls]:
        """Have Graphiti remove an episode. False if there was none."""
        tab = EpisodeCalls(f"forget {uuid}", request_id)
        if not await episodes.exists(self.graph, uuid):
            return False, tab
        self.admission.check()
        async with self.turns.take(tab) as turn:
            await self._admit()
            request = self.graphiti.ask("DELETE", f"/episodes/{quote(uuid, safe='')}")
            answer = await self.turns.ask(turn, request)
            if await episodes.exists(self.graph, uuid):
                if isinstance(answer, Reply) and answer.status < 500 and answer.status != 429:
                    message = f"Graphiti answered {answer.status}, and did not remove the episode."
                    raise Failure(Kind.GRAPHITI_ERROR, message)
                raise self._cause(answer, tab, b"")
            turn.succeeded = tab.failure is None
            self._ledger.forget(uuid)
            self.journal.drop(tab.episode)
            log("episode removed", request_id=request_id, episode_uuid=uuid)
            return True, tab
