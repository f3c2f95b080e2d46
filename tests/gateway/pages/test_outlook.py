"""The status page, and that it agrees with `graphiti-import status`."""

import pytest
from starlette.responses import JSONResponse

from gateway.pages.outlook import SILENCE_SECONDS
from importer.delivery import chunk_graph
from tests.importer.conftest import desk, online
from tests.importer.desk import note
from tests.support.pages import visit
from tests.support.scripted_provider import error

__all__ = ["desk", "online"]
NO_DATE = "When is it finished? Not while this blocks it."


def status(rig):
    return visit(rig, "/pages/status")


def report(rig, **fields):
    queue = {"youtube": {"done": 1, "queued": 4}}
    body = {"last_run_at": rig.clock(), "queue": queue, "estimated_finish_at": 1_800_000_000}
    rig.http.post("/importer/report", json=body | fields).raise_for_status()


def agreed_reason(online, rig):
    reason = online.ask("status")["waiting"].replace("`", "")
    assert reason in status(rig) and NO_DATE in status(rig)
    return reason


@pytest.fixture
def backlog(online):
    for name in "ABC":
        online.write(f"{name}.md", note(name))
    online.run(limit=1)


def test_it_gives_four_answers_and_no_title_of_a_note(rig):
    assert "has not reported yet" in status(rig)
    rig.post("Title of a note")
    rig.provider.script.append(error(429, retry_after=7200))
    rig.post("Title of another")
    report(rig)

    text = status(rig)

    assert "Is it working? Yes, and paused for" in text
    assert "What blocks it? Quota exhausted" in text
    assert "When is it finished? About 2027-01-15 08:00 UTC." in text
    assert "Done 1 Waiting 4" in text
    assert "Where did the quota go? 3 calls" in text
    assert "Title of" not in text
    assert "Quota exhausted. 1 of 5 notes extracted." in visit(rig, "/")


def test_with_no_run_active_both_say_so(online, rig, backlog):
    assert agreed_reason(online, rig) == "work is due, and no run is active"


def test_a_block_shows_at_once_and_goes_with_unblock(online, rig, backlog):
    online.cli("block", "moving house")
    assert agreed_reason(online, rig) == "runs are blocked until unblock: moving house"
    assert "UTC at best" in online.cli("status").stdout
    online.cli("unblock")
    assert "moving house" not in status(rig)


def test_an_outage_that_health_does_not_see_is_named_until_a_note_lands(online, rig, backlog):
    async def embedder_is_down(_):
        down = {"class": "graphiti_unavailable", "message": "The embedder does not answer."}
        return JSONResponse({"error": down}, 503)

    rig.service.script.append(embedder_is_down)
    online.run()
    assert agreed_reason(online, rig).startswith("the last attempt failed with ")
    assert "Is it working? The gateway is ready, but" in status(rig)

    rig.clock.advance(3600)
    online.run()
    assert "What blocks it? Nothing." in status(rig)


def test_a_run_that_was_killed_stops_counting_as_active(rig):
    report(rig, run_active=True)
    assert "What blocks it? Nothing." in status(rig)
    rig.clock.advance(SILENCE_SECONDS)
    assert "No importer is running." in status(rig)


def test_a_first_import_shows_its_passages_being_written(online, rig, monkeypatch):
    monkeypatch.setattr(chunk_graph, "PROGRESS_EVERY", 2)
    write, seen = chunk_graph.ChunkGraph._write, []
    monkeypatch.setattr(
        chunk_graph.ChunkGraph, "_write", lambda *given: (seen.append(status(rig)), write(*given))
    )
    for name in "ABC":
        online.write(f"{name}.md", note(name))

    online.run(limit=1)

    assert "Writing passages, 3 notes to go." in seen[0]
    assert online.said[:2] == [f"writing passages: {n} of 3 notes" for n in (0, 2)]


@pytest.mark.parametrize("quota", [None, 50])
def test_a_finish_date_says_if_it_ignores_an_unknown_quota(online, rig, quota):
    rig.restart(limit_calls_per_day=quota)
    online.write("A.md", note("A"))
    online.scan()
    report(rig, run_active=True)

    for text in (status(rig), online.cli("status").stdout):
        assert ("assumes no daily quota" in text) == (quota is None)
