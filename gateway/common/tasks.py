"""Background work that outlives its own faults."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from gateway.common.logs import log_fault

RESTART_SECONDS = 5
_CANCEL_AGAIN_SECONDS = 0.1
Job = Callable[[], Awaitable[None]]
Result = TypeVar("Result")


async def wait_at_most(seconds: float, event: asyncio.Event) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


async def _supervise(job: Job) -> None:
    while True:
        try:
            return await job()
        except Exception as error:
            log_fault("background job failed; restarting it", error, job=job.__qualname__)
        await asyncio.sleep(RESTART_SECONDS)


@asynccontextmanager
async def in_background(*jobs: Job) -> AsyncIterator[None]:
    """Run each job until it returns or the block ends. One that raises is started again."""
    tasks = {asyncio.create_task(_supervise(job)) for job in jobs}
    await asyncio.sleep(0)  # so that each has begun before the first request comes
    try:
        yield
    finally:
        # A library may swallow a cancellation, as Python 3.11's `wait_for` does.
        while tasks:
            for task in tasks:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=_CANCEL_AGAIN_SECONDS)


class Tasks:
    """Work that goes on if its caller leaves, and that a shutdown waits for."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        self._running.add(task := asyncio.create_task(work))
        task.add_done_callback(self._running.discard)
        return task

    async def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        return await asyncio.shield(self.start(work))

    async def until_idle(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    async def cancel(self) -> None:
        while running := list(self._running):  # a cancelled task may start another
            for task in running:
                task.cancel()
            await asyncio.wait(running)
