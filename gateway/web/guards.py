"""Who may come in: the holder of the token, or with no token, local programs but no web page."""

import hmac
from base64 import b64decode
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from gateway.failure import Failure, Kind
from gateway.settings import is_loopback
from gateway.web.messages import failure_response

BEARER_CHALLENGE = 'Bearer realm="graphiti-gateway"'
TOKEN_WANTED = "Send GATEWAY_TOKEN as a bearer token."
_BASIC_CHALLENGE = 'Basic realm="graphiti-gateway", charset="UTF-8"'
_STATUS_PAGE = "/"


def _offered_token(headers: Headers, path: str) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode()
    # A browser repeats a password unasked, for any site, so it opens the status page alone.
    if scheme.lower() == "basic" and path == _STATUS_PAGE:
        try:
            return b64decode(credentials).partition(b":")[2]
        except ValueError:
            return b""
    return b""


def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _browser_refusal(method: str, path: str, headers: Headers) -> Failure | None:
    if not _names_loopback(headers.get("host", "localhost")):
        message = "Without GATEWAY_TOKEN, the Host header must be a loopback address."
        return Failure(Kind.UNAUTHORIZED, message, status=403)
    from_a_page = "origin" in headers or headers.get("sec-fetch-site", "none") != "none"
    if from_a_page and (method, path) != ("GET", _STATUS_PAGE):
        return Failure(Kind.UNAUTHORIZED, "Requests from web pages are refused.", status=403)
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    if method == "POST" and media_type != "application/json":
        message = "The content type must be application/json."
        return Failure(Kind.INVALID_REQUEST, message, status=415)
    return None


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, open_paths: Collection[str]) -> None:
        self._app = app
        self._token = token
        self._open_paths = open_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not (refusal := self._refusal(scope)):
            await self._app(scope, receive, send)
            return
        response = failure_response(refusal)
        if refusal.status == 401:
            challenge = _BASIC_CHALLENGE if scope["path"] == _STATUS_PAGE else BEARER_CHALLENGE
            response.headers["www-authenticate"] = challenge
        await response(scope, receive, send)

    def _refusal(self, scope: Scope) -> Failure | None:
        headers, path = Headers(scope=scope), scope["path"]
        if self._token is None:
            return _browser_refusal(scope["method"], path, headers)
        offered = _offered_token(headers, path)
        if path in self._open_paths or hmac.compare_digest(offered, self._token.encode()):
            return None
        return Failure(Kind.UNAUTHORIZED, TOKEN_WANTED)
