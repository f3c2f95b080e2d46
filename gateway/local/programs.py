"""How each of the stack's programs is started."""

import os
from collections.abc import Mapping
from pathlib import Path

from gateway.graphiti_service.settings import ServiceSettings
from gateway.local.neo4j_server import KEEP_PLANS, QUICK_START
from gateway.local.ports import LOOPBACK
from gateway.local.processes import Program
from gateway.local.simulator.behaviour import Behaviour
from gateway.settings import Settings

Variables = Mapping[str, str]


def neutral_environment() -> dict[str, str]:
    """Our environment without any of our settings, and so without PROVIDER_API_KEY."""
    ours = {*Settings.model_fields, *ServiceSettings.model_fields}
    return {name: value for name, value in os.environ.items() if name.lower() not in ours}


def provider(folder: Path, port: int, behaviour: Behaviour, log: Path) -> Program:
    options = ["--port", str(port), "--log", str(log), "--behaviour", behaviour.model_dump_json()]
    arguments = ["gateway.local.simulator", *options]
    return Program("provider", arguments, neutral_environment(), folder, (LOOPBACK, port))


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
    environment = {**neutral_environment(), "GATEWAY_TOKEN": token or ""}
    return Program("importer", ["importer", "--url", url, *arguments], environment, folder)
