"""The real gateway on real Neo4j, between a scripted provider and a scripted foreign service."""

import asyncio
import threading
import time

import httpx

from gateway.app import Gateway, create_app
from gateway.settings import Settings
from tests.support.foreign_service import ForeignService
from tests.support.scripted_provider import KEY, ScriptedProvider
from tests.support.threads import Served, stop


class MovableClock:
    """The real time, plus whatever a test has skipped."""

    def __init__(self):
        self._skipped = 0

    def __call__(self):
        return time.time() + self._skipped

    def advance(self, seconds):
        self._skipped += seconds


class Rig:
    def __init__(self, state_dir, neo4j_uri, cypher):
        self.cypher = cypher
        self.clock = MovableClock()
        self.provider = ScriptedProvider()
        self.service = ForeignService(cypher)
        self.provider_server = Served(self.provider.app)
        self.service_server = Served(self.service.app)
        # No holding and no settling unless a test asks for them, so that no test waits.
        self.settings = {
            "gateway_state_dir": state_dir,
            "gateway_token": "none",
            "neo4j_uri": neo4j_uri,
            "graphiti_url": self.service_server.url,
            "provider_base_url": f"{self.provider_server.url}/v1",
            "provider_api_key": KEY,
            "limit_calls": 10_000,
            "max_hold_seconds": 0,
            "settle_seconds": 0,
        }
        self._start(port=0)

    def _start(self, port):
        settings = Settings(
            _env_file=None, **self.settings, **({"gateway_port": port} if port else {})
        )

        def app():
            self._parts = Gateway(settings, self.clock), asyncio.get_running_loop()
            return create_app(self._parts[0])

        self._gateway = Served(app, port)
        self.url = self._gateway.url
        headers = {"authorization": f"Bearer {settings.token}"} if settings.token else {}
        self.service.llm_url, self.service.llm_headers = f"{self.url}/v1", headers
        self.http = httpx.Client(
            base_url=self.url, headers=headers, timeout=120, verify=False, trust_env=False
        )

    def drain(self):
        """Begin a shutdown, as SIGTERM does. The future is done when the gateway would exit."""
        gateway, loop = self._parts
        return asyncio.run_coroutine_threadsafe(gateway.drain(), loop)

    def stop_gateway(self):
        self.http.close()
        stop(self._gateway)

    def restart(self, **settings):
        """Start the gateway anew on the same port and state, with these settings changed."""
        self.stop_gateway()
        self.settings |= settings
        self._start(self._gateway.port)

    def post(self, name="Note", key=None, **fields):
        headers = {"idempotency-key": key} if key else {}
        body = {"name": name, "content": f"Text of {name}", **fields}
        return self.http.post("/episodes", json=body, headers=headers)

    def health(self):
        return self.http.get("/health").json()

    def episode_names(self):
        rows = self.cypher("MATCH (e:Episodic) RETURN e.name AS name ORDER BY name")
        return [row["name"] for row in rows]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        stop(self._gateway, self.provider_server, self.service_server)


def failure(response):
    error = response.json()["error"]
    return response.status_code, error["class"], error["scope"]


def held_back(rig):
    """Script an episode whose work waits until the returned event is set."""
    release = threading.Event()

    async def step(body):
        await asyncio.to_thread(release.wait, 30)
        return await rig.service.work(body)

    rig.service.script.append(step)
    return release
