"""Hands a batch to Graphiti, unless Neo4j has it already, and proves what has landed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from gateway.calls.episode_calls import EpisodeCalls
from gateway.calls.journal import Journal
from gateway.common.clock import Clock
from gateway.common.json_values import dig
from gateway.episodes.admission import Admission
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.hidden_failures import provider_failure_in
from gateway.episodes.ledger import Ledger
from gateway.episodes.proof import Proof
from gateway.episodes.submission import Post, Submission
from gateway.episodes.turns import Turn, Turns
from gateway.episodes.verdicts import (
    Answer,
    Cost,
    Verdict,
    answers_in,
    failure_stated_in,
    receipt_in,
    verdict_on,
    with_costs,
    without_false_blame,
)
from gateway.failure import PAUSES, Failure, Kind
from gateway.providers.pool import Pool
from gateway.storage.state import State

# An episode that fails this often may be failing on its journalled answers, so they are dropped.
FAILURES_TO_DROP_ANSWERS = 2
KEY_REUSED = Failure(
    Kind.INVALID_REQUEST, "This Idempotency-Key was used for another body.", status=422
)


@dataclass(frozen=True)
class Forwarder:
    state: State
    graphiti: Graphiti
    pool: Pool
    journal: Journal
    ledger: Ledger
    proof: Proof
    admission: Admission
    turns: Turns
    clock: Clock

    async def land(self, posts: Sequence[Post], request_id: str) -> list[Verdict]:
        verdicts: dict[Post, Verdict] = {}
        try:
            for post in posts:
                if verdict := await self._by_the_ledger(post.episode):
                    verdicts[post] = verdict
            if unknown := [post for post in posts if post not in verdicts]:
                self.admission.check()
                async with self.turns.take() as turn:
                    await self._land_in_turn(turn, unknown, request_id, verdicts)
        except Failure as failure:
            return [verdicts.get(post, Verdict(failure)) for post in posts]
        return [verdicts[post] for post in posts]

    async def settle_open_entries(self) -> None:
        """After a restart: Graphiti may still be working on what the last process forwarded."""
        if episodes := [entry.episode for entry in self.ledger.open_entries()]:
            async with self.turns.take() as turn:
                self._watch(turn, episodes, "settling")

    async def _by_the_ledger(self, episode: Submission) -> Verdict | None:
        """The verdict, if the ledger gives one. It needs no turn, so it works in a pause."""
        entry = self.ledger.get(episode.identity)
        if entry and entry.episode.body_hash != episode.body_hash:
            return Verdict(KEY_REUSED)
        if entry and entry.episode_uuid:
            return self._if_there(episode, await self.proof.landings(episode))
        return None

    def _if_there(self, episode: Submission, landings: Sequence[str]) -> Verdict | None:
        if len(landings) > 1:
            message = f"Neo4j holds this episode {len(landings)} times: {', '.join(landings[:5])}."
            return Verdict(Failure(Kind.DUPLICATE, message))
        if not landings:
            return None
        entry = self.ledger.get(episode.identity)
        degraded = bool(entry and entry.degraded)
        return Verdict(episode_uuid=landings[0], duplicate=True, degraded=degraded)

    async def _land_in_turn(
        self, turn: Turn, posts: list[Post], request_id: str, verdicts: dict[Post, Verdict]
    ) -> None:
        # Resolve open entries first, or a new episode could claim the node of one with its name.
        for unverified in self.ledger.open_entries():
            await self.proof.resolve(unverified.episode)
        absent: dict[Post, list[str]] = {}  # each with the nodes that look like it already
        for post in posts:
            nodes = await self.proof.look_alikes(post.episode)
            landings = self.proof.landings_among(nodes, post.episode)
            if verdict := self._if_there(post.episode, landings):
                verdicts[post] = verdict
            else:
                absent[post] = [node.uuid for node in nodes]
        if absent:
            self.admission.check()  # again, since much can change during the wait
            await self.graphiti.check_health()
            verdicts |= zip(absent, await self._forward(turn, absent, request_id), strict=True)

    async def _forward(
        self, turn: Turn, posts: dict[Post, list[str]], request_id: str
    ) -> list[Verdict]:
        for post, earlier_nodes in posts.items():
            self.ledger.open(post.episode, earlier_nodes)
        episodes = [post.episode for post in posts]
        calls = self._watch(turn, episodes, request_id, list(posts))
        answers = await self._ask(turn, [post.body for post in posts])
        self._note_if_degraded(calls, episodes)
        for episode, answer in zip(episodes, answers, strict=True):
            if dig(receipt_in(answer), "degraded") is True:
                self.ledger.degrade(episode.identity)

        judged = [
            await self._prove(post, earlier_nodes, answer, calls)
            for (post, earlier_nodes), answer in zip(posts.items(), answers, strict=True)
        ]
        booked = list(map(self._book, episodes, without_false_blame(judged)))
        if landed := sum(verdict.label == "landed" for verdict in booked):
            self._note_landing(calls)
        turn.succeeded = landed == len(posts) and None not in map(receipt_in, answers)
        total = Cost(calls.provider_calls, calls.replayed_calls, calls.provider_tokens)
        return with_costs(booked, total, calls.failed_calls)

    async def _ask(self, turn: Turn, bodies: list[bytes]) -> list[Answer]:
        if len(bodies) == 1:
            return [await self.turns.ask(turn, "POST", "/episodes", bodies[0])]
        batch = b'{"episodes": [%b]}' % b", ".join(bodies)
        return answers_in(await self.turns.ask(turn, "POST", "/episodes/batch", batch), len(bodies))

    async def _prove(
        self, post: Post, earlier_nodes: list[str], answer: Answer, calls: EpisodeCalls
    ) -> Verdict:
        try:
            landings = await self.proof.landings(post.episode)
        except Failure as failure:  # here, so that the verdict still carries its cost
            return Verdict(failure)
        proved = self._if_there(post.episode, landings)
        seen = None if proved else self.failure_met(answer, calls, post.body)
        return verdict_on(answer, proved, earlier_nodes, seen)

    def failure_met(self, answer: Answer, calls: EpisodeCalls, body: bytes) -> Failure | None:
        """The provider's failure behind an answer, whatever Graphiti has made of it."""
        if isinstance(answer, Failure):
            failure = calls.failure
        elif self.graphiti.takes_batches:
            failure = failure_stated_in(answer)
        elif not (failure := calls.failure or calls.possible_failure):
            hidden = provider_failure_in(answer, body, self.clock())
            failure = hidden and self.pool.note_bypassed_failure(hidden)
        if failure and failure.kind in PAUSES and (pause := self.pool.pause):
            return failure.lasting(pause.until - self.clock())
        return failure

    def _book(self, episode: Submission, verdict: Verdict) -> Verdict:
        if verdict.duplicate and verdict.episode_uuid:
            self.ledger.land(episode.identity, verdict.episode_uuid)
        if not (failure := verdict.failure):
            return verdict
        # Keep the journal after a timeout: replaying it lets the next attempt get further.
        is_own = not failure.is_global and failure.kind is not Kind.TIMEOUT
        if is_own and self.ledger.blame(episode.identity) % FAILURES_TO_DROP_ANSWERS == 0:
            self.journal.drop(episode.identity)
        return Verdict(self.admission.note_failure(episode, failure))

    def _watch(
        self, turn: Turn, episodes: list[Submission], request_id: str, posts: Sequence[Post] = ()
    ) -> EpisodeCalls:
        """Tell the turn how to settle these episodes, should it end without a clear outcome."""
        # The journal keeps a batch's answers under its first episode.
        calls = self.turns.open_calls(turn, episodes[0].identity, request_id, posts)

        async def has_landed() -> bool:
            self._note_if_degraded(calls, episodes)
            with suppress(Failure):
                for episode in episodes:
                    if await self.proof.landings(episode):  # a batch is stored all at once
                        self.admission.note_landing()
                        return True
            return False

        async def resolve() -> None:
            self._note_if_degraded(calls, episodes)
            for episode in episodes:
                await self.proof.resolve(episode)

        turn.has_landed, turn.on_settled = has_landed, resolve
        return calls

    def _note_if_degraded(self, calls: EpisodeCalls, episodes: list[Submission]) -> None:
        """Noted ahead of the landing, which may come to light only in a later attempt.

        The bundled service stores no episode that a call was missing for.
        """
        if calls.failure and not self.graphiti.is_bundled:
            with suppress(Failure):
                for episode in episodes:
                    self.ledger.degrade(episode.identity)

    def _note_landing(self, calls: EpisodeCalls) -> None:
        self.admission.note_landing()
        # The bundled service cannot bypass the gateway, but its cache can spare it every call.
        bypassed = not calls.calls_seen and not calls.named
        if bypassed:
            self.pool.note_bypassed_success()
        with suppress(Failure):
            self.state.put("last_landing", {"at": self.clock(), "bypassed": bypassed})
