"""The gateway's `GET /search`."""

from collections.abc import Mapping

from pydantic import BaseModel, JsonValue

from importer.client.gateway import Gateway


class Passage(BaseModel, extra="allow"):
    relative_path: str
    heading: str | None
    snippet: str
    url: str | None


class Answer(BaseModel):
    facts: JsonValue  # another service than the bundled one may give them any shape
    passages: list[Passage]
    errors: dict[str, str]
    warnings: list[str]
    ranked_by: list[str]
    other_groups: list[str]


def search(gateway: Gateway, parameters: Mapping[str, str | int | None]) -> Answer:
    given = {name: value for name, value in parameters.items() if value is not None}
    return gateway.get(Answer, "/search", given)
