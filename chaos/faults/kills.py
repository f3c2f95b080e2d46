"""`kill -9` of the processes, at random and at the moments that are hardest to recover from."""

import time
from collections.abc import Callable, Sequence
from threading import Event

from chaos.checker.evidence import CHAT, Exchange
from chaos.modes import ONLY
from chaos.rig import FAULT_RATE, SETTLE_SECONDS, Breakdown, Rig
from chaos.tap import Tap
from simulator.behaviour import Fault
from simulator.stack import FIRST

# A slow machine may need more than the first of these for a restart.
_LONGER_THAN_A_RESTART = (5, 10, 20, 40)
Moment = Callable[[Exchange], bool]


def at_random(rig: Rig, victims: Sequence[str]) -> None:
    rig.wait_for_calls(1, time.time())
    time.sleep(rig.random.uniform(0, 0.4))
    rig.kill(*victims)
    time.sleep(rig.random.uniform(0, 0.5))
    rig.start(*victims)


def between_packs(rig: Rig, victims: Sequence[str]) -> None:
    """A batch has got one extraction, and asks for the next."""

    def is_next_pack(request: Exchange) -> bool:
        batch = next(e for e in reversed(rig.to_graphiti.exchanges) if e.is_episode)
        earlier = (e for e in rig.from_graphiti.exchanges if e.began > batch.began)
        return _extracts(request) and any(_extracts(e) and e.status == 200 for e in earlier)

    _at_a_call(rig, "a batch's second pack", is_next_pack, victims)


def before_the_judge(rig: Rig, victims: Sequence[str]) -> None:
    """All of a batch is extracted, and nothing of it is stored."""
    _at_a_call(rig, "a request to the judge", lambda call: _asks_for(call, "Verdicts"), victims)


def as_an_answer_arrives(rig: Rig, victims: Sequence[str]) -> None:
    """An extraction is paid for, and the service never gets it."""

    def is_answer(call: Exchange) -> bool:
        return _extracts(call) and call.status == 200

    at_a_reply(rig, rig.from_graphiti, "an extraction", is_answer, victims, passes=False)


def after_the_commit(rig: Rig, victims: Sequence[str]) -> None:
    """Graphiti has stored a batch, and nobody knows it. With no victim, the connection breaks."""

    def is_commit(batch: Exchange) -> bool:
        return any(post.status == 201 for post in batch.posts)

    passes = bool(victims) and "graphiti" not in victims
    at_a_reply(rig, rig.to_graphiti, "Graphiti to commit", is_commit, victims, passes=passes)


def _asks_for(request: Exchange, schema: str) -> bool:
    return request.route == f"POST {CHAT}" and f'"{schema}"' in request.body


def _extracts(request: Exchange) -> bool:
    return _asks_for(request, "NoteGraphs")


def _at_a_call(rig: Rig, what: str, is_moment: Moment, victims: Sequence[str]) -> None:
    done = Event()

    def on_request(request: Exchange) -> None:
        if not done.is_set() and is_moment(request):
            rig.kill(*victims)
            done.set()

    rig.from_graphiti.on_request = on_request
    rig.wait_until(what, done.is_set)
    rig.start(*victims)


def at_a_reply(
    rig: Rig,
    tap: Tap,
    what: str,
    is_moment: Moment,
    victims: Sequence[str],
    *,
    passes: bool,
    cause: Callable[[], None] = lambda: None,
) -> None:
    done = Event()

    def lets_reply_pass(exchange: Exchange) -> bool:
        if done.is_set() or not is_moment(exchange):
            return True
        rig.kill(*victims)
        done.set()
        return passes

    tap.lets_reply_pass = lets_reply_pass
    cause()
    rig.wait_until(what, done.is_set)
    rig.start(*victims)


def in_a_pause(rig: Rig) -> None:
    """The day's quota ends, and the gateway is back from `kill -9` before it is renewed."""
    for seconds in _LONGER_THAN_A_RESTART:
        since = time.time()
        rig.stack.change_provider(window_seconds=seconds, window_calls=10**6, outage="day_spent")
        refusal = rig.wait_for_calls(1, since, Fault.DAY_SPENT)[-1]
        rig.stack.change_provider(window_seconds=ONLY.seconds, window_calls=ONLY.calls, outage=None)
        if rig.mode.pool:
            rig.wait_for_health(FIRST, blocked_by="quota_exhausted")
        else:
            rig.wait_for_health(provider_rate_limited=True)
        if _is_back_before(rig, refusal.reset_at or 0):
            return
    raise Breakdown("the gateway takes too long to start")


def in_a_full_window(rig: Rig) -> None:
    """For a while the window is longer than a restart, and episodes time out waiting for it."""
    rig.stack.change_provider(fault_rate=0)  # pauses grow with the window
    for seconds in _LONGER_THAN_A_RESTART:
        since = rig.change_window(seconds, EPISODE_TIMEOUT_SECONDS="1")
        calls = rig.wait_for_calls(ONLY.calls, since)
        if _is_back_before(rig, calls[-ONLY.calls].arrived + seconds):
            break
    else:
        raise Breakdown("the gateway takes too long to start")
    rig.wait_for_calls(1, time.time())
    rig.wait_until(
        "an episode or a batch to time out",
        lambda: any(
            post.status == 504 or post.error.get("cause") == "batch"
            for post in rig.posts_since(since)
        ),
    )
    rig.change_window(ONLY.seconds)
    rig.stack.change_provider(fault_rate=FAULT_RATE)


def _is_back_before(rig: Rig, moment: float) -> bool:
    """Kill the gateway. Is it back, and has it settled, in time to send a call too early?"""
    rig.kill("gateway")
    rig.start("gateway")
    rig.wait_for_health()
    return time.time() + SETTLE_SECONDS + 0.5 < moment
