"""Sets a provider aside when its model spoils one request after another."""

import logging
from dataclasses import replace

from gateway.common.clock import Clock
from gateway.common.logs import log
from gateway.common.redaction import excerpt
from gateway.failure import Failure, Kind
from gateway.providers.blocks import Backoff, Block, Blocks

IN_A_ROW = 4
REMEMBERED_REQUESTS = 4096
# Long, since every trial is paid for out of the day's quota.
_BACKOFF = Backoff(first=1800, longest=12 * 3600)


class ModelWatch:
    """A request counts once, so that a few bad notes that come back cannot stop the good ones."""

    def __init__(self, clock: Clock, pace: float) -> None:
        self._blocks = Blocks({Kind.BAD_OUTPUT: _BACKOFF}, clock, pace)
        self._failed_before: dict[str, None] = {}
        self._in_a_row: list[bool] = []  # for each, whether it asked for JSON

    @property
    def breaker(self) -> Block | None:
        block = self._blocks.breaker
        return block and replace(block, kind=Kind.MISCONFIGURED)

    def note_spoiled(self, request_hash: str, model: str, wanted_json: bool) -> None:
        if request_hash in self._failed_before:
            return
        self._failed_before[request_hash] = None
        if len(self._failed_before) > REMEMBERED_REQUESTS:
            del self._failed_before[next(iter(self._failed_before))]
        self._in_a_row = [*self._in_a_row, wanted_json][-IN_A_ROW:]
        if len(self._in_a_row) == IN_A_ROW:
            message = (
                f"The model {excerpt(model)} is set aside: it gave no usable answer to {IN_A_ROW} "
                "requests in a row. Choose another, and test it with "
                "`graphiti-gateway doctor --live`. `graphiti-gateway resume` tries it again."
            )
            self._blocks.strike(Failure(Kind.BAD_OUTPUT, message))
            log("model set aside", logging.WARNING, model=excerpt(model))

    def note_good(self, wanted_json: bool) -> None:
        """Good prose does not show that the model can write JSON."""
        self._in_a_row = [] if wanted_json else list(filter(None, self._in_a_row))
        if not self._in_a_row:
            self._blocks.forgive()

    def resume(self) -> None:
        self._blocks.clear()
        self._failed_before.clear()
        self._in_a_row = []
