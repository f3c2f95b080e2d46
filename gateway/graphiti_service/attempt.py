"""Makes one run of graphiti-core all or nothing.

Left alone, it swallows the errors of some LLM calls and stores what is left, and after other
errors it lets the sibling calls run on. Here the first failure cancels everything.
"""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from gateway.failure import Failure

Result = TypeVar("Result")


class Attempt:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()
        self._failure: Failure | None = None
        self._over = False

    async def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        context = copy_context()
        context.run(current_attempt.set, self)
        task = asyncio.create_task(work, context=context)
        self._tasks.add(task)
        try:
            return await task
        except asyncio.CancelledError:
            if self._failure:
                raise self._failure from None
            raise
        finally:
            self._end()

    def abort(self, failure: Failure) -> None:
        self._failure = self._failure or failure
        self._end()

    @contextmanager
    def call(self) -> Iterator[None]:
        """Around each outgoing call. It fails by cancellation, which no `except` swallows."""
        task = asyncio.current_task()
        if self._over or not task:
            raise asyncio.CancelledError
        self._tasks.add(task)
        try:
            yield
        except Failure as failure:
            self.abort(failure)
            raise asyncio.CancelledError from None

    def _end(self) -> None:
        self._over = True
        while self._tasks:
            self._tasks.pop().cancel()


current_attempt: ContextVar[Attempt] = ContextVar("current_attempt")
