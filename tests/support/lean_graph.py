"""Adds episodes to a service, and reads the graph that comes of them."""

_PERIODS = """
MATCH ()-[f:RELATES_TO]->()
RETURN f.fact AS fact, f.valid_at.year AS start, f.invalid_at.year AS end ORDER BY start, fact
"""


async def add(service, *episodes):
    replies = [await service.post("/episodes", json=episode) for episode in episodes]
    return [reply.raise_for_status().json()["episode_uuid"] for reply in replies]


def periods(cypher):
    return [tuple(row.values()) for row in cypher(_PERIODS)]


def entity_names(cypher):
    return [row["name"] for row in cypher("MATCH (n:Entity) RETURN n.name AS name ORDER BY name")]


def summary(cypher, name):
    [row] = cypher("MATCH (n:Entity {name: $name}) RETURN n.summary AS summary", name=name)
    return row["summary"]


def quotes(cypher):
    rows = cypher("MATCH (s:GatewayStatement) RETURN DISTINCT s.quote AS quote ORDER BY quote")
    return [row["quote"] for row in rows]


def holding(cypher, word):
    """The properties of every node and relationship that has the word."""
    rows = cypher("CALL () { MATCH (x) RETURN x UNION MATCH ()-[x]->() RETURN x } RETURN x {.*}")
    return [row["x"] for row in rows if word.lower() in str(row).lower()]
