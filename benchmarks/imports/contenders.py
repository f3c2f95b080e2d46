"""The ways to import. Each gets a simulated provider and a Neo4j of its own."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchmarks import litellm_proxy
from benchmarks.imports.documents import LONGEST, ROOT
from benchmarks.imports.scenarios import OUR_CALLS, Scenario
from gateway.local.processes import Program
from gateway.local.programs import neutral_environment
from simulator.stack import SimulatedStack

FEEDER = "feeder"
PACK_SIZE = 6


@dataclass(frozen=True)
class Setting:
    """Where and under which conditions one contender runs."""

    folder: Path
    vault: Path
    neo4j_uri: str
    scenario: Scenario
    window: int


@dataclass(frozen=True)
class Lane:
    stack: SimulatedStack
    feeder: Program
    """Imports the vault, and ends."""


@dataclass(frozen=True)
class Contender:
    name: str
    build: Callable[[Setting], Lane]


def _stock(setting: Setting, *, retry: bool = False, litellm: bool = False) -> Lane:
    provider = setting.scenario.provider(setting.window, log_prompts=False)
    stack = SimulatedStack(setting.folder, provider, {"NEO4J_URI": setting.neo4j_uri})
    del stack.programs["gateway"], stack.programs["graphiti"]
    chat_url = stack.provider_url
    if litellm:
        # Its cache saves answers across a night, but would replay bad ones: on only where it helps.
        cache = setting.scenario.day_calls is not None
        chat_url = litellm_proxy.add_to(
            stack, calls=OUR_CALLS, window_seconds=setting.window, cache=cache
        )
    environment = {
        **neutral_environment(),
        "PYTHONPATH": str(ROOT),
        "OPENAI_API_KEY": provider.key,
        "GRAPHITI_TELEMETRY_ENABLED": "false",
        "PYTHON_DOTENV_DISABLED": "true",
        "NO_PROXY": "*",
    }
    arguments = [setting.vault, setting.neo4j_uri, chat_url, stack.provider_url, setting.window]
    if retry:
        arguments.append("--retry")
        environment["SEMAPHORE_LIMIT"] = "1"  # lowering it is Graphiti's own advice against 429s
    command = ["benchmarks.imports.stock_feeder", *map(str, arguments)]
    return Lane(stack, Program(FEEDER, command, environment, stack.folder))


def _gateway(setting: Setting, *, extraction: str, pack_size: int = 1) -> Lane:
    settings = {
        "NEO4J_URI": setting.neo4j_uri,
        "LIMIT_CALLS": str(OUR_CALLS),
        "MAX_HOLD_SECONDS": str(setting.scenario.hold_minutes * setting.window),
        "SETTLE_SECONDS": str(2 * setting.window),
        "EXTRACTION": extraction,
        "PACK_SIZE": str(pack_size),
    }
    provider = setting.scenario.provider(setting.window, log_prompts=True)
    stack = SimulatedStack(setting.folder, provider, settings)
    # One episode for each document, as the others make it.
    config = {"vault": str(setting.vault), "allow_roots": ["*"], "episode_chars": 2 * LONGEST}
    (config_file := stack.folder / "importer.json").write_text(json.dumps(config))
    importer = stack.importer("--config", str(config_file), "run", "--wait")
    feeder = replace(
        importer,
        name=FEEDER,
        arguments=[
            "benchmarks.imports.scaled_importer",
            str(setting.window),
            *importer.arguments[1:],
        ],
        environment={**importer.environment, "PYTHONPATH": str(ROOT)},
    )
    return Lane(stack, feeder)


STOCK = Contender("stock Graphiti", _stock)
RETRY = Contender("stock + outer retry", partial(_stock, retry=True))
LITELLM = Contender("LiteLLM + outer retry", partial(_stock, retry=True, litellm=True))
GRAPHITI = Contender("gateway, graphiti", partial(_gateway, extraction="graphiti"))
PACKING = Contender(
    "gateway, graphiti, packing", partial(_gateway, extraction="graphiti", pack_size=PACK_SIZE)
)
LEAN = Contender("gateway, lean", partial(_gateway, extraction="lean"))
CONTENDERS = {
    "stock": STOCK,
    "retry": RETRY,
    "litellm": LITELLM,
    "gateway": GRAPHITI,
    "packing": PACKING,
    "lean": LEAN,
}
