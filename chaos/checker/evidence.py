"""What the checker knows: what was done to the stack, and what was seen around it.

Every paragraph of every note holds a marker of its own, so text can be followed wherever it goes.
Times are seconds on this machine's wall clock.
"""

import json
import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from neo4j import GraphDatabase

_MARKER = re.compile(r"zq\d+x\d+")
_EPISODES = """
MATCH (e:Episodic)
RETURN e.uuid AS uuid, e.source_description AS description, e.content AS text,
       e.created_at.epochMillis / 1000.0 AS created, COUNT { (e)-[:MENTIONS]->() } AS entities
"""
_DOCUMENTS = """
MATCH (d:GatewayDocument)
RETURN d.relative_path AS path, [(d)-[:HAS_CHUNK]->(chunk) | chunk.text] AS chunks
"""


def marker(record: int, paragraph: int) -> str:
    return f"zq{record}x{paragraph}"


def markers_in(text: str) -> list[str]:
    return _MARKER.findall(text)


@dataclass
class Span:
    since: float
    until: float = math.inf

    def __contains__(self, moment: float) -> bool:
        return self.since <= moment < self.until


@dataclass
class Record:
    """A note or a video."""

    path: str
    versions: list[list[str]]
    """The markers of each text that it has had, oldest first."""
    opt_out: Span | None = None
    always_refused: bool = False

    @property
    def markers(self) -> set[str]:
        return {found for version in self.versions for found in version}

    @property
    def in_scope(self) -> bool:
        return self.opt_out is None or self.opt_out.until < math.inf


@dataclass(frozen=True)
class Limit:
    """The gateway's limit, from `since` until the next one."""

    since: float
    calls: int
    seconds: float


@dataclass(frozen=True)
class Call:
    """A line of the simulated provider's log."""

    arrived: float
    ended: float
    route: str = "/v1/chat/completions"
    status: int = 200
    fault: str | None = None
    reset_at: float | None = None
    request_hash: str = ""
    prompt: str | None = None

    @classmethod
    def parse(cls, line: bytes) -> Self:
        return cls(**{k: v for k, v in json.loads(line).items() if k in cls.__annotations__})

    @property
    def is_chat(self) -> bool:
        return self.route == "/v1/chat/completions"


@dataclass
class Exchange:
    """A request between two of the processes, and its reply if one was passed on."""

    began: float
    route: str
    body: str
    ended: float = math.inf
    status: int | None = None
    reply: str = ""

    @property
    def is_episode(self) -> bool:
        return self.route == "POST /episodes"

    @property
    def error(self) -> dict[str, Any]:
        return json.loads(self.reply)["error"] if self.status and self.status >= 400 else {}


@dataclass(frozen=True)
class Episode:
    uuid: str
    description: str
    text: str
    created: float
    entities: int


@dataclass
class Evidence:
    folders: list[Path]
    """They hold every file and all the output of the run."""
    keys: list[str]
    reconciles: bool
    records: list[Record]
    limits: list[Limit]
    calls: list[Call]
    from_importer: list[Exchange]
    to_graphiti: list[Exchange]
    states: dict[str, str]
    """The importer's own word, by path."""
    episodes: list[Episode]
    documents: list[tuple[str, str]]
    """The chunk graph: paths, each with the text of its chunks."""
    gateway_kills: list[float] = field(default_factory=list)
    unwritable: list[Span] = field(default_factory=list)

    @cached_property
    def chat_calls(self) -> list[Call]:
        return sorted((call for call in self.calls if call.is_chat), key=lambda call: call.arrived)

    @cached_property
    def posts(self) -> list[Exchange]:
        return [exchange for exchange in self.from_importer if exchange.is_episode]

    @cached_property
    def forwards(self) -> list[Exchange]:
        return [exchange for exchange in self.to_graphiti if exchange.is_episode]

    def episode_running(self, call: Call) -> str:
        """The body of the episode that Graphiti was given last before this call."""
        return next((f.body for f in reversed(self.forwards) if f.began <= call.arrived), "")


def read_neo4j(uri: str) -> tuple[list[Episode], list[tuple[str, str]]]:
    with GraphDatabase.driver(uri, notifications_min_severity="OFF") as driver:
        episodes = [Episode(**row.data()) for row in driver.execute_query(_EPISODES).records]
        documents = driver.execute_query(_DOCUMENTS).records
        return episodes, [(row["path"], "\n".join(row["chunks"])) for row in documents]
