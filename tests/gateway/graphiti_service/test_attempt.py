import asyncio
from contextlib import suppress

import pytest

from gateway.failure import Failure, Kind
from gateway.graphiti_service.attempt import Attempt, current_attempt


async def held_call(cancelled):
    with current_attempt.get().call():
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()


async def test_a_failed_call_cancels_its_siblings_even_if_its_error_is_swallowed():
    cancelled = asyncio.Event()

    async def swallowed_failure():
        with suppress(Exception), current_attempt.get().call():
            raise Failure(Kind.GRAPHITI_ERROR, "no answer")

    async def work():
        await asyncio.gather(held_call(cancelled), swallowed_failure())

    with pytest.raises(Failure, match="no answer"):
        await Attempt().run(work())
    assert await asyncio.wait_for(cancelled.wait(), 60)


async def test_after_any_other_error_no_call_runs_on_and_none_begins():
    cancelled, ended, sent, strays = asyncio.Event(), asyncio.Event(), [], []

    async def late_call():
        await ended.wait()
        with current_attempt.get().call():
            sent.append("late")

    async def work():
        strays.extend(map(asyncio.create_task, (held_call(cancelled), late_call())))
        await asyncio.sleep(0)
        raise OSError

    with pytest.raises(OSError):
        await Attempt().run(work())
    ended.set()
    await asyncio.wait(strays, timeout=60)

    assert cancelled.is_set()
    assert sent == []
