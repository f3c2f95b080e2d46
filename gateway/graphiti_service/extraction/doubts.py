"""What matching could not decide, as questions for the judge, and the judge's verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from string import ascii_lowercase
from typing import ClassVar, Literal, Self

from gateway.graphiti_service.extraction.matching import Claim, Matches, Node, Reading
from gateway.graphiti_service.extraction.note_graphs import objects_in
from gateway.graphiti_service.extraction.notes import digest
from gateway.graphiti_service.extraction.prompts import Json

DESCRIPTION_CHARS = 300


class Verdict(StrEnum):
    SAME = "same"
    CONTRADICTS = "contradicts"
    NEITHER = "neither"


Verdicts = Mapping[str, str]
"""By pair."""


@dataclass(frozen=True)
class Question:
    note: str
    kind: Literal["entity", "fact"]
    new: str
    known: Mapping[str, str]
    """The text of each candidate, by pair."""
    size: ClassVar[int] = 1

    def cut(self, size: int) -> list[Self]:
        return [self]


def entity_pair(node: Node, candidate: Node) -> str:
    """By the names alone: the summaries depend on how the notes were cut into batches."""
    assert node.first_in
    return _pair(node.first_in, "entity", node.name, candidate.name)


def fact_pair(claim: Claim, sentence: str) -> str:
    return _pair(claim.reading, "fact", claim.fact.sentence, sentence)


def _pair(reading: Reading, *texts: str) -> str:
    return digest(reading.note, reading.episode.group_id, *texts)[:32]


def questions_about(matches: Matches) -> list[Question]:
    """In the order of the notes."""
    questions = [
        Question(
            node.first_in.note,
            "entity",
            _described(node),
            {entity_pair(node, other): _described(other) for other in node.candidates},
        )
        for node in matches.nodes.values()
        if node.first_in and node.candidates
    ] + [
        Question(
            claim.reading.note,
            "fact",
            claim.fact.sentence,
            {fact_pair(claim, sentence): sentence for sentence in claim.candidates},
        )
        for claim in matches.claims
        if claim.candidates
    ]
    place = {reading.note: index for index, reading in enumerate(matches.readings)}
    return sorted(questions, key=lambda question: place[question.note])


def _described(node: Node) -> str:
    return f"{node.name}: {node.summary[:DESCRIPTION_CHARS]}" if node.summary else node.name


def as_input(questions: Sequence[Question]) -> Json:
    return {
        "questions": [
            {
                "id": str(number),
                "kind": question.kind,
                "new": question.new,
                "known": [
                    {"id": letter, "text": text}
                    for letter, text in zip(ascii_lowercase, question.known.values(), strict=False)
                ],
            }
            for number, question in enumerate(questions, start=1)
        ]
    }


def read_verdicts(questions: Sequence[Question], answer: Json) -> list[tuple[str, str, Verdict]]:
    """The note, pair and verdict of each candidate. A question that is left out means neither."""
    given = {str(verdict.get("id")): verdict for verdict in objects_in(answer.get("verdicts"))}
    return [
        (question.note, pair, _verdict(given.get(str(number), {}), letter))
        for number, question in enumerate(questions, start=1)
        for letter, pair in zip(ascii_lowercase, question.known, strict=False)
    ]


def _verdict(given: Json, letter: str) -> Verdict:
    if given.get("same_as") == letter:
        return Verdict.SAME
    contradicted = given.get("contradicts")
    is_contradicted = isinstance(contradicted, list) and letter in contradicted
    return Verdict.CONTRADICTS if is_contradicted else Verdict.NEITHER
