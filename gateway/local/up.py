"""`graphiti-gateway up`: Neo4j, the bundled service, the gateway and an importer, kept running."""

import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, NoReturn
from urllib.parse import urlsplit

from pydantic import SecretStr

from gateway.common.logs import start_logging
from gateway.graphiti_service.settings import ServiceSettings
from gateway.local import programs
from gateway.local.health import gateway_health
from gateway.local.importing import Importer, Progress, announcement
from gateway.local.neo4j_server import java_command
from gateway.local.password import align_password, make_password
from gateway.local.ports import LOOPBACK, require_free
from gateway.local.processes import ProcessGroup, Program, stop_signals_interrupt
from gateway.local.restarts import Restarter
from gateway.settings import SetupError, http_url, load, reachable
from gateway.settings.stack import StackSettings

WATCH_SECONDS = 0.5
PATIENCE_SECONDS = 10
_WITHOUT_KEY = (
    "No provider key is set, so no note goes to an LLM. Search and the pages work without one.\n"
    "A key adds facts and entities, with the words that say them and the time when they held: "
    "set OPENROUTER_API_KEY and MODEL_NAME in .env (see env.example), and start again."
)


class UpSettings(ServiceSettings, StackSettings):
    needs_key: ClassVar[bool] = False

    @property
    def needs_model(self) -> bool:
        return self.has_key

    @property
    def listening_at(self) -> str:
        return http_url(self.gateway_host, self.gateway_port)

    @property
    def service_state(self) -> Path:
        """Absolute, since the service runs in another folder."""
        if "graphiti_state_dir" in self.model_fields_set:
            return self.graphiti_state_dir.expanduser().absolute()
        return self.gateway_state_dir.absolute() / "graphiti"


def run(vault: Path | None = None, config: Path | None = None) -> int:
    settings = load(UpSettings)
    imports = bool(vault or config)
    # The terminal is then for the import's progress.
    logs = settings.folder / "logs" if imports else None
    with suppress(KeyboardInterrupt), stop_signals_interrupt(), ProcessGroup(logs) as processes:
        _prepare_machine(settings)
        servers, wired = plan(settings), settings.wired()
        start_logging(wired.secrets())
        importer = Importer(_importer(settings, vault, config)) if imports else None
        if importer:
            print(announcement(importer.scan(), *_destinations(settings)), flush=True)
        if not settings.has_key:
            print(_WITHOUT_KEY, flush=True)
        if logs:
            print(f"Starting; the first time can take minutes. Logs: {logs}", flush=True)
        for program in servers:
            processes.start(program)
        processes.wait_until_listening()
        if settings.runs_neo4j:
            align_password(processes, servers[0], wired.neo4j_uri)
        _supervise(processes, settings.listening_at, importer)
    return 0


def plan(settings: UpSettings) -> list[Program]:
    """The servers in the order of their start. Only the gateway is given any key."""
    wired = settings.wired()
    graphiti_url = http_url(settings.graphiti_host, settings.graphiti_port)
    if wired.graphiti_url != graphiti_url:
        raise SetupError(
            f"`up` runs its own Graphiti service at {graphiti_url}, but GRAPHITI_URL names "
            "another. Unset it, or use `graphiti-gateway serve` for a service of your own."
        )
    wiring = {
        "GATEWAY_URL": settings.listening_at,
        "GRAPHITI_URL": graphiti_url,
        "NEO4J_URI": wired.neo4j_uri,
    }
    if wired.neo4j_password and not settings.neo4j_password:
        wiring["NEO4J_PASSWORD"] = wired.neo4j_password.get_secret_value()
    # The gateway reads the user's `.env` itself. The others run where there is none to read.
    folder = settings.folder
    handed_on = {
        "MODEL_NAME": "none",  # without a key, no model is asked
        **_service_variables(settings),
        "GRAPHITI_STATE_DIR": str(settings.service_state),
        **wiring,
    }
    gateway = (reachable(settings.gateway_host), settings.gateway_port)
    graphiti = (reachable(settings.graphiti_host), settings.graphiti_port)
    keys = settings.key_variables - handed_on.keys()
    neo4j = _without(keys, programs.neo4j(folder, settings.neo4j_port, handed_on))
    options = [] if settings.has_key else ["--without-key"]
    return [
        *([neo4j] if settings.runs_neo4j else []),
        programs.gateway(Path.cwd(), gateway, {**os.environ, **wiring}, *options),
        _without(keys, programs.graphiti(folder, graphiti, handed_on)),
    ]


def _importer(settings: UpSettings, vault: Path | None, config: Path | None) -> Program:
    paths = {"--vault": vault, "--config": config}
    options = [f"{option}={path.expanduser().absolute()}" for option, path in paths.items() if path]
    program = programs.importer(settings.folder, settings.listening_at, settings.token, *options)
    return _without(settings.key_variables, program)


def _destinations(settings: UpSettings) -> tuple[str | None, str | None]:
    """The hosts that get the notes: for extraction, and for embedding."""
    hosts = dict.fromkeys(urlsplit(provider.base_url).netloc for provider in settings.providers)
    providers = " or ".join(hosts) if settings.has_key else None
    if settings.embed_base_url == settings.provider_door:
        return providers, providers
    return providers, urlsplit(settings.embed_base_url or "").netloc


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
    require_free(settings.gateway_host, settings.gateway_port, "GATEWAY_PORT")
    require_free(settings.graphiti_host, settings.graphiti_port, "GRAPHITI_PORT")
    if settings.runs_neo4j:
        require_free(LOOPBACK, settings.neo4j_port, "NEO4J_PORT, or set NEO4J_URI to use it")
        java_command()
    folder, file = settings.folder, settings.made_password_file
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if settings.runs_neo4j and not settings.wired().neo4j_password:
            make_password(file)
            print(f"Made a password for Neo4j, and kept it in {file}.", flush=True)
    except OSError as error:
        raise SetupError(f"GATEWAY_DATA_DIR: cannot write to {folder}: {error.strerror}") from None


def _supervise(processes: ProcessGroup, url: str, importer: Importer | None) -> NoReturn:
    restarter = Restarter(processes)
    _wait_until_serving(url, restarter)
    print(f"Ready at {url}\nCtrl-C stops everything; the data stays.", flush=True)
    progress = Progress(importer) if importer else None
    if importer:
        processes.start(importer.repeating())
    else:
        print("Import with `graphiti-import --vault DIR run --wait`.", flush=True)
    while True:
        restarter.look(time.monotonic())
        if progress:
            for line in progress.lines_for(processes.new_lines("importer"), time.monotonic()):
                print(line, flush=True)
        processes.shorten_logs()
        time.sleep(WATCH_SECONDS)


def _wait_until_serving(url: str, restarter: Restarter) -> None:
    """Search needs no provider, so a provider's fault is only named."""
    patient_until, said = time.monotonic() + PATIENCE_SECONDS, None
    while not ((health := gateway_health(url)).get("neo4j") and health["graphiti"]):
        if time.monotonic() > patient_until and health["reason"] != said:
            said = health["reason"]
            print(f"Not ready: {said}", flush=True)
        restarter.look(time.monotonic())
        time.sleep(WATCH_SECONDS)
    if not health["ready"] and health["provider_configured"]:
        print(f"Nothing can be extracted yet: {health['reason']}", flush=True)
