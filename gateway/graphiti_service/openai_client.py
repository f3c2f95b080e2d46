"""The client for LLM and embedding calls. Each call tells the gateway which work it belongs to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import openai
from pydantic import BaseModel, Field, ValidationError

from gateway.failure import Cause, Failure, Kind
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


class _GatewayError(BaseModel):
    kind: Kind = Field(alias="class")
    message: str
    cause: Cause | None = None
    retry_after: float | None = None


def gateway_failure(error: openai.APIStatusError) -> Failure | None:
    """What the gateway says about a failed call. None if the reply is somebody else's."""
    try:
        said = _GatewayError.model_validate(error.body)
    except ValidationError:
        return None
    if said.kind is Kind.UNAUTHORIZED:
        return wrong_token()
    failure = Failure(said.kind, said.message, cause=said.cause)
    return failure if failure.may_be_the_records else failure.lasting(said.retry_after)


def wrong_token() -> Failure:
    problem = "The gateway and the Graphiti service need the same GATEWAY_TOKEN."
    return Failure(Kind.GRAPHITI_UNAVAILABLE, problem)


def no_gateway(client: openai.AsyncOpenAI) -> Failure:
    problem = f"No gateway answers at {client.base_url}. Check GATEWAY_URL."
    return Failure(Kind.GRAPHITI_UNAVAILABLE, problem)
