"""Imports the corpus through one pipeline, asks the questions, and marks the graph."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import httpx
from dotenv import dotenv_values
from neo4j import Driver

from benchmarks.imports.tally import connect
from benchmarks.quality import graphiti_answers, labels, lean_answers
from benchmarks.quality.labels import Entity, Fact, Question
from benchmarks.quality.recording import Recording
from benchmarks.quality.tap import Exchange, Tap
from gateway.graphiti_service.settings import ServiceSettings
from gateway.local.neo4j_server import KEEP_PLANS
from gateway.settings import Settings, SetupError, load
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack

PIPELINES = {"lean": lean_answers.CODECS, "graphiti": graphiti_answers.CODECS}
RECORDINGS = Path(__file__).with_name("recordings")
FIRST_FACTS = 10
SEARCH_TRIES = 5  # on a busy machine, Neo4j may take too long to plan its first ones
_OF_THE_MODEL = (
    *("PROVIDER", "OPENROUTER_", "LIMIT_", "CALL_TIMEOUT_SECONDS", "MODEL_NAME"),
    *("STRUCTURED_OUTPUT", "MAX_OUTPUT_TOKENS", "EXTRACT_CHARS"),
)
_ENTITIES = """
MATCH (episode:Episodic)-[:MENTIONS]->(entity:Entity {group_id: $group})
WITH entity, collect(toString(date(episode.valid_at))) AS notes
RETURN entity.name, notes ORDER BY entity.name
"""


@dataclass(frozen=True)
class Trial:
    answers: list[tuple[Question, list[Fact]]]
    wrong_merges: list[str]
    duplicates: list[str]
    facts: int
    exchanges: list[Exchange]
    not_recorded: list[str]

    @property
    def missed(self) -> list[Question]:
        return [question for question, facts in self.answers if not question.is_answered_by(facts)]

    @property
    def stale(self) -> list[tuple[Question, Fact]]:
        """One for each question that is answered with a value that does not hold."""
        return [(q, fact) for q, facts in self.answers for fact in q.stale_among(facts)[:1]]


def users_settings(*, with_model: bool) -> dict[str, str]:
    """From the environment and `.env`. Nothing that could lead to the user's own graph or state."""
    chosen: tuple[str, ...] = ("EMBED_",)
    settings = {"EMBED_MODEL": ServiceSettings.model_fields["embed_model"].default}
    unset = ["EMBED_BASE_URL"]
    if with_model:
        load(ServiceSettings)
        chosen += (*_OF_THE_MODEL, *load(Settings).key_variables)
        unset += ["PROVIDER_BASE_URL", "PROVIDER_API_KEY", "LIMIT_WINDOW_SECONDS"]
    for variables in (dotenv_values(".env", encoding="utf-8-sig"), os.environ):
        for name, value in variables.items():
            if value and name.startswith(chosen):  # the stack runs in another folder
                is_path = name.endswith("_FILE")
                settings[name] = str(Path(value).expanduser().absolute()) if is_path else value
    return dict.fromkeys(unset, "") | settings


def run_trial(
    folder: Path,
    pipeline: str,
    recordings: Path,
    settings: Mapping[str, str],
    *,
    live: bool,
    **importer: int,
) -> Trial:
    """`importer` holds further keys of its configuration."""
    stack = SimulatedStack(folder, Behaviour(), {**KEEP_PLANS, **settings, "EXTRACTION": pipeline})
    recording = Recording(recordings / f"{pipeline}.json", PIPELINES[pipeline])
    tap = Tap(recording, stack.gateway_url if live else None)
    with tap.serving() as tap_url:
        service = stack.programs["graphiti"]
        environment = {**service.environment, "GATEWAY_URL": tap_url}
        stack.programs["graphiti"] = replace(service, environment=environment)
        with stack.running(), connect(stack.neo4j_uri) as graph:
            for group, vault in labels.VAULTS.items():
                import_vault(stack, group, vault, **importer)
            return _marked(stack, graph, tap)


def import_vault(stack: SimulatedStack, group: str, vault: Path, **options: int) -> None:
    config = stack.folder / f"{group}.json"
    scope = {"vault": str(vault), "allow_roots": ["*"], "group_id": group}
    config.write_text(json.dumps({**scope, **options}))
    queue = config.with_suffix(".sqlite3")
    run = stack.run_importer("--config", str(config), "--db", str(queue), "run", "--wait")
    if run.returncode:
        raise SetupError(f"The import of {group} failed:\n{run.stdout}{run.stderr}")


def _marked(stack: SimulatedStack, graph: Driver, tap: Tap) -> Trial:
    answers, wrong_merges, duplicates = [], [], []
    with httpx.Client(base_url=stack.gateway_url, timeout=120, trust_env=False) as gateway:
        for group in labels.VAULTS:
            answers += [(q, _first_facts(gateway, q)) for q in labels.questions_about(group)]
            rows = graph.execute_query(_ENTITIES, group=group).records
            entities = [Entity(name, frozenset(notes)) for name, notes in rows]
            wrong_merges += labels.wrong_merges(entities, labels.things_in(group))
            duplicates += labels.duplicates(entities, labels.things_in(group))
    [(facts,)] = graph.execute_query("MATCH ()-[f:RELATES_TO]->() RETURN count(f)").records
    return Trial(answers, wrong_merges, duplicates, facts, tap.exchanges, tap.missing)


def _first_facts(gateway: httpx.Client, question: Question) -> list[Fact]:
    asked = {"q": question.ask, "group_id": question.group, "limit": str(FIRST_FACTS)}
    if question.as_of:
        asked["as_of"] = question.as_of
    for _ in range(SEARCH_TRIES):
        found = gateway.get("/search", params=asked).json()
        if not (problem := found.get("error") or found["errors"]):
            break
    else:
        raise SetupError(f"A search failed: {problem}")
    return [
        Fact(
            fact["fact"],
            fact["status"] == "current",
            frozenset(note["path"][:10] for note in fact["notes"]),
        )
        for fact in found["facts"]
    ]
