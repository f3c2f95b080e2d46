"""The HTTP client. Whatever goes wrong leaves it as a `GatewayError`."""

import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self, TypeVar

import httpx
from pydantic import BaseModel, JsonValue, RootModel, ValidationError

from importer.client.replies import (
    Episode,
    Health,
    Landing,
    Matches,
    Result,
    Results,
    failure_from,
)
from importer.documents.parts import idempotency_key
from importer.errors import Failure, GatewayError
from importer.queue.store import DocumentKey
from importer.text.secrets import redact

_Reply = TypeVar("_Reply", bound=BaseModel)
_Anything = RootModel[JsonValue]

_BRIEF = httpx.Timeout(20, connect=5)
_ORDINARY = httpx.Timeout(300, connect=5)
# The gateway bounds an episode's time. TCP keep-alive notices if its machine vanishes.
_UNBOUNDED = httpx.Timeout(300, connect=5, read=None)
_KEEP_ALIVE = (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)


class Gateway:
    def __init__(self, url: str, token: str = "") -> None:
        self.url = url
        self._token = token
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            # A transport of our own takes no proxy from the environment.
            transport=httpx.HTTPTransport(
                verify=not url.startswith("http://"),  # plain HTTP need not load certificates
                limits=httpx.Limits(keepalive_expiry=1),
                socket_options=[_KEEP_ALIVE],
            ),
            timeout=_ORDINARY,
            trust_env=False,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def health(self) -> Health:
        return self._call(Health, "GET", "/health", timeout=_BRIEF)

    def find_episodes(self, **criteria: str) -> list[Episode]:
        return self._call(Matches, "POST", "/episodes/check", json=criteria).episodes

    def post_episodes(self, bodies: Sequence[Mapping[str, str]]) -> list[Landing | Failure]:
        """The result of each, in order. Several need a gateway that takes batches."""
        try:
            return [self._post_one(bodies[0])] if len(bodies) == 1 else self._post_batch(bodies)
        except GatewayError as error:
            failure = error.failure
        if len(bodies) == 1:  # alone, it cannot be split any further
            return [replace(failure, cause=None) if failure.is_whole_batch else failure]
        if failure.scope == "record":  # such as a body too large for a proxy
            failure = replace(failure, scope="global", cause="batch")
        return [failure] * len(bodies)

    def _post_one(self, body: Mapping[str, str]) -> Landing:
        key = {"Idempotency-Key": idempotency_key(body)}
        return self._call(Landing, "POST", "/episodes", json=body, headers=key, timeout=_UNBOUNDED)

    def _post_batch(self, bodies: Sequence[Mapping[str, str]]) -> list[Landing | Failure]:
        path, batch = "/episodes/batch", {"episodes": bodies}
        results = self._call(Results, "POST", path, json=batch, timeout=_UNBOUNDED).results
        with suppress(ValidationError):
            if len(results) == len(bodies):
                return list(map(self._read_result, results))
        raise self._not_the_gateway(path, 200)

    def _read_result(self, result: Result) -> Landing | Failure:
        if httpx.codes.is_success(result.status):
            return Landing.model_validate(result.model_extra)
        return failure_from(result.status, self._redact(result.model_dump_json()))

    def post_document(self, key: DocumentKey, queue_id: int, chunk_graph: dict[str, Any]) -> None:
        body = {"queue_id": queue_id, **vars(key), **chunk_graph}
        self._call(_Anything, "POST", "/documents", json=body)

    def remove_document(self, key: DocumentKey) -> None:
        self._call(_Anything, "DELETE", "/documents", params=vars(key))

    def get(self, shape: type[_Reply], path: str, params: Mapping[str, str | int]) -> _Reply:
        return self._call(shape, "GET", path, params=params)

    def post(self, shape: type[_Reply], path: str, body: BaseModel) -> _Reply:
        """It may have to wait for a running episode."""
        return self._call(shape, "POST", path, json=body.model_dump(), timeout=_UNBOUNDED)

    def report(self, report: Mapping[str, Any]) -> None:
        self._send("POST", "/importer/report", json=report, timeout=_BRIEF)

    def _call(self, shape: type[_Reply], method: str, path: str, **request: Any) -> _Reply:
        response = self._send(method, path, **request)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError:
            raise self._not_the_gateway(path, response.status_code) from None

    def _not_the_gateway(self, path: str, status: int) -> GatewayError:
        message = f"{self.url}{path} does not answer as graphiti-gateway does; check the URL"
        return GatewayError(Failure("gateway_refused", message, status=status))

    def _send(self, method: str, path: str, **request: Any) -> httpx.Response:
        try:
            response = self._http.request(method, path, **request)
        except httpx.RequestError as error:
            cause = self._redact(str(error) or type(error).__name__)
            message = f"no answer from {self.url} ({cause})"
            raise GatewayError(Failure("gateway_unavailable", message)) from None
        if response.is_success:
            return response
        retry_after = response.headers.get("Retry-After", "")
        text = self._redact(response.text)
        raise GatewayError(failure_from(response.status_code, text, retry_after))

    def _redact(self, text: str) -> str:
        return redact(text.replace(self._token, "[redacted]") if self._token else text)
