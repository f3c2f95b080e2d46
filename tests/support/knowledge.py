"""Writes episodes, entities and facts straight into Neo4j, as Graphiti shapes them."""

from datetime import UTC, datetime
from urllib.parse import quote
from uuid import uuid4

from tests.support.documents import put


def day(text):
    return text and datetime.fromisoformat(text).replace(tzinfo=UTC)


def episode(rig, path=None, group_id="notes", import_key="key", markers="", created="2025-01-01"):
    """One of the importer if it has a path, else one that an agent posted."""
    ours = path and f"import_key={import_key} part=1/1 path={quote(path)} {markers}"
    properties = {"uuid": str(uuid4()), "name": "Name", "group_id": group_id}
    properties |= {"source_description": ours or "an agent's own", "created_at": day(created)}
    rig.cypher("CREATE (e:Episodic) SET e = $properties", properties=properties)
    return properties["uuid"]


def note(rig, path, text="Text", group_id="notes", **fields):
    """A document with one episode, whose uuid is returned."""
    uuid = episode(rig, path, group_id)
    put(rig, path, text, episodes=[uuid], group_id=group_id, **fields)
    return uuid


def delete_note(rig, path, source="obsidian"):
    """As the importer reports it, which makes what the note said dormant."""
    address = {"source": source, "group_id": "notes", "relative_path": path}
    episodes = rig.cypher(
        """MATCH (:GatewayDocument {relative_path: $path})-[:HAS_EPISODE]->(e)
        RETURN e.uuid AS uuid, e.uuid AS import_key, '1/1' AS label, e.group_id AS group_id""",
        path=path,
    )
    proof = {"address": address, "episodes": list(map(dict, episodes))}
    name = address | {"key": uuid4().hex, "content_hash": "hash", "proof": proof}
    rig.http.post("/notes/gone", json=name).raise_for_status()


def entity(rig, name, *aliases, uuid=None, group_id="notes", summary=""):
    """Its uuid is its name, unless one is given."""
    rig.cypher(
        """
        MERGE (n:Entity {uuid: $uuid})
        ON CREATE SET n.name = $name, n.group_id = $group_id, n.summary = $summary
        FOREACH (alias IN $aliases | CREATE (:GatewayName {
            text: alias, kind: '', entity: $uuid, group_id: $group_id, dormant: false
        }))
        """,
        uuid=uuid or name,
        name=name,
        aliases=aliases,
        group_id=group_id,
        summary=summary,
    )
    return uuid or name


def fact(rig, sentence, *episodes, ends=("Thing",), start=None, end=None, quote=None, **more):
    """Its uuid is its sentence. With one end it is a value. With a quote it has statements."""
    more = {"group_id": "notes", "created_at": day("2025-01-01")} | more
    source, target = (entity(rig, name, group_id=more["group_id"]) for name in (ends[0], ends[-1]))
    rig.cypher(
        """
        MATCH (source:Entity {uuid: $source}), (target:Entity {uuid: $target})
        CREATE (source)-[r:RELATES_TO {uuid: $sentence, fact: $sentence, name: 'IS'}]->(target)
        SET r += $more, r.episodes = $episodes, r.valid_at = $start, r.invalid_at = $end
        WITH source, target MATCH (e:Episodic) WHERE e.uuid IN $episodes
        SET e.entity_edges = coalesce(e.entity_edges, []) + $sentence
        MERGE (e)-[:MENTIONS]->(source) MERGE (e)-[:MENTIONS]->(target)
        WITH e WHERE $quote IS NOT NULL
        CREATE (e)-[:STATES]->(:GatewayStatement {
            fact: $sentence, episode: e.uuid, quote: $quote, dormant: false, outdated: false,
            claim: $sentence, until: toString($end)
        })
        """,
        source=source,
        target=target,
        sentence=sentence,
        episodes=episodes,
        start=day(start),
        end=day(end),
        quote=quote,
        more=more,
    )
    return sentence


def ask(rig, route, **parameters):
    response = rig.http.get(route, params=parameters)
    assert response.is_success, response.text
    return response.json()
