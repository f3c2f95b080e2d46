"""Reads requests within their limits, and writes failures as replies."""

import asyncio
import math
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Awaitable, Mapping, Sequence
from typing import Annotated, Any, TypeVar, get_origin

from pydantic import AfterValidator, BaseModel, ValidationError
from pydantic_core import from_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from gateway.common.redaction import excerpt
from gateway.failure import Cause, Failure, Kind

MAX_BODY_BYTES = 16 * 2**20
BODY_TIMEOUT_SECONDS = 60
DEFAULT_RETRY_SECONDS = 5

Model = TypeVar("Model", bound=BaseModel)
Result = TypeVar("Result")


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


Text = Annotated[str, AfterValidator(_not_blank)]


async def read_body(request: Request, most_bytes: int = MAX_BODY_BYTES) -> bytes:
    too_large = Failure(
        Kind.INVALID_REQUEST,
        f"The body is larger than {most_bytes // 2**20} MiB.",
        cause=Cause.TOO_LARGE,
        status=413,
    )
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_TIMEOUT_SECONDS):
            async for piece in request.stream():
                body += piece
                if len(body) > most_bytes:
                    raise too_large
    except TimeoutError:
        raise Failure(Kind.TIMEOUT, "The body did not arrive in time.", status=408) from None
    return bytes(body).removeprefix(BOM_UTF8)


def parse_object(body: bytes) -> dict[str, Any]:
    try:
        # This parser refuses nesting past 200 levels, and text that is not valid Unicode.
        document = from_json(body, allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        raise Failure(Kind.INVALID_REQUEST, f"The body is not valid JSON: {error}.") from None
    if not isinstance(document, dict):
        raise Failure(Kind.INVALID_REQUEST, "The body must be a JSON object.")
    return document


def validate(model: type[Model], fields: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "request"
        message = f"{where}: {problem['msg'].removeprefix('Value error, ')}"
        raise Failure(Kind.INVALID_REQUEST, excerpt(message), status=422) from None


def read_strictly(model: type[Model], parameters: Sequence[tuple[str, str]]) -> Model:
    """A parameter that is unknown, repeated or bad gets a 400 that names it.

    One that the model takes as a list may be repeated.
    """
    names = {field.alias or name: field.annotation for name, field in model.model_fields.items()}
    given: dict[str, str | list[str]] = dict(parameters)
    for name, count in Counter(name for name, _ in parameters).items():
        if name not in names:
            known = ", ".join(names)
            message = f"{excerpt(name)}: there is no such parameter. Known are {known}."
            raise Failure(Kind.INVALID_REQUEST, message)
        if get_origin(names[name]) is list:
            given[name] = [value for other, value in parameters if other == name]
        elif count > 1:
            raise Failure(Kind.INVALID_REQUEST, f"{name}: give it only once.")
    try:
        return validate(model, given)
    except Failure as failure:
        raise Failure(Kind.INVALID_REQUEST, failure.message) from None


async def read_model(request: Request, model: type[Model]) -> Model:
    """A request's arguments: the JSON body of a POST, else the query."""
    if request.method == "POST":
        return validate(model, parse_object(await read_body(request)))
    return validate(model, dict(request.query_params))


async def unless_caller_leaves(request: Request, work: Awaitable[Result]) -> Result:
    """Await `work`, and cancel it if the caller hangs up. The body must have been read."""
    working = asyncio.ensure_future(work)
    leaving = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


def failure_response(
    failure: Failure, *, status: int | None = None, fields: Mapping[str, object] | None = None
) -> JSONResponse:
    status = status or failure.status
    headers = {"x-gateway-outcome": str(failure.kind), "x-should-retry": "false"}
    if status in (429, 503):
        wait = DEFAULT_RETRY_SECONDS if failure.retry_after is None else failure.retry_after
        failure = failure.lasting(wait)
        headers["retry-after"] = str(max(1, math.ceil(wait)))
    return JSONResponse({"error": failure.as_json(), **(fields or {})}, status, headers)


async def _answer_error(_: Request, error: Exception) -> Response:
    if isinstance(error, Failure):
        return failure_response(error)
    if isinstance(error, HTTPException):
        return failure_response(Failure(Kind.NOT_FOUND, "There is no such route."))
    return Response(status_code=499)  # the caller has left, so nobody reads this


ERROR_HANDLERS: dict[Any, Any] = dict.fromkeys(
    (Failure, HTTPException, ClientDisconnect), _answer_error
)
