"""`/mcp`: the same tools over streamable HTTP, for agents that start no program."""

import asyncio
from importlib.util import find_spec
from typing import TYPE_CHECKING

import httpx
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from gateway.failure import Failure, Kind
from gateway.settings import ClientSettings

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer


def mcp_routes(settings: ClientSettings) -> list[Route]:
    return [Route("/mcp", _Endpoint(settings), methods=["GET", "POST"])]


class _Endpoint:
    """It keeps no session, so a client does not notice a restart of the gateway."""

    def __init__(self, settings: ClientSettings) -> None:
        self._settings = settings
        self._server: MCPServer | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not find_spec("mcp"):
            message = "/mcp needs the extra: pip install 'graphiti-gateway[mcp]'"
            raise Failure(Kind.NOT_FOUND, message)
        if scope["method"] != "POST":  # how MCP says that a server sends nothing unasked
            await Response(status_code=405, headers={"allow": "POST"})(scope, receive, send)
            return
        # The SDK takes a second to load, which a gateway that no agent asks need not spend.
        self._server = self._server or await asyncio.to_thread(self._load, scope["app"])
        # Given a host other than loopback, the SDK leaves Host and Origin to the gateway's guard.
        self._server.streamable_http_app(stateless_http=True, json_response=True, host="")
        manager = self._server.session_manager
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    def _load(self, gateway: ASGIApp) -> "MCPServer":
        from gateway.mcp.server import create_server

        itself = self._settings.model_copy(update={"gateway_url": "http://localhost"})
        return create_server(itself, transport=httpx.ASGITransport(gateway))
