"""How each of the stack's programs is started, and all of them together in a scratch folder."""

import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import httpx

from gateway.graphiti_service.settings import ServiceSettings
from gateway.local.neo4j_server import KEEP_PLANS, QUICK_START
from gateway.local.processes import LOOPBACK, POLL_SECONDS, ProcessGroup, Program
from gateway.local.simulated_model import MODEL
from gateway.settings import Settings, SetupError
from shared.environment import NO_TOKEN

READY_SECONDS = 180
Variables = Mapping[str, str]


def neutral_environment() -> dict[str, str]:
    """Our environment without any of our settings, and so without PROVIDER_API_KEY."""
    ours = {*Settings.model_fields, *ServiceSettings.model_fields}
    return {name: value for name, value in os.environ.items() if name.lower() not in ours}


def neo4j(folder: Path, port: int, settings: Variables) -> Program:
    arguments = ["gateway", "neo4j", "--data", str(folder / "neo4j"), "--port", str(port)]
    own = {
        name: settings[name]
        for name in ("NEO4J_PASSWORD", *QUICK_START, *KEEP_PLANS)
        if name in settings
    }
    environment = {**neutral_environment(), "NEO4J_PASSWORD": "", **own}
    return Program("neo4j", arguments, environment, folder, (LOOPBACK, port))


def graphiti(folder: Path, address: tuple[str, int], settings: Variables) -> Program:
    """`folder` must hold no `.env`: the service gets its own settings and no others."""
    own = {k: v for k, v in settings.items() if k.lower() in ServiceSettings.model_fields}
    state = {"GRAPHITI_STATE_DIR": str(folder / "graphiti-state")}
    environment = {**neutral_environment(), **state, **own}
    return Program("graphiti", ["gateway", "graphiti"], environment, folder, address)


def gateway(
    folder: Path, address: tuple[str, int], environment: Variables, *options: str
) -> Program:
    return Program("gateway", ["gateway", "serve", *options], environment, folder, address)


def importer(folder: Path, url: str, token: str | None, *arguments: str) -> Program:
    environment = {**neutral_environment(), "GATEWAY_TOKEN": token or NO_TOKEN}
    return Program("importer", ["importer", "--url", url, *arguments], environment, folder)


def health_of(url: str) -> dict[str, Any]:
    try:
        reply = httpx.get(f"{url}/health", timeout=15, trust_env=False)
        return dict(reply.raise_for_status().json())
    except (httpx.HTTPError, ValueError):
        return {"ready": False, "reason": f"Nothing answers at {url}."}


class Stack:
    """The processes `neo4j`, `gateway` and `graphiti`, on `ports`, with logs in `folder/logs`.

    `settings` are environment variables, and name the provider. With `NEO4J_URI` among them, no
    Neo4j is started.
    """

    def __init__(self, folder: Path, ports: Sequence[int], settings: Mapping[str, str]) -> None:
        self.folder = folder = folder.absolute()
        self.processes = ProcessGroup(folder / "logs")
        neo4j_port, gateway_port, graphiti_port = ports
        self.gateway_url = f"http://{LOOPBACK}:{gateway_port}"
        self.graphiti_url = f"http://{LOOPBACK}:{graphiti_port}"
        own_neo4j = f"bolt://{LOOPBACK}:{neo4j_port}"
        self.settings = {
            "GATEWAY_PORT": str(gateway_port),
            "GATEWAY_STATE_DIR": str(folder / "state"),
            "GRAPHITI_PORT": str(graphiti_port),
            "GRAPHITI_STATE_DIR": str(folder / "graphiti-state"),
            "GRAPHITI_URL": self.graphiti_url,
            "NEO4J_URI": own_neo4j,
            "MODEL_NAME": MODEL,
            "EMBED_BASE_URL": f"{self.gateway_url}/v1",
            "EMBED_MODEL": MODEL,
            **QUICK_START,
            **settings,
        }
        self.neo4j_uri = self.settings["NEO4J_URI"]
        everything = {**neutral_environment(), **self.settings}
        chosen = [
            neo4j(folder, neo4j_port, self.settings),
            gateway(folder, (LOOPBACK, gateway_port), everything),
            graphiti(folder, (LOOPBACK, graphiti_port), self.settings),
        ]
        self.programs = {program.name: program for program in chosen}
        if self.neo4j_uri != own_neo4j:
            del self.programs["neo4j"]

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Start everything in `programs`, and wait for it: a whole stack until it is ready."""
        with self.processes:
            for program in self.programs.values():
                self._start(program)
            self.processes.wait_until_listening()
            if {"gateway", "graphiti"} <= self.programs.keys():
                self.wait_until_ready()
            yield self

    def _start(self, program: Program) -> None:
        self.processes.start(program)

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + READY_SECONDS
        while not (health := health_of(self.gateway_url))["ready"]:
            self.processes.require_running(*self.programs)
            if time.monotonic() > deadline:
                raise SetupError(f"The gateway did not become ready: {health['reason']}")
            time.sleep(4 * POLL_SECONDS)

    def importer(self, *arguments: str) -> Program:
        """The importer, pointed at this stack. Put `--vault` or `--config` before the command."""
        queue, token = str(self.folder / "queue.sqlite3"), self.settings.get("GATEWAY_TOKEN")
        program = importer(self.folder, self.gateway_url, token, "--db", queue, *arguments)
        # The user's own configuration is no part of a scratch stack.
        elsewhere = {**program.environment, "XDG_CONFIG_HOME": str(self.folder)}
        return replace(program, environment=elsewhere)

    def run_importer(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self.importer(*arguments).run()
