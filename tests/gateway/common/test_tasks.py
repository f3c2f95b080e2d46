import asyncio
import ssl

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
