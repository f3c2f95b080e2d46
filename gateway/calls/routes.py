"""The OpenAI-compatible routes under `/v1`."""

import asyncio
from collections.abc import Mapping

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from gateway.calls.call import Call
from gateway.calls.door import ProviderDoor
from gateway.calls.episode_calls import episode_of
from gateway.common.logs import log
from gateway.failure import Failure
from gateway.providers.classify.replies import Reply
from gateway.providers.relay import Relay
from gateway.providers.upstream import CHAT, EMBEDDINGS, MODELS, RESPONSES
from gateway.web.client import EPISODE_HEADER, STANDALONE_HEADER
from gateway.web.messages import (
    failure_response,
    parse_object,
    read_body,
    unless_caller_leaves,
)

_TO_PROVIDER = ("accept", "http-referer", "x-title", "openai-beta")
_FROM_PROVIDER = ("content-type", "openai-model", "openai-processing-ms")
_FROM_PROVIDER_PREFIX = "x-ratelimit-"


def _reply_headers(headers: Mapping[str, str]) -> dict[str, str]:
    allowed = {
        name: value
        for name, value in headers.items()
        if name in _FROM_PROVIDER or name.startswith(_FROM_PROVIDER_PREFIX)
    }
    return {**allowed, "x-gateway-outcome": "ok"}


class _RelayResponse(StreamingResponse):
    def __init__(self, call: Call, relay: Relay) -> None:
        super().__init__(relay.events(), headers=_reply_headers(relay.headers))
        self._call = call

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await unless_caller_leaves(Request(scope, receive), self.stream_response(send))
        except ClientDisconnect:
            self._call.abandon()


def _response(call: Call, result: Reply | Relay | Failure) -> Response:
    if isinstance(result, Relay):
        return _RelayResponse(call, result)
    if isinstance(result, Reply):
        return Response(result.body, result.status, _reply_headers(result.headers))
    # 503 is the one answer that neither the SDK nor Graphiti repeats. The importer gets the truth.
    return failure_response(result, status=503 if call.episode_calls else None)


def provider_routes(door: ProviderDoor) -> list[Route]:
    async def answer(request: Request) -> Response:
        with door.room_for_a_caller():
            body = await read_body(request) if request.method == "POST" else b""
            path = request.scope["path"].removeprefix("/v1")
            call = Call(
                path,
                body,
                {} if path == MODELS else parse_object(body),
                {name: request.headers[name] for name in _TO_PROVIDER if name in request.headers},
                request.state.request_id,
                None
                if path == MODELS or STANDALONE_HEADER in request.headers
                else episode_of(door.episode_calls, request.headers.get(EPISODE_HEADER)),
            )
            outcome = "caller_left"
            try:
                if path in (EMBEDDINGS, MODELS):
                    response = _response(call, await door.pass_through(call))
                else:
                    result = await unless_caller_leaves(request, door.complete(call))
                    response = _response(call, result)
                outcome = response.headers["x-gateway-outcome"]
                return response
            finally:
                log(
                    "call",
                    request_id=call.request_id,
                    episode_request_id=call.episode_calls and call.episode_calls.request_id,
                    route=path,
                    outcome=outcome,
                    sends=call.sends,
                    seconds=round(asyncio.get_running_loop().time() - call.arrived_at, 3),
                )

    return [
        *(Route(f"/v1{path}", answer, methods=["POST"]) for path in (CHAT, RESPONSES, EMBEDDINGS)),
        Route(f"/v1{MODELS}", answer, methods=["GET"]),
    ]
