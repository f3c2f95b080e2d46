"""Generates a large graph. Notes are posted, and facts are written straight into Neo4j."""

import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import httpx
import numpy
from neo4j import Driver

from benchmarks.search.stack import GROUP
from importer.sources.document import Document
from tests.support.documents import payload

PASSAGES_A_NOTE = 25
NOW = datetime(2026, 1, 1, tzinfo=UTC)
HUB_SHARE = 0.15  # of all facts are about the first entity
_WORDS_A_PASSAGE = 120
_EPISODES_A_NOTE = 5
_FACTS_AN_ENTITY = 12
_DAYS = 350  # over which the facts were learned
_ROWS_A_WRITE = 500

_EPISODES = """
UNWIND $rows AS row
CREATE (e:Episodic {name: 'Note', group_id: $group, entity_edges: []}) SET e += row
"""
_WITHOUT_VECTOR = "MATCH (c:GatewayChunk) WHERE c.embedder = '' RETURN elementId(c)"
_PASSAGE_VECTORS = """
UNWIND $rows AS row
MATCH (c:GatewayChunk) WHERE elementId(c) = row.id
SET c.embedder = $embedder, c.windows = row.windows
WITH c, row CALL db.create.setNodeVectorProperty(c, 'vector', [x IN row.vector | x / 127.0])
"""
_ENTITIES = """
UNWIND $rows AS row
CREATE (n:Entity {uuid: row.uuid, name: row.name, group_id: $group, summary: ''})
WITH n, row CALL db.create.setNodeVectorProperty(n, 'name_embedding', [x IN row.vector | x / 127.0])
"""
_FACTS = """
UNWIND $rows AS row
MATCH (a:Entity {uuid: row.source}) MATCH (b:Entity {uuid: row.target})
MATCH (e:Episodic {uuid: row.fact.episodes[0]})
CREATE (a)-[r:RELATES_TO {group_id: $group, name: 'HAS'}]->(b)
CREATE (e)-[:STATES]->(s:GatewayStatement {fact: row.fact.uuid, episode: e.uuid})
SET r += row.fact, s.quote = row.fact.fact, e.entity_edges = e.entity_edges + row.fact.uuid
MERGE (e)-[:MENTIONS]->(a) MERGE (e)-[:MENTIONS]->(b)
WITH r, row
CALL db.create.setRelationshipVectorProperty(r, 'fact_embedding', [x IN row.vector | x / 127.0])
"""


class Writer:
    """Draws the words of real prose at their real frequencies. One in fifty is a new compound."""

    def __init__(self, vault: Path) -> None:
        self.chance = random.Random(0)
        texts = (file.read_text(encoding="utf-8") for file in sorted(vault.rglob("*.md")))
        self._prose = [word for text in texts for word in re.findall(r"[^\W\d_]+", text)]
        self._vocabulary = sorted(set(self._prose))

    def words(self, count: int) -> str:
        drawn = self.chance.choices(self._prose, k=count)
        new = ("".join(self.chance.choices(self._vocabulary, k=2)) for _ in range(count // 50))
        return " ".join([*drawn, *new])


def name(entity: int) -> str:
    chance = random.Random(entity)
    syllables = [chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(5)]
    return f"{''.join(syllables[:2])} {''.join(syllables[2:])}".title()


class Generator:
    """Vectors are mixes of the real `topics`, since embedding everything would take hours."""

    def __init__(self, writer: Writer, topics: dict[str, Any], passages: int) -> None:
        self._writer, self._chance = writer, writer.chance
        self._topics, self._mixing = numpy.array(topics["vectors"]), numpy.random.default_rng(0)
        self._embedder = f"{topics['model']} ({self._topics.shape[1]})"
        self._notes = passages // PASSAGES_A_NOTE

    def add_notes(self, gateway: httpx.Client, neo4j: Driver) -> None:
        episodes = range(self._notes * _EPISODES_A_NOTE)
        _write(neo4j, _EPISODES, [_episode(number) for number in episodes])
        for number in range(self._notes):
            gateway.post("/documents", json=self._note(number)).raise_for_status()
        ids = [record[0] for record in neo4j.execute_query(_WITHOUT_VECTOR).records]
        vectors = ((id_, self._vector()) for id_ in ids)
        rows = [{"id": id_, "vector": vector, "windows": 3 * vector} for id_, vector in vectors]
        _write(neo4j, _PASSAGE_VECTORS, rows, embedder=self._embedder)

    def add_facts(self, neo4j: Driver, numbers: range) -> None:
        entities = range(numbers.start // _FACTS_AN_ENTITY, numbers.stop // _FACTS_AN_ENTITY)
        rows = [
            {"uuid": f"entity {n}", "name": name(n), "vector": self._vector()} for n in entities
        ]
        _write(neo4j, _ENTITIES, rows)
        _write(neo4j, _FACTS, [self._fact(number, entities.stop) for number in numbers])

    def _note(self, number: int) -> dict[str, Any]:
        words = self._writer.words
        sections = (f"## {words(3)}\n\n{words(_WORDS_A_PASSAGE)}" for _ in range(PASSAGES_A_NOTE))
        links = " ".join(f"[[Note {self._chance.randrange(2 * number + 1)}]]" for _ in range(5))
        text = "\n\n".join(sections) + f" #tag{number % 10} {links}"
        path = f"Folder {number % 100}/Note {number}.md"
        document = Document("obsidian", path, str(number), text, 0, {"title": words(3)})
        episodes = [f"episode {number * _EPISODES_A_NOTE + n}" for n in range(_EPISODES_A_NOTE)]
        return payload(document, episodes) | {"group_id": GROUP}

    def _fact(self, number: int, entities: int) -> dict[str, Any]:
        chance = self._chance
        source = 0 if chance.random() < HUB_SHARE else chance.randrange(entities)
        target = chance.randrange(entities)
        learned = NOW - timedelta(days=chance.uniform(0, _DAYS))
        ended = learned + (NOW - learned) / 2 if chance.random() < 0.1 else None
        fact = {
            "uuid": f"fact {number}",
            "fact": f"{name(source)} {self._writer.words(9)} {name(target)}.",
            "episodes": [f"episode {chance.randrange(self._notes * _EPISODES_A_NOTE)}"],
            **dict.fromkeys(("created_at", "valid_at"), learned),
            **dict.fromkeys(("invalid_at", "expired_at"), ended),
        }
        ends = {"source": f"entity {source}", "target": f"entity {target}"}
        return ends | {"fact": fact, "vector": self._vector()}

    def _vector(self) -> bytes:
        """As bytes, which the driver sends a hundred times faster."""
        mix = self._mixing.random(3) @ self._mixing.choice(self._topics, 3)
        return (127 * mix / abs(mix).max()).astype("int8").tobytes()


def _episode(number: int) -> dict[str, Any]:
    markers = f"import_key={number // _EPISODES_A_NOTE} path=Note"
    return {"uuid": f"episode {number}", "source_description": markers, "created_at": NOW}


def _write(neo4j: Driver, cypher: str, rows: list[dict[str, Any]], **more: str) -> None:
    for start in range(0, len(rows), _ROWS_A_WRITE):
        neo4j.execute_query(cypher, rows=rows[start : start + _ROWS_A_WRITE], group=GROUP, **more)
