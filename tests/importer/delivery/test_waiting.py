"""What goes on while a run waits for the provider."""

import threading

import pytest

from importer.errors import RunActive
from importer.queue.locks import QueueLock
from tests.importer.delivery.test_runner import posted, write_notes
from tests.support.scripted_provider import error


def test_a_sleeping_run_lets_writers_in_but_no_second_run(online, rig):
    def meddle():
        online.clock.on_sleep = lambda: None
        codes = [online.cli(*c.split()).exit_code for c in ("scan", "retry A.md", "run")]
        assert codes == [0, 0, 75]
        assert online.cli("forget", "B.md", "--yes").exit_code == 0
        report = online.ask("status")
        assert (report["run_active"], report["last_run"]["outcome"]) == (True, "running")

    write_notes(online, "A", "B")
    rig.provider.script.append(error(429, retry_after=10))
    online.clock.on_sleep = meddle
    assert (online.run(wait=True).done, posted(rig)) == (1, ["A", "A"])


def test_a_writer_outwaits_the_scan_of_a_waiting_run_but_not_its_sends(tmp_path):
    def write():
        with QueueLock(tmp_path / "queue.db").held():
            written.set()

    run, written = QueueLock(tmp_path / "queue.db", for_run=True), threading.Event()
    with run.held():
        with run.lent():
            pass
        writer = threading.Thread(target=write)
        writer.start()
        assert not written.wait(0.7)  # past the patience that it has with a run that sends
        with run.lent():
            writer.join()
        assert written.is_set()
        run.stop_waiting()
        with pytest.raises(RunActive):
            write()


def test_a_waiting_run_keeps_scanning_and_writing_passages(online, rig):
    write_notes(online, "A")
    rig.provider.script.append(error(429, retry_after=600))
    online.clock.on_sleep = lambda: write_notes(online, "Barometer")
    assert online.run(wait=True, max_seconds=100).outcome == "stopped"
    assert online.ask("search", "Barometer")["passages"][0]["relative_path"] == "Barometer.md"
    assert rig.episode_names() == []
