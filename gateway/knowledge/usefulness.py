"""Whether a model's answer is of any use, however well it follows the schema.

Each request holds something whose answer is known: prose says something, a statement stands in its
note, and the texts of a control question have nothing to do with each other.
"""

from dataclasses import dataclass
from typing import Any

from gateway.common.json_values import dig, items, objects
from gateway.knowledge.answers import read_notes
from gateway.knowledge.sentences import is_prose

Json = dict[str, Any]

# What is grounded does no harm, so an answer is given up only when nearly all of it is made up.
LEAST_GROUNDED_SHARE = 0.2
# For each kind of question, a new and a known text that are neither the same nor contradict.
CONTROLS = {
    "entity": ("Quillback: a freshwater fish", "Oboe: a woodwind instrument"),
    "fact": ("A quillback feeds on insect larvae.", "An oboe is played with a double reed."),
}


@dataclass(frozen=True)
class Assessment:
    fault: str | None = None
    """Why the answer is useless, in words that hold nothing of a note."""
    kept: int = 0
    dropped: int = 0
    is_telling: bool = True
    """False if a broken model could have done as well, as with a shopping list."""
    blames_the_model: bool = False
    """The request held no note's text, which could have been the cause."""


def assess_extraction(given: object, answer: object) -> Assessment:
    """`given` is the request's user message, parsed."""
    grounded = read_notes(given, answer)
    kept, stated = grounded.kept, grounded.kept + grounded.dropped
    if kept < stated * LEAST_GROUNDED_SHARE:
        return Assessment(f"{kept} of its {stated} statements are in the notes", dropped=stated)
    texts = (str(note.get("text")) for note in objects(dig(given, "notes")))
    if not kept and is_prose(*texts):
        return Assessment("it finds no fact in notes of prose")
    return Assessment(kept=kept, dropped=grounded.dropped, is_telling=kept > 0)


def controls_for(questions: list[Json]) -> list[Json]:
    """One for each kind among the questions, numbered on from theirs."""
    kinds = dict.fromkeys(question["kind"] for question in questions)
    return [
        {"id": str(number), "kind": kind, "new": new, "known": [{"id": "a", "text": known}]}
        for number, kind in enumerate(kinds, start=len(questions) + 1)
        for new, known in [CONTROLS[kind]]
    ]


def assess_verdicts(given: object, answer: object) -> Assessment:
    verdicts = {str(verdict.get("id")): verdict for verdict in objects(dig(answer, "verdicts"))}
    asked = {str(question.get("id")): question for question in objects(dig(given, "questions"))}
    controls = {key for key, question in asked.items() if _is_control(question)}
    real = asked.keys() - controls
    if controls - verdicts.keys() or (real and real.isdisjoint(verdicts)):
        return Assessment("it leaves questions without a verdict", blames_the_model=not real)
    if any(_finds_a_match(asked[key], verdicts[key]) for key in controls):
        fault = "it takes unrelated texts for the same, or for contradicting"
        return Assessment(fault, blames_the_model=not real)
    return Assessment(is_telling=bool(real))


def _is_control(question: Json) -> bool:
    return (question.get("new"), dig(question, "known", 0, "text")) in CONTROLS.values()


def _finds_a_match(question: Json, verdict: Json) -> bool:
    named = [verdict.get("same_as"), *items(verdict.get("contradicts"))]
    return dig(question, "known", 0, "id") in named
