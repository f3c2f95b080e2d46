"""`serve` as a real process, with real sockets and real signals. Neo4j and Graphiti are down."""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import pytest
from starlette.responses import JSONResponse, StreamingResponse

from tests.support.neo4j_server import free_port
from tests.support.scripted_provider import KEY, ScriptedProvider, chat, echo, error
from tests.support.threads import Served, stop, wait_until


class Serve:
    def __init__(self, folder, provider_url):
        self.folder = folder
        self.processes = []
        self.url = f"http://127.0.0.1:{(port := free_port())}"
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)
        self.settings = {
            "GATEWAY_PORT": str(port),
            "GATEWAY_TOKEN": "none",
            "GATEWAY_STATE_DIR": str(folder / "state"),
            "PROVIDER_BASE_URL": f"{provider_url}/v1",
            "PROVIDER_API_KEY": KEY,
            "GRAPHITI_URL": f"http://127.0.0.1:{free_port()}",
            "NEO4J_URI": f"bolt://127.0.0.1:{free_port()}",
        }

    def launch(self, **settings):
        self.settings |= settings
        with (self.folder / "log").open("ab") as log:
            command = [sys.executable, "-m", "gateway", "serve"]
            process = subprocess.Popen(command, env=os.environ | self.settings, stderr=log)
        self.processes.append(process)
        return process

    def start(self, **settings):
        process = self.launch(**settings)
        wait_until(self.answers)
        return process

    def answers(self):
        with contextlib.suppress(httpx.TransportError):
            return self.http.get("/health").is_success

    def call(self, text="hello"):
        return self.http.post("/v1/chat/completions", json=chat(text))

    @property
    def log(self):
        return (self.folder / "log").read_text()


@pytest.fixture
def provider():
    scripted = ScriptedProvider()
    served = Served(scripted.app)
    scripted.url = served.url
    yield scripted
    stop(served)


@pytest.fixture
def serve(tmp_path, provider):
    serve = Serve(tmp_path, provider.url)
    yield serve
    for process in serve.processes:
        process.kill()
        process.wait()


def test_the_limit_and_the_pause_hold_across_kill_9(serve, provider):
    first = serve.start(LIMIT_CALLS="3", LIMIT_WINDOW_SECONDS="4", MAX_HOLD_SECONDS="0")
    with ThreadPoolExecutor(6) as pool:
        for _ in range(6):
            pool.submit(serve.call)
        wait_until(lambda: len(provider.calls) >= 3)
        first.kill()

    second = serve.start()
    provider.script.append(error(429, retry_after=600))
    serve.call()
    sent = len(provider.calls)
    second.kill()
    serve.start()

    assert (serve.call().status_code, len(provider.calls)) == (429, sent)
    assert provider.calls[3].at - provider.calls[0].at > 4


async def test_the_openai_sdk_with_its_retries_causes_no_send_during_a_pause(serve, provider):
    serve.start()
    provider.script.append(error(429, retry_after=600))

    async with openai.AsyncOpenAI(base_url=f"{serve.url}/v1", api_key="unused") as sdk:
        calls = (sdk.chat.completions.create(**chat(str(number))) for number in range(20))
        results = await asyncio.gather(*calls, return_exceptions=True)

    assert {type(result) for result in results} == {openai.RateLimitError}
    assert len(provider.calls) == 1
    assert serve.log.count('"event": "call"') == 20


def test_the_slot_comes_back_when_a_client_leaves_in_mid_stream(serve, provider):
    async def endless():
        while True:
            yield b'data: {"choices": [{"delta": {"content": "more"}}]}\n\n'
            await asyncio.sleep(0.01)

    serve.start()
    provider.script.append(StreamingResponse(endless(), media_type="text/event-stream"))
    with serve.http.stream("POST", "/v1/chat/completions", json=chat(stream=True)) as stream:
        assert "more" in next(stream.iter_lines())

    assert serve.call().status_code == 200


def test_sigterm_finishes_the_running_send_refuses_the_waiting_and_exits_with_0(serve, provider):
    release = threading.Event()

    async def slow(request):
        await asyncio.to_thread(release.wait, 30)
        return JSONResponse(echo(request))

    process = serve.start()
    provider.script.append(slow)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(serve.call)
        wait_until(lambda: provider.calls)
        waiting = pool.submit(serve.call)
        wait_until(lambda: "waiting_calls 1.0" in serve.http.get("/metrics").text)
        process.send_signal(signal.SIGTERM)
        assert waiting.result().json()["error"]["class"] == "busy"
        release.set()

    assert (running.result().status_code, process.wait(30)) == (200, 0)
    assert "traceback" not in serve.log


def test_a_second_gateway_says_that_it_waits_and_then_takes_over(serve):
    first = serve.start()
    serve.launch()
    wait_until(lambda: "another gateway holds the state folder" in serve.log)

    first.kill()
    first.wait()

    assert wait_until(serve.answers)


def test_the_key_goes_to_the_provider_and_nowhere_else(serve, provider):
    serve.start(MAX_HOLD_SECONDS="0")
    leaky = {"x-ratelimit-key": KEY, "set-cookie": "a=b"}
    provider.script.extend(
        [
            JSONResponse(echo(chat(KEY)), headers=leaky),
            JSONResponse({}, 307, {"location": f"{provider.url}/v1/elsewhere"}),
            error(401, f"Wrong key {KEY}"),
            error(429, f"Slow down, {KEY}", retry_after=600),
        ]
    )

    replies = []
    for _ in range(4):
        serve.http.post("/admin/resume", json={})
        headers = {"authorization": "Bearer callers-own", "cookie": "c=d"}
        replies.append(serve.http.post("/v1/chat/completions", json=chat(), headers=headers))
    replies += [serve.http.get(path) for path in ("/", "/health", "/metrics")]

    files = [
        path.read_bytes().decode("latin-1") for path in serve.folder.rglob("*") if path.is_file()
    ]
    assert [reply.status_code for reply in replies[:4]] == [200, 503, 503, 429]
    assert not any(KEY[8:] in text for text in [*files, *(f"{r.headers}{r.text}" for r in replies)])
    assert "set-cookie" not in replies[0].headers
    assert {
        (c.path, c.headers["authorization"], "c=d" in str(c.headers)) for c in provider.calls
    } == {("/v1/chat/completions", f"Bearer {KEY}", False)}
    assert all(json.loads(line) for line in serve.log.splitlines())


def test_it_does_not_start_with_an_empty_key(serve):
    assert serve.launch(PROVIDER_API_KEY="").wait(30) == 2
    assert serve.log.startswith("PROVIDER_API_KEY is empty")
