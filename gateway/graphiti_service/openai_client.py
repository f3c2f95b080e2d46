"""The way to the models. Each call tells the gateway which work it belongs to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import openai

from gateway.common.json_values import Json, dig, parse_json
from gateway.failure import Cause, Failure, Kind
from gateway.graphiti_service.extraction.prompts import Prompt
from gateway.graphiti_service.settings import ServiceSettings
from gateway.providers.upstream import LOAD_HEADER, PROVIDER_HEADER
from gateway.web.client import EPISODE_HEADER, STANDALONE_HEADER

CONNECT_SECONDS = 10
_STANDALONE = {STANDALONE_HEADER: "true"}
_call_headers: ContextVar[Mapping[str, str]] = ContextVar("call_headers", default=_STANDALONE)


@contextmanager
def calls_of_episode(name: str | None) -> Iterator[None]:
    """Calls made inside bear the name that the gateway gave. All others are standalone."""
    token = _call_headers.set({EPISODE_HEADER: name} if name else {})
    try:
        yield
    finally:
        _call_headers.reset(token)


async def _mark(request: Any) -> None:
    request.headers.update(_call_headers.get())


def openai_client(base_url: str, key: str | None, read_seconds: float | None) -> openai.AsyncOpenAI:
    """A client that never retries, and talks to that address alone."""
    return openai.AsyncOpenAI(
        base_url=base_url,
        api_key=key or "none",
        max_retries=0,
        timeout=openai.Timeout(read_seconds, connect=CONNECT_SECONDS),
        http_client=openai.DefaultAsyncHttpxClient(
            trust_env=False, follow_redirects=False, event_hooks={"request": [_mark]}
        ),
    )


def gateway_failure(error: BaseException | None) -> Failure | None:
    """What the gateway says about a failed call. None if the reply is somebody else's."""
    if isinstance(error, openai.APIConnectionError):
        problem = f"No gateway answers at {error.request.url}. Check GATEWAY_URL."
        return Failure(Kind.GRAPHITI_UNAVAILABLE, problem)
    failure = Failure.from_json(error.body) if isinstance(error, openai.APIError) else None
    if failure and failure.kind is Kind.UNAUTHORIZED:
        problem = "The gateway and the Graphiti service need the same GATEWAY_TOKEN."
        return Failure(Kind.GRAPHITI_UNAVAILABLE, problem)
    return failure.lasting(None) if failure and failure.may_be_caused_by_record else failure


class Answer(NamedTuple):
    json: Json
    load: float | None  # the share of its limits that it took, if the gateway knows it
    model: str
    provider: str | None


class Model:
    """Lean extraction's calls: one request through the gateway, and its JSON or its failure."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._client = openai_client(settings.provider_door, settings.token, read_seconds=None)
        self._settings = settings

    async def ask(self, prompt: Prompt, given: Json) -> Answer:
        name, max_tokens = self._settings.model, self._settings.max_output_tokens
        request = prompt.request(given, name, max_tokens, self._settings.structured_output)
        try:
            reply = await self._client.chat.completions.with_raw_response.create(**request)
        except openai.APIError as error:
            problem = "GATEWAY_URL answers with an error, and not as the gateway does."
            raise gateway_failure(error) or Failure(Kind.GRAPHITI_UNAVAILABLE, problem) from None
        body = parse_json(reply.content)
        choice = dig(body, "choices", 0)
        if dig(choice, "finish_reason") == "length":
            raise Failure(Kind.BAD_OUTPUT, "The model's answer is cut off.", cause=Cause.CUT_OFF)
        answer = parse_json(str(dig(choice, "message", "content")))
        if not all(isinstance(dig(answer, key), list) for key in prompt.schema["required"]):
            raise Failure(Kind.BAD_OUTPUT, "The model's answer is not the JSON that was asked for.")
        load, model = reply.headers.get(LOAD_HEADER), str(dig(body, "model") or name)
        provider = reply.headers.get(PROVIDER_HEADER)
        return Answer(dict(answer), float(load) if load else None, model, provider)
