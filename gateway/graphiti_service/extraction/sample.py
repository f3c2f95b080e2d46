"""A built-in note whose entities and facts are known, by which `doctor --live` tries a model."""

from dataclasses import dataclass

from gateway.graphiti_service.extraction.note_graphs import read_note_graphs
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS, Json, StructuredOutput
from gateway.knowledge.likeness import plain

NOTE = (
    "Marie Curie was born in Warsaw. She studied physics at the Sorbonne. "
    "In 1895 she married Pierre Curie. Marie Curie discovered Polonium in 1898. "
    "The element is named after Poland."
)
ENTITIES = ("Marie Curie", "Warsaw", "Sorbonne", "Pierre Curie", "Polonium", "Poland")
# By their two ends. Three of them are found only by resolving "she" or "the element".
FACTS = (
    ("Marie Curie", "Warsaw"),
    ("Marie Curie", "Sorbonne"),
    ("Marie Curie", "Pierre Curie"),
    ("Marie Curie", "Polonium"),
    ("Polonium", "Poland"),
)


@dataclass(frozen=True)
class Score:
    entities: int
    facts: int
    known_entities: int = len(ENTITIES)
    known_facts: int = len(FACTS)


def request(model: str, max_tokens: int, output: StructuredOutput = "json_schema") -> Json:
    """The chat call that the bundled service would make for the note."""
    given = {"notes": [{"id": "1", "date": "2024-03-01", "text": NOTE}]}
    return NOTE_GRAPHS.request(given, model, max_tokens, output)


def score(answer: object) -> Score | None:
    """How much of the known a parsed answer holds. None if the service could not use it."""
    if not isinstance(answer, dict) or not (graph := read_note_graphs(answer).get("1")):
        return None
    names = {_known(entity.name) for entity in graph.entities}
    ends = [{_known(fact.source), _known(fact.target)} for fact in graph.facts]
    return Score(len(names & set(ENTITIES)), sum(set(pair) in ends for pair in FACTS))


def _known(name: str) -> str | None:
    return next((known for known in ENTITIES if plain(known) in plain(name)), None)
