"""The service as its own process."""

import httpx
import pytest

from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack
from tests.support.episodes import DANUBE, RHINE, episode
from tests.support.processes import wait_for

PROVIDER = Behaviour(window_calls=10_000)
WORDS_OF_THE_NOTE = "Rhine and Danube are joined near Regensburg. Basel and Vienna have Ports."


@pytest.fixture
def stack(tmp_path, neo4j_uri):
    """With the simulated provider in the gateway's place."""
    stack = SimulatedStack(tmp_path, PROVIDER, {"NEO4J_URI": neo4j_uri, "EXTRACTION": "graphiti"})
    del stack.programs["gateway"]
    wiring = {
        "GATEWAY_URL": stack.provider_url.removesuffix("/v1"),
        "GATEWAY_TOKEN": PROVIDER.key,
        "EMBED_BASE_URL": stack.provider_url,
        "PYTHONHASHSEED": "1",
    }
    stack.programs["graphiti"].environment.update(wiring)
    with stack.running():
        yield stack


def post(stack, path, body):
    url, headers = stack.graphiti_url, {"authorization": f"Bearer {PROVIDER.key}"}
    stack.processes.wait_until_listening()
    wait_for(lambda: httpx.get(f"{url}/health", timeout=60, trust_env=False).json()["ready"])
    return httpx.post(url + path, json=body, headers=headers, timeout=120, trust_env=False)


def test_a_retry_sends_the_same_bytes_after_a_restart_and_a_search(stack):
    post(stack, "/episodes", episode(RHINE, description="import_key=a part=1/2"))
    post(stack, "/episodes", episode(DANUBE, "Danube"))
    second_part = episode(WORDS_OF_THE_NOTE * 3, description="import_key=a part=2/2")
    stack.change_provider(poison={"<MESSAGES>": "off_schema"})  # the last call: the summaries

    def attempt():
        before = len(stack.provider_calls())
        status = post(stack, "/episodes", second_part).status_code
        return status, sorted(call.request_hash for call in stack.provider_calls()[before:])

    failed, first_requests = attempt()
    stack.change_provider(poison={})
    stack.processes.restart("graphiti", {"PYTHONHASHSEED": "2"})
    post(stack, "/search", {"query": "Rhine", "limit": 1})
    landed, second_requests = attempt()

    assert (failed, landed) == (502, 201)
    assert first_requests == second_requests
    assert len(first_requests) > 5
    assert "Regensburg" not in stack.processes.output("graphiti")
