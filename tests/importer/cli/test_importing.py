import asyncio
import json
import signal
import subprocess
import sys
import threading

import pytest

from importer.cli.importing import repeat
from importer.cli.session import parse_duration
from importer.errors import RunActive
from importer.queue.records import Outcome, Run
from tests.importer.desk import ManualClock, note
from tests.support.threads import wait_until


def start(desk, *arguments):
    command = [sys.executable, "-m", "importer", "--config", desk.config_file, *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_dry_run_writes_nothing(desk):
    desk.write("a.md", note("A"))
    before = sorted(desk.folder.rglob("*"))
    assert desk.ask("scan", "--dry-run")["changes"] == {"queued": 1}
    assert sorted(desk.folder.rglob("*")) == before


@pytest.mark.parametrize(
    "arguments",
    [
        *("--force-id 1", "--force-id 1 --ids 1 2", "--force-id 1 --ids 2", "--ids", "1"),
        *("--ids 7", f"--ids {10**30}", "--max-time soon", "--every 0", "--limit 0"),
    ],
)
def test_a_wrong_command_line_exits_2(desk, arguments):
    desk.write("a.md", note("A"))
    desk.write("b.md", note("B"))
    desk.scan()
    assert desk.cli("run", *arguments.split()).exit_code == 2


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("15 min", 900), ("1h30m", 5400)])
def test_durations_are_read_as_people_type_them(text, seconds):
    assert parse_duration("--every", text) == seconds


def test_a_second_run_exits_75(desk):
    with desk.own_queue(), start(desk, "run") as second:
        assert "Another run is active" in second.communicate()[1]
    assert second.returncode == 75


def test_every_goes_on_after_a_failed_turn_and_ends_with_a_signal():
    turns = [RunActive("busy"), Outcome.DEFERRED, OSError("disk full"), Outcome.INTERRUPTED]

    def once():
        if isinstance(turn := turns.pop(0), Exception):
            raise turn
        return Run(0, outcome=turn)

    clock = ManualClock()
    started = clock.now()
    repeat(once, 60, clock)
    assert (turns, clock.now() - started) == ([], 180)


@pytest.mark.parametrize(
    ("how", "exit_code", "state"),
    [(signal.SIGTERM, 0, "queued"), (signal.SIGKILL, -signal.SIGKILL, "processing")],
)
def test_a_run_that_is_ended_inside_an_episode_leaves_it_to_land_once(
    online, rig, how, exit_code, state
):
    gone = threading.Event()
    online.write("a.md", note("A"))
    rig.provider.script.append(lambda _: asyncio.to_thread(lambda: gone.wait(30) and None))
    with start(online, "run", "--json") as process:
        wait_until(lambda: rig.provider.calls)
        process.send_signal(how)
        report, complaints = process.communicate()
    gone.set()
    assert (process.returncode, complaints, online.record("a.md").state) == (exit_code, "", state)
    assert not report or json.loads(report)["outcome"] == "interrupted"
    assert online.run().done == 1
    assert (rig.episode_names(), len(rig.service.posts)) == (["A"], 1)


def test_block_and_unblock_answer_in_json(desk):
    blocked = desk.ask("block", "Umzug")
    assert blocked == {"blocked": True, **desk.ask("status")["block"]}
    assert (desk.ask("unblock")["blocked"], desk.ask("status")["block"]) == (False, None)


@pytest.mark.parametrize("how", [["--every", "1d"], ["--wait"]])
def test_a_run_that_stays_follows_a_saved_note_without_waiting_for_its_next_scan(desk, how):
    desk.write("a.md", note("A"))
    with start(desk, "run", *how) as process:
        try:
            wait_until(lambda: desk.config.queue_path.exists() and desk.records())
            desk.write("b.md", note("B"))
            wait_until(lambda: len(desk.records()) == 2)
        finally:
            process.terminate()
        process.communicate()
    assert process.returncode == 0
