"""The real stack in a scratch folder, on free ports, in front of the simulated provider."""

import json
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx

from gateway.local import programs
from gateway.local.health import gateway_health
from gateway.local.neo4j_server import QUICK_START
from gateway.local.ports import LOOPBACK, free_ports
from gateway.local.processes import POLL_SECONDS, ProcessGroup, Program
from gateway.local.simulator import record
from gateway.local.simulator.app import MODEL
from gateway.local.simulator.behaviour import Behaviour
from gateway.settings import SetupError

READY_SECONDS = 180
FIRST = "provider"


class SimulatedStack:
    """The processes `provider`, `neo4j`, `gateway` and `graphiti`, with logs in `folder/logs`.

        with SimulatedStack(folder, Behaviour(window_seconds=1), {"PACK_SIZE": "6"}).running() as s:
            s.processes.restart("gateway")  # kill -9, then start
            s.wait_until_ready()

    `settings` are environment variables. The gateway's window is the provider's unless they say
    otherwise, and with `NEO4J_URI` among them no Neo4j is started.

    `others` makes it a pool: more simulated providers by name, after the one named `provider`.
    `entries` holds further keys of the providers file, such as `tokens_per_minute`, by name.
    """

    def __init__(
        self,
        folder: Path,
        behaviour: Behaviour,
        settings: Mapping[str, str] | None = None,
        *,
        others: Mapping[str, Behaviour] | None = None,
        entries: Mapping[str, Mapping[str, str | float]] | None = None,
    ) -> None:
        self.folder = folder = folder.absolute()
        folder.mkdir(parents=True, exist_ok=True)
        self.processes = ProcessGroup(folder / "logs")
        pool = {FIRST: behaviour, **(others or {})}
        neo4j_port, gateway_port, graphiti_port, *provider_ports = free_ports(3 + len(pool))
        ports = dict(zip(pool, provider_ports, strict=True))
        self.provider_urls = {name: f"http://{LOOPBACK}:{port}/v1" for name, port in ports.items()}
        self.provider_url, self.provider_log = self.provider_urls[FIRST], self._log(FIRST)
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
            "PROVIDER_BASE_URL": self.provider_url,
            "PROVIDER_API_KEY": behaviour.key,
            "LIMIT_WINDOW_SECONDS": str(behaviour.window_seconds),
            "MODEL_NAME": MODEL,
            "EMBED_BASE_URL": f"{self.gateway_url}/v1",
            "EMBED_MODEL": MODEL,
            **QUICK_START,
            **(settings or {}),
        }
        if others or entries:
            self.settings["PROVIDERS_FILE"] = str(self._write_providers_file(pool, entries or {}))
        self.neo4j_uri = self.settings["NEO4J_URI"]
        everything = {**programs.neutral_environment(), **self.settings}
        chosen = [
            *(
                replace(programs.provider(folder, port, pool[name], self._log(name)), name=name)
                for name, port in ports.items()
            ),
            programs.neo4j(folder, neo4j_port, self.settings),
            programs.gateway(folder, (LOOPBACK, gateway_port), everything),
            programs.graphiti(folder, (LOOPBACK, graphiti_port), self.settings),
        ]
        self.programs = {program.name: program for program in chosen}
        if self.neo4j_uri != own_neo4j:
            del self.programs["neo4j"]

    def _log(self, provider: str) -> Path:
        return self.folder / f"{provider}.jsonl"

    def _write_providers_file(
        self, pool: Mapping[str, Behaviour], entries: Mapping[str, Mapping[str, str | float]]
    ) -> Path:
        lines = []
        for number, (name, behaviour) in enumerate(pool.items()):
            variable = f"PROVIDER_API_KEY_{number}" if number else "PROVIDER_API_KEY"
            self.settings.setdefault(variable, behaviour.key)
            entry = {
                "name": name,
                "base_url": self.provider_urls[name],
                "api_key_env": variable,
                "window_seconds": behaviour.window_seconds,
                **entries.get(name, {}),
            }
            lines += ["[[provider]]", *(f"{k} = {json.dumps(v)}" for k, v in entry.items())]
        (file := self.folder / "providers.toml").write_text("\n".join(lines), encoding="utf-8")
        return file

    @contextmanager
    def running(self) -> Iterator["SimulatedStack"]:
        """Start everything in `programs`, and wait for it: a whole stack until it is ready."""
        with self.processes:
            for program in self.programs.values():
                self.processes.start(program)
                if program.name in self.provider_urls:  # or the gateway's first probe would fail
                    self.processes.wait_until_listening(program.name)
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

    def change_provider(self, name: str = FIRST, /, **behaviour: Any) -> None:
        """Set fields of `Behaviour`, for example `outage="no_credit"`."""
        control = httpx.URL(self.provider_urls[name]).join("/control")
        httpx.post(control, json=behaviour, trust_env=False).raise_for_status()

    def provider_calls(self, name: str = FIRST) -> list[record.Entry]:
        return record.chat_calls(self._log(name))

    def importer(self, *arguments: str) -> Program:
        """The importer, pointed at this stack. Put `--vault` or `--config` before the command."""
        queue, token = str(self.folder / "queue.sqlite3"), self.settings.get("GATEWAY_TOKEN")
        return programs.importer(self.folder, self.gateway_url, token, "--db", queue, *arguments)

    def run_importer(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self.importer(*arguments).run()
