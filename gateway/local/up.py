"""`graphiti-gateway up`: Neo4j, the bundled service and the gateway, kept running together."""

import logging
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NoReturn

from pydantic import AfterValidator, Field, SecretStr

from gateway.common.folders import data_dir
from gateway.common.logs import log, start_logging
from gateway.graphiti_service.settings import ServiceSettings
from gateway.local import programs
from gateway.local.health import gateway_health
from gateway.local.neo4j_server import java_command
from gateway.local.ports import LOOPBACK, require_free
from gateway.local.processes import ProcessGroup, Program, stop_signals_interrupt
from gateway.settings import Port, Settings, SetupError, http_url, load, reachable

WATCH_SECONDS = 0.5
PATIENCE_SECONDS = 10
LONGEST_RESTART_DELAY = 60
STEADY_SECONDS = 300


class UpSettings(ServiceSettings, Settings):
    gateway_data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=data_dir
    )
    neo4j_port: Port = 7687

    @property
    def folder(self) -> Path:
        """One level down, since the data folder itself may be where the user keeps `.env`."""
        return self.gateway_data_dir.absolute() / "up"

    @property
    def service_state(self) -> Path:
        """Absolute, since the service runs in another folder."""
        if "graphiti_state_dir" in self.model_fields_set:
            return self.graphiti_state_dir.expanduser().absolute()
        return self.gateway_state_dir.absolute() / "graphiti"

    @property
    def runs_neo4j(self) -> bool:
        return "neo4j_uri" not in self.model_fields_set


def run() -> int:
    settings = load(UpSettings)
    chosen = plan(settings)
    start_logging(settings.secrets())
    with suppress(KeyboardInterrupt), stop_signals_interrupt(), ProcessGroup() as processes:
        _prepare_machine(settings)
        for program in chosen:
            processes.start(program)
        processes.wait_until_listening()
        _supervise(processes, http_url(settings.gateway_host, settings.gateway_port))
    return 0


def plan(settings: UpSettings) -> list[Program]:
    """The programs in the order of their start. Only the gateway is given any key."""
    gateway_url = http_url(settings.gateway_host, settings.gateway_port)
    graphiti_url = http_url(settings.graphiti_host, settings.graphiti_port)
    if "graphiti_url" in settings.model_fields_set and settings.graphiti_url != graphiti_url:
        raise SetupError(
            f"`up` runs its own Graphiti service at {graphiti_url}, but GRAPHITI_URL names "
            "another. Unset it, or use `graphiti-gateway serve` for a service of your own."
        )
    wiring = {"GATEWAY_URL": gateway_url, "GRAPHITI_URL": graphiti_url}
    if settings.runs_neo4j:
        wiring["NEO4J_URI"] = f"bolt://{LOOPBACK}:{settings.neo4j_port}"
    # The gateway reads the user's `.env` itself. The others run where there is none to read.
    folder = settings.folder
    state = {"GRAPHITI_STATE_DIR": str(settings.service_state)}
    handed_on = {**_service_variables(settings), **state, **wiring}
    gateway = (reachable(settings.gateway_host), settings.gateway_port)
    graphiti = (reachable(settings.graphiti_host), settings.graphiti_port)
    keys = settings.key_variables - handed_on.keys()
    neo4j = _without(keys, programs.neo4j(folder, settings.neo4j_port, handed_on))
    return [
        *([neo4j] if settings.runs_neo4j else []),
        programs.gateway(Path.cwd(), gateway, {**os.environ, **wiring}),
        _without(keys, programs.graphiti(folder, graphiti, handed_on)),
    ]


def _without(variables: frozenset[str], program: Program) -> Program:
    kept = {name: value for name, value in program.environment.items() if name not in variables}
    return replace(program, environment=kept)


def _service_variables(settings: UpSettings) -> dict[str, str]:
    given = settings.model_fields_set & ServiceSettings.model_fields.keys()
    return {
        name.upper(): value.get_secret_value() if isinstance(value, SecretStr) else str(value)
        for name, value in settings
        if name in given and not name.endswith("_file")  # its secret has been read already
    }


def _prepare_machine(settings: UpSettings) -> None:
    folder = settings.folder
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"GATEWAY_DATA_DIR: cannot make {folder}: {error.strerror}") from None
    require_free(settings.gateway_host, settings.gateway_port, "GATEWAY_PORT")
    require_free(settings.graphiti_host, settings.graphiti_port, "GRAPHITI_PORT")
    if settings.runs_neo4j:
        require_free(LOOPBACK, settings.neo4j_port, "NEO4J_PORT, or set NEO4J_URI to use it")
        java_command()


def restart_delay(previous: float, lifetime: float) -> float:
    """A second at first, and longer for a process that keeps dying."""
    return 1 if lifetime > STEADY_SECONDS else min(max(2 * previous, 1), LONGEST_RESTART_DELAY)


def _supervise(processes: ProcessGroup, gateway_url: str) -> NoReturn:
    restarter, announcer = _Restarter(processes), _Announcer(gateway_url, time.monotonic())
    while True:
        restarter.look(time.monotonic())
        announcer.look(time.monotonic())
        time.sleep(WATCH_SECONDS)


class _Restarter:
    """Starts again whatever ends."""

    def __init__(self, processes: ProcessGroup) -> None:
        self._processes = processes
        self._delays: dict[str, float] = {}
        self._restarted_at: dict[str, float] = {}
        self._due_at: dict[str, float] = {}

    def look(self, now: float) -> None:
        for name, code in self._processes.ended().items():
            if name not in self._due_at:
                lifetime = now - self._restarted_at.get(name, now)
                self._delays[name] = delay = restart_delay(self._delays.get(name, 0), lifetime)
                self._due_at[name] = now + delay
                log("process_ended", logging.ERROR, process=name, code=code, restart_in=delay)
            elif now >= self._due_at[name]:
                self._processes.restart(name)
                self._restarted_at[name] = self._due_at.pop(name)


class _Announcer:
    """Says when the stack is first ready, and if that takes long, what it waits for."""

    def __init__(self, gateway_url: str, now: float) -> None:
        self._url = gateway_url
        self._patient_until = now + PATIENCE_SECONDS
        self._reason: str | None = None
        self._done = False

    def look(self, now: float) -> None:
        if self._done:
            return
        health = gateway_health(self._url)
        if health["ready"]:
            self._done = True
            print(f"Ready at {self._url}. Import with `graphiti-import --vault DIR run --wait`.")
            print("Ctrl-C stops everything; the data stays.", flush=True)
        elif now > self._patient_until and health["reason"] != self._reason:
            self._reason = health["reason"]
            print(f"Not ready: {self._reason}", flush=True)
