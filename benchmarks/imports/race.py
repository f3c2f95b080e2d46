"""Runs the contenders through each scenario at the same time, so that all meet the same load."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from benchmarks.imports.contenders import FEEDER, LEAN, Contender, Lane, Setting
from benchmarks.imports.scenarios import GIVE_UP_MINUTES, Scenario
from benchmarks.imports.tally import Tally, connect, tally
from gateway.local import programs
from gateway.local.neo4j_server import QUICK_START
from gateway.local.processes import LOOPBACK, ProcessGroup, free_ports
from gateway.settings import SetupError

Results = dict[Scenario, dict[Contender, Tally]]


@contextmanager
def _databases(folder: Path, count: int) -> Iterator[list[str]]:
    """Not one with several groups: Graphiti's text search would rank by the others' facts too."""
    ports = free_ports(count)
    with ProcessGroup(folder) as servers:
        for port in ports:
            (home := folder / str(port)).mkdir(parents=True)
            servers.start(replace(programs.neo4j(home, port, QUICK_START), name=f"neo4j-{port}"))
        servers.wait_until_listening()
        yield [f"bolt://{LOOPBACK}:{port}" for port in ports]


def _feed(lanes: list[Lane], window: int) -> None:
    """Until every feeder has ended, or the time is up."""
    with ExitStack() as running:
        for lane in lanes:
            running.enter_context(lane.stack.running())
        for lane in lanes:
            lane.stack.processes.start(lane.feeder)
        deadline = time.monotonic() + GIVE_UP_MINUTES * window
        while lanes and time.monotonic() < deadline:
            time.sleep(0.5)
            lanes = [lane for lane in lanes if not _has_ended(lane)]
        for lane in lanes:
            print(f"Stopped after {GIVE_UP_MINUTES} minutes: {lane.stack.folder.name}")


def _has_ended(lane: Lane) -> bool:
    """A process that broke down must not pass for a contender that lost documents."""
    processes = lane.stack.processes
    processes.require_running(*lane.stack.programs)
    if (code := processes.ended().get(FEEDER)) not in (None, 0):
        raise SetupError(f"A feeder ended with {code}:\n{processes.output(FEEDER)[-2000:]}")
    return code == 0


def race(
    folder: Path, vault: Path, contenders: list[Contender], scenarios: list[Scenario], window: int
) -> Results:
    results: Results = {}
    with _databases(folder / "neo4j", len(contenders)) as uris:
        for scenario in scenarios:
            entered = [c for c in contenders if c is LEAN or not scenario.lean_only]
            if not entered:
                continue
            results[scenario] = {}
            print(f"Running: {scenario.name}", flush=True)
            lanes = [
                c.build(Setting(folder / scenario.name / c.name, vault, uri, scenario, window))
                for c, uri in zip(entered, uris, strict=False)
            ]
            _feed(lanes, window)
            for contender, lane in zip(entered, lanes, strict=True):
                with connect(lane.stack.neo4j_uri) as graph:
                    results[scenario][contender] = tally(lane.stack.provider_calls(), graph, window)
                    graph.execute_query("MATCH (n) DETACH DELETE n")
    return results
