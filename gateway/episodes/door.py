"""Hands posted episodes to Graphiti, unless Neo4j has them already, and proves what has landed.

A single episode is a batch of one.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from gateway.calls.call import EpisodeCalls
from gateway.calls.door import ProviderDoor
from gateway.calls.journal import Journal
from gateway.common.clock import Clock, now_by
from gateway.common.json_values import dig
from gateway.common.logs import log
from gateway.common.tasks import Job, Tasks
from gateway.derivation import changes
from gateway.derivation.correcting import Corrector
from gateway.episodes import results
from gateway.episodes.admission import Admission
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.ledger import Ledger, Proof
from gateway.episodes.removal import Remover
from gateway.episodes.results import Answer, Cost, EpisodeCounters, EpisodeResult, receipt_in
from gateway.episodes.submission import Submission, batches
from gateway.episodes.turns import Turn, Turns
from gateway.failure import PAUSES, Failure, Kind
from gateway.graph.connection import Graph
from gateway.graph.episodes import by_uuid
from gateway.providers.classify.replies import Reply
from gateway.providers.pool import Pool
from gateway.settings import Settings
from gateway.storage.state import State

# An episode that fails this often may be failing on its journalled answers, so they are dropped.
FAILURES_TO_DROP_ANSWERS = 2
_KEY_REUSED = EpisodeResult(
    Failure(Kind.INVALID_REQUEST, "This Idempotency-Key was used for another body.", status=422)
)
_Results = dict[Submission, EpisodeResult]


class EpisodeDoor:
    def __init__(
        self,
        settings: Settings,
        state: State,
        graph: Graph,
        graphiti: Graphiti,
        pool: Pool,
        provider: ProviderDoor,
        journal: Journal,
        clock: Clock,
    ) -> None:
        self._state = state
        self._graph = graph
        self._graphiti = graphiti
        self._pool = pool
        self._journal = journal
        self._clock = clock
        self._running: dict[str, tuple[Submission, asyncio.Task[_Results]]] = {}  # by identity
        self.counters = EpisodeCounters()
        self.work = Tasks()
        self.ledger = Ledger(state)
        self._proof = Proof(graph, self.ledger, journal)
        self.admission = Admission(state, pool, clock, settings.pace)
        self.turns = Turns(settings, graphiti, provider, self._proof, self.admission)
        self.remover = Remover(state, graph, graphiti, journal, self.ledger, self.turns, clock)
        self.corrector = Corrector(state, graph, self.turns.take, self.work, clock)

    def jobs(self) -> list[Job]:
        upkeep = (self.remover.keep_purging, self.remover.keep_sweeping, self.ledger.keep_trimming)
        return [self._settle_open_entries, *upkeep]

    async def cancel(self) -> None:
        await self.work.cancel()
        await self.turns.settling.cancel()

    async def _settle_open_entries(self) -> None:
        """After a restart: Graphiti may still be working on what the last process forwarded."""
        if episodes := [entry.episode for entry in self.ledger.open_entries()]:
            async with self.turns.take() as turn:
                self.turns.open_calls(turn, episodes[0].identity, "settling", episodes)

    async def post(self, episodes: Sequence[Submission], request_id: str) -> list[EpisodeResult]:
        """The work goes on if the caller leaves, and a second post of an episode joins it."""
        fresh: dict[str, Submission] = {}
        for episode in episodes:
            if episode.identity not in self._running:
                fresh.setdefault(episode.identity, episode)
        work = self.work.start(self._land_all(list(fresh.values()), request_id))
        self._running |= {identity: (episode, work) for identity, episode in fresh.items()}
        joined = [(episode, *self._running[episode.identity]) for episode in episodes]
        return [await _result_of(*one) for one in joined]

    async def _land_all(self, episodes: list[Submission], request_id: str) -> _Results:
        done: _Results = {}
        try:
            if len(episodes) > 1:
                with suppress(Failure):  # an outage is reported for each episode
                    await self._graphiti.check_health()
            for batch in batches(episodes, singly=not self._graphiti.takes_batches):
                started = asyncio.get_running_loop().time()
                if not (shared := next((r.failure for r in done.values() if r.stops_others), None)):
                    try:
                        await self._land(batch, request_id, done)
                    except Failure as failure:
                        shared = failure
                seconds = asyncio.get_running_loop().time() - started
                for episode in batch:
                    result = done.setdefault(episode, EpisodeResult(shared))
                    self.counters.report(result, seconds, request_id)
        finally:
            for episode in episodes:
                del self._running[episode.identity]
        return done

    async def _land(self, batch: list[Submission], request_id: str, done: _Results) -> None:
        """Adds each result to `done`. A failure that is raised is that of all the others."""
        for episode in batch:  # this needs no turn, so a repeat is answered even in a pause
            entry = self.ledger.get(episode.identity)
            if entry and entry.episode.body_hash != episode.body_hash:
                done[episode] = _KEY_REUSED
            elif entry and entry.episode_uuid and (there := await self._proof.result(episode)):
                done[episode] = there
        if not (unknown := [episode for episode in batch if episode not in done]):
            return
        self.admission.check()
        async with self.turns.take() as turn:
            # Open entries first, or a new episode could claim the node of one with its name.
            await self._proof.resolve(entry.episode for entry in self.ledger.open_entries())
            absent: dict[Submission, list[str]] = {}  # with the nodes that look like it already
            for episode in unknown:
                nodes = await self._proof.look_alikes(episode)
                if there := self._proof.result_among(nodes, episode):
                    done[episode] = there
                else:
                    absent[episode] = [node.uuid for node in nodes]
            if absent:
                self.admission.check()  # again, since much can change during the wait
                await self._graphiti.check_health()
                done |= zip(absent, await self._forward(turn, absent, request_id), strict=True)

    async def _forward(
        self, turn: Turn, earlier_nodes: dict[Submission, list[str]], request_id: str
    ) -> list[EpisodeResult]:
        episodes = list(earlier_nodes)
        for episode in episodes:
            self.ledger.open(episode, earlier_nodes[episode])
        # The journal keeps a batch's answers under its first episode.
        calls = self.turns.open_calls(turn, episodes[0].identity, request_id, episodes)
        answers = await self.turns.post_episodes(turn)
        proved = [
            await self._prove(episode, earlier_nodes[episode], answer, calls)
            for episode, answer in zip(episodes, answers, strict=True)
        ]
        booked = list(map(self._book, episodes, results.without_false_blame(proved, calls.failure)))
        if landed := sum(result.label == "landed" for result in booked):
            self._note_landing(calls)
        turn.succeeded = landed == len(episodes) and None not in map(receipt_in, answers)
        total = Cost(calls.provider_calls, calls.replayed_calls, calls.provider_tokens)
        return results.with_costs(booked, total, calls.failed_calls)

    async def _prove(
        self, episode: Submission, earlier_nodes: list[str], answer: Answer, calls: EpisodeCalls
    ) -> EpisodeResult:
        try:
            if dig(receipt_in(answer), "degraded") is True:
                self.ledger.degrade(episode.identity)
            proved = await self._proof.result(episode)
        except Failure as failure:  # here, so that the result still carries its cost
            return EpisodeResult(failure)
        seen = None if proved else self._provider_failure(answer, calls, episode.body)
        return results.result_of(answer, proved, earlier_nodes, seen)

    def _provider_failure(self, answer: Answer, calls: EpisodeCalls, body: bytes) -> Failure | None:
        """The provider's failure behind an answer, whatever Graphiti has made of it."""
        if isinstance(answer, Failure):
            failure = calls.failure
        elif self._graphiti.takes_batches:
            failure = results.failure_stated_in(answer)
        elif not (failure := calls.failure or calls.possible_failure):
            hidden = results.provider_failure_in(answer, body, self._clock())
            # Graphiti called a provider directly, which is taken to be the first.
            failure = hidden and self._pool.first.gate.note_failure(hidden)
        if failure and failure.kind in PAUSES and (pause := self._pool.pause):
            return failure.lasting(pause.until - self._clock())
        return failure

    def _book(self, episode: Submission, result: EpisodeResult) -> EpisodeResult:
        if result.duplicate and result.episode_uuid:
            self.ledger.land(episode.identity, result.episode_uuid)
        if not (failure := result.failure):
            return result
        # Keep the journal after a timeout: replaying it lets the next attempt get further.
        is_own = not failure.is_global and failure.kind is not Kind.TIMEOUT
        if is_own and self.ledger.blame(episode.identity) % FAILURES_TO_DROP_ANSWERS == 0:
            self._journal.drop(episode.identity)
        return EpisodeResult(self.admission.note_failure(episode, failure))

    def _note_landing(self, calls: EpisodeCalls) -> None:
        self.admission.note_landing()
        # The bundled service cannot bypass the gateway, but its cache can spare it every call.
        bypassed = not calls.calls_seen and not calls.named
        if bypassed:
            self._pool.first.gate.note_success()
        with suppress(Failure):
            self._state.put("last_landing", {"at": self._clock(), "bypassed": bypassed})

    async def remove(self, uuid: str, request_id: str) -> dict[str, Any]:
        """Have Graphiti remove an episode in its own way, which may cost LLM calls."""
        if not await by_uuid(self._graph, uuid):
            return {"removed": False, "provider_calls": 0}
        self.admission.check()
        async with self.turns.take() as turn:
            self.admission.check()
            await self._graphiti.check_health()
            calls = self.turns.open_calls(turn, f"forget {uuid}", request_id)
            answer = await self.turns.ask(turn, "DELETE", f"/episodes/{quote(uuid, safe='')}")
            if await by_uuid(self._graph, uuid):
                if isinstance(answer, Reply) and answer.status < 500 and answer.status != 429:
                    message = f"Graphiti answered {answer.status}, and did not remove the episode."
                    raise Failure(Kind.GRAPHITI_ERROR, message)
                raise results.failure_of(answer, self._provider_failure(answer, calls, b""))
            # Only the bundled service knows that an episode has statements.
            await self._graph.transact(lambda q: changes.forget(q, [uuid], now_by(self._clock)))
            turn.succeeded = calls.failure is None
            self.ledger.forget([uuid])
            self._journal.drop(calls.episode)
        log("episode removed", request_id=request_id, episode_uuid=uuid)
        receipt = receipt_in(answer) or {}
        return {**receipt, "removed": True, "provider_calls": calls.provider_calls}


async def _result_of(
    episode: Submission, first: Submission, work: asyncio.Task[_Results]
) -> EpisodeResult:
    """`first` is the first post with this episode's identity, and `work` is landing it."""
    if first.body_hash != episode.body_hash:
        return _KEY_REUSED
    result = (await asyncio.shield(work))[first]
    return result if first is episode else replace(result, duplicate=True)
