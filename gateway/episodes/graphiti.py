"""Talks to the Graphiti service, be it the bundled one or the operator's own."""

import asyncio
from collections.abc import Generator, Mapping

import httpx

from gateway.common.json_values import dig, parse_json
from gateway.common.redaction import without_secrets
from gateway.failure import Failure, Kind
from gateway.providers.classify.replies import Reply
from gateway.settings import Settings
from gateway.web.guards import BEARER_CHALLENGE

MAX_REPLY_BYTES = 16 * 2**20
HEALTH_SECONDS = 2


class NoAnswer(Failure):
    """The request went out and no whole answer came back, so Graphiti may still be at work."""


class _TokenOnRequest(httpx.Auth):
    """Only a service that asks for the gateway's token by name gets it: the bundled one."""

    def __init__(self, token: str | None) -> None:
        self._token = token

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        response = yield request
        if self._token and response.headers.get("www-authenticate") == BEARER_CHALLENGE:
            request.headers["authorization"] = f"Bearer {self._token}"
            yield request


class Graphiti:
    def __init__(self, settings: Settings) -> None:
        # As of its last answer at /health. Only the bundled service names its calls.
        self.takes_batches = False
        self.is_bundled = False
        self.embedding = asyncio.Lock()  # held from reading passages until their vectors are saved
        self._url = settings.graphiti_url
        self._secrets = settings.api_keys
        self._client = httpx.AsyncClient(
            base_url=settings.graphiti_url,
            auth=_TokenOnRequest(settings.token),
            headers={"content-type": "application/json", "accept-encoding": "identity"},
            timeout=httpx.Timeout(None, connect=5),
            # A kept connection that has gone stale would look like an episode cut off midway.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            trust_env=False,
        )

    async def ask(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Reply:
        try:
            async with self._client.stream(
                method, path, content=body, headers=httpx.Headers(headers, "latin-1")
            ) as response:
                content = bytearray()
                async for piece in response.aiter_bytes():
                    content += piece
                    if len(content) > MAX_REPLY_BYTES:
                        raise Failure(Kind.GRAPHITI_ERROR, "Graphiti's reply is too large.")
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise self._down("does not answer. Start it, or correct GRAPHITI_URL") from None
        except httpx.InvalidURL:
            raise Failure(Kind.INVALID_REQUEST, "The address is too long.", status=414) from None
        except (httpx.HTTPError, OSError):  # httpx lets TLS errors through
            raise NoAnswer(
                Kind.GRAPHITI_UNAVAILABLE, "Graphiti hung up before it answered."
            ) from None
        # A service that holds the provider's key as well may quote it in an error.
        text = without_secrets(content.decode("latin-1"), self._secrets)
        return Reply(response.status_code, dict(response.headers), text.encode("latin-1"))

    async def check_health(self) -> None:
        try:
            async with asyncio.timeout(HEALTH_SECONDS):
                reply = await self.ask("GET", "/health")
        except TimeoutError:
            raise self._down("does not answer in time. See its log") from None
        if not reply.is_success:
            raise self._down(f"answers {reply.status} at /health. See its log")
        health = parse_json(reply.body)
        self.takes_batches = dig(health, "batches") is True
        self.is_bundled = dig(health, "names_calls") is True
        if dig(health, "ready") is False:
            raise self._down("says that it is not ready. See its /health and its log")

    def _down(self, problem: str) -> Failure:
        return Failure(Kind.GRAPHITI_UNAVAILABLE, f"Graphiti at {self._url} {problem}.")

    async def close(self) -> None:
        await self._client.aclose()
