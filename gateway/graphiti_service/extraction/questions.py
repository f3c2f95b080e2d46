"""Doubts as the judge is asked them, and its answers as the cache keeps them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import ClassVar, Literal, Self

from gateway.common.hashes import digest
from gateway.common.json_values import dig, items, objects
from gateway.graphiti_service.extraction.prompts import Json
from gateway.knowledge.doubts import Doubt
from gateway.knowledge.statements import Outcome


@dataclass(frozen=True)
class Question:
    note: str
    kind: Literal["entity", "fact"]
    new: str
    known: Mapping[str, str]
    """The text of each candidate, by pair."""
    size: ClassVar[int] = 1

    @classmethod
    def of(cls, doubt: Doubt, note: str, group: str) -> Self:
        known = {
            pair: term.text
            for pair, term in zip(pairs(doubt, note, group), doubt.known, strict=True)
        }
        return cls(note, doubt.kind, doubt.new.text, known)

    def cut(self, size: int) -> list[Self]:
        return [self]


def pairs(doubt: Doubt, note: str, group: str) -> list[str]:
    """For each of its known terms, the hash under which the cache keeps the answer."""
    return [digest(note, group, doubt.kind, doubt.new.label, k.label)[:32] for k in doubt.known]


def as_input(questions: Sequence[Question]) -> list[Json]:
    return [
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


def read_outcomes(questions: Sequence[Question], answer: Json) -> list[tuple[str, str, Outcome]]:
    """The note, pair and outcome of each candidate, for the questions that have a verdict."""
    given = {str(verdict.get("id")): verdict for verdict in objects(dig(answer, "verdicts"))}
    return [
        (question.note, pair, _outcome(given[str(number)], letter))
        for number, question in enumerate(questions, start=1)
        if str(number) in given
        for letter, pair in zip(ascii_lowercase, question.known, strict=False)
    ]


def _outcome(given: Json, letter: str) -> Outcome:
    if given.get("same_as") == letter:
        return Outcome.SAME
    return Outcome.CONTRADICTS if letter in items(given.get("contradicts")) else Outcome.NEITHER
