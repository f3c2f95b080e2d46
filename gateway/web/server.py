"""Runs an app until SIGTERM or Ctrl-C, and lets it finish its work first."""

import signal
import socket
from collections.abc import Awaitable, Callable

import uvicorn
from starlette.types import ASGIApp

from gateway.common.logs import log
from gateway.settings import SetupError

Drain = Callable[[], Awaitable[None]]


class _DrainingServer(uvicorn.Server):
    drain: Drain | None = None

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # The port stays open meanwhile: a running episode still needs the provider door.
        if self.drain:
            await self.drain()
        await super().shutdown(sockets)


def run_server(app: ASGIApp, host: str, port: int, drain: Drain | None = None) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(f"Cannot listen on {host}:{port}: {error.strerror}") from None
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
