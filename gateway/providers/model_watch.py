"""Sets a provider aside when its model spoils one request after another."""

import logging
from dataclasses import replace

from gateway.common.clock import Clock
from gateway.common.logs import log
from gateway.common.redaction import excerpt
from gateway.failure import Cause, Failure, Kind
from gateway.providers.blocks import Backoff, Block, Blocks
from gateway.providers.request import Task

IN_A_ROW = 4
# The first few answers that are cut off may only show that the packs were too large.
CUT_OFF_WEIGHT = 0.5
REMEMBERED_REQUESTS = 4096
# Long, since every trial is paid for out of the day's quota.
_BACKOFF = Backoff(first=1800, longest=12 * 3600)


class ModelWatch:
    """A request counts once, so that a few bad notes that come back cannot stop the good ones."""

    def __init__(self, clock: Clock, pace: float) -> None:
        self._blocks = Blocks({Kind.BAD_OUTPUT: _BACKOFF}, clock, pace)
        self._failed_before: dict[str, None] = {}
        self._in_a_row: dict[Task, float] = {}

    @property
    def breaker(self) -> Block | None:
        block = self._blocks.breaker
        return block and replace(block, kind=Kind.MISCONFIGURED)

    def note_spoiled(self, request_hash: str, model: str, task: Task, failure: Failure) -> None:
        is_cut_off = failure.cause is Cause.CUT_OFF
        # Only lean extraction is known to ask for less after an answer was cut off.
        if request_hash in self._failed_before or (is_cut_off and not task.is_lean):
            return
        self._failed_before[request_hash] = None
        if len(self._failed_before) > REMEMBERED_REQUESTS:
            del self._failed_before[next(iter(self._failed_before))]
        self._in_a_row[task] = self._in_a_row.get(task, 0) + (CUT_OFF_WEIGHT if is_cut_off else 1)
        if sum(self._in_a_row.values()) >= IN_A_ROW:
            self.set_aside(model, failure)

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
        self._blocks.strike(Failure(Kind.BAD_OUTPUT, message))
        log("model set aside", logging.WARNING, model=excerpt(model))

    def note_good(self, task: Task) -> None:
        """Good prose does not show that it can write JSON, nor an extraction that it can judge."""
        self._in_a_row.pop(task, None)
        self._in_a_row.pop(Task.PROSE, None)
        if task is not Task.PROSE:
            self._in_a_row.pop(Task.JSON, None)
        if not self._in_a_row:
            self._blocks.forgive()

    def resume(self) -> None:
        self._blocks.clear()
        self._failed_before.clear()
        self._in_a_row.clear()
