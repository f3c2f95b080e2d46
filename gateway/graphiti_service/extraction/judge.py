"""Settles doubts: from the cache, or else by the model."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from gateway.common.logs import log
from gateway.failure import Failure, Kind
from gateway.graphiti_service.extraction.cache import Cache, Origin
from gateway.graphiti_service.extraction.controls import ask_with_controls
from gateway.graphiti_service.extraction.model import Model
from gateway.graphiti_service.extraction.pack_size import PackSize
from gateway.graphiti_service.extraction.packs import Packs, notes_of
from gateway.graphiti_service.extraction.prompts import VERDICTS
from gateway.graphiti_service.extraction.questions import Question, as_input, read_outcomes

MAX_QUESTIONS = 200  # about 25,000 tokens in, and under 3,000 out
LEAST_QUESTIONS = 5
LEFT_OPEN = ""
"""In the place of an outcome, for a question that cannot be asked."""


class Judge:
    def __init__(self, model: Model, cache: Cache) -> None:
        self._model = model
        self._cache = cache
        self._packs = Packs[Question](PackSize(MAX_QUESTIONS, LEAST_QUESTIONS), MAX_QUESTIONS)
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
                verdicts |= {pair: LEFT_OPEN for q in still_open for pair in q.known}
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
        return any(again.may_be_the_records for again in failures.values())

    async def _ask(
        self, questions: Sequence[Question], verdicts: dict[str, str]
    ) -> dict[str, Failure]:
        return await self._packs.ask(_unsettled(questions, verdicts), partial(self._send, verdicts))

    async def _send(
        self, verdicts: dict[str, str], pack: list[Question]
    ) -> tuple[list[Question], float | None]:
        answer = await ask_with_controls(self._model, as_input(pack))
        if not (rows := read_outcomes(pack, answer.json)):
            raise Failure(Kind.BAD_OUTPUT, "The model's answer has no verdict.")
        self._cache.store_verdicts(rows, Origin(VERDICTS.label, answer.model))
        verdicts |= {pair: outcome for _, pair, outcome in rows}
        return _unsettled(pack, verdicts), answer.load


def _unsettled(questions: Sequence[Question], verdicts: dict[str, str]) -> list[Question]:
    return [
        replace(question, known=known)
        for question in questions
        if (known := {pair: text for pair, text in question.known.items() if pair not in verdicts})
    ]
