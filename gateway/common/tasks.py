"""Background work that outlives its own faults."""

import asyncio
import logging
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from gateway.common.logs import log

RESTART_SECONDS = 5
Job = Callable[[], Awaitable[None]]


async def _supervise(job: Job) -> None:
    while True:
        try:
            return await job()
        except Exception as error:
            # The type and the frames only: a message can quote a note.
            frames = "".join(traceback.format_tb(error.__traceback__))
            fields = {"job": job.__qualname__, "error": type(error).__name__, "traceback": frames}
            log("background job failed; restarting it", logging.ERROR, **fields)
        await asyncio.sleep(RESTART_SECONDS)


@asynccontextmanager
async def in_background(*jobs: Job) -> AsyncIterator[None]:
    """Run each job until it returns or the block ends. One that raises is started again."""
    tasks = [asyncio.create_task(_supervise(job)) for job in jobs]
    await asyncio.sleep(0)  # so that each has begun before the first request comes
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
