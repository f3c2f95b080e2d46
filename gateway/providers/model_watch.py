"""Assesses a model's answers, and sets its provider aside when it spoils one after another.

That is done here since only the door sees the request, its model and the limits that applied.
"""

import logging
from collections import deque

from gateway.common.clock import Clock
from gateway.common.json_values import dig, items, parse_json
from gateway.common.logs import log
from gateway.common.redaction import excerpt
from gateway.failure import Cause, Failure, Kind
from gateway.knowledge.usefulness import Assessment, assess_extraction, assess_verdicts
from gateway.providers.blocks import Backoff, Block, Blocks
from gateway.providers.classify.output import answer_in
from gateway.providers.classify.replies import Reply
from gateway.providers.dialects import LEAST_BUDGET
from gateway.providers.request import ProviderRequest, Task

IN_A_ROW = 4
# The first few answers that are cut off may only show that the packs were too large.
CUT_OFF_WEIGHT = 0.5
REMEMBERED_REQUESTS = 4096
# Long, since every trial is paid for out of the day's quota.
_BACKOFF = Backoff(first=1800, longest=12 * 3600)


def assess(request: ProviderRequest, reply: Reply) -> Assessment:
    if not (answer := answer_in(parse_json(reply.body))):
        return Assessment()
    given = dig(items(request.fields.get("messages"))[-1:], 0, "content")
    rule = assess_extraction if request.task is Task.EXTRACTION else assess_verdicts
    return rule(parse_json(str(given)), parse_json(answer.text))


def hidden_limit(
    known: int | None, tokens: int, budget: int | None, is_cut_off: bool
) -> int | None:
    """Where a host ends answers below their budget, as known after one more of that length."""
    if is_cut_off and LEAST_BUDGET < tokens < (budget or 0):
        return max(tokens, known or 0)
    return None if known and tokens > known else known


class ModelWatch:
    """A request counts once, so that a few bad notes that come back cannot stop the good ones."""

    def __init__(self, clock: Clock, pace: float) -> None:
        self._blocks = Blocks({Kind.MISCONFIGURED: _BACKOFF}, clock, pace)
        self._failed_before: deque[str] = deque(maxlen=REMEMBERED_REQUESTS)
        self._in_a_row: dict[Task, float] = {}

    @property
    def breaker(self) -> Block | None:
        return self._blocks.breaker

    def note_spoiled(self, request_hash: str, task: Task, failure: Failure) -> bool:
        """Whether that was one too many."""
        is_cut_off = failure.cause is Cause.CUT_OFF
        # Only lean extraction is known to ask for less after an answer was cut off.
        if request_hash in self._failed_before or (is_cut_off and not task.is_lean):
            return False
        self._failed_before.append(request_hash)
        self._in_a_row[task] = self._in_a_row.get(task, 0) + (CUT_OFF_WEIGHT if is_cut_off else 1)
        return sum(self._in_a_row.values()) >= IN_A_ROW

    def set_aside(self, model: str, last: Failure) -> None:
        # Anyone may read this, and the message of any other failure may quote the provider.
        why = f" {last.message}" if last.cause is Cause.USELESS else ""
        if last.cause is Cause.CUT_OFF:
            why = " It writes on until its output limit, however little it is asked."
        message = (
            f"The model {excerpt(model)} is set aside: it keeps giving no usable answer.{why} "
            "Choose another, and test it with `graphiti-gateway doctor --live`. "
            "`graphiti-gateway resume` tries it again."
        )
        self._blocks.strike(Failure(Kind.MISCONFIGURED, message))
        log("model set aside", logging.WARNING, model=excerpt(model))

    def note_good(self, task: Task) -> None:
        """Good prose does not show that it can write JSON, nor an extraction that it can judge."""
        self._in_a_row.pop(task, None)
        self._in_a_row.pop(Task.PROSE, None)
        if task is not Task.PROSE:
            self._in_a_row.pop(Task.JSON, None)
        if not self._in_a_row:
            self._blocks.end_streak()

    def note_other_model(self) -> None:
        """What counted against the last model does not count again: the notes may be at fault."""
        self._in_a_row.clear()

    def resume(self) -> None:
        self._blocks.clear()
        self._failed_before.clear()
        self._in_a_row.clear()
