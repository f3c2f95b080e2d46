import json
import sqlite3
import stat
from contextlib import closing

import pytest

from importer.queue.migrations import MIGRATIONS
from tests.importer.desk import DATA, note


def write_database(desk, script):
    with closing(sqlite3.connect(desk.config.queue_path)) as database:
        database.executescript(script)


def schema_of(desk):
    with desk.own_queue(), closing(sqlite3.connect(desk.config.queue_path)) as database:
        return sorted(database.execute("SELECT name, sql FROM sqlite_master"))


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
def stored_queue(request, desk):
    write_database(desk, (DATA / "importer" / f"queue-{request.param}.sql").read_text())
    return desk


def test_every_stored_format_keeps_its_records_and_their_proof(stored_queue):
    assert stored_queue.states() == [
        ("deleted.md", "deleted"),
        ("done.md", "done"),
        ("failed.md", "retry_wait"),
        ("half.md", "retry_wait"),
        ("queued.md", "queued"),
    ]
    [half] = stored_queue.ask("explain", "half.md")["records"]
    assert (half["parts"], half["parts_landed"], half["episodes"]["2/2"]) == (2, 1, None)
    assert stored_queue.ask("status")["estimate"]["episodes"] == 3


def test_no_stored_format_keeps_the_text_of_a_note_once_it_is_migrated(stored_queue):
    with stored_queue.own_queue():
        assert b"auf dem Dach" not in stored_queue.config.queue_path.read_bytes()


@pytest.mark.parametrize(
    "command", ["status", "list", "explain a.md", "preview a.md", "scan --dry-run", "verify"]
)
def test_a_command_that_only_reads_leaves_an_older_format_as_it_is(online, command):
    write_database(online, (DATA / "importer" / "queue-4.sql").read_text())
    online.write("a.md", note("A"))
    before = online.config.queue_path.read_bytes()
    assert online.cli(*command.split()).stdout
    assert online.config.queue_path.read_bytes() == before


def test_every_stored_format_migrates_to_the_schema_of_a_new_queue(stored_queue):
    migrated = schema_of(stored_queue)
    stored_queue.config.queue_path.unlink()
    assert schema_of(stored_queue) == migrated


def test_a_new_queue_is_for_its_owner_alone(desk):
    desk.scan()
    assert stat.S_IMODE(desk.config.queue_path.stat().st_mode) == 0o600


@pytest.mark.parametrize("command", ["scan", "run", "status", "block"])
def test_a_previous_importers_file_is_refused_by_name_and_never_written(desk, command):
    write_database(desk, "CREATE TABLE files (id, relative_path, content_hash, status);")
    before = {file: file.read_bytes() for file in desk.folder.glob("queue.db*")}
    result = desk.cli(command)
    assert (result.exit_code, f"adopt {desk.config.queue_path}" in result.stderr) == (2, True)
    assert {file: file.read_bytes() for file in desk.folder.glob("queue.db*")} == before


def test_a_newer_format_is_refused_and_never_written(desk):
    desk.scan()
    write_database(desk, "PRAGMA user_version = 99;")
    before = desk.config.queue_path.read_bytes()
    result = desk.cli("scan")
    assert (result.exit_code, "has format 99" in result.stderr) == (2, True)
    assert desk.config.queue_path.read_bytes() == before


def test_a_removal_that_format_1_left_unfinished_is_finished(online, rig):
    removals = json.dumps({"1": [rig.service.store({"name": "A"})]})
    write_database(online, (DATA / "importer" / "queue-1.sql").read_text())
    write_database(online, f"REPLACE INTO memos VALUES ('removals', '{removals}')")
    online.run()
    assert rig.episode_names() == []


def test_format_1_opens_whole(desk):
    def rows(columns):
        with closing(sqlite3.connect(desk.config.queue_path)) as database:
            database.row_factory = sqlite3.Row
            select = "SELECT {} FROM {} ORDER BY rowid".format
            return {t: list(map(dict, database.execute(select(c, t)))) for t, c in columns.items()}

    write_database(desk, (DATA / "importer" / "queue-1.sql").read_text())
    before = rows(dict.fromkeys(("records", "posts", "events", "runs"), "*"))
    [parts] = rows(
        {"parts": "import_key, label, group_id, episode_uuid AS uuid, degraded"}
    ).values()
    for record in before["records"]:
        record["was_sent"] = record.pop("frozen")
    with desk.own_queue() as store:
        assert store.recall("interrupted") == {"record_ids": [4], "outages": 0}
        assert [dict(episode) for own in store.proofs().values() for episode in own] == parts
    assert rows({table: ", ".join(old[0]) for table, old in before.items()}) == before
    assert desk.ask("status")["next"][0] == "half.md"
