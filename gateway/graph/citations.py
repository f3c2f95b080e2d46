"""What the graph knows of the notes behind a fact, and of which groups hold anything."""

from dataclasses import asdict

from gateway.graph.connection import Query, Rows
from gateway.graph.passages import IS_WANTED, Filters

_NOTE = f"""d {{
    .source, .group_id, .relative_path, .title, .vault, .youtube_id, .import_key, .content_hash,
    is_wanted: coalesce({IS_WANTED}, false)
}}"""
_EPISODES_OF_FACTS = """
UNWIND $uuids AS uuid
MATCH ()-[fact:RELATES_TO {uuid: uuid}]->()
RETURN uuid, fact.episodes AS episodes
"""
_EPISODES = f"""
UNWIND $uuids AS uuid
MATCH (e:Episodic {{uuid: uuid}})
RETURN uuid, toStringOrNull(e.name) AS name, toStringOrNull(e.group_id) AS group_id,
       coalesce(toStringOrNull(e.source_description), '') AS description,
       COLLECT {{ MATCH (d:GatewayDocument)-[:HAS_EPISODE]->(e) RETURN {_NOTE} }} AS notes
"""
_NOTES_AT = f"""
MATCH (d:GatewayDocument) WHERE d.relative_path IN $paths
RETURN {_NOTE} AS note
"""
_OTHER_GROUPS = """
WITH EXISTS {{ MATCH (n:{label}) WHERE n.group_id = $group_id }} AS holds_some WHERE NOT holds_some
MATCH (n:{label}) WHERE n.group_id IS :: STRING NOT NULL
RETURN DISTINCT n.group_id AS group_id ORDER BY group_id LIMIT 20
"""


async def episodes_of_facts(query: Query, uuids: list[str]) -> dict[str, list[str]]:
    rows = await query(_EPISODES_OF_FACTS, uuids=uuids) if uuids else []
    return {row["uuid"]: row["episodes"] for row in rows if isinstance(row["episodes"], list)}


async def episodes(query: Query, uuids: list[str], filters: Filters) -> Rows:
    """Each with the notes that it is joined to, and whether those pass the filters."""
    return await query(_EPISODES, uuids=uuids, **asdict(filters)) if uuids else []


async def notes_at(query: Query, paths: list[str], filters: Filters) -> Rows:
    rows = await query(_NOTES_AT, paths=paths, **asdict(filters)) if paths else []
    return [row["note"] for row in rows]


async def groups_with_notes_instead(query: Query, group_id: str) -> list[str]:
    """Empty if this group has notes."""
    return await _other_groups(query, "GatewayDocument", group_id)


async def groups_with_episodes_instead(query: Query, group_id: str) -> list[str]:
    """Empty if this group has episodes."""
    return await _other_groups(query, "Episodic", group_id)


async def _other_groups(query: Query, label: str, group_id: str) -> list[str]:
    rows = await query(_OTHER_GROUPS.format(label=label), group_id=group_id)
    return [row["group_id"] for row in rows]
