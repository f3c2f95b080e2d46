"""The gateway's routes that answer questions. An answer is passed on whole, for `--json`."""

from collections.abc import Mapping
from typing import Any

import httpx
from pydantic import BaseModel

from importer.client.gateway import Gateway
from importer.errors import UsageError


class _Search(BaseModel, extra="allow"):
    facts: list[dict[str, Any]]
    passages: list[dict[str, Any]]
    errors: dict[str, str]
    warnings: list[str]


class _Page(BaseModel, extra="allow"):
    total: int
    offset: int


def ask(gateway: Gateway, route: str, parameters: Mapping[str, str | int | None]) -> dict[str, Any]:
    given = {name: value for name, value in parameters.items() if value is not None}
    shape: type[BaseModel] = _Search if route == "/search" else _Page
    try:
        return gateway.get(shape, route, given).model_dump()
    except UnicodeEncodeError as error:
        raise UsageError(f"{error.object!r} is not valid UTF-8.") from None
    except httpx.InvalidURL:
        raise UsageError("The question is too long.") from None
