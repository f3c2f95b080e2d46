"""A relay between two of the processes. It logs each exchange, and can step in at exact moments."""

import json
import re
import select
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Lock, Thread
from typing import Self

from chaos.checker.evidence import Exchange
from gateway.local.processes import LOOPBACK

_END_OF_HEAD = b"\r\n\r\n"


class Tap:
    """Hooks run in the tap's threads, while the exchange waits."""

    def __init__(
        self, target_port: int, log: Path, observe: Callable[[Exchange], None] = lambda _: None
    ) -> None:
        """`observe` is called before a request is passed on, and again before its reply is."""
        self.exchanges: list[Exchange] = []
        self.on_request: Callable[[Exchange], bytes | None] = lambda _: None
        """May return a whole HTTP reply, and then the target hears nothing."""
        self.lets_reply_pass: Callable[[Exchange], bool] = lambda _: True
        self._observe = observe
        self._target = (LOOPBACK, target_port)
        self._log, self._log_lock = log, Lock()
        serve = self._serve

        class Handler(BaseRequestHandler):
            def handle(self) -> None:
                with suppress(OSError):  # either side may be killed at any moment
                    serve(self.request)

        self._server = ThreadingTCPServer((LOOPBACK, 0), Handler)
        self._server.daemon_threads = True
        self.url = f"http://{LOOPBACK}:{self._server.server_address[1]}"

    def __enter__(self) -> Self:
        Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, client: socket.socket) -> None:
        while True:
            request = _read_message(client)
            words, body = _split(request)
            exchange = Exchange(time.time(), " ".join(words[:2]), body)
            self.exchanges.append(exchange)
            reply = b""
            try:
                self._observe(exchange)
                reply = self.on_request(exchange) or self._ask_target(request, client)
                exchange.replied = time.time()
                words, body = _split(reply)
                if not self.lets_reply_pass(replace(exchange, reply=body, status=int(words[1]))):
                    return
                exchange.reply, exchange.status = body, int(words[1])
            finally:
                exchange.ended = time.time()
                self._write(exchange, reply)
            self._observe(exchange)
            client.sendall(reply)

    def _ask_target(self, request: bytes, client: socket.socket) -> bytes:
        with socket.create_connection(self._target) as target:
            target.sendall(request)
            if target not in select.select([target, client], [], [])[0]:
                raise ConnectionError("The client has left, and the target should notice that.")
            return _read_message(target)

    def _write(self, exchange: Exchange, whole_reply: bytes) -> None:
        line = json.dumps(asdict(exchange) | {"reply": whole_reply.decode(errors="replace")})
        with self._log_lock, self._log.open("a", encoding="utf-8") as file:
            print(line, file=file)


def _read_message(connection: socket.socket) -> bytes:
    """One HTTP message. None in this stack is streamed, so each states its length."""
    message = b""
    while piece := connection.recv(65_536):
        message += piece
        head, complete, body = message.partition(_END_OF_HEAD)
        length = re.search(rb"(?im)^content-length: *(\d+)", head)
        if complete and len(body) >= (int(length[1]) if length else 0):
            return message
    raise ConnectionError("The other side hung up.")


def _split(message: bytes) -> tuple[list[str], str]:
    """The words of the first line, and the body."""
    head, _, body = message.partition(_END_OF_HEAD)
    return head.decode("latin-1").partition("\r\n")[0].split(), body.decode(errors="replace")
