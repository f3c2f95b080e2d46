"""The limit and the pause, as the provider sees them, under any order of events."""

import asyncio
import contextlib
import itertools
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.support.scripted_provider import error
from tests.support.virtual_time import Door, VirtualLoop, now

LIMIT, WINDOW = 3, 10
SPANS = st.sampled_from([0.5, 0.005, 3, 9.99, 12])


class ProvidersView(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.runner = asyncio.Runner(loop_factory=VirtualLoop)
        self.callers = []
        self.pauses = []
        self.door = None

    @initialize(concurrency=st.integers(1, 3))
    def start(self, concurrency):
        self.concurrency = concurrency
        self.door = Door(
            self.folder,
            limit_calls=LIMIT,
            limit_window_seconds=WINDOW,
            limit_concurrency=concurrency,
            max_hold_seconds=20,
        )
        self.runner.get_loop().call_soon(self.door.start)
        self.time_passes(0.001)

    @rule(
        count=st.integers(1, 6),
        latency=st.sampled_from([0.01, 0.7, 4, 15]),
        pause=st.sampled_from([None, 1, 7, 45]),
        then=SPANS,
    )
    def calls_arrive(self, count, latency, pause, then):
        def refuse(_):
            self.pauses.append((now(), now() + pause))
            return error(429, retry_after=pause)

        self.door.latency = latency
        self.door.script += [refuse] if pause else []
        self.callers += [self.runner.get_loop().create_task(self.door.call()) for _ in range(count)]
        self.time_passes(then)

    @precondition(lambda self: self.callers)
    @rule(data=st.data())
    def a_caller_leaves(self, data):
        self.callers.pop(data.draw(st.integers(0, len(self.callers) - 1))).cancel()

    @rule(seconds=SPANS)
    def time_passes(self, seconds):
        self.runner.run(asyncio.sleep(seconds))

    @rule()
    def the_gateway_is_killed_and_restarts(self):
        while self.callers:
            self.callers.pop().cancel()
        self.runner.run(self.door.restart())
        self.calls_arrive(LIMIT, self.door.latency, pause=None, then=0.005)

    @invariant()
    def no_window_holds_more_than_the_limit(self):
        times = [sent.at for sent in self.door.sent]
        assert all(late - early > WINDOW for early, late in zip(times, times[LIMIT:], strict=False))

    @invariant()
    def nothing_is_sent_during_a_pause(self):
        for sent, (start, end) in itertools.product(self.door.sent, self.pauses):
            assert not start + 1e-6 < sent.at < end - 1e-3

    @invariant()
    def no_more_calls_are_active_than_allowed(self):
        for sent in self.door.sent:
            active = [s for s in self.door.sent if s.at <= sent.at < (s.ended or float("inf"))]
            assert len(active) <= self.concurrency

    def teardown(self):
        with contextlib.closing(self.runner):
            if self.door:
                self.time_passes(600)
                assert all(caller.done() for caller in self.callers), "a caller waits for ever"
                self.runner.run(self.door.kill())
        shutil.rmtree(self.folder)


TestProvidersView = ProvidersView.TestCase
TestProvidersView.settings = settings(
    max_examples=settings().max_examples // 3, stateful_step_count=30
)
