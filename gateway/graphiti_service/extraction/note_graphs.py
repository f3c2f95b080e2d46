"""What one note says, read from the model's answer. A bad item is dropped, and spoils no other."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from gateway.graphiti_service.extraction.prompts import Json
from gateway.knowledge.dates import read_date
from gateway.knowledge.likeness import plain

# Neo4j refuses an indexed value of about 8 kB, and both names and relations are indexed.
MAX_NAME_CHARS = 500
MAX_SENTENCE_CHARS = 4000


class Entity(BaseModel, frozen=True):
    name: str
    summary: str


class Fact(BaseModel, frozen=True):
    source: str
    relation: str
    target: str
    sentence: str
    valid_at: datetime | None
    invalid_at: datetime | None


class NoteGraph(BaseModel, frozen=True):
    """Each fact's ends are names of `entities`, and no name or sentence comes twice."""

    entities: list[Entity]
    facts: list[Fact]


def objects_in(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def read_note_graphs(answer: Json) -> dict[str, NoteGraph]:
    """By id. A note without both of its lists counts as left out."""
    items: dict[str, tuple[list[Json], list[Json]]] = {}
    for note in objects_in(answer.get("notes")):
        if isinstance(note.get("entities"), list) and isinstance(note.get("facts"), list):
            entities, facts = items.setdefault(str(note.get("id")), ([], []))
            entities += objects_in(note["entities"])
            facts += objects_in(note["facts"])
    return {note_id: _note_graph(*lists) for note_id, lists in items.items()}


def _note_graph(given_entities: list[Json], given_facts: list[Json]) -> NoteGraph:
    entities: dict[str, Entity] = {}
    for given in given_entities:
        name, summary = _text(given.get("name")), _text(given.get("summary"))
        if plain(name) and len(name) <= MAX_NAME_CHARS:
            entities.setdefault(plain(name), Entity(name=name, summary=summary))
    facts: dict[str, Fact] = {}
    for given in given_facts:
        if fact := _fact(given, entities):
            facts.setdefault(plain(fact.sentence), fact)
    return NoteGraph(entities=list(entities.values()), facts=list(facts.values()))


def _fact(given: Json, entities: dict[str, Entity]) -> Fact | None:
    source, target = (entities.get(plain(_text(given.get(end)))) for end in ("source", "target"))
    sentence = _text(given.get("fact"))
    if not (source and target and plain(sentence)):
        return None
    start, end = read_date(given.get("valid_at")), read_date(given.get("invalid_at"))
    return Fact(
        source=source.name,
        relation=_text(given.get("relation"))[:MAX_NAME_CHARS] or "RELATES_TO",
        target=target.name,
        sentence=sentence,
        valid_at=start,
        invalid_at=None if start and end and end < start else end,
    )


def _text(value: Any) -> str:
    return " ".join(value.split())[:MAX_SENTENCE_CHARS] if isinstance(value, str) else ""
