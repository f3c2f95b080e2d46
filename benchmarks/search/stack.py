"""The real stack with a real embedder. Only the LLM, which search never calls, is simulated."""

import os
import time
from pathlib import Path

import httpx
from neo4j import GraphDatabase

from gateway.graphiti_service.settings import ServiceSettings
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack

GROUP = "notes"
_PATIENCE_SECONDS = 300
_WITHOUT_A_VECTOR = "MATCH (c:GatewayChunk) WHERE c.embedder = '' RETURN 1 LIMIT 1"


def stack_in(folder: Path, **settings: str) -> SimulatedStack:
    """It embeds with the default model, or as `EMBED_MODEL` and `EMBED_BASE_URL` say."""
    default = {
        "EMBED_MODEL": ServiceSettings.model_fields["embed_model"].default,
        "EMBED_BASE_URL": "",
        "JDK_JAVA_OPTIONS": "",  # Neo4j as `up` runs it
    }
    chosen = {name: value for name, value in os.environ.items() if name.startswith("EMBED_")}
    return SimulatedStack(folder, Behaviour(), default | chosen | settings)


def client_of(stack: SimulatedStack) -> httpx.Client:
    return httpx.Client(base_url=stack.gateway_url, timeout=120, trust_env=False)


def wait_for_vectors(stack: SimulatedStack, gateway: httpx.Client) -> str:
    """Returns the embedder's name."""
    last_fine = time.monotonic()
    with GraphDatabase.driver(stack.neo4j_uri, notifications_min_severity="OFF") as neo4j:
        while neo4j.execute_query(_WITHOUT_A_VECTOR).records:
            if not (problem := gateway.get("/health").json()["vectors"]["problem"]):
                last_fine = time.monotonic()
            elif time.monotonic() - last_fine > _PATIENCE_SECONDS:
                raise AssertionError(problem)
            time.sleep(1)
    return str(gateway.get("/health").json()["vectors"]["embedder"])
