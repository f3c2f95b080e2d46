"""What the graph knows of the notes behind a fact, and of which groups hold anything."""

from dataclasses import asdict

from gateway.graph.connection import Query, Rows
from gateway.graph.facts import Wanted
from gateway.graph.passages import IN_SCOPE, IS_WANTED, PLACE, Filters

_NOTE = f"d {{{PLACE}, .import_key, .content_hash, is_wanted: coalesce({IS_WANTED}, false)}}"
_EPISODES = f"""
UNWIND $uuids AS uuid MATCH (e:Episodic {{uuid: uuid}})
RETURN uuid, toStringOrNull(e.name) AS name, toStringOrNull(e.group_id) AS group_id,
       coalesce(toStringOrNull(e.source_description), '') AS description,
       COLLECT {{ MATCH (d:GatewayDocument)-[:HAS_EPISODE]->(e) RETURN {_NOTE} }} AS notes
"""
_OF_WANTED_NOTES = f"""
MATCH (d:GatewayDocument) WHERE {IN_SCOPE}
CALL (d) {{
    MATCH (d)-[:HAS_EPISODE]->(e)
    WITH collect(e.uuid) AS uuids WHERE uuids <> []
    RETURN reduce(lines = uuids[0], uuid IN uuids[1..] | lines + '\\n' + uuid) AS lines
}}
RETURN collect(lines) AS of_each_note
"""
_NOTES_AT = f"""
MATCH (d:GatewayDocument) WHERE d.relative_path IN $paths
RETURN {_NOTE} AS note
"""
_CHUNKS_WITH_WORDS = """
UNWIND range(0, size($wanted) - 1) AS index
MATCH (d:GatewayDocument {key: $wanted[index].key})-[:HAS_CHUNK]->(c)
WHERE coalesce(c.second, c.page) IS NOT NULL
AND all(word IN $wanted[index].words WHERE c.text CONTAINS word)
RETURN index, d {.source, .relative_path, .title, .vault, .youtube_id} AS note,
       c {.text, .overlap, .page, .second, .captions} AS chunk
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


async def wanted_episodes(query: Query, filters: Filters) -> Wanted:
    """So that a query for facts can apply the filters before its limit."""
    if not filters.narrow_the_group:
        return None
    [row] = await query(_OF_WANTED_NOTES, **asdict(filters))
    return "\n".join(row["of_each_note"])


async def notes_at(query: Query, paths: list[str], filters: Filters) -> Rows:
    rows = await query(_NOTES_AT, paths=paths, **asdict(filters)) if paths else []
    return [row["note"] for row in rows]


async def located_chunks_with(query: Query, wanted: Rows) -> Rows:
    """The chunks of each document `key` that have all its `words`, with its `index` in the list."""
    return await query(_CHUNKS_WITH_WORDS, wanted=wanted) if wanted else []


async def other_groups_with(query: Query, label: str, group_id: str) -> list[str]:
    """The groups that have nodes with this label. Empty if this group has some itself."""
    rows = await query(_OTHER_GROUPS.format(label=label), group_id=group_id)
    return [row["group_id"] for row in rows]
