"""What the graph knows of the notes behind a fact, and of which groups hold anything."""

from dataclasses import asdict

from gateway.graph.connection import Query, Rows
from gateway.graph.passages import IS_WANTED, Filters

_NOTE = f"""d {{
    .source, .group_id, .relative_path, .title, .date, .vault, .youtube_id, .import_key,
    .content_hash,
    is_wanted: coalesce({IS_WANTED}, false)
}}"""
_WITH_ITS_NOTES = f"""
RETURN e.uuid AS uuid, toStringOrNull(e.name) AS name, toStringOrNull(e.group_id) AS group_id,
       coalesce(toStringOrNull(e.source_description), '') AS description,
       COLLECT {{ MATCH (d:GatewayDocument)-[:HAS_EPISODE]->(e) RETURN {_NOTE} }} AS notes
"""
_EPISODES = f"UNWIND $uuids AS uuid MATCH (e:Episodic {{uuid: uuid}}) {_WITH_ITS_NOTES}"
# Asking each episode for its note would read through all its other relationships.
_WITHOUT_A_NOTE = f"""
CALL () {{
    MATCH (e:Episodic) RETURN e, false AS is_joined
    UNION ALL MATCH ()-[:HAS_EPISODE]->(e) RETURN e, true AS is_joined
}}
WITH e, max(is_joined) AS is_joined WHERE NOT is_joined
WITH e WHERE $group_id IS NULL OR e.group_id = $group_id
WITH e WHERE $all OR toStringOrNull(e.source_description) CONTAINS 'import_key='
{_WITH_ITS_NOTES}
"""
_OF_UNWANTED_NOTES = f"""
MATCH (d:GatewayDocument) WHERE NOT coalesce({IS_WANTED}, false)
MATCH (d)-[:HAS_EPISODE]->(e) RETURN collect(e.uuid) AS uuids
"""
_NOTES_AT = f"""
MATCH (d:GatewayDocument) WHERE d.relative_path IN $paths
RETURN {_NOTE} AS note
"""
_CHUNKS_WITH_WORDS = """
UNWIND range(0, size($wanted) - 1) AS index
MATCH (d:GatewayDocument {key: $wanted[index].key})-[:HAS_CHUNK]->(c)
WHERE c.second IS NOT NULL AND all(word IN $wanted[index].words WHERE c.text CONTAINS word)
RETURN index, d {.source, .relative_path, .title, .vault, .youtube_id} AS note,
       c {.text, .overlap, .second, .captions} AS chunk
ORDER BY index, c.chunk_index
"""
_OTHER_GROUPS = """
WITH EXISTS {{ MATCH (n:{label}) WHERE n.group_id = $group_id }} AS holds_some WHERE NOT holds_some
MATCH (n:{label}) WHERE n.group_id IS :: STRING NOT NULL
RETURN DISTINCT n.group_id AS group_id ORDER BY group_id LIMIT 20
"""


async def episodes(query: Query, uuids: list[str], filters: Filters) -> Rows:
    """Each with the notes that it is joined to, and whether those pass the filters."""
    return await query(_EPISODES, uuids=uuids, **asdict(filters)) if uuids else []


async def episodes_without_a_note(query: Query, filters: Filters) -> Rows:
    """Those of the importer. With more filters than the group, all."""
    return await query(_WITHOUT_A_NOTE, all=filters.narrow_the_group, **asdict(filters))


async def episodes_of_unwanted_notes(query: Query, filters: Filters) -> list[str]:
    [row] = await query(_OF_UNWANTED_NOTES, **asdict(filters))
    return list(row["uuids"])


async def notes_at(query: Query, paths: list[str], filters: Filters) -> Rows:
    rows = await query(_NOTES_AT, paths=paths, **asdict(filters)) if paths else []
    return [row["note"] for row in rows]


async def timed_chunks_with(query: Query, wanted: Rows) -> Rows:
    """The chunks of each document `key` that have all its `words`, with its `index` in the list."""
    return await query(_CHUNKS_WITH_WORDS, wanted=wanted) if wanted else []


async def groups_with_notes_instead(query: Query, group_id: str) -> list[str]:
    """Empty if this group has notes."""
    return await _other_groups(query, "GatewayDocument", group_id)


async def groups_with_episodes_instead(query: Query, group_id: str) -> list[str]:
    """Empty if this group has episodes."""
    return await _other_groups(query, "Episodic", group_id)


async def _other_groups(query: Query, label: str, group_id: str) -> list[str]:
    rows = await query(_OTHER_GROUPS.format(label=label), group_id=group_id)
    return [row["group_id"] for row in rows]
