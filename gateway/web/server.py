"""Runs an app until SIGTERM or Ctrl-C, and lets it finish its work first."""

import errno
import secrets
import signal
import socket
from collections.abc import Awaitable, Callable

import uvicorn
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gateway.common.logs import log
from gateway.settings import SetupError

Drain = Callable[[], Awaitable[None]]


class RequestIds:
    """Gives each request an id, which its reply and its log line share."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request_id = secrets.token_hex(8)

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["x-request-id"] = request_id
            await send(message)

        if scope["type"] == "http":
            scope["state"] = {"request_id": request_id}
        await self._app(scope, receive, send_with_id)


class _DrainingServer(uvicorn.Server):
    drain: Drain | None = None

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # The port stays open meanwhile: a running episode still needs the provider door.
        if self.drain:
            await self.drain()
        await super().shutdown(sockets)


def listen(host: str, port: int, setting: str = "the port") -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = "in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise SetupError(f"Cannot listen on {host}:{port} ({reason}). Change {setting}.") from None


def run_server(app: ASGIApp, host: str, port: int, drain: Drain | None = None) -> None:
    listener = listen(host, port)
    # Accepted connections inherit this. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=75,  # longer than clients keep a connection, so they close it first
        timeout_graceful_shutdown=2,
    )
    server = _DrainingServer(config)
    server.drain = drain
    # uvicorn raises the signal again when it is done; an orderly stop is no failure.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, server.handle_exit)
    log("listening", host=host, port=port)
    server.run([listener])
