"""The OpenAI-compatible routes under `/v1`."""

from collections.abc import Awaitable, Callable, Mapping

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from gateway.calls.call import Call, EpisodeCalls, Result, episode_of, loop_time
from gateway.calls.door import ProviderDoor
from gateway.common.logs import log
from gateway.providers.classify.replies import Reply
from gateway.providers.request import ProviderRequest
from gateway.providers.upstream import (
    CHAT,
    EMBEDDINGS,
    LOAD_HEADER,
    MODELS,
    PROVIDER_HEADER,
    RESPONSES,
    Relay,
)
from gateway.web.client import EPISODE_HEADER, STANDALONE_HEADER
from gateway.web.messages import (
    failure_response,
    parse_object,
    read_body,
    unless_caller_leaves,
)

_TO_PROVIDER = ("accept", "http-referer", "x-title", "openai-beta")
_FROM_PROVIDER = ("content-type", "openai-model", "openai-processing-ms", LOAD_HEADER)
_FROM_PROVIDER_PREFIX = "x-ratelimit-"


def _reply_headers(headers: Mapping[str, str]) -> dict[str, str]:
    allowed = {
        name: value
        for name, value in headers.items()
        if name in _FROM_PROVIDER or name.startswith(_FROM_PROVIDER_PREFIX)
    }
    return {**allowed, "x-gateway-outcome": "ok"}


class _RelayResponse(StreamingResponse):
    def __init__(self, relay: Relay) -> None:
        super().__init__(relay.events(), headers=_reply_headers(relay.headers))
        self._relay = relay

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await unless_caller_leaves(Request(scope, receive), self.stream_response(send))
        except ClientDisconnect:
            self._relay.abandon()


def _response(call: Call, result: Result) -> Response:
    response: Response
    if isinstance(answer := result.answer, Relay):
        response = _RelayResponse(answer)
    elif isinstance(answer, Reply):
        response = Response(answer.body, answer.status, _reply_headers(answer.headers))
    else:
        # Neither OpenAI's SDK nor Graphiti repeats a 503. The importer gets the true status.
        response = failure_response(answer, status=503 if call.episode_calls else None)
    if result.provider:
        response.headers[PROVIDER_HEADER] = result.provider
    return response


async def _read_call(http: Request, running: Callable[[], EpisodeCalls | None]) -> Call:
    path, headers = http.scope["path"].removeprefix("/v1"), http.headers
    passed_on = {name: headers[name] for name in _TO_PROVIDER if name in headers}
    if path == MODELS:
        return Call(ProviderRequest(path, b"", {}, passed_on), None)
    body = await read_body(http)
    request = ProviderRequest(path, body, parse_object(body), passed_on)
    if STANDALONE_HEADER in headers:
        return Call(request, None, headers.get(PROVIDER_HEADER))
    return Call(request, episode_of(running(), headers.get(EPISODE_HEADER)))


def provider_routes(door: ProviderDoor) -> list[Route]:
    def work(call: Call, http: Request) -> Awaitable[Result]:
        if call.request.path == MODELS:
            return door.list_models(call)
        if call.request.path == EMBEDDINGS:
            return unless_caller_leaves(http, door.embed(call, EPISODE_HEADER in http.headers))
        return unless_caller_leaves(http, door.complete(call))

    async def answer(http: Request) -> Response:
        with door.room_for_a_caller():
            call = await _read_call(http, lambda: door.episode_calls)
            outcome, result = "caller_left", None
            try:
                response = _response(call, result := await work(call, http))
                outcome = response.headers["x-gateway-outcome"]
                return response
            finally:
                log(
                    "call",
                    request_id=http.state.request_id,
                    episode_request_id=call.episode_calls and call.episode_calls.request_id,
                    route=call.request.path,
                    outcome=outcome,
                    provider=result and result.provider,
                    sends=result and result.sends,
                    seconds=round(loop_time() - call.arrived_at, 3),
                )

    return [
        *(Route(f"/v1{path}", answer, methods=["POST"]) for path in (CHAT, RESPONSES, EMBEDDINGS)),
        Route(f"/v1{MODELS}", answer, methods=["GET"]),
    ]
