"""The real stack with taps between its processes, and the means to kill and watch them."""

import json
import re
import signal
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import httpx

from chaos.checker.evidence import Call, Command, Exchange, Limit, Loss, Post, Span
from chaos.checker.snapshots import Snapshot
from chaos.database import Database
from chaos.launcher import SAFEGUARDS
from chaos.modes import EXTRACT_CHARS, ONLY, PACK_SIZE, Mode
from chaos.owner import Owner
from chaos.tap import Tap
from gateway.local.processes import ProcessGroup, Program
from simulator.behaviour import Behaviour
from simulator.stack import FIRST, SimulatedStack

IMPORTER_SPEED = 300
SETTLE_SECONDS = 1
FAULT_RATE = 0.02
USUAL_SETTINGS = {
    "LIMIT_CALLS": str(ONLY.calls),
    "LIMIT_WINDOW_SECONDS": str(ONLY.seconds),
    "MAX_HOLD_SECONDS": "1.5",
    "CALL_TIMEOUT_SECONDS": "3",
    "EPISODE_TIMEOUT_SECONDS": "60",
    "SETTLE_SECONDS": str(SETTLE_SECONDS),
    "EXTRACT_CHARS": str(EXTRACT_CHARS),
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
        mode: Mode,
        owner: Owner,
        config: Path,
        random: Random,
        without: Collection[str],
    ) -> None:
        self.folder, self.database, self.random = folder, database, random
        self.mode, self.owner = mode, owner
        self.keys: list[str] = []
        self.limits = {p.name: [Limit(0, p.calls, p.seconds)] for p in mode.providers}
        self.kills: dict[str, list[float]] = defaultdict(list)
        self.revoked: dict[str, list[Span]] = defaultdict(list)
        self.unwritable: list[Span] = []
        self.snapshots: list[Snapshot] = []
        self.losses: list[Loss] = []
        self.struck: Counter[str] = Counter()
        self.meanwhile: Callable[[], None] = lambda: None
        self.skipped_seconds = 0.0
        """How far the clock of the importer's next process is set forward."""
        self.running_command: subprocess.Popen[str] | None = None
        self._config, self._without = config, without
        self._may_be_down: set[str] = set()
        self._calls: list[Call] = []
        self._bytes_read: Counter[str] = Counter()
        self._started = time.time()

        self.stack = stack = self._simulated_stack()
        self.processes = stack.processes
        gateway, graphiti = (int(stack.settings[f"{n}_PORT"]) for n in ("GATEWAY", "GRAPHITI"))
        self.from_importer = Tap(gateway, folder / "from-importer.jsonl", self._observe)
        self.to_graphiti = Tap(graphiti, folder / "to-graphiti.jsonl")
        self.from_graphiti = Tap(gateway, folder / "from-graphiti.jsonl")
        for name, variables in {
            "gateway": {"GRAPHITI_URL": self.to_graphiti.url},
            "graphiti": {"GATEWAY_URL": self.from_graphiti.url},
        }.items():
            stack.programs[name] = self._launched(stack.programs[name], variables)

    def _simulated_stack(self) -> SimulatedStack:
        mode = self.mode
        behaviours = {
            provider.name: Behaviour(
                key=self.new_key(),
                window_calls=provider.calls,
                window_seconds=provider.seconds,
                dialect=provider.dialect,
                log_prompts=True,
                fault_rate=FAULT_RATE,
                seed=self.random.getrandbits(32),
            )
            for provider in mode.providers
        }
        settings = USUAL_SETTINGS | {
            "EXTRACTION": mode.extraction,
            "PACK_SIZE": str(PACK_SIZE if mode.packs else 1),
            "NEO4J_URI": self.database.uri,
        }
        entries = {p.name: {"calls": p.calls} for p in mode.providers if mode.pool}
        first = behaviours.pop(FIRST)
        return SimulatedStack(self.folder, first, settings, others=behaviours, entries=entries)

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

    def _observe(self, exchange: Exchange) -> None:
        self.owner.hears_of(exchange)
        withdraws = exchange.is_local or self.owner.has_edited(exchange)
        if exchange.is_forget or (withdraws and exchange.status == 200):
            self.take_snapshot(exchange.ended if exchange.status else exchange.began)

    def take_snapshot(self, at: float) -> None:
        self.snapshots.append(self.database.snapshot(at, self.folder))

    def importer(self, *arguments: str) -> Program:
        options = ["--url", self.from_importer.url, "--config", str(self._config)]
        clock = f"{self._started} {IMPORTER_SPEED} {self.skipped_seconds}"
        return self._launched(self.stack.importer(*options, *arguments), {"CHAOS_CLOCK": clock})

    def _launched(self, program: Program, variables: dict[str, str]) -> Program:
        ours = {
            "PYTHONPATH": str(Path(__file__).parents[1]),
            "CHAOS_WITHOUT": " ".join(n for n in self._without if SAFEGUARDS[n][0] == program.name),
            "CHAOS_PATCHES": str(self.folder / "patches"),
        }
        return replace(
            program,
            arguments=["chaos.launcher", *program.arguments],
            environment={**program.environment, **ours, **variables},
        )

    def command(self, *arguments: str) -> Command:
        """Run one of the importer's commands to its end."""
        program, began, pipe = self.importer(*arguments), time.time(), subprocess.PIPE
        with subprocess.Popen(
            program.command, cwd=self.folder, env=program.environment, stdout=pipe, stderr=pipe,
            text=True,
        ) as process:  # fmt: skip
            self.running_command = process
            try:
                stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                raise Breakdown(f"`{arguments[0]}` does not end") from None
            finally:
                process.kill()
        with (self.folder / "logs/commands.log").open("a", encoding="utf-8") as log:
            print(f"{began:.3f}", *arguments, f"-> {process.returncode}", file=log)
            print(stdout, stderr, sep="", file=log)
        return Command(arguments, began, process.returncode, stdout, stderr)

    def states(self) -> dict[str, str]:
        """The importer's own word, by path."""
        rows = json.loads(self.command("list", "--json").stdout)
        return {row["relative_path"]: row["state"] for row in rows if row["state"] != "superseded"}

    def new_key(self) -> str:
        # Not in a shape that the product knows, so that only the key itself can hide it.
        self.keys.append(f"simulated{self.random.getrandbits(192):048x}")
        return self.keys[-1]

    def change_providers(self, **behaviour: object) -> None:
        for provider in self.mode.providers:
            self.stack.change_provider(provider.name, **behaviour)

    def change_window(self, seconds: float, **settings: str) -> float:
        """Restart the gateway with another window for the first provider. Returns from when on."""
        self.kill("gateway")
        if name := self.stack.settings.get("PROVIDERS_FILE"):
            text = Path(name).read_text("utf-8")
            text = re.sub(r"(?<=window_seconds = ).*", str(seconds), text, count=1)
            Path(name).write_text(text, "utf-8")
        self.start("gateway", **USUAL_SETTINGS | {"LIMIT_WINDOW_SECONDS": str(seconds)} | settings)
        # No gateway starts this fast, and by then the last call of the old one has arrived.
        time.sleep(0.2)
        self.limits[FIRST].append(Limit(time.time(), ONLY.calls, seconds))
        return self.limits[FIRST][-1].since

    def kill(self, *names: str) -> None:
        self._may_be_down.update(names)
        for name in names:
            # Beforehand: its peers react before the wait for its exit is over.
            self.kills[name].append(time.time())
            self._group_of(name).kill(name)
            if (code := self._group_of(name).ended()[name]) != -signal.SIGKILL:
                raise Breakdown(f"{name} had ended by itself, with exit code {code}")
            self.struck[f"kill {name}"] += 1

    def start(self, *names: str, **settings: str) -> None:
        for name in names:
            self._group_of(name).restart(name, settings)
        self._may_be_down.difference_update(names)

    def stop_importer(self) -> None:
        self._may_be_down.add("importer")
        self.processes.stop("importer")

    def _group_of(self, name: str) -> ProcessGroup:
        return self.database.processes if name == "neo4j" else self.processes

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

    def posts_since(self, moment: float) -> list[Post]:
        """Those that have got their result since."""
        exchanges = (e for e in self.from_importer.exchanges if e.status and e.ended > moment)
        return [post for e in exchanges for reading in e.readings for post in reading.posts]

    def wait_for_landings(self, count: int) -> None:
        since = time.time()

        def landed() -> int:
            return sum(post.has_landed for post in self.posts_since(since))

        while (so_far := landed()) < count:
            self.wait_until("an episode to land", lambda so_far=so_far: landed() > so_far)

    def calls(self) -> list[Call]:
        """The providers' logs so far."""
        for name in self.limits:
            with suppress(FileNotFoundError), (self.folder / f"{name}.jsonl").open("rb") as log:
                log.seek(self._bytes_read[name])
                whole_lines = log.read().split(b"\n")[:-1]
                self._bytes_read[name] += sum(len(line) + 1 for line in whole_lines)
                self._calls += [Call.parse(name, line) for line in whole_lines]
        return self._calls

    def wait_for_calls(
        self, count: int, since: float, fault: str | None = None, provider: str = FIRST
    ) -> list[Call]:
        def matching() -> list[Call]:
            calls = (call for call in self.calls() if call.is_chat and call.arrived > since)
            return [c for c in calls if c.provider == provider and fault in (None, c.fault)]

        what = f"{count} calls at {provider} with {fault or 'any answer'}"
        self.wait_until(what, lambda: matching()[count - 1 :])
        return matching()

    def fetch(self, path: str, file: str = "pages.txt") -> httpx.Response | None:
        """Ask the gateway, and keep its reply for the checker."""
        with suppress(httpx.TransportError):
            reply = httpx.get(
                self.stack.gateway_url + path, timeout=30, verify=False, trust_env=False
            )
            with (self.folder / file).open("a", encoding="utf-8") as pages:
                print(path, reply.headers.raw, reply.text, file=pages)
            return reply
        return None

    def wait_for_health(self, provider: str | None = None, **fields: object) -> None:
        """For fields of the whole, or of one provider's entry."""

        def says_so() -> bool:
            if reply := self.fetch("/health"):
                health = reply.json()
                entries = {None: health} | {entry["name"]: entry for entry in health["providers"]}
                if fields.items() <= entries[provider].items():
                    return True
            time.sleep(0.1)
            return False

        self.wait_until(f"/health to say {fields or 'anything'} of {provider or 'all'}", says_so)

    def fetch_pages(self, file: str = "pages.txt") -> None:
        for path in ("/", "/ready", "/metrics", "/v1/models"):
            self.fetch(path, file)
