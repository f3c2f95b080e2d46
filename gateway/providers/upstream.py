"""The only code that talks to a provider, and the only code that sends its key."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

import httpx

from gateway.common.clock import Clock
from gateway.common.json_values import parse_json
from gateway.common.redaction import without_secrets
from gateway.failure import Cause, Failure, Kind
from gateway.providers.advice import NO_KEY
from gateway.providers.classify.replies import (
    STREAM_END,
    EventSplitter,
    Reply,
    error_in,
    event_data,
)
from gateway.providers.request import ProviderRequest
from gateway.settings import ProviderConfig, is_loopback

CHAT = "/chat/completions"
RESPONSES = "/responses"
EMBEDDINGS = "/embeddings"
MODELS = "/models"

PROVIDER_HEADER = "x-gateway-provider"
# The share of its output budget or of the time limit that an answer took, whichever is more.
LOAD_HEADER = "x-gateway-load"
MAX_REPLY_BYTES = 16 * 2**20
# A request whose last byte left this long ago has arrived, even if no reply says so yet.
TRANSIT_SECONDS = 1.0


class Relay:
    """Hands a stream's events to the caller as they arrive, all but errors and the end mark.

    It opens at the first good event. Until then, a failure can still get its true status.
    """

    def __init__(self, on_open: Callable[["Relay"], None], abandon: Callable[[], None]) -> None:
        self.abandon = abandon  # to be called if the caller leaves in mid-stream
        self.headers: Mapping[str, str] = {}
        self.is_open = False
        self.has_ended = False
        self._on_open = on_open
        self._events: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._splitter = EventSplitter()
        self._end_mark = b""

    def feed(self, piece: bytes, scrub: Callable[[bytes], bytes]) -> None:
        for lines in self._splitter.feed(piece):
            if not self.has_ended:
                self._pass_on([scrub(line) for line in lines])

    def _pass_on(self, lines: list[bytes]) -> None:
        data, event = event_data(lines), b"\n".join(lines) + b"\n\n"
        if data == STREAM_END:
            self.has_ended, self._end_mark = True, event
        elif error_in(parse_json(data)):
            self.has_ended = True
        elif data or self.is_open:
            self._events.put_nowait(event)
            if not self.is_open:
                self.is_open = True
                self._on_open(self)

    def close(self, failure: Failure | None) -> None:
        if failure:
            error = json.dumps({"type": "error", "error": failure.as_json()})
            self._events.put_nowait(f"data: {error}\n\n".encode())
        else:
            self._events.put_nowait(self._end_mark)
        self._events.put_nowait(None)

    async def events(self) -> AsyncIterator[bytes]:
        while (event := await self._events.get()) is not None:
            yield event


class Upstream:
    def __init__(
        self,
        config: ProviderConfig,
        masked_keys: Sequence[str],
        clock: Clock,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._clock = clock
        self._name = config.name
        self._timeout = config.timeout_seconds
        self._masked_keys = masked_keys
        key = config.key.get_secret_value()
        self._has_key = bool(key)
        self._client = httpx.AsyncClient(
            base_url=config.base_url,
            # No compression, so that the size limit bounds memory.
            headers={"authorization": f"Bearer {key}", "accept-encoding": "identity"},
            timeout=httpx.Timeout(None, connect=20),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=20),
            trust_env=not is_loopback(urlsplit(config.base_url).hostname or ""),
            transport=transport,
        )

    async def send(
        self,
        call: ProviderRequest,
        relay: Relay | None = None,
        on_arrival: Callable[[float], None] = lambda _: None,
    ) -> Reply:
        """Send once. `on_arrival` learns the latest time at which the provider can have got it."""
        if not self._has_key:
            raise Failure(Kind.AUTH, NO_KEY)
        arrived_by = float("inf")

        async def trace(event: str, _: Any) -> None:
            nonlocal arrived_by
            if event.endswith("send_request_body.complete"):
                arrived_by = self._clock() + TRANSIT_SECONDS

        request = self._client.build_request(
            "POST" if call.body else "GET",
            call.path,
            content=call.body or None,
            headers=httpx.Headers({"content-type": "application/json", **call.headers}, "latin-1"),
            extensions={"trace": trace},
        )
        try:
            # On the whole call, since padding keeps a read timeout from ever firing.
            async with asyncio.timeout(self._timeout):
                try:
                    response = await self._client.send(request, stream=True)
                finally:
                    on_arrival(min(arrived_by, self._clock()))
                try:
                    return await self._read(response, relay)
                finally:
                    await response.aclose()
        except TimeoutError:
            problem, cause = f"gave no complete answer within {self._timeout:g} s", Cause.TOO_SLOW
        except Failure:
            raise
        except Exception as error:  # httpx lets some through untranslated, such as ssl.SSLError
            problem, cause = f"cannot be reached or hung up ({type(error).__name__})", None
        raise Failure(Kind.UNAVAILABLE, f"The provider {problem}.", cause=cause)

    async def _read(self, response: httpx.Response, relay: Relay | None) -> Reply:
        headers = {
            name.decode().lower(): self._scrub(value).decode("latin-1")
            for name, value in response.headers.raw
        }
        headers[PROVIDER_HEADER] = self._name
        if relay and response.is_success and Reply(200, headers, b"").is_stream:
            relay.headers = headers
        else:
            relay = None
        body = bytearray()
        async for piece in response.aiter_bytes():
            body += piece
            if len(body) > MAX_REPLY_BYTES:
                message = f"The provider's reply is larger than {MAX_REPLY_BYTES // 2**20} MiB."
                raise Failure(Kind.UNAVAILABLE, message)
            if relay:
                relay.feed(piece, self._scrub)
                if relay.has_ended:
                    break
        if relay:
            relay.feed(b"\n\n", self._scrub)  # a last event may lack its blank line
        return Reply(response.status_code, headers, self._scrub(bytes(body)))

    def _scrub(self, data: bytes) -> bytes:
        """Everything from the provider passes here, so no later code can leak an echoed key."""
        return without_secrets(data.decode("latin-1"), self._masked_keys).encode("latin-1")

    async def close(self) -> None:
        await self._client.aclose()
