"""What Neo4j and the product's files hold at one moment."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from neo4j import GraphDatabase, Session

from chaos.checker.markers import PREFIX, described, markers_in

NEO4J = "Neo4j"
LIVE_FACTS = f"{NEO4J}'s RELATES_TO.fact"
PASSAGES = (f"{NEO4J}'s GatewayChunk.", f"{NEO4J}'s GatewayDocument.")
CACHE = "graphiti-state"
# What the run itself writes beside the product's files: notes, copies, and the logs of replies.
_OURS = ("library", "copies", "*.jsonl", "evidence.json", "pages.txt")

_EPISODES = """
MATCH (e:Episodic)
RETURN e.uuid AS uuid, e.source_description AS description, e.content AS text,
       e.created_at.epochMillis / 1000.0 AS created,
       [(e)-[:MENTIONS]->()-[f:RELATES_TO]->() WHERE e.uuid IN f.episodes | f.fact]
       + COLLECT { MATCH ()-[f:DORMANT_FACT]->() WHERE e.uuid IN f.episodes RETURN f.fact } AS facts
"""
_FACTS = (
    "MATCH ()-[f:RELATES_TO]->() RETURN f.fact, f.valid_at.epochSeconds, f.invalid_at.epochSeconds"
)
_DOCUMENTS = """
MATCH (d:GatewayDocument)
RETURN d.relative_path AS path, [(d)-[:HAS_CHUNK]->(chunk) | chunk.text] AS chunks
"""
_TEXTS = """
CALL () {
    MATCH (holder) RETURN holder, head(labels(holder)) AS kind
    UNION ALL
    MATCH ()-[holder]->() RETURN holder, type(holder) AS kind
}
UNWIND keys(holder) AS key
WITH kind, key, holder[key] AS value WHERE value IS :: STRING | LIST<STRING>
UNWIND value AS text
WITH kind, key, text WHERE toLower(text) CONTAINS $prefix
RETURN kind, key, text
"""


class Fact(NamedTuple):
    sentence: str
    since: str | None
    until: str | None = None
    """Both are days."""


@dataclass(frozen=True)
class Episode:
    uuid: str
    description: str
    text: str
    created: float
    facts: list[str]

    @property
    def import_key(self) -> str:
        return described(self.description, "import_key")

    @property
    def extracted(self) -> set[str]:
        """The markers that it has a fact for."""
        return set(markers_in(self.text)).intersection(markers_in(" ".join(self.facts)))


@dataclass
class Snapshot:
    at: float
    episodes: list[Episode]
    documents: list[tuple[str, str]] = field(default_factory=list)
    """The chunk graph: paths, each with the text of its chunks."""
    markers: dict[str, set[str]] = field(default_factory=dict)
    """By place: a file, or a kind of property in Neo4j."""
    facts: list[Fact] = field(default_factory=list)

    def places_of(self, markers: Iterable[str]) -> list[str]:
        own = tuple(markers)  # in a binary file, the byte after a marker may happen to be a digit
        return [p for p, found in self.markers.items() if any(m.startswith(own) for m in found)]


def take_snapshot(at: float, uri: str, folder: Path) -> Snapshot:
    with (
        GraphDatabase.driver(uri, notifications_min_severity="OFF") as driver,
        driver.session() as session,
    ):
        episodes = [Episode(**row) for row in session.run(_EPISODES).data()]
        documents = [(path, "\n".join(chunks)) for path, chunks in session.run(_DOCUMENTS)]
        in_neo4j = _markers_in_neo4j(session)
        facts = [Fact(text, _day(since), _day(until)) for text, since, until in session.run(_FACTS)]
    return Snapshot(at, episodes, documents, in_neo4j | markers_in_files(folder), facts)


def _day(seconds: int | None) -> str | None:
    return None if seconds is None else time.strftime("%Y-%m-%d", time.localtime(seconds))


def _markers_in_neo4j(session: Session) -> dict[str, set[str]]:
    found = defaultdict(set)
    for kind, key, text in session.run(_TEXTS, prefix=PREFIX):
        found[f"{NEO4J}'s {kind}.{key}"].update(markers_in(text.lower()))
    return dict(found)


def markers_in_files(folder: Path) -> dict[str, set[str]]:
    """In the bytes, so that a deleted row in a free page or a write-ahead log counts."""
    found = {}
    for file in _files_of_the_product(folder):
        with suppress(IsADirectoryError, FileNotFoundError):
            text = file.read_bytes().decode("latin-1")
            found[file.relative_to(folder).as_posix()] = set(markers_in(text))
    return found


def _files_of_the_product(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if not any(map(entry.match, _OURS)):
            yield from (entry, *entry.rglob("*"))
