"""The faults. Each returns only when it has been seen to strike, and its cause is gone again."""

import json
import resource
import shutil
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from threading import Event

from chaos.checker.evidence import Exchange, Limit, Span
from chaos.rig import (
    FAULT_RATE,
    LIMIT_CALLS,
    SETTLE_SECONDS,
    USUAL_SETTINGS,
    WINDOW_SECONDS,
    Breakdown,
    Rig,
)
from gateway.local.simulator.behaviour import Fault

VICTIMS = ("importer", "gateway", "graphiti", "neo4j")
# A slow machine may need more than the first of these for a restart.
_LONGER_THAN_A_RESTART = (5, 10, 20, 40)
# The gateway sends a call again after most faults. These many in a row reach the importer.
_BURSTS = {Fault.EMPTY: 2, Fault.CUT_OFF: 2, Fault.OFF_SCHEMA: 2, Fault.BAD_GATEWAY: 3}
_BURSTS |= {Fault.WINDOW_FULL: 3, Fault.UPSTREAM_LIMITED: 3}


def provider_fault(rig: Rig, fault: Fault) -> None:
    since, count = time.time(), _BURSTS.get(fault, 1)
    rig.stack.change_provider(script=[fault] * count)
    rig.wait_for_calls(count, since, fault)


def long_402(rig: Rig) -> None:
    """No credit through four pauses, each twice as long as the one before."""
    since = time.time()
    rig.stack.change_provider(outage=Fault.NO_CREDIT)
    rig.wait_for_calls(4, since, Fault.NO_CREDIT)
    rig.wait_for_health(blocked_by="quota_exhausted")
    rig.fetch_pages()
    rig.stack.change_provider(outage=None)


def bad_key(rig: Rig) -> None:
    """The key is revoked, and the provider quotes it in each refusal. A restart corrects it."""
    since = time.time()
    rig.stack.change_provider(key=rig.new_key())
    rig.wait_until(
        "the key to be refused",
        lambda: any(call.status == 401 and call.arrived > since for call in rig.calls()),
    )
    rig.wait_for_health(ready=False, provider_authenticated=False)
    rig.fetch_pages()
    rig.kill("gateway")
    # The next gateway would overwrite what this one has left in its write-ahead log.
    shutil.copytree(rig.folder / "state", rig.folder / f"state-with-key-{len(rig.keys) - 1}")
    rig.start("gateway", PROVIDER_API_KEY=rig.keys[-1])


def kill_at_random(rig: Rig, *victims: str) -> None:
    rig.wait_for_calls(1, time.time())
    time.sleep(rig.random.uniform(0, 0.4))
    rig.kill(*victims)
    time.sleep(rig.random.uniform(0, 0.5))
    rig.start(*victims)


def kill_after_commit(rig: Rig, *victims: str) -> None:
    """Graphiti has stored an episode, and nobody knows it yet. With no victim, the line breaks."""
    done = Event()

    def lets_reply_pass(exchange: Exchange, status: int) -> bool:
        if done.is_set() or not (exchange.is_episode and status == 201):
            return True
        rig.kill(*victims)
        done.set()
        return bool(victims) and "graphiti" not in victims

    rig.to_graphiti.lets_reply_pass = lets_reply_pass
    rig.wait_until("Graphiti to commit an episode", done.is_set)
    rig.start(*victims)


def false_receipt(rig: Rig) -> None:
    """An episode is answered with 201, and never stored."""
    done = Event()

    def answer(exchange: Exchange) -> bytes | None:
        if done.is_set() or not exchange.is_episode:
            return None
        done.set()
        body = json.dumps({"episode_uuid": str(uuid.uuid4())})
        return f"HTTP/1.1 201 Created\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()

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


def kill_in_a_pause(rig: Rig) -> None:
    """The day's quota ends, and the gateway is back from `kill -9` before it is renewed."""
    for seconds in _LONGER_THAN_A_RESTART:
        since = time.time()
        rig.stack.change_provider(window_seconds=seconds, window_calls=10**6, outage="day_spent")
        refusal = rig.wait_for_calls(1, since, Fault.DAY_SPENT)[-1]
        rig.stack.change_provider(
            window_seconds=WINDOW_SECONDS, window_calls=LIMIT_CALLS, outage=None
        )
        rig.wait_for_health(provider_rate_limited=True)
        if _is_back_before(rig, refusal.reset_at or 0):
            return
    raise Breakdown("the gateway takes too long to start")


def kill_in_a_full_window(rig: Rig) -> None:
    """For a while the window is longer than a restart, and episodes time out waiting for it."""
    rig.stack.change_provider(fault_rate=0)  # pauses grow with the window
    for seconds in _LONGER_THAN_A_RESTART:
        since = _change_window(rig, seconds, EPISODE_TIMEOUT_SECONDS="1")
        calls = rig.wait_for_calls(LIMIT_CALLS, since)
        if _is_back_before(rig, calls[-LIMIT_CALLS].arrived + seconds):
            break
    else:
        raise Breakdown("the gateway takes too long to start")
    rig.wait_for_calls(1, time.time())
    rig.wait_until(
        "an episode to time out",
        lambda: any(e.status == 504 and e.began > since for e in rig.from_importer.exchanges),
    )
    _change_window(rig, WINDOW_SECONDS)
    rig.stack.change_provider(fault_rate=FAULT_RATE)


def _change_window(rig: Rig, seconds: float, **settings: str) -> float:
    rig.kill("gateway")
    rig.start("gateway", **USUAL_SETTINGS | {"LIMIT_WINDOW_SECONDS": str(seconds)} | settings)
    # No gateway starts this fast, and by then the last call of the old one has arrived.
    time.sleep(0.2)
    rig.limits.append(Limit(time.time(), LIMIT_CALLS, seconds))
    return rig.limits[-1].since


def _is_back_before(rig: Rig, moment: float) -> bool:
    """Kill the gateway. Is it back, and has it settled, in time to send a call too early?"""
    rig.kill("gateway")
    rig.start("gateway")
    rig.wait_for_health()
    return time.time() + SETTLE_SECONDS + 0.5 < moment


FAULTS: dict[str, Callable[[Rig], None]] = {
    **{f"provider:{fault}": partial(provider_fault, fault=fault) for fault in Fault},
    **{f"kill:{name}": lambda rig, name=name: kill_at_random(rig, name) for name in VICTIMS},
    "kill:all": lambda rig: kill_at_random(rig, *VICTIMS),
    **{f"commit:{name}": lambda rig, name=name: kill_after_commit(rig, name) for name in VICTIMS},
    "commit:network": kill_after_commit,
    **{
        fault.__name__: fault
        for fault in (
            *(long_402, bad_key, false_receipt, disk_full, state_locked),
            *(kill_in_a_pause, kill_in_a_full_window),
        )
    },
}
_KILL_NEO4J = ("kill:neo4j", "commit:neo4j", "kill:all")


def faults_of(seed: int) -> list[str]:
    """Every fault, but seeds take turns with those that cost a restart of Neo4j."""
    return [name for name in FAULTS if name not in _KILL_NEO4J] + [_KILL_NEO4J[seed % 3]]
