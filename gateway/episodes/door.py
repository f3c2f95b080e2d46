"""Takes posted episodes, and gives each its verdict. A single episode is a batch of one."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from gateway.common.logs import log
from gateway.common.tasks import Tasks
from gateway.episodes.counters import EpisodeCounters
from gateway.episodes.forwarding import KEY_REUSED, Forwarder
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.submission import Post, Submission, batches
from gateway.episodes.verdicts import Verdict
from gateway.failure import Failure


class EpisodeDoor:
    def __init__(
        self, forwarder: Forwarder, graphiti: Graphiti, counters: EpisodeCounters, work: Tasks
    ) -> None:
        self._forwarder = forwarder
        self._graphiti = graphiti
        self._counters = counters
        self._work = work
        self._running: dict[str, tuple[Submission, asyncio.Task[dict[str, Verdict]]]] = {}

    async def post(self, posts: Sequence[Post], request_id: str) -> list[Verdict]:
        """The work goes on if the caller leaves, and a second post of an episode joins it."""
        fresh: dict[str, Post] = {}
        for post in posts:
            if post.episode.identity not in self._running:
                fresh.setdefault(post.episode.identity, post)
        work = self._work.start(self._judge(list(fresh.values()), request_id))
        self._running |= {identity: (post.episode, work) for identity, post in fresh.items()}
        firsts = [(post.episode, *self._running[post.episode.identity]) for post in posts]
        return [await _verdict_of(*first) for first in firsts]

    async def _judge(self, posts: list[Post], request_id: str) -> dict[str, Verdict]:
        verdicts: dict[str, Verdict] = {}
        stopped = None
        try:
            for batch in await self._batches(posts):
                started = asyncio.get_running_loop().time()
                if stopped:
                    judged = [Verdict(stopped.failure)] * len(batch)
                else:
                    judged = await self._forwarder.land(batch, request_id)
                    stopped = next((verdict for verdict in judged if verdict.stops_others), None)
                seconds = asyncio.get_running_loop().time() - started
                for post, verdict in zip(batch, judged, strict=True):
                    verdicts[post.episode.identity] = verdict
                    self._report(verdict, seconds, request_id)
        finally:
            for post in posts:
                del self._running[post.episode.identity]
        return verdicts

    async def _batches(self, posts: list[Post]) -> Iterable[list[Post]]:
        if len(posts) > 1:
            with suppress(Failure):  # forwarding reports an outage for each episode
                await self._graphiti.check_health()
        return batches(posts) if self._graphiti.takes_batches else ([post] for post in posts)

    def _report(self, verdict: Verdict, seconds: float, request_id: str) -> None:
        self._counters.count(verdict.label, seconds)
        self._counters.degraded.inc(verdict.degraded and not verdict.duplicate)
        log(
            "episode",
            request_id=request_id,
            verdict=verdict.label,
            episode_uuid=verdict.episode_uuid,
            seconds=round(seconds, 3),
            provider_calls=verdict.cost.provider_calls,
            replayed_calls=verdict.cost.replayed_calls,
        )


async def _verdict_of(
    episode: Submission, first: Submission, work: asyncio.Task[dict[str, Verdict]]
) -> Verdict:
    """`first` is the post of this episode that `work` is judging."""
    if first.body_hash != episode.body_hash:
        return Verdict(KEY_REUSED)
    verdict = (await asyncio.shield(work))[episode.identity]
    return verdict if first is episode else replace(verdict, duplicate=True)
