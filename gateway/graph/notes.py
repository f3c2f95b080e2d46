"""Stores each note's record, and joins the note and its document to its episodes."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from gateway.common.json_values import dig, parse_json
from gateway.graph.connection import Query
from gateway.graph.episodes import part_identity, read_markers
from gateway.graph.values import Read, Write, moment

FORMAT = 1
INDEXES = (
    "CREATE CONSTRAINT gateway_note_key IF NOT EXISTS FOR (n:GatewayNote) REQUIRE n.key IS UNIQUE",
)

_RECORD = "MATCH (n:GatewayNote {key: $key}) RETURN n.record AS record"
_PUT = """
MERGE (n:GatewayNote {key: $key}) SET n = {key: $key, record: $record, format: $format}
WITH n, COLLECT { MATCH (e:Episodic) WHERE e.uuid IN $uuids RETURN e } AS episodes
CALL (n, episodes) { MATCH (n)-[old:READ_AS]->(e) WHERE NOT e IN episodes DELETE old }
FOREACH (e IN episodes | MERGE (n)-[:READ_AS]->(e))
WITH episodes MATCH (d:GatewayDocument {note: $key})
CALL (d, episodes) { MATCH (d)-[old:HAS_EPISODE]->(e) WHERE NOT e IN episodes DELETE old }
FOREACH (e IN episodes | MERGE (d)-[:HAS_EPISODE]->(e))
SET d.episode_count = size($uuids)
"""
_EPISODES = """
MATCH (e:Episodic) WHERE e.uuid IN $keys
OPTIONAL MATCH (r:GatewayReading {episode: e.uuid})
WITH e, r ORDER BY e.created_at, e.uuid
RETURN collect(e {
    .uuid, .valid_at, group_id: coalesce(toStringOrNull(e.group_id), ''),
    source_description: coalesce(toStringOrNull(e.source_description), ''),
    content: coalesce(toStringOrNull(e.content), ''),
    reading: r.record, note: head([(e)<-[:READ_AS]-(n) | n.key])
}) AS found
"""


@dataclass(frozen=True)
class NoteEpisode:
    uuid: str
    group_id: str
    source_description: str
    content: str
    valid_at: datetime | None
    reading: str | None
    """The JSON of its `Reading`. Without one, its facts have no quotes."""
    note: str | None
    """The key of the note that it belongs to."""

    @property
    def markers(self) -> dict[str, str]:
        return read_markers(self.source_description)

    @property
    def part(self) -> tuple[str, str] | None:
        """Its import key and label, if this importer has written it."""
        return part_identity(self.markers)

    @property
    def title(self) -> str | None:
        """The one that this importer gave it."""
        is_ours = self.part and self.content.startswith("# ")
        return self.content.partition("\n")[0].removeprefix("# ") if is_ours else None

    @property
    def degraded(self) -> bool:
        return bool(self.from_reading("degraded"))

    def from_reading(self, field: str) -> object:
        return dig(parse_json(self.reading or ""), field)


# By their uuids, oldest first.
episodes = Read(_EPISODES, lambda e: NoteEpisode(valid_at=moment(e.pop("valid_at")), **e))
# A row has the uuid of an episode, and its new properties.
rewrite = Write[tuple[str, object]](
    "UNWIND $rows AS row MATCH (e:Episodic {uuid: row[0]}) SET e += row[1]"
)
delete = Write[str]("MATCH (n:GatewayNote) WHERE n.key IN $rows DETACH DELETE n")


async def record(query: Query, key: str) -> str | None:
    return next((row["record"] for row in await query(_RECORD, key=key)), None)


async def put(query: Query, key: str, record: str, uuids: Collection[str]) -> None:
    await query(_PUT, key=key, record=record, format=FORMAT, uuids=list(uuids))
