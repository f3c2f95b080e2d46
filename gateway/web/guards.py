"""Who may come in: the holder of the token, or with no token, local programs but no web page."""

import hmac
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.routing import Match, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from gateway.failure import Failure, Kind
from gateway.settings import is_loopback
from gateway.web.messages import failure_response

BEARER_CHALLENGE = 'Bearer realm="graphiti-gateway"'
TOKEN_WANTED = (
    "Send the gateway's token as a bearer token. Unless GATEWAY_TOKEN sets it, it is in a file "
    "token-* in GATEWAY_STATE_DIR, by default ~/.local/state/graphiti-gateway."
)


def bearer_token(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    return credentials.strip().encode() if scheme.lower() == "bearer" else b""


def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _browser_refusal(method: str, headers: Headers) -> Failure | None:
    if "origin" in headers or headers.get("sec-fetch-site", "none") != "none":
        return Failure(Kind.UNAUTHORIZED, "Requests from web pages are refused.", status=403)
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    if method == "POST" and media_type != "application/json":
        message = "The content type must be application/json."
        return Failure(Kind.INVALID_REQUEST, message, status=415)
    return None


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        token: str | None,
        open_paths: Collection[str],
        pages: Collection[Route] = (),
    ) -> None:
        """`pages` are for browsers, and decide for themselves who may see them."""
        self._app = app
        self._token = token
        self._open_paths = open_paths
        self._pages = pages

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not (refusal := self._refusal(scope)):
            await self._app(scope, receive, send)
            return
        response = failure_response(refusal)
        if refusal.status == 401:
            response.headers["www-authenticate"] = BEARER_CHALLENGE
        await response(scope, receive, send)

    def _refusal(self, scope: Scope) -> Failure | None:
        headers = Headers(scope=scope)
        if self._token is None and not _names_loopback(headers.get("host", "localhost")):
            message = "With GATEWAY_TOKEN=none, the Host header must be a loopback address."
            return Failure(Kind.UNAUTHORIZED, message, status=403)
        if any(page.matches(scope)[0] is Match.FULL for page in self._pages):
            return None
        if self._token is None:
            return _browser_refusal(scope["method"], headers)
        has_token = hmac.compare_digest(bearer_token(headers), self._token.encode())
        if has_token or scope["path"] in self._open_paths:
            return None
        return Failure(Kind.UNAUTHORIZED, TOKEN_WANTED)
