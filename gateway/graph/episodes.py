"""Finds episodes by what Graphiti stores of them: name, description and group."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Self
from urllib.parse import unquote

from pydantic import BaseModel, Field, model_validator

from gateway.graph.connection import Graph

INDEXES = (
    "CREATE TEXT INDEX gateway_episode_name IF NOT EXISTS FOR (e:Episodic) ON (e.name)",
    "CREATE TEXT INDEX gateway_episode_description IF NOT EXISTS"
    " FOR (e:Episodic) ON (e.source_description)",
)
# Another service may have stored a number or a list where Graphiti stores text.
_FIELDS = """
RETURN coalesce(toStringOrNull(e.uuid), elementId(e)) AS uuid,
       coalesce(toStringOrNull(e.name), '') AS name,
       coalesce(toStringOrNull(e.source_description), '') AS source_description,
       toStringOrNull(e.group_id) AS group_id, toStringOrNull(e.created_at) AS created_at
"""
_BY_NAME = f"MATCH (e:Episodic) WHERE e.name = $text {_FIELDS}"
_MENTIONING = f"""
MATCH (e:Episodic) WHERE e.source_description CONTAINS $text {_FIELDS}
UNION
MATCH (e:Episodic) WHERE e.name CONTAINS $text {_FIELDS}
"""
_BY_UUID = f"MATCH (e:Episodic) WHERE e.uuid IN $uuids {_FIELDS}"
_EQUAL = """
MATCH (e:Episodic) WHERE e.name = $name
WITH e ORDER BY e.created_at WHERE e.group_id = $group AND e.content = $content
    AND e.valid_at = $at AND coalesce(e.source_description, '') = $description
RETURN e.uuid AS uuid LIMIT 1
"""
_EXTRACTED = """
MATCH (e:Episodic {uuid: $uuid})
RETURN COUNT { (e)-[:MENTIONS]->(:Entity) } AS entities, size(e.entity_edges) AS facts
"""
_CONTENT = """
MATCH (e:Episodic {uuid: $uuid})
RETURN toStringOrNull(e.content) AS content, toStringOrNull(e.valid_at) AS reference_time
"""
_COUNT = "MATCH (e:Episodic) RETURN count(e) AS count"
_COUNT_IN_GROUP = "MATCH (e:Episodic {group_id: $group_id}) RETURN count(e) AS count"

MAX_NAME_CHARS = 2000
Term = Annotated[str | None, Field(min_length=1, max_length=MAX_NAME_CHARS)]


def read_markers(description: str) -> dict[str, str]:
    """The `key=value` words that the importer writes into an episode's `source_description`."""
    pairs = (word.partition("=") for word in description.split())
    return {key: unquote(value) for key, _, value in pairs if key and value}


def part_identity(markers: dict[str, str]) -> tuple[str, str] | None:
    """What makes an episode one particular part of one version of a note, if it is ours."""
    if "import_key" in markers and "part" in markers:
        return markers["import_key"], markers["part"]
    return None


@dataclass(frozen=True)
class StoredEpisode:
    uuid: str
    name: str
    group_id: str | None
    source_description: str
    created_at: str | None

    @property
    def markers(self) -> dict[str, str]:
        return read_markers(self.source_description)


class Lookup(BaseModel, frozen=True):
    """What to look for. If several terms are given, an episode has to match all of them."""

    name: Term = None
    import_key: Term = None
    relative_path: Term = None
    content_hash: Term = None
    youtube_id: Term = None
    note: Term = None
    group_id: str | None = None
    with_content: bool = False

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        half_a_pair = bool(self.relative_path) != bool(self.content_hash)
        if half_a_pair or not (self.name or self.ids):
            raise ValueError(
                "give name, import_key, youtube_id, or relative_path with content_hash"
            )
        return self

    @property
    def ids(self) -> dict[str, str]:
        ids = {
            "import_key": self.import_key,
            "content_hash": self.content_hash,
            "youtube_id": self.youtube_id,
            "note": self.note,
        }
        return {token: value for token, value in ids.items() if value}

    def matches(self, episode: StoredEpisode) -> bool:
        if self.group_id not in (None, episode.group_id) or self.name not in (None, episode.name):
            return False
        markers = episode.markers
        if self.relative_path and markers.get("path", self.relative_path) != self.relative_path:
            return False
        if part_identity(markers):
            return self.ids.items() <= markers.items()
        text = f"{episode.name} {episode.source_description}"
        return all(_stands_alone(value, text) for value in self.ids.values())


def _stands_alone(value: str, text: str) -> bool:
    return re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text) is not None


async def find(graph: Graph, lookup: Lookup) -> list[StoredEpisode]:
    """The matching episodes, oldest first."""
    if lookup.name:
        rows = await graph.query(_BY_NAME, text=lookup.name)
    else:
        rows = await graph.query(_MENTIONING, text=_index_term(next(iter(lookup.ids.values()))))
    episodes = filter(lookup.matches, (StoredEpisode(**row) for row in rows))
    return sorted(episodes, key=lambda episode: (episode.created_at or "", episode.uuid))


def _index_term(value: str) -> str:
    """The longest stretch of `value` that reads the same whether percent-encoded or not."""
    return max(re.findall(r"[A-Za-z0-9_.~-]+", value), key=len, default=value)


async def by_uuid(graph: Graph, *uuids: str) -> dict[str, StoredEpisode]:
    rows = await graph.query(_BY_UUID, uuids=list(uuids))
    return {row["uuid"]: StoredEpisode(**row) for row in rows}


async def equal_to(
    graph: Graph, group: str, name: str, description: str, content: str, at: datetime
) -> str | None:
    """The uuid of the oldest episode that has exactly these fields."""
    rows = await graph.query(
        _EQUAL, group=group, name=name, description=description, content=content, at=at
    )
    return rows[0]["uuid"] if rows else None


async def extracted_from(graph: Graph, uuid: str) -> dict[str, int]:
    """How many `entities` and `facts` one episode has."""
    return (await graph.query(_EXTRACTED, uuid=uuid))[0]


async def content_of(graph: Graph, uuid: str) -> dict[str, str | None]:
    """The `content` and `reference_time` that the episode was posted with, as far as stored."""
    return next(iter(await graph.query(_CONTENT, uuid=uuid)), {})


async def count(graph: Graph, group_id: str | None = None) -> int:
    rows = await graph.query(_COUNT if group_id is None else _COUNT_IN_GROUP, group_id=group_id)
    return int(rows[0]["count"])
