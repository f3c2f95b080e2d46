"""Things are not stored, or do not stay: in the gateway's state, and in the graph."""

import json
import resource
import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Event

from chaos.checker.evidence import Exchange, Loss, Span
from chaos.faults.taking_back import timer_stopped
from chaos.rig import Rig


def false_receipt(rig: Rig) -> None:
    """A batch is answered with 201 for each episode, and never stored."""
    done = Event()

    def answer(exchange: Exchange) -> bytes | None:
        if done.is_set() or not exchange.is_episode:
            return None
        done.set()
        receipts = [{"episode_uuid": str(uuid.uuid4()), "status": 201} for _ in exchange.posts]
        status, reply = (200, {"results": receipts}) if exchange.is_batch else (201, receipts[0])
        body = json.dumps(reply)
        return f"HTTP/1.1 {status} OK\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()

    rig.to_graphiti.on_request = answer
    rig.wait_until("an episode to be forwarded", done.is_set)


def disk_full(rig: Rig) -> None:
    """Every write of the gateway fails, those to its log included."""
    with _unwritable(rig):
        pid = rig.processes.pid("gateway")
        usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        rig.wait_for_health(state=False)
        time.sleep(rig.random.uniform(0, 1))
        resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)


def state_locked(rig: Rig) -> None:
    """Another program holds the write lock on the gateway's state."""
    with _unwritable(rig), closing(sqlite3.connect(rig.folder / "state/state.db", 30)) as db:
        db.execute("BEGIN IMMEDIATE")
        rig.wait_for_health(state=False)


@contextmanager
def _unwritable(rig: Rig) -> Iterator[None]:
    rig.wait_for_calls(1, time.time())
    time.sleep(rig.random.uniform(0, 0.2))
    rig.unwritable.append(span := Span(time.time()))
    yield
    span.until = time.time()


def emptied_graph(rig: Rig) -> None:
    """Neo4j loses everything between two runs. After the next, a person asks for the repair."""
    rig.wait_for_landings(1)
    with timer_stopped(rig):
        done = {path for path, state in rig.states().items() if state == "done"}
        rig.take_snapshot(at := time.time())
        rig.database.clear()
        rig.owner.forget_landings()
        run = rig.command("run", "--limit", "5")
        rig.losses.append(Loss(at, done, run, rig.command("verify", "--repair")))
