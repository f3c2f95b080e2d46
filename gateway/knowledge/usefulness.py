"""Whether a model's answer is of any use, however well it follows the schema.

Each request holds something whose answer is known: prose says something, a statement stands in its
note, and a control question has an obvious verdict.
"""

from dataclasses import dataclass
from typing import NamedTuple

from gateway.common.json_values import Json, dig, items, objects
from gateway.knowledge.answers import read_notes
from shared.markdown import is_prose

# What is grounded does no harm, so an answer is given up only when nearly all of it is made up.
LEAST_GROUNDED_SHARE = 0.2
SHORT_CHARS = 3000  # an excerpt of less may well hold only greetings


class Control(NamedTuple):
    kind: str
    new: str
    known: str
    wrong: tuple[str, ...]
    """The fields of the verdict that must not name the known text."""


# To say that two entities of different names contradict is true enough, and changes nothing.
CONTROLS = (
    Control("entity", "Quillback: freshwater fish", "Oboe: woodwind instrument", ("same_as",)),
    Control("entity", "Oboe: woodwind instrument", "Oboe: woodwind instrument", ("contradicts",)),
    Control(
        "fact",
        "A quillback feeds on insect larvae.",
        "An oboe is played with a double reed.",
        ("same_as", "contradicts"),
    ),
)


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
    notes = objects(dig(given, "notes"))
    texts = [str(note.get("text")) for note in notes]
    is_a_short_excerpt = all("context" in n for n in notes) and len("".join(texts)) < SHORT_CHARS
    if not kept and not is_a_short_excerpt and is_prose(*texts):
        return Assessment("it finds no fact in notes of prose")
    return Assessment(kept=kept, dropped=grounded.dropped, is_telling=kept > 0)


def controls_for(questions: list[Json]) -> list[Json]:
    """Those of the kinds among the questions, numbered on from theirs."""
    kinds = {question["kind"] for question in questions}
    fitting = (control for control in CONTROLS if control.kind in kinds)
    return [
        {"id": str(number), "kind": c.kind, "new": c.new, "known": [{"id": "a", "text": c.known}]}
        for number, c in enumerate(fitting, start=len(questions) + 1)
    ]


def control_in(question: Json) -> Control | None:
    texts = question.get("new"), dig(question, "known", 0, "text")
    return next((control for control in CONTROLS if (control.new, control.known) == texts), None)


def fields_naming(known_id: object, verdict: Json) -> list[str]:
    named = {"same_as": [verdict.get("same_as")], "contradicts": items(verdict.get("contradicts"))}
    return [field for field, ids in named.items() if known_id in ids]


def assess_verdicts(given: object, answer: object) -> Assessment:
    verdicts = {str(verdict.get("id")): verdict for verdict in objects(dig(answer, "verdicts"))}
    asked = {str(question.get("id")): question for question in objects(dig(given, "questions"))}
    controls = {key: found for key, question in asked.items() if (found := control_in(question))}
    real = asked.keys() - controls
    if controls.keys() - verdicts or (real and real.isdisjoint(verdicts)):
        return Assessment("it leaves questions without a verdict", blames_the_model=not real)
    for key, control in controls.items():
        if set(fields_naming(dig(asked[key], "known", 0, "id"), verdicts[key])) & {*control.wrong}:
            fault = "it sees sameness or contradiction where there is none"
            return Assessment(fault, blames_the_model=not real)
    return Assessment(is_telling=bool(real))
