"""The real stack in a scratch folder, on free ports, in front of the simulated provider."""

import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from gateway.local import programs
from gateway.local.health import gateway_health
from gateway.local.ports import LOOPBACK, free_ports
from gateway.local.processes import POLL_SECONDS, ProcessGroup, Program
from gateway.local.simulator import record
from gateway.local.simulator.app import MODEL
from gateway.local.simulator.behaviour import Behaviour
from gateway.settings import SetupError

READY_SECONDS = 180


class SimulatedStack:
    """The processes `provider`, `neo4j`, `gateway` and `graphiti`, with logs in `folder/logs`.

        with SimulatedStack(folder, Behaviour(window_seconds=1), {"PACK_SIZE": "6"}).running() as s:
            s.processes.restart("gateway")  # kill -9, then start
            s.wait_until_ready()

    `settings` are environment variables. The gateway's window is the provider's unless they say
    otherwise, and with `NEO4J_URI` among them no Neo4j is started.
    """

    def __init__(
        self, folder: Path, behaviour: Behaviour, settings: Mapping[str, str] | None = None
    ) -> None:
        self.folder = folder = folder.absolute()
        folder.mkdir(parents=True, exist_ok=True)
        self.processes = ProcessGroup(folder / "logs")
        self.provider_log = folder / "provider.jsonl"
        provider_port, neo4j_port, gateway_port, graphiti_port = free_ports(4)
        self.provider_url = f"http://{LOOPBACK}:{provider_port}/v1"
        self.gateway_url = f"http://{LOOPBACK}:{gateway_port}"
        self.graphiti_url = f"http://{LOOPBACK}:{graphiti_port}"
        own_neo4j = f"bolt://{LOOPBACK}:{neo4j_port}"
        self.settings = {
            "GATEWAY_PORT": str(gateway_port),
            "GATEWAY_STATE_DIR": str(folder / "state"),
            "GRAPHITI_PORT": str(graphiti_port),
            "GRAPHITI_URL": self.graphiti_url,
            "NEO4J_URI": own_neo4j,
            "PROVIDER_BASE_URL": self.provider_url,
            "PROVIDER_API_KEY": behaviour.key,
            "LIMIT_WINDOW_SECONDS": str(behaviour.window_seconds),
            "MODEL_NAME": MODEL,
            "EMBED_BASE_URL": f"{self.gateway_url}/v1",
            "EMBED_MODEL": MODEL,
            **(settings or {}),
        }
        self.neo4j_uri = self.settings["NEO4J_URI"]
        everything = {**programs.neutral_environment(), **self.settings}
        chosen = [
            programs.provider(folder, provider_port, behaviour, self.provider_log),
            programs.neo4j(folder, neo4j_port, self.settings),
            programs.gateway(folder, (LOOPBACK, gateway_port), everything),
            programs.graphiti(folder, (LOOPBACK, graphiti_port), self.settings),
        ]
        self.programs = {program.name: program for program in chosen}
        if self.neo4j_uri != own_neo4j:
            del self.programs["neo4j"]

    @contextmanager
    def running(self) -> Iterator["SimulatedStack"]:
        """Start everything in `programs`, and wait for it: a whole stack until it is ready."""
        with self.processes:
            for program in self.programs.values():
                self.processes.start(program)
                if program.name == "provider":  # or the gateway's first look at it would fail
                    self.processes.wait_until_listening("provider")
            self.processes.wait_until_listening()
            if {"gateway", "graphiti"} <= self.programs.keys():
                self.wait_until_ready()
            yield self

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + READY_SECONDS
        while not (health := gateway_health(self.gateway_url))["ready"]:
            self.processes.require_running(*self.programs)
            if time.monotonic() > deadline:
                raise SetupError(f"The gateway did not become ready: {health['reason']}")
            time.sleep(4 * POLL_SECONDS)

    def change_provider(self, **behaviour: Any) -> None:
        """Set fields of `Behaviour`, for example `outage="no_credit"`."""
        control = httpx.URL(self.provider_url).join("/control")
        httpx.post(control, json=behaviour, trust_env=False).raise_for_status()

    def provider_calls(self) -> list[record.Entry]:
        return record.chat_calls(self.provider_log)

    def importer(self, *arguments: str) -> Program:
        """The importer, pointed at this stack. Put `--vault` or `--config` before the command."""
        place = ["--db", str(self.folder / "queue.sqlite3"), "--url", self.gateway_url]
        token = {"GATEWAY_TOKEN": self.settings.get("GATEWAY_TOKEN", "")}
        environment = {**programs.neutral_environment(), **token}
        return Program("importer", ["importer", *place, *arguments], environment, self.folder)

    def run_importer(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        program = self.importer(*arguments)
        return subprocess.run(
            program.command,
            cwd=program.folder,
            env=program.environment,
            capture_output=True,
            text=True,
        )
