"""Settles doubts: from the cache, or else by the model."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from string import ascii_lowercase
from typing import ClassVar, Self

from gateway.common.json_values import Json, dig, items, objects
from gateway.common.logs import log
from gateway.failure import Cause, Failure, Kind
from gateway.graphiti_service.extraction.cache import Cache, Origin
from gateway.graphiti_service.extraction.packs import Packs, PackSize, notes_of
from gateway.graphiti_service.extraction.prompts import VERDICTS
from gateway.graphiti_service.openai_client import Model
from gateway.knowledge.matching import Doubt, Term
from gateway.knowledge.statements import Outcome
from gateway.knowledge.usefulness import controls_for
from shared.keys import digest

MAX_QUESTIONS = 200  # about 25,000 tokens in, and under 3,000 out
LEAST_QUESTIONS = 5
LEFT_OPEN = ""  # in the place of an outcome, for a question that cannot be asked


@dataclass(frozen=True)
class Question:
    note: str
    doubt: Doubt
    known: Sequence[tuple[str, Term]]  # each after its pair: the hash that its answer is cached by
    size: ClassVar[int] = 1

    @classmethod
    def of(cls, doubt: Doubt, note: str, group: str) -> Self:
        pair = partial(digest, note, group, doubt.kind, doubt.new.label)
        return cls(note, doubt, [(pair(term.label)[:32], term) for term in doubt.known])

    @property
    def _lettered(self) -> Iterator[tuple[str, tuple[str, Term]]]:
        return zip(ascii_lowercase, dict(self.known).items(), strict=False)

    def as_input(self, number: str) -> Json:
        known = [{"id": letter, "text": term.text} for letter, (_, term) in self._lettered]
        return {"id": number, "kind": self.doubt.kind, "new": self.doubt.new.text, "known": known}

    def outcomes_in(self, verdict: Json) -> Iterator[tuple[str, str, Outcome]]:
        """The note, pair and outcome of each known term."""
        for letter, (pair, _) in self._lettered:
            if verdict.get("same_as") == letter:
                yield self.note, pair, Outcome.SAME
            elif letter in items(verdict.get("contradicts")):
                yield self.note, pair, Outcome.CONTRADICTS
            else:
                yield self.note, pair, Outcome.NEITHER

    def cut(self, size: int) -> list[Self]:
        return [self]


class Judge:
    def __init__(self, model: Model, cache: Cache) -> None:
        self._model = model
        self._cache = cache
        self._packs = Packs[Question](PackSize(MAX_QUESTIONS, LEAST_QUESTIONS, MAX_QUESTIONS))
        self._answers_before_failing: dict[str, int] = {}

    async def settle(
        self, questions: Sequence[Question], verdicts: dict[str, str]
    ) -> dict[str, Failure]:
        """Add the verdicts that are missing. Returns the notes that have to be tried again.

        A question quotes other notes too, so one that can never be asked must not keep its own
        note out for ever. That note lands with those doubts open, and a warning.
        """
        for note in notes_of(questions):
            verdicts |= self._cache.verdicts(note)
        answers_before = self._packs.answers
        failures = await self._ask(questions, verdicts)
        for note in list(failures):
            self._answers_before_failing.setdefault(note, answers_before)
            own = [question for question in questions if question.note == note]
            if await self._is_hopeless(own, failures[note], verdicts):
                still_open = _unsettled(own, verdicts)
                why = failures[note].kind
                log("doubts_left_open", logging.WARNING, doubts=len(still_open), why=why)
                verdicts |= {pair: LEFT_OPEN for q in still_open for pair, _ in q.known}
            if not _unsettled(own, verdicts):
                del failures[note]
        for note in set(notes_of(questions)) - failures.keys():
            self._answers_before_failing.pop(note, None)
        return failures

    async def _is_hopeless(
        self, own: Sequence[Question], failure: Failure, verdicts: dict[str, str]
    ) -> bool:
        """Whether a note's questions are rejected, or fail again now that others were answered."""
        if failure.kind is Kind.REJECTED:
            return True
        if self._packs.answers == self._answers_before_failing[own[0].note]:
            return False
        failures = await self._ask(own, verdicts)
        return any(again.may_be_caused_by_record for again in failures.values())

    async def _ask(
        self, questions: Sequence[Question], verdicts: dict[str, str]
    ) -> dict[str, Failure]:
        return await self._packs.ask(_unsettled(questions, verdicts), partial(self._send, verdicts))

    async def _send(
        self, verdicts: dict[str, str], pack: list[Question]
    ) -> tuple[list[Question], float | None]:
        numbered = {str(number): question for number, question in enumerate(pack, start=1)}
        asked = [question.as_input(number) for number, question in numbered.items()]
        controls = controls_for(asked)  # by these, the gateway tells whether the model can judge
        try:
            answer = await self._model.ask(VERDICTS, {"questions": asked + controls})
        except Failure as failure:
            # A note's text may have misled it. If it fails without any, the gateway sets it aside.
            if failure.cause is Cause.USELESS:
                await self._model.ask(VERDICTS, {"questions": controls})
            raise
        given = {
            str(verdict.get("id")): verdict for verdict in objects(dig(answer.json, "verdicts"))
        }
        rows = [row for n, q in numbered.items() if n in given for row in q.outcomes_in(given[n])]
        if not rows:
            raise Failure(Kind.BAD_OUTPUT, "The model's answer has no verdict.")
        self._packs.note_answerer(answer.provider, answer.model)
        self._cache.store_verdicts(rows, Origin(VERDICTS.label, answer.model))
        verdicts |= {pair: outcome for _, pair, outcome in rows}
        return _unsettled(pack, verdicts), answer.load


def _unsettled(questions: Sequence[Question], verdicts: dict[str, str]) -> list[Question]:
    return [
        replace(question, known=known)
        for question in questions
        if (known := [(pair, term) for pair, term in question.known if pair not in verdicts])
    ]
