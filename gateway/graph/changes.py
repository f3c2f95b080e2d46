"""Lists the facts and notes that changed since some time, the newest first."""

from gateway.graph.connection import Query
from gateway.graph.facts import HAS_ENDED
from shared.wire import NoteName

# A fact ends when its end has come and is known, whichever is later. An edited section is read
# again whole, but what its `old` sentences say is not news. In a diary all have one date.
FACTS = f"""
WITH COLLECT {{
    MATCH (d:GatewayDocument) WHERE d.edited_before IS NOT NULL AND d.added_at < $since
    AND NOT coalesce(d.is_one_day, false)
    MATCH (d)-[:HAS_EPISODE]->(e)-[:STATES]->(s) WHERE e.created_at >= $since AND s.fact IS NOT NULL
    AND datetime(s.dated) < $since AND datetime(s.dated) <= d.edited_before
    RETURN s.fact
}} AS old
CALL () {{
    MATCH ()-[r:RELATES_TO]->() WHERE r.created_at >= $since RETURN r
    UNION MATCH ()-[r:RELATES_TO]->() WHERE r.expired_at >= $since RETURN r
    UNION MATCH ()-[r:RELATES_TO]->() WHERE $since <= r.invalid_at <= $now RETURN r
}}
WITH r, old WHERE $group_id IS NULL OR r.group_id = $group_id
WITH r, CASE WHEN NOT r.uuid IN old THEN r.created_at END AS learned, CASE WHEN {HAS_ENDED} THEN
    CASE WHEN r.expired_at > r.invalid_at THEN r.expired_at ELSE r.invalid_at END
END AS ended
WHERE learned >= $since OR ended >= $since
WITH r, coalesce(ended >= $since, false) AS has_ended,
     CASE WHEN learned > ended THEN learned ELSE coalesce(ended, learned) END AS at
ORDER BY at DESC, elementId(r)
WITH collect([r, has_ended, at]) AS items
RETURN size(items) AS total, [item IN items[$start..$stop] | {{
    uuid: item[0].uuid, change: CASE WHEN item[1] THEN 'ended' ELSE 'learned' END, at: item[2]
}}] AS items
"""
# Each with its last change. One that was renamed, or stored by 0.2, is as old as its episodes.
NOTES = """
CALL () {
    MATCH (d:GatewayDocument)
    OPTIONAL MATCH (d)-[:HAS_EPISODE]->(e:Episodic)
    WITH d, min(e.created_at) AS landed
    WITH d, CASE WHEN d.added_at <= landed THEN d.added_at ELSE landed END AS first
    RETURN d, CASE WHEN d.edited_at IS NULL THEN 'added' ELSE 'edited' END AS change,
        coalesce(d.edited_at, first, d.added_at) AS at
    UNION
    MATCH (d:GatewayNote) WHERE d.deleted_at >= $since
    AND NOT EXISTS { (:GatewayDocument {note: d.key}) }
    RETURN d, 'deleted' AS change, d.deleted_at AS at
}
WITH d, change, at WHERE at >= $since AND ($group_id IS NULL OR d.group_id = $group_id)
WITH [d, change, at] AS item ORDER BY at DESC, d.key
WITH collect(item) AS items
RETURN size(items) AS total, COLLECT {
    UNWIND items[$start..$stop] AS item
    WITH item, item[0] AS d
    RETURN d {.source, .group_id, .relative_path, .title, .date, .vault, .youtube_id,
              change: item[1], at: item[2]}
} AS items
"""
_MARK_DELETED = "MATCH (n:GatewayNote {key: $key}) SET n += $address, n.deleted_at = datetime()"


async def mark_deleted(query: Query, note: NoteName) -> None:
    """Until its record is written again, or it is forgotten."""
    address = note.model_dump(mode="json", include={"source", "group_id", "relative_path"})
    await query(_MARK_DELETED, key=note.key, address=address)
