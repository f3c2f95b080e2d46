"""The real service on real Neo4j. The simulated provider stands where the gateway would."""

import asyncio
import time
from contextlib import AsyncExitStack
from functools import partial

import httpx
import pytest

from gateway.graphiti_service.app import create_app
from gateway.graphiti_service.service import Service
from gateway.graphiti_service.settings import ServiceSettings
from simulator import record
from simulator.app import Simulator
from simulator.behaviour import Behaviour
from tests.support.in_process import serving
from tests.support.scripted_door import Door


class Provider:
    def __init__(self, log):
        self.app = Simulator(Behaviour(window_calls=10_000, log_prompts=True), log)
        self.key = self.app.limits.behaviour.key
        self.url = ""
        self._log = log

    def change(self, **behaviour):
        self.app.limits.change(behaviour)

    def arrivals(self):
        """How many chat calls have come in, finished or not."""
        return self.app.limits.calls_today(time.time())

    def take_calls(self):
        """The chat calls that have finished since the last look."""
        calls = record.chat_calls(self._log)
        self._log.unlink(missing_ok=True)
        return calls


class Client(httpx.AsyncClient):
    def __init__(self, url, headers, drain):
        super().__init__(base_url=url, headers=headers, timeout=120, trust_env=False)
        self.drain = drain

    async def wait_until_ready(self):
        async with asyncio.timeout(120):
            while not (await self.get("/health")).json()["ready"]:
                await asyncio.sleep(0.02)


@pytest.fixture
async def provider(tmp_path):
    provider = Provider(tmp_path / "provider.jsonl")
    async with serving(provider.app) as provider.url:
        yield provider


@pytest.fixture
async def start_service(provider, neo4j_uri):
    """Starts a service with the given settings, and returns a client for it."""

    async def start(*, wait=True, clock=time.time, **changes):
        defaults = {
            "neo4j_uri": neo4j_uri,
            "gateway_url": provider.url,
            "gateway_token": provider.key,
            "model_name": "simulated",
            "embed_model": "simulated",
            "embed_base_url": f"{provider.url}/v1",
        }
        settings = ServiceSettings(_env_file=None, **{**defaults, **changes})
        service = await asyncio.to_thread(Service, settings, clock)
        url = await cleanup.enter_async_context(serving(create_app(service, settings.token)))
        headers = {"authorization": f"Bearer {settings.token}"}
        client = await cleanup.enter_async_context(Client(url, headers, service.stop))
        if wait:
            await client.wait_until_ready()
        return client

    async with AsyncExitStack() as cleanup:
        yield start


@pytest.fixture
async def service(start_service):
    return await start_service()


@pytest.fixture
async def stock_service(start_service):
    return await start_service(extraction="graphiti")


@pytest.fixture(params=["lean", "graphiti"])
async def either_service(start_service, request):
    return await start_service(extraction=request.param)


@pytest.fixture
async def door():
    door = Door()
    async with serving(door.app) as door.url:
        yield door


@pytest.fixture
def start_lean(start_service, door):
    """Starts a service whose calls go to the scripted door."""
    return partial(start_service, gateway_url=door.url, embed_base_url=f"{door.url}/v1")


@pytest.fixture
async def lean(start_lean):
    return await start_lean()
