"""`graphiti-gateway up`: Neo4j, the bundled service, the gateway and an importer, kept running."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlsplit

from filelock import FileLock, Timeout
from pydantic import SecretStr
from typer import echo

from gateway.common.logs import start_logging
from gateway.graphiti_service.settings import STARTING, ServiceSettings
from gateway.local import neo4j_server, programs
from gateway.local.importing import Importer, Progress, announcement, first_configuration
from gateway.local.processes import (
    LOOPBACK,
    ProcessGroup,
    Program,
    Restarter,
    require_free,
    stop_signals_interrupt,
)
from gateway.local.programs import health_of
from gateway.pages.access import sign_in_link
from gateway.settings import SetupError, StackSettings, http_url, load, reachable
from shared.folders import create_private, default_config, kept_secret

WATCH_SECONDS = 0.5
PATIENCE_SECONDS = 10
HEALTH_EVERY_SECONDS = 5
_BACKUP_LOCK, _STORES_LOCK = "backup.lock", "stores.lock"
_WITHOUT_KEY = (
    "No provider key is set, so no note goes to an LLM. Search and the pages work without one.\n"
    "A key adds facts and entities, with the words that say them and the time when they held: "
    "set OPENROUTER_API_KEY in .env, and start again. That key goes to OpenRouter alone, so any "
    "other PROVIDER_BASE_URL needs PROVIDER_API_KEY."
)


class UpSettings(ServiceSettings, StackSettings):
    needs_key: ClassVar[bool] = False

    @property
    def service_state(self) -> Path:
        """Absolute, since the service runs in another folder."""
        if "graphiti_state_dir" in self.model_fields_set:
            return self.graphiti_state_dir.expanduser().absolute()
        return self.gateway_state_dir.absolute() / "graphiti"


def run(vault: Path | None = None, config: Path | None = None) -> None:
    settings = load(UpSettings)
    settings = settings.with_token(settings.listening_at)
    importer = importer_for(settings, vault, config)
    logs = settings.folder / "logs" if importer else None  # the terminal is for the progress
    with suppress(KeyboardInterrupt), stop_signals_interrupt():
        _prepare_machine(settings)
        servers, wired = plan(settings), settings.wired()
        start_logging(wired.secrets())
        if importer:
            echo(announcement(importer.scan(), *_destinations(settings)))
        if vault and not config:
            _remember(vault)
        if not settings.has_key:
            echo(_WITHOUT_KEY)
        if logs:
            echo(f"Starting; the first time can take minutes. Logs: {logs}")
        while True:
            with _stores_for_up(settings), ProcessGroup(logs) as processes:
                for program in servers:
                    processes.start(program)
                    if program.name == "neo4j":  # or the others would first report it missing
                        processes.wait_until_listening()
                        align_password(processes, program, wired.neo4j_uri)
                processes.wait_until_listening()
                _supervise(processes, settings, importer)
                echo("Stopping for a backup, and starting again after it.")


def plan(settings: UpSettings) -> list[Program]:
    """The servers in the order of their start. Only the gateway is given any key."""
    wired = settings.wired()
    graphiti_url = http_url(settings.graphiti_host, settings.graphiti_port)
    if wired.graphiti_url != graphiti_url:
        raise SetupError(
            f"`up` runs its own Graphiti service at {graphiti_url}, but GRAPHITI_URL names "
            "another. Unset it, or use `graphiti-gateway serve` in front of that service."
        )
    wiring = {
        "GATEWAY_URL": settings.listening_at,
        "GRAPHITI_URL": graphiti_url,
        "NEO4J_URI": wired.neo4j_uri,
        "MODEL_NAME": settings.model,
    }
    if wired.neo4j_password and not settings.neo4j_password:
        wiring["NEO4J_PASSWORD"] = wired.neo4j_password.get_secret_value()
    # The gateway reads the user's `.env` itself. The others run where there is none to read.
    folder = settings.folder
    handed_on = {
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


def importer_for(settings: UpSettings, vault: Path | None, config: Path | None) -> Importer | None:
    if not (vault or config or default_config().exists()):
        return None
    paths = {"--vault": vault, "--config": config}
    options = [f"{option}={path.expanduser().absolute()}" for option, path in paths.items() if path]
    program = programs.importer(settings.folder, settings.listening_at, settings.token, *options)
    return Importer(_without(settings.key_variables, program))


def _remember(vault: Path) -> None:
    if not (file := default_config()).exists():
        try:
            create_private(file, first_configuration(vault))
            echo(f"Wrote {file}. Commands now need no --vault; keep notes local there.")
        except OSError as error:
            echo(f"Cannot write {file} ({error.strerror}), so every command needs --vault.")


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
        neo4j_server.java_command()  # a download shows its progress here, not in a log
    folder = settings.folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        if settings.runs_neo4j and not settings.neo4j_password:
            kept_secret(settings.made_password_file)
    except OSError as error:
        raise SetupError(f"GATEWAY_DATA_DIR: cannot write to {folder}: {error.strerror}") from None


@contextmanager
def stores_for_a_backup(settings: UpSettings) -> Iterator[None]:
    """Neo4j Community cannot be copied while it runs, so an `up` that sees this lock stops."""
    with FileLock(settings.folder / _BACKUP_LOCK), FileLock(settings.folder / _STORES_LOCK):
        yield


def _stores_for_up(settings: UpSettings) -> AbstractContextManager[object]:
    with FileLock(settings.folder / _BACKUP_LOCK):  # waits for a backup to end
        try:
            return FileLock(settings.folder / _STORES_LOCK).acquire(blocking=False)
        except Timeout:
            raise SetupError(f"Another `up` is using {settings.folder}.") from None


def _is_backup_waiting(settings: UpSettings) -> bool:
    with suppress(Timeout), FileLock(settings.folder / _BACKUP_LOCK, blocking=False):
        return False
    return True


def _supervise(processes: ProcessGroup, settings: UpSettings, importer: Importer | None) -> None:
    """Until a backup wants the stores."""
    restarter, url = Restarter(processes), settings.listening_at
    _wait_until_serving(settings, restarter)
    link = sign_in_link(settings.token, time.time()) if settings.token else ""
    echo(f"Ready at {url}{link}\nCtrl-C stops everything; the data stays.")
    progress = Progress(importer) if importer else None
    if importer:
        processes.start(importer.repeating())
    else:
        echo("Nothing is imported, since neither --vault nor --config is given.")
    news, ask_at = list[str](), 0.0
    while not _is_backup_waiting(settings):
        restarter.look(time.monotonic())
        if time.monotonic() >= ask_at:
            ask_at, said = time.monotonic() + HEALTH_EVERY_SECONDS, news
            for line in (news := _about_providers(health_of(url))):
                if line not in said:
                    echo(line)
        if progress:
            for line in progress.lines_for(processes.new_lines("importer"), time.monotonic()):
                echo(line)
        processes.shorten_logs()
        time.sleep(WATCH_SECONDS)


def _wait_until_serving(settings: UpSettings, restarter: Restarter) -> None:
    """Search needs no provider, so none is waited for."""
    service, said = settings.wired().graphiti_url, None
    patient_until = time.monotonic() + PATIENCE_SECONDS
    while not ((health := health_of(settings.listening_at)).get("neo4j") and health["graphiti"]):
        # The service says whether it has met a fault, or is only slow to start.
        reason = health_of(service)["reason"]
        if reason not in (None, STARTING, said) and time.monotonic() > patient_until:
            echo(f"Not ready: {(said := reason)}")
        restarter.look(time.monotonic())
        time.sleep(WATCH_SECONDS)


def _about_providers(health: dict[str, Any]) -> list[str]:
    providers = health.get("providers", [])
    if health.get("provider_configured") and not any(one["usable"] for one in providers):
        return [f"Nothing can be extracted: {health['reason']}"]
    chosen = filter(None, (one["chosen_model"] for one in providers))
    return [
        *(f"The gateway has chosen the free model {m}." for m in chosen),
        *health.get("warnings", []),
    ]


def align_password(processes: ProcessGroup, neo4j: Program, uri: str) -> None:
    """Neo4j takes a password only at its first start, so for another it has to forget the old."""
    if neo4j_server.refuses(uri, neo4j.environment["NEO4J_PASSWORD"]):
        echo("Neo4j has another password. Setting the present one takes a restart.")
        processes.stop(neo4j.name)
        neo4j_server.forget_logins(neo4j.folder / "neo4j")
        processes.start(neo4j)
        processes.wait_until_listening(neo4j.name)
