"""Lists the facts and notes that changed since some time, the newest first."""

from datetime import datetime

from gateway.graph.facts import HAS_ENDED, IS_CITED
from gateway.graph.surroundings import Page, Scope

# A fact ends when its end has come and is known, whichever is later.
_FACTS = f"""
CALL () {{
    MATCH ()-[r:RELATES_TO]->() WHERE r.created_at >= $since RETURN r
    UNION MATCH ()-[r:RELATES_TO]->() WHERE r.expired_at >= $since RETURN r
    UNION MATCH ()-[r:RELATES_TO]->() WHERE $since <= r.invalid_at <= $last RETURN r
}}
WITH r WHERE ($group_id IS NULL OR r.group_id = $group_id) AND {IS_CITED}
WITH r, r.created_at AS learned, CASE WHEN {HAS_ENDED} THEN
    CASE WHEN r.expired_at > r.invalid_at THEN r.expired_at ELSE r.invalid_at END
END AS ended
WHERE learned >= $since OR ended >= $since
WITH r, coalesce(ended >= $since, false) AS has_ended,
     CASE WHEN ended IS NULL OR learned > ended THEN learned ELSE ended END AS at
ORDER BY at DESC, elementId(r)
WITH collect([r, has_ended, at]) AS items
RETURN size(items) AS total, [item IN items[$start..$stop] | {{
    uuid: item[0].uuid, change: CASE WHEN item[1] THEN 'ended' ELSE 'learned' END, at: item[2]
}}] AS items
"""
# A note that was renamed, or stored by 0.2, has lost its own times. Its episodes still tell them.
_NOTES = """
MATCH (d:GatewayDocument) WHERE $group_id IS NULL OR d.group_id = $group_id
OPTIONAL MATCH (d)-[:HAS_EPISODE]->(e:Episodic)
WITH d, e.created_at AS landed, e.source_description CONTAINS ' replaces=' AS replaces,
     e.source_description CONTAINS ' refresh=' AS is_read_again
WITH d, min(CASE WHEN NOT replaces THEN landed END) AS first_landed,
     max(CASE WHEN replaces AND NOT is_read_again THEN landed END) AS replaced
WITH d, coalesce(d.edited_at, replaced) AS edited, CASE
    WHEN d.edited_at IS NULL AND replaced IS NOT NULL OR first_landed < d.added_at THEN first_landed
    ELSE coalesce(d.added_at, first_landed)
END AS added
UNWIND [[d, 'added', added], [d, 'edited', edited]] AS item
WITH d, item WHERE item[2] >= $since
WITH item ORDER BY item[2] DESC, d.key, item[1] DESC
WITH collect(item) AS items
RETURN size(items) AS total, COLLECT {
    UNWIND items[$start..$stop] AS item
    WITH item, item[0] AS d
    RETURN d {.source, .group_id, .relative_path, .title, .date, .vault, .youtube_id,
              change: item[1], at: item[2]}
} AS items
"""


async def facts_since(scope: Scope, since: datetime) -> Page:
    return await scope.page(_FACTS, since=since)


async def notes_since(scope: Scope, since: datetime) -> Page:
    return await scope.page(_NOTES, since=since)
