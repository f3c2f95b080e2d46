import re

from gateway.graphiti_service.extraction import sample
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS
from importer.queue.records import Run, State
from simulator.flaws import Flaw
from tests.importer.desk import OTHER_VIDEO, VIDEO, note, prose
from tests.support.scripted_provider import simulated


def test_status_works_during_a_run_and_without_the_gateway(desk):
    desk.write("a.md", note("A"))
    desk.scan()
    with desk.own_queue():
        report = desk.ask("status")
    assert report["states"] == dict.fromkeys(State, 0) | {"queued": 1}
    assert (report["run_active"], report["gateway"]) == (True, None)
    assert report["waiting"].startswith("gateway_unavailable")


def test_a_run_that_died_is_shown_as_crashed_before_the_next_one_starts(desk):
    with desk.own_queue() as store:
        store.save_run(Run(started_at=desk.clock.now()))
        assert desk.ask("status")["last_run"]["outcome"] == "running"
    assert desk.ask("status")["last_run"]["outcome"] == "crashed"


def test_videos_rows_and_ids_are_counted_apart(online):
    online.configure(youtube={"notes": "videos"})
    for name, video, extra in [
        ("a", VIDEO, ""),
        ("b", VIDEO, ""),
        ("c", OTHER_VIDEO, "draft: yes"),
    ]:
        online.write(f"../videos/{name}.md", f"https://youtu.be/{video}\n{prose(name)}\n{extra}")
    online.run()
    videos = online.ask("status")["youtube"]
    assert not any(videos.pop("open").values())
    assert videos == {
        "videos_known": 2,
        "rows": 2,
        "unique_ids": 1,
        "successful_rows": 2,
        "successful_ids": 1,
        "never_queued": 1,
    }


def test_status_counts_the_statements_kept_and_dropped(online, rig):
    online.write("a.md", note("A"))
    online.run()
    rig.provider.script.extend([simulated(), simulated(), simulated(Flaw.INVENTS)])
    for budget in (1000, 2000, 3000):
        request = NOTE_GRAPHS.request(sample.NOTES, "simulated", budget, "json_schema")
        rig.http.post(
            "/v1/chat/completions", json=request, headers={"x-gateway-standalone": "true"}
        )

    counted = online.ask("status")["statements"]

    assert counted["kept"] == 2 * counted["dropped"] > 0
    assert "{kept} kept, {dropped} dropped".format(**counted) in online.cli("status").stdout


def test_a_long_backlog_gets_a_finish_date_from_measured_calls_and_a_hint(online, rig):
    rig.restart(limit_calls_per_day=4)
    rig.service.calls_per_episode = 3
    for name in "ABCDE":
        online.write(f"{name}.md", note(name))
    online.run(limit=1)
    text = online.cli("status").stdout
    assert "4 episodes at 3 calls each (measured), finished about" in text
    assert "`graphiti-gateway pack-check`" in text


def test_the_finish_date_that_the_gateway_shows_lies_behind_a_pause_that_began_in_the_run(
    online, rig
):
    rig.restart(limit_calls_per_day=4)
    rig.service.calls_per_episode = 3
    online.write("A.md", note("A"))
    online.write("B.md", note("B"))
    online.run()
    [finish] = re.findall(r"^\S*estimated_finish\S* (\S+)$", rig.http.get("/metrics").text, re.M)
    assert float(finish) > rig.clock() + 23 * 3600


def test_each_provider_is_shown_and_a_service_with_batches_gets_no_packing_hint(online, rig):
    rig.service.take_batches()
    rig.restart(limit_calls_per_day=1)
    for name in "ABCDE":
        online.write(f"{name}.md", note(name))
    online.scan()
    text = online.cli("status").stdout
    assert "provider default: usable, 1 of 1 calls left today" in text
    assert "5 episodes at 0.4 calls each (assumed)" in text
    assert "pack-check" not in text
