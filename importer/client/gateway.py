"""The HTTP client. Whatever goes wrong leaves it as a `GatewayError`."""

import socket
from collections.abc import Iterator, Mapping
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, JsonValue, RootModel, ValidationError, model_validator

from importer.client.replies import GraphDocument, GraphEpisode, GroupClaim, Health, failure_from
from importer.errors import Failure, GatewayError, UsageError
from importer.text.secrets import redact
from shared.report import Report, Waiting
from shared.sources import Source
from shared.wire import Address, Batch, Forgotten, Note, NoteName, Progress, Reading, Readings

_Reply = TypeVar("_Reply", bound=BaseModel)
_Anything = RootModel[JsonValue]

_BRIEF = httpx.Timeout(20, connect=5)
_ORDINARY = httpx.Timeout(300, connect=5)
# The gateway bounds an episode's time. TCP keep-alive notices if its machine vanishes.
_UNBOUNDED = httpx.Timeout(300, connect=5, read=None)
_KEEP_ALIVE = (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)


class _Answer(RootModel[dict[str, Any]]):
    @model_validator(mode="after")
    def _is_the_gateways(self) -> Self:
        if self.root.keys().isdisjoint(("passages", "answer", "superseded", "total")):
            raise ValueError("it is no search, answer, review or page of a list")
        return self


class _Matches(BaseModel):
    episodes: list[GraphEpisode]


class _Page(BaseModel):
    items: list[dict[str, Any]]
    next: str | None


class _Claimed(BaseModel):
    claim: GroupClaim | None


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

    def put_note(self, note: Note) -> Progress:
        return self.post(Progress, "/notes", note)

    def say_gone(self, note: NoteName) -> None:
        self.post(_Anything, "/notes/gone", note)

    def forget(self, note: NoteName) -> Forgotten:
        return self.post(Forgotten, "/notes/forget", note)

    def read(self, batch: Batch) -> list[Reading]:
        """For the first of its notes, as many as the batch had room for."""
        readings = self.post(Readings, "/notes/read", batch).notes
        for result in (result for reading in readings for result in reading.results):
            if error := result.reply.get("error"):
                error["message"] = self._redact(error["message"])
        return readings

    def find_episodes(self, **criteria: str) -> list[GraphEpisode]:
        return self._call(_Matches, "POST", "/episodes/check", json=criteria).episodes

    def remove_episode(self, uuid: str) -> None:
        self._send("DELETE", f"/episodes/{quote(uuid, safe='')}", timeout=_UNBOUNDED)

    def remove_document(self, address: Address) -> None:
        self._call(_Anything, "DELETE", "/documents", params=dict(address))

    def episodes(self) -> list[GraphEpisode]:
        """Of every group."""
        return [GraphEpisode(**item) for item in self._inventory("episodes")]

    def documents(self) -> dict[Address, GraphDocument]:
        """Of every group, but only from this importer's sources."""
        own = (item for item in self._inventory("documents") if item["source"] in list(Source))
        return {Address(**item): GraphDocument(**item) for item in own}

    def claim_on(self, group_id: str) -> GroupClaim | None:
        return self._call(_Claimed, "GET", "/importer/claim", params={"group_id": group_id}).claim

    def store_claim(self, claim: GroupClaim) -> None:
        self.post(_Anything, "/importer/claim", claim)

    def ask(self, route: str, parameters: Mapping[str, str | int | None]) -> dict[str, Any]:
        """A question to the graph. The answer is passed on whole, for `--json`."""
        given = {name: value for name, value in parameters.items() if value is not None}
        try:
            if route == "/ask":
                return self.post(_Answer, route, RootModel(given)).root
            return self._call(_Answer, "GET", route, params=given).root
        except UnicodeEncodeError as error:
            raise UsageError(f"{error.object!r} is not valid UTF-8.") from None
        except httpx.InvalidURL:
            raise UsageError("The question is too long.") from None

    def post(self, shape: type[_Reply], path: str, body: BaseModel) -> _Reply:
        """It may have to wait for a running episode."""
        return self._call(
            shape, "POST", path, json=body.model_dump(mode="json"), timeout=_UNBOUNDED
        )

    def report(self, report: Report) -> None:
        self._send("POST", "/importer/report", json=report.model_dump(), timeout=_BRIEF)

    def report_failure(self, reason: str) -> None:
        failure = Waiting(kind="failure", reason=f"the last run failed: {self._redact(reason)}")
        self._send("POST", "/importer/failure", json=failure.model_dump(), timeout=_BRIEF)

    def _inventory(self, kind: str) -> Iterator[dict[str, Any]]:
        after: str | None = ""
        while after is not None:
            page = self._call(_Page, "GET", "/inventory", params={"of": kind, "after": after})
            yield from page.items
            after = page.next

    def _call(self, shape: type[_Reply], method: str, path: str, **request: Any) -> _Reply:
        response = self._send(method, path, **request)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError:
            message = f"{self.url}{path} does not answer as graphiti-gateway does; check the URL"
            raise GatewayError(Failure("gateway_refused", message)) from None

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
