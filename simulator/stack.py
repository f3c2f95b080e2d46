"""The real stack in a scratch folder, in front of one simulated provider or several."""

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import httpx

from gateway.local.processes import LOOPBACK, Program, free_ports, stop_signals_interrupt
from gateway.local.programs import Stack, neutral_environment
from gateway.settings import SetupError
from simulator import record
from simulator.behaviour import Behaviour

FIRST = "provider"


def provider_program(folder: Path, port: int, behaviour: Behaviour, log: Path) -> Program:
    options = ["--port", str(port), "--log", str(log), "--behaviour", behaviour.model_dump_json()]
    arguments = ["simulator", *options]
    return Program("provider", arguments, neutral_environment(), folder, (LOOPBACK, port))


class SimulatedStack(Stack):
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
        pool = {FIRST: behaviour, **(others or {})}
        neo4j_port, gateway_port, graphiti_port, *provider_ports = free_ports(3 + len(pool))
        ports = dict(zip(pool, provider_ports, strict=True))
        self.provider_urls = {name: f"http://{LOOPBACK}:{port}/v1" for name, port in ports.items()}
        self.provider_url, self.provider_log = self.provider_urls[FIRST], self._log(FIRST)
        self.settings = {
            "GATEWAY_TOKEN": "none",
            "PROVIDER_BASE_URL": self.provider_url,
            "PROVIDER_API_KEY": behaviour.key,
            "LIMIT_WINDOW_SECONDS": str(behaviour.window_seconds),
            **(settings or {}),
        }
        if others or entries:
            self.settings["PROVIDERS_FILE"] = str(self._write_providers_file(pool, entries or {}))
        super().__init__(folder, [neo4j_port, gateway_port, graphiti_port], self.settings)
        providers = {
            name: replace(provider_program(folder, port, pool[name], self._log(name)), name=name)
            for name, port in ports.items()
        }
        self.programs = providers | self.programs

    def _start(self, program: Program) -> None:
        self.processes.start(program)
        if program.name in self.provider_urls:  # or the gateway's first probe would fail
            self.processes.wait_until_listening(program.name)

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

    def change_provider(self, name: str = FIRST, /, **behaviour: Any) -> None:
        """Set fields of `Behaviour`, for example `outage="no_credit"`."""
        control = httpx.URL(self.provider_urls[name]).join("/control")
        httpx.post(control, json=behaviour, trust_env=False).raise_for_status()

    def provider_calls(self, name: str = FIRST) -> list[record.Entry]:
        return record.chat_calls(self._log(name))


def run_as_script(main: Callable[[], int]) -> NoReturn:
    """For a script that starts processes: a stop signal or a `SetupError` ends it cleanly."""
    try:
        with stop_signals_interrupt():
            sys.exit(main())
    except SetupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
