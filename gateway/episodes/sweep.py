"""Derives again what has changed with no episode passing the door."""

import asyncio
from contextlib import suppress
from datetime import datetime
from functools import partial

from gateway.common.clock import Clock, now_by
from gateway.derivation import changes
from gateway.derivation.scope import UNDATED
from gateway.derivation.update import summarise
from gateway.episodes.turns import Turns
from gateway.failure import Failure
from gateway.graph import derived, statements
from gateway.graph.connection import Graph

SWEEP_SECONDS = 3600


async def keep_sweeping(graph: Graph, turns: Turns, clock: Clock) -> None:
    since = UNDATED
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        with suppress(Failure):
            await _sweep(graph, turns, since, now := now_by(clock))
            since = now


async def _sweep(graph: Graph, turns: Turns, since: datetime, now: datetime) -> None:
    if uuids := await statements.removed_episodes(graph.query):
        async with turns.take():
            await graph.transact(partial(changes.forget, uuids=uuids, now=now))
    if entities := await derived.entities_changed_by_time(graph.query, since, now):
        async with turns.take():
            await graph.transact(partial(summarise, element_ids=entities, now=now))
