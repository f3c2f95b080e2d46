"""A note and some questions whose answers are known, by which `doctor --live` tries a model."""

from dataclasses import dataclass

from gateway.common.json_values import Json, dig, objects
from gateway.knowledge.answers import read_notes
from gateway.knowledge.likeness import plain
from gateway.knowledge.usefulness import controls_for, fields_naming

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
NOTES: Json = {"notes": [{"id": "1", "date": "2024-03-01", "text": NOTE}]}

# The kind, the new text, the known one, and the field of the verdict that has to name it.
PAIRS = (
    ("entity", "Marie Skłodowska-Curie: physicist", "Marie Curie: physicist", "same_as"),
    ("fact", "Marie Curie was born in Warsaw.", "Warsaw is Marie Curie's birthplace.", "same_as"),
    ("fact", "Marie Curie lives in Paris.", "Marie Curie lives in Warsaw.", "contradicts"),
)
_ASKED = [
    {"id": str(number), "kind": kind, "new": new, "known": [{"id": "a", "text": known}]}
    for number, (kind, new, known, _) in enumerate(PAIRS, start=1)
]
QUESTIONS: Json = {"questions": _ASKED + controls_for(_ASKED)}


@dataclass(frozen=True)
class Score:
    entities: int
    facts: int
    grounded: int
    stated: int

    @property
    def is_good(self) -> bool:
        """Below this share of grounded statements, the alert StatementsDropped fires."""
        return self.facts > 0 and self.grounded >= self.stated * 0.75


def score(answer: object) -> Score | None:
    """How much of the known a parsed answer holds. None if the service could not use it."""
    read = read_notes(NOTES, answer)
    if not (graph := read.graphs.get("1")):
        return None
    names = {_known(entity.name) for entity in graph.entities}
    ends = [{_known(fact.source), _known(fact.target or "")} for fact in graph.facts]
    facts = sum(set(pair) in ends for pair in FACTS)
    return Score(len(names & set(ENTITIES)), facts, read.kept, read.kept + read.dropped)


def right_verdicts(answer: object) -> int:
    """Of `PAIRS`. The gateway checks the control questions."""
    verdicts = objects(dig(answer, "verdicts"))
    found = {str(verdict.get("id")): fields_naming("a", verdict) for verdict in verdicts}
    return sum(found.get(str(n)) == [field] for n, (*_, field) in enumerate(PAIRS, start=1))


def _known(name: str) -> str | None:
    return next((known for known in ENTITIES if plain(known) in plain(name)), None)
