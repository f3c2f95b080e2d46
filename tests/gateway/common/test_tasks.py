import asyncio
import ssl
from contextlib import suppress

from gateway.common.tasks import in_background
from tests.support.virtual_time import in_virtual_time


@in_virtual_time
async def test_a_job_that_raises_is_logged_and_started_again_until_it_returns(caplog):
    runs = []

    async def job():
        runs.append(len(runs))
        if len(runs) < 3:
            raise ssl.SSLError("words of a note")

    async with in_background(job):
        await asyncio.sleep(3600)

    assert runs == [0, 1, 2]
    assert [record.fields["error"] for record in caplog.records] == ["SSLError"] * 2


@in_virtual_time
async def test_a_job_that_swallows_its_cancellation_does_not_hold_up_the_end():
    ended = []

    async def job():
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(3600)
        try:
            await asyncio.sleep(3600)
        except asyncio.CancelledError:
            ended.append("cancelled")
            raise

    async with in_background(job):
        pass

    assert ended == ["cancelled"]
