"""Stands between the Graphiti service and the gateway, where every pipeline's requests pass."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Protocol

import httpx

from benchmarks.quality.recording import Json, Recording
from gateway.common.json_values import dig, parse_json
from gateway.local.processes import LOOPBACK
from simulator.calls import Call, read_call
from simulator.replies import chat_reply

_PASSED_ON = ("content-type", "x-gateway-", "x-should-retry")


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Exchange(NamedTuple):
    call: Call
    tokens_in: int
    tokens_out: int


class Replay(Protocol):
    def answer(self, call: Call) -> tuple[Json, list[str]]:
        """And what it lacks for that."""


@dataclass
class Tap:
    """Answers from the recording. With a `gateway_url`, its model answers what that lacks."""

    recording: Replay
    gateway_url: str | None = None
    exchanges: list[Exchange] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def answer(self, body: bytes, headers: Mapping[str, str]) -> Reply:
        call = read_call(json.loads(body))
        recorded, missing = self.recording.answer(call)
        if missing and self.gateway_url:
            reply = self._ask_the_model(call, body, headers)
        else:
            self.missing += missing
            made = chat_reply(call, json.dumps(recorded, ensure_ascii=False), None)
            reply = Reply(200, made.headers, bytes(made.body))
        usage = dig(parse_json(reply.body), "usage")
        tokens = (dig(usage, name) or 0 for name in ("prompt_tokens", "completion_tokens"))
        self.exchanges.append(Exchange(call, *tokens))
        return reply

    def _ask_the_model(self, call: Call, body: bytes, headers: Mapping[str, str]) -> Reply:
        url = f"{self.gateway_url}/v1/chat/completions"
        reply = httpx.post(url, content=body, headers=headers, timeout=None, trust_env=False)
        content = dig(parse_json(reply.content), "choices", 0, "message", "content")
        answer = parse_json(content or "")
        if isinstance(answer, dict) and isinstance(self.recording, Recording):
            with self._lock:
                self.recording.add(call, answer)
                self.recording.save()
        return Reply(reply.status_code, reply.headers, reply.content)

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Yields its address."""
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["content-length"]))
                reply = answer(body, _ours(dict(self.headers)))
                self.send_response(reply.status)
                for name, value in _ours(reply.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body)

            def do_GET(self) -> None:
                """The gateway's key probe, where this is its provider."""
                self.send_response(200)
                self.end_headers()
                self.wfile.write(b'{"data": []}')

            def log_message(self, *_: Any) -> None:
                """Quietly."""

        class Server(ThreadingHTTPServer):
            request_queue_size = 100  # Graphiti asks about all facts of a note at once

        with Server((LOOPBACK, 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield f"http://{LOOPBACK}:{server.server_port}"
            finally:
                server.shutdown()


def _ours(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower().startswith(_PASSED_ON)}
