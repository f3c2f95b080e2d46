"""The real provider door on an event loop whose time jumps, so that hours pass at once."""

import asyncio
import functools
import inspect
import json
import selectors
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx
from starlette.responses import JSONResponse

from gateway.app import Gateway, create_app
from gateway.monitoring.providers import status_of
from gateway.settings import Settings
from tests.support.scripted_provider import KEY, chat, echo

EPOCH = 1_800_000_000
HOSTS = {"a": "127.0.0.1", "b": "127.0.0.2", "c": "127.0.0.3"}  # the transport opens no socket


class _JumpingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything waits, and nothing will ever wake it"
        self.now += timeout
        return super().select(0)


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        super().__init__(_JumpingSelector())

    def time(self):
        return self._selector.now


def in_virtual_time(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        with asyncio.Runner(loop_factory=VirtualLoop) as runner:
            runner.run(test(*args, **kwargs))

    return run


def now():
    return asyncio.get_running_loop().time()


@dataclass
class Sent:
    at: float
    path: str
    request: dict
    provider: str
    key: str
    ended: float | None = None


class Door:
    """A scripted reply is a response, None for a good one, or a function of the request."""

    def __init__(self, state_dir, **settings):
        self.script = []
        self.otherwise = None
        self.always = {}  # by provider, ahead of `otherwise`
        self.sent = []
        self.latency = 0.1
        self.clock_step = 0
        self.settings = {
            "gateway_state_dir": state_dir,
            "gateway_token": "none",
            "provider_base_url": "http://127.0.0.1/v1",
            "provider_api_key": KEY,
            **settings,
        }

    def start(self):
        self.gateway = Gateway(
            Settings(_env_file=None, **self.settings),
            lambda: EPOCH + now() + self.clock_step,
            httpx.MockTransport(self._provide),
        )
        transport = httpx.ASGITransport(create_app(self.gateway))
        self.http = httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1")

    async def kill(self):
        """As kill -9 does: the file is closed first, so that nothing more can be written."""
        self.gateway.state.close()
        await self.gateway.provider.queue.cancel()
        await self.gateway.graph.close()

    async def restart(self):
        await self.kill()
        self.start()

    async def call(self, text="hello", **fields):
        return await self.http.post("/v1/chat/completions", json=chat(text, **fields))

    @property
    def first(self):
        return self.gateway.pool.first

    @property
    def route(self):
        return "".join(sent.provider for sent in self.sent)

    def statuses(self):
        return [status_of(provider, self.gateway.clock()) for provider in self.gateway.pool]

    @property
    def send_times(self):
        return [round(sent.at, 1) for sent in self.sent]

    async def _provide(self, http):
        key = http.headers["authorization"].removeprefix("Bearer ")
        request = json.loads(http.content or b"{}")
        name = next((name for name, host in HOSTS.items() if host == http.url.host), "")
        self.sent.append(sent := Sent(now(), http.url.path, request, name, key))
        reply = self.script.pop(0) if self.script else self.always.get(name, self.otherwise)
        try:
            await asyncio.sleep(self.latency)
            if inspect.isfunction(reply):
                reply = reply(sent.request)
        finally:
            sent.ended = now()
        if isinstance(reply, httpx.Response):
            return reply
        reply = reply or JSONResponse(echo(sent.request))
        return httpx.Response(reply.status_code, headers=reply.raw_headers, content=reply.body)


@asynccontextmanager
async def open_door(state_dir, **settings):
    door = Door(state_dir, **settings)
    door.start()
    try:
        yield door
    finally:
        await door.kill()


def key_of(name):
    return f"the-secret-key-of-{name}"


@asynccontextmanager
async def open_pool(folder, entries, **settings):
    """`entries` gives the further lines of TOML for the providers `a`, `b` and `c`."""
    tables = []
    for name, lines in entries.items():
        (folder / f"{name}.key").write_text(key_of(name))
        place = f'name = "{name}"\nbase_url = "http://{HOSTS[name]}/v1"'
        tables.append(f'[[provider]]\n{place}\napi_key_file = "{name}.key"\n{lines}\n')
    (file := folder / "providers.toml").write_text("".join(tables))
    async with open_door(folder / "state", providers_file=file, **settings) as door:
        yield door
