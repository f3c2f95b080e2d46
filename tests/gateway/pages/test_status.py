"""The status page, and that it agrees with `graphiti-import status`."""

import asyncio
import re
import time

import pytest
from starlette.responses import JSONResponse

from gateway.pages.status import SILENCE_SECONDS
from importer.repair import syncer
from shared.days import to_the_minute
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
    body = {"last_run_at": rig.clock(), "queue": queue, "estimated_finish_at": 1_900_000_000}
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


def test_it_gives_four_answers_and_no_title_of_a_note(rig, time_zone):
    time_zone("Europe/Berlin")
    assert "has not reported yet" in status(rig)
    rig.post("Title of a note")
    rig.provider.script.append(error(429, retry_after=7200))
    rig.post("Title of another")
    report(rig)

    text = status(rig)

    assert "Is it working? Yes, and paused for" in text
    assert "What blocks it? Quota exhausted" in text
    assert "When is it finished? About 2030-03-17 18:46 CET." in text
    assert "Done 1 Waiting 4" in text
    assert "Where did the quota go? 3 calls" in text
    assert "Title of" not in text
    assert "Quota exhausted. 1 of 5 notes extracted." in visit(rig, "/")


def test_with_no_run_active_both_say_so(online, rig, backlog):
    assert agreed_reason(online, rig) == "work is due, and no run is active"


def test_a_block_shows_at_once_and_goes_with_unblock(online, rig, backlog):
    online.cli("block", "moving house")
    assert agreed_reason(online, rig) == "runs are blocked until unblock: moving house"
    assert " at best" in online.cli("status").stdout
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


def test_an_emptied_graph_is_not_ready_until_it_is_repaired(online, rig, cypher):
    online.write("A.md", note("A"))
    online.run()
    cypher("MATCH (n) DETACH DELETE n")

    online.cli("verify")

    assert "What blocks it? The graph has lost notes." in status(rig) and NO_DATE in status(rig)
    assert "Ready." not in visit(rig, "/")
    online.cli("verify", "--repair")
    assert "No run is active. 0 of 1 note extracted." in status(rig)


def test_a_run_that_was_killed_stops_counting_as_active(rig):
    report(rig, run_active=True)
    assert "What blocks it? Nothing." in status(rig)
    rig.clock.advance(SILENCE_SECONDS)
    assert "No run is active." in status(rig)


def test_a_first_import_shows_its_passages_being_written(online, rig, monkeypatch):
    monkeypatch.setattr(syncer, "PROGRESS_EVERY", 2)
    write, seen = syncer.Syncer._sync_or_skip, []
    monkeypatch.setattr(
        syncer.Syncer, "_sync_or_skip", lambda *given: seen.append(status(rig)) or write(*given)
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


def test_a_finish_date_lies_behind_the_gathering_of_edits_and_is_local(online, rig, time_zone):
    time_zone("Asia/Tokyo")
    rig.restart(limit_calls_per_day=50)
    online.clock.now = rig.clock
    rig.clock.advance(time.time() + 60 - rig.clock())  # `status` goes by the real time
    for topic in "ABC":
        rig.clock.advance(600)
        online.write("a.md", note(topic))
        online.run()

    until = to_the_minute(online.record("a.md").next_attempt_at)
    assert until.endswith("JST") and re.search(r"Oldest has waited \d+ s", status(rig))
    for text in (status(rig), online.cli("status").stdout):
        assert f"edits are gathered until {until}" in text
        assert re.search(r"bout (\d{4}-.*? JST)", text)[1] >= until


def test_a_finish_date_is_never_past_nor_within_a_pause(rig):
    report(rig, run_active=True, estimated_finish_at=rig.clock() + 30)
    rig.clock.advance(60)
    assert "When is it finished? Later than estimated." in status(rig)
    rig.provider.script.append(error(429, retry_after=7200))
    rig.post("A note")
    assert f"About {to_the_minute(rig.clock() + rig.health()['retry_after'])}." in status(rig)


def test_no_notes_are_left_to_go_while_the_first_batch_is_read(online, rig):
    seen = []
    rig.provider.script.append(lambda _: asyncio.to_thread(lambda: seen.append(status(rig))))
    for name in "ABC":
        online.write(f"{name}.md", note(name))
    online.run(limit=1)
    assert "0 of 3 notes extracted." in seen[0] and "to go" not in seen[0]


@pytest.mark.parametrize("fault", ['{"min_chars": "many", ', '{"db": "other.db", ', "{{"])
def test_an_importer_that_cannot_start_is_named_until_it_runs_again(online, rig, fault):
    online.write("A.md", note("A"))
    online.run()
    sound = online.config_file.read_text()
    online.config_file.write_text(sound.replace("{", fault, 1))

    failed = online.cli("run")

    text = status(rig)
    assert failed.exit_code == 2
    assert f"What blocks it? The importer cannot run. the last run failed: {failed.stderr}" in text
    assert NO_DATE in text and "Done 1" in text and "Ready." not in visit(rig, "/")
    online.config_file.write_text(sound)
    online.cli("run")
    assert "What blocks it? Nothing." in status(rig)


def test_an_importer_that_has_never_started_is_named_and_a_second_run_is_not(online, rig):
    with online.own_queue():
        assert online.cli("run").exit_code == 75
    assert "cannot run" not in status(rig)
    online.config.queue_path.write_text("no queue")
    online.cli("run")
    assert "is not a queue" in status(rig) and "Importer last ran never" in status(rig)
