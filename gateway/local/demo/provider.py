"""The demo's provider: the simulated model behind OpenAI's routes, in a thread of the demo."""

import json
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import NamedTuple, Self

from gateway.common.json_values import Json
from gateway.local.processes import LOOPBACK, free_ports
from gateway.local.programs import Stack
from gateway.local.simulated_model import ANSWERS, MODEL, embedding

WINDOW_SECONDS = 1


class Call(NamedTuple):
    arrived: float
    reset_at: float | None
    """If it got a 429: when the next one may come."""


class Provider(ThreadingHTTPServer):
    """Refuses its first chat call, so that the demo can show the gateway waiting."""

    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.url = f"http://{LOOPBACK}:{self.server_port}/v1"
        self.calls: list[Call] = []
        self.heard: list[str] = []  # every request, also those to embed

    @contextmanager
    def running(self) -> Iterator[Self]:
        Thread(target=self.serve_forever, daemon=True).start()
        try:
            yield self
        finally:
            self.shutdown()
            self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Provider

    def do_GET(self) -> None:
        self._reply(200, {"data": [{"id": MODEL}]})

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.heard.append(json.dumps(request, ensure_ascii=False))
        calls, now = self.server.calls, time.time()
        if self.path == "/v1/embeddings":
            self._reply(200, _embeddings(request))
        elif calls:
            calls.append(Call(now, None))
            self._reply(200, _completion(request))
        else:
            calls.append(Call(now, now + WINDOW_SECONDS))
            self._reply(429, {"error": {"message": "Rate limit exceeded (simulated)."}})

    def _reply(self, status: int, body: Json) -> None:
        self.send_response(status)
        self.send_header("content-type", "application/json")
        if status == 429:
            self.send_header("retry-after", str(WINDOW_SECONDS))
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for the demo's own words."""


def _embeddings(request: Json) -> Json:
    vectors = enumerate(map(embedding, request["input"]))
    return {"model": MODEL, "data": [{"index": n, "embedding": vector} for n, vector in vectors]}


def _completion(request: Json) -> Json:
    respond = ANSWERS[request["response_format"]["json_schema"]["name"]]
    answer = json.dumps(respond(request["messages"][-1]["content"]), ensure_ascii=False)
    message = {"role": "assistant", "content": answer}
    return {"model": MODEL, "choices": [{"message": message, "finish_reason": "stop"}]}


class DemoStack(Stack):
    def __init__(self, folder: Path, provider: Provider, settings: Mapping[str, str]) -> None:
        wiring = {
            "PROVIDER_BASE_URL": provider.url,
            "PROVIDER_API_KEY": "no-key-of-any-provider",
            "LIMIT_WINDOW_SECONDS": str(WINDOW_SECONDS),
            # The vault may be the user's own, which is not for others on the machine.
            "GATEWAY_TOKEN": secrets.token_hex(16),
            "NEO4J_PASSWORD": secrets.token_hex(16),
        }
        super().__init__(folder, free_ports(3), {**wiring, **settings})
        self._provider = provider

    def provider_calls(self) -> list[Call]:
        return list(self._provider.calls)

    def provider_has_heard(self, words: str) -> bool:
        return any(words in request for request in self._provider.heard)
