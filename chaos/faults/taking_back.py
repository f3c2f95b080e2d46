"""`forget` of a note in scope. If it is killed midway, nobody repeats it."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Lock, Timer

from chaos.checker.evidence import Command, Exchange
from chaos.library import Item
from chaos.rig import Breakdown, Rig
from chaos.tap import Tap

_LONGEST_TRANSACTION_SECONDS = 0.15
_SLOW_EMBEDDER_SECONDS = 2


@contextmanager
def timer_stopped(rig: Rig) -> Iterator[None]:
    """So that the next request is the command's own, no run and no batch is under way."""
    rig.stop_importer()
    rig.wait_for_health(neo4j=True, graphiti=True, state=True)
    batches = [exchange for exchange in rig.to_graphiti.exchanges if exchange.is_episode]
    rig.wait_until("Graphiti to be idle", lambda: all(e.ended < math.inf for e in batches))
    yield
    rig.start("importer")


def forget(rig: Rig) -> None:
    item = a_landed_note(rig)
    with timer_stopped(rig):
        if code := _forget(rig, item, {}).code:
            raise Breakdown(f"`forget` exited with {code}")


def kill_the_command(rig: Rig) -> None:
    """The queue has let go of the note, and the gateway hears nothing."""

    def kill() -> None:
        assert rig.running_command
        rig.running_command.kill()
        rig.struck["kill importer"] += 1
        raise ConnectionError

    item = a_landed_note(rig)
    with timer_stopped(rig):
        _forget(rig, item, {rig.from_importer: kill})


def kill_the_gateway(rig: Rig) -> None:
    """Somewhere in its transaction, or at the latest before the cache is purged."""
    one_at_a_time = Lock()

    def kill() -> None:
        with one_at_a_time:
            if "gateway" not in rig.processes.ended():
                rig.kill("gateway")

    item = a_landed_note(rig)
    timer = Timer(rig.random.uniform(0, _LONGEST_TRANSACTION_SECONDS), kill)
    with timer_stopped(rig):
        _forget(rig, item, {rig.from_importer: timer.start, rig.to_graphiti: kill})
        timer.join()
        rig.start("gateway")


def kill_the_service(rig: Rig) -> None:
    """The note has left Neo4j, and its extraction is still in the cache."""
    item = a_landed_note(rig)
    with timer_stopped(rig):
        _forget(rig, item, {rig.to_graphiti: lambda: rig.kill("graphiti")})
        rig.start("graphiti")


def forget_while_embedding(rig: Rig) -> None:
    """The note's passages are on their way to a slow embedder."""
    held: list[Item] = []
    forgetting = Event()

    def hold(request: Exchange) -> None:
        if request.route != "POST /embed" or held:
            return
        if item := rig.owner.longest_unchanged(lambda item: item.record.is_in(request.body)):
            held.append(item)
            forgetting.wait()
            time.sleep(_SLOW_EMBEDDER_SECONDS)

    rig.to_graphiti.on_request = hold
    rig.wait_until("passages to be embedded", lambda: held)
    with timer_stopped(rig):
        # The gateway may make an earlier note that is still owed wait for the embedder too.
        rig.from_importer.on_request = lambda e: forgetting.set() if e.is_forget else None
        _forget(rig, held[0], {})


def a_landed_note(rig: Rig) -> Item:
    while not (item := rig.owner.longest_unchanged(lambda item: item.has_landed)):
        rig.wait_for_landings(1)
    return item


def _forget(rig: Rig, item: Item, strikes: dict[Tap, Callable[[], None]]) -> Command:
    """Each strike comes as the request to forget it passes its tap. The first has to come."""
    path, pending = item.record.path, dict(strikes)

    def hook(tap: Tap) -> Callable[[Exchange], None]:
        def on_request(request: Exchange) -> None:
            is_ours = rig.from_importer.exchanges[-1].path == path
            if request.is_forget and is_ours and tap in pending:
                pending.pop(tap)()

        return on_request

    for tap in strikes:
        tap.on_request = hook(tap)
    rig.owner.take_back(item)
    command = rig.command("forget", "--yes", path)
    if strikes and pending == strikes:
        raise Breakdown(f"`forget` ended with {command.code} before it had told the gateway")
    pending.clear()
    rig.take_snapshot(time.time())
    return command
