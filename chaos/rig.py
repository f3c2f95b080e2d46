"""The real stack with taps between its processes, and the means to hurt it."""

import signal
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import httpx

from chaos.checker.evidence import Call, Limit, Span
from chaos.database import Database
from chaos.launcher import SAFEGUARDS
from chaos.tap import Tap
from gateway.local.processes import ProcessGroup, Program
from gateway.local.simulator.behaviour import Behaviour
from gateway.local.stack import SimulatedStack

LIMIT_CALLS = 2
WINDOW_SECONDS = 0.1
IMPORTER_SPEED = 300
SETTLE_SECONDS = 1
FAULT_RATE = 0.02
USUAL_SETTINGS = {
    "LIMIT_CALLS": str(LIMIT_CALLS),
    "LIMIT_WINDOW_SECONDS": str(WINDOW_SECONDS),
    "MAX_HOLD_SECONDS": "1.5",
    "CALL_TIMEOUT_SECONDS": "3",
    "EPISODE_TIMEOUT_SECONDS": "60",
    "SETTLE_SECONDS": str(SETTLE_SECONDS),
}
PATIENCE_SECONDS = 180
_POLL_SECONDS = 0.04


class Breakdown(Exception):
    """The stack did not get over a fault by itself, so the run cannot go on."""


class Rig:
    def __init__(
        self,
        folder: Path,
        database: Database,
        random: Random,
        without: Collection[str],
        pack_size: int,
    ) -> None:
        self.folder, self.database, self.random = folder, database, random
        self.keys: list[str] = []
        self.limits = [Limit(0, LIMIT_CALLS, WINDOW_SECONDS)]
        self.gateway_kills: list[float] = []
        self.unwritable: list[Span] = []
        self.struck: Counter[str] = Counter()
        self.meanwhile: Callable[[], None] = lambda: None
        self._without = without
        self._may_be_down: set[str] = set()
        self._calls: list[Call] = []
        self._bytes_read = 0
        self._clock = f"{time.time()} {IMPORTER_SPEED}"

        behaviour = Behaviour(
            key=self.new_key(),
            window_calls=LIMIT_CALLS,
            window_seconds=WINDOW_SECONDS,
            log_prompts=True,
            fault_rate=FAULT_RATE,
            seed=random.getrandbits(32),
        )
        settings = USUAL_SETTINGS | {"PACK_SIZE": str(pack_size), "NEO4J_URI": database.uri}
        self.stack = stack = SimulatedStack(folder, behaviour, settings)
        self.processes = stack.processes
        gateway, graphiti = (int(stack.settings[f"{n}_PORT"]) for n in ("GATEWAY", "GRAPHITI"))
        self.from_importer = Tap(gateway, folder / "from-importer.jsonl")
        self.to_graphiti = Tap(graphiti, folder / "to-graphiti.jsonl")
        self.from_graphiti = Tap(gateway, folder / "from-graphiti.jsonl")
        for name, variables in {
            "gateway": {"GRAPHITI_URL": self.to_graphiti.url},
            "graphiti": {"GATEWAY_URL": self.from_graphiti.url},
        }.items():
            stack.programs[name] = self._launched(stack.programs[name], variables)

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as parts:
            for tap in (self.from_importer, self.to_graphiti, self.from_graphiti):
                parts.enter_context(tap)
            parts.enter_context(self.stack.running())
            try:
                yield
            finally:
                for name in self.stack.programs:  # quick, and leaves every file as it was
                    self.processes.kill(name)

    def importer(self, *arguments: str) -> Program:
        program = self.stack.importer("--url", self.from_importer.url, *arguments)
        return self._launched(program, {"CHAOS_CLOCK": self._clock})

    def _launched(self, program: Program, variables: dict[str, str]) -> Program:
        without = " ".join(name for name in self._without if SAFEGUARDS[name][0] == program.name)
        ours = {"PYTHONPATH": str(Path(__file__).parents[1]), "CHAOS_WITHOUT": without}
        return replace(
            program,
            arguments=["chaos.launcher", *program.arguments],
            environment={**program.environment, **ours, **variables},
        )

    def new_key(self) -> str:
        # Not in a shape that the product knows, so that only the key itself can hide it.
        self.keys.append(f"simulated{self.random.getrandbits(192):048x}")
        return self.keys[-1]

    def kill(self, *names: str) -> None:
        self._may_be_down.update(names)
        for name in names:
            self._group_of(name).kill(name)
            if (code := self._group_of(name).ended()[name]) != -signal.SIGKILL:
                raise Breakdown(f"{name} had ended by itself, with exit code {code}")
            if name == "gateway":
                self.gateway_kills.append(time.time())
            self.struck[f"kill {name}"] += 1

    def start(self, *names: str, **settings: str) -> None:
        for name in names:
            self._group_of(name).restart(name, settings)
        self._may_be_down.difference_update(names)

    def _group_of(self, name: str) -> ProcessGroup:
        return self.database.processes if name == "neo4j" else self.processes

    def let_end(self, name: str) -> None:
        self._may_be_down.add(name)

    def wait_until(self, what: str, has_come: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not has_come():
            for name, code in (self.processes.ended() | self.database.processes.ended()).items():
                if name not in self._may_be_down:
                    raise Breakdown(f"{name} ended by itself, with exit code {code}")
            if time.monotonic() > deadline:
                raise Breakdown(f"waited {PATIENCE_SECONDS} s in vain for {what}")
            self.meanwhile()
            time.sleep(_POLL_SECONDS)

    def wait_for_a_landing(self) -> None:
        exchanges = self.to_graphiti.exchanges
        start = len(exchanges)
        self.wait_until(
            "an episode to land",
            lambda: any(e.is_episode and e.status == 201 for e in exchanges[start:]),
        )

    def calls(self) -> list[Call]:
        """The provider's log so far."""
        with self.stack.provider_log.open("rb") as log:
            log.seek(self._bytes_read)
            whole_lines = log.read().split(b"\n")[:-1]
        self._bytes_read += sum(len(line) + 1 for line in whole_lines)
        self._calls += map(Call.parse, whole_lines)
        return self._calls

    def wait_for_calls(self, count: int, since: float, fault: str | None = None) -> list[Call]:
        def matching() -> list[Call]:
            calls = (call for call in self.calls() if call.is_chat and call.arrived > since)
            return [call for call in calls if fault in (None, call.fault)]

        self.wait_until(
            f"{count} calls with {fault or 'any answer'}", lambda: matching()[count - 1 :]
        )
        return matching()

    def fetch(self, path: str) -> httpx.Response | None:
        """Ask the gateway, and keep its reply for the checker."""
        with suppress(httpx.TransportError):
            reply = httpx.get(
                self.stack.gateway_url + path, timeout=30, verify=False, trust_env=False
            )
            with (self.folder / "pages.txt").open("a", encoding="utf-8") as pages:
                print(path, reply.headers.raw, reply.text, file=pages)
            return reply
        return None

    def wait_for_health(self, **fields: object) -> None:
        def says_so() -> bool:
            reply = self.fetch("/health")
            if reply and fields.items() <= reply.json().items():
                return True
            time.sleep(0.1)
            return False

        self.wait_until(f"/health to say {fields or 'anything'}", says_so)

    def fetch_pages(self) -> None:
        for path in ("/", "/ready", "/metrics", "/v1/models"):
            self.fetch(path)
