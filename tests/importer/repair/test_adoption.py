import hashlib
import sqlite3
import unicodedata
from contextlib import closing

import pytest

from shared.keys import import_key, sha256
from tests.importer.desk import VIDEO, note, prose

OLD_SCHEMA = """
CREATE TABLE files (id INTEGER PRIMARY KEY, relative_path, content_hash, status, attempts, extra);
CREATE TABLE graphiti_import_queue (obsidian_path, content_hash, graphiti_status, extra);
"""


@pytest.fixture
def old(tmp_path):
    """Adds a row to a previous importer's file."""

    def add(table, *row):
        columns = "(relative_path, content_hash, status) VALUES (?, ?, ?)"
        with closing(sqlite3.connect(tmp_path / "old.db")) as database, database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchall():
                database.executescript(OLD_SCHEMA)
            values = columns if table == "files" else "VALUES (?, ?, ?, NULL)"
            database.execute(f"INSERT INTO {table} {values}", row)

    return add


def land(rig, description):
    rig.service.store({"name": "Alt", "group_id": "old", "source_description": description})


def test_history_is_sorted_by_what_neo4j_holds_and_adopting_again_changes_nothing(online, rig, old):
    history = {
        "da": ("done", 1),
        "doppelt": ("done", 2),
        "kaputt": ("failed", 0),
        "weg": ("done", 0),
    }
    for name, (status, episodes) in history.items():
        online.write(f"{name}.md", note(name))
        old("files", f"{name}.md", sha256(note(name)), status)
        for _ in range(episodes):
            land(rig, import_key("obsidian", f"{name}.md", sha256(note(name))))
    before = (online.folder / "old.db").read_bytes()

    report, records = online.ask("adopt", "old.db"), online.records()
    assert [report[name] for name in ("matched", "ambiguous", "revived", "missing")] == [1] * 4
    assert [r.state for r in records] == ["done", "duplicate", "queued", "failed_permanent"]
    assert (online.ask("adopt", "old.db"), online.records()) == (report, records)
    assert (online.folder / "old.db").read_bytes() == before

    online.cli("retry", "--failed")
    online.run()
    assert [body["name"] for body in rig.service.posts] == ["kaputt"]
    online.cli("adopt", "old.db", "--requeue-missing")
    online.run()
    assert [body["name"] for body in rig.service.posts] == ["kaputt", "weg"]
    assert online.ask("adopt", "old.db")["missing"] == 0


def test_an_old_hash_with_a_bom_and_an_nfd_path_is_recognised(online, rig, old):
    path, raw = unicodedata.normalize("NFD", "Böe.md"), f"\ufeff{note('Wind')}".encode()
    online.write(path, raw)
    old("files", path, old_hash := hashlib.sha256(raw).hexdigest(), "done")
    land(rig, import_key("obsidian", path, old_hash))
    online.cli("adopt", "old.db")
    online.run()
    record = online.record("Böe.md")
    assert (record.state, record.is_changed, rig.service.posts) == ("done", False, [])


def test_notes_edited_renamed_or_deleted_since_are_not_imported_again(online, rig, old):
    online.configure(on_change="keep")
    for name in ("edited", "renamed", "deleted"):
        old("files", f"{name}.md", sha256(note(name)), "done")
        land(rig, import_key("obsidian", f"{name}.md", sha256(note(name))))
    online.write("edited.md", note("anders"))
    online.write("new name.md", note("renamed"))
    online.cli("adopt", "old.db")
    online.run()
    status = online.ask("status")
    assert (status["changed"], status["left_in_graph"]) == (["edited.md"], ["deleted.md"])
    assert (status["states"]["done"], rig.service.posts) == (2, [])


def test_an_adopted_episode_is_replaced_once_its_note_is_edited(online, rig, old):
    old("files", "a.md", sha256(note("A")), "done")
    land(rig, import_key("obsidian", "a.md", sha256(note("A"))))
    online.write("a.md", note("A"))
    online.cli("adopt", "old.db")
    online.run()
    assert rig.episode_names() == ["Alt"]
    online.write("a.md", note("Neu"))
    online.run()
    assert rig.episode_names() == ["Neu"]


def test_several_rows_for_one_video_share_its_episode(online, rig, old):
    online.configure(youtube={"notes": "vault/YouTube-Research"})
    for name in "ab":
        text = f"https://youtu.be/{VIDEO}\n{prose(name)}"
        online.write(f"YouTube-Research/{name}.md", text)
        old("graphiti_import_queue", f"/mnt/YouTube-Research/{name}.md", sha256(text), "done")
    land(rig, f"YouTube {VIDEO}")
    assert online.ask("adopt", "old.db")["matched"] == 2
    online.run()
    assert ([record.state for record in online.records()], rig.service.posts) == (["done"] * 2, [])


def test_without_the_gateway_nothing_is_adopted_or_queued(desk, old):
    desk.write("a.md", note("A"))
    old("files", "a.md", sha256(note("A")), "done")
    assert (desk.cli("adopt", "old.db").exit_code, desk.records()) == (1, [])


def test_a_file_without_a_known_table_is_explained(desk):
    desk.scan()
    result = desk.cli("adopt", "queue.db")
    assert (result.exit_code, "neither of the tables" in result.stderr) == (2, True)


def test_of_several_episodes_the_newest_can_be_kept_and_no_other_note_loses_its_own(
    online, rig, old
):
    online.configure(youtube={"notes": "videos"}, group_id="old")
    text = f"https://youtu.be/{VIDEO}\n{prose('Video')}"
    online.write("../videos/v.md", text)
    online.write("a.md", note("A"))
    for version in ("first", "second", text):
        old("graphiti_import_queue", "v.md", sha256(version), "done")
    for version in ("A", "Früher"):
        old("files", "a.md", sha256(note(version)), "done")
    episodes = {
        "Video 2": (f"YouTube {VIDEO}", 2),
        "Video 3": (f"YouTube {VIDEO}", 3),
        "Video 1": (f"YouTube {VIDEO}", 1),
        "A": (import_key("obsidian", "a.md", sha256(note("A"))), 2),
        "A, früher": (import_key("obsidian", "a.md", sha256(note("Früher"))), 1),
        "Von Hand": ("typed in", 1),
    }
    for name, (description, day) in episodes.items():
        rig.service.store({"name": name, "group_id": "old", "source_description": description})
        created = "MATCH (e:Episodic {name: $name}) SET e.created_at = datetime($at)"
        rig.cypher(created, name=name, at=f"2025-01-0{day}T00:00Z")

    held_back = online.cli("adopt", "old.db")
    assert (held_back.exit_code, len(rig.episode_names())) == (1, 6)
    assert "--keep-newest" in held_back.stdout
    report = online.ask("adopt", "old.db", "--keep-newest")

    assert (report["ambiguous"], report["removed"], report["not_adopted"]) == (0, 3, {"old": 1})
    assert sorted(rig.episode_names()) == ["A", "Video 3", "Von Hand"]
    assert online.ask("adopt", "old.db", "--keep-newest")["removed"] == 0
    online.run()
    assert ([record.state for record in online.records()], rig.service.posts) == (["done"] * 2, [])


def test_episodes_of_a_videos_earlier_rows_are_named_before_they_are_removed(online, rig, old):
    online.configure(youtube={"notes": "videos"})
    online.write("../videos/v.md", text := f"https://youtu.be/{VIDEO}\n{prose('Video')}")
    for version in ("first", text):
        old("graphiti_import_queue", "v.md", sha256(version), "done")
        land(rig, import_key("youtube", "v.md", sha256(version)))

    report = online.ask("adopt", "old.db")
    assert (report["matched"], report["ambiguous_paths"]) == (0, ["videos/v.md"])
    report = online.ask("adopt", "old.db", "--keep-newest")
    assert (report["ambiguous"], report["removed"], len(rig.episode_names())) == (0, 1, 1)


def test_the_row_of_a_videos_earlier_file_belongs_to_its_present_one(online, rig):
    online.configure(youtube={"notes": "videos"})
    online.write("../videos/new.md", text := f"https://youtu.be/{VIDEO}\n{prose('Video')}")
    with closing(sqlite3.connect(online.folder / "old.db")) as database, database:
        database.executescript(OLD_SCHEMA.replace("extra", "youtube_id"))
        for path, version in (("old.md", "first"), ("new.md", text)):
            row = (path, sha256(version), VIDEO)
            database.execute("INSERT INTO graphiti_import_queue VALUES (?, ?, 'done', ?)", row)
    land(rig, f"YouTube {VIDEO}")

    online.cli("adopt", "old.db")

    assert [(r.relative_path, r.state) for r in online.records()] == [("videos/new.md", "done")]


def test_keeping_the_newest_leaves_the_only_old_episode_of_a_note_sent_since(online, rig, old):
    online.write("a.md", note("A"))
    online.run()
    old("files", "a.md", sha256("earlier"), "done")
    land(rig, import_key("obsidian", "a.md", sha256("earlier")))

    assert online.ask("adopt", "old.db", "--keep-newest")["removed"] == 0
    assert sorted(rig.episode_names()) == ["A", "Alt"]


def test_an_undated_note_is_refreshed_with_the_date_of_its_old_episode(online, rig, old):
    online.write("a.md", text := prose("A"))
    old("files", "a.md", sha256(text), "done")
    land(rig, import_key("obsidian", "a.md", sha256(text)))
    rig.cypher("MATCH (e:Episodic) SET e.valid_at = datetime('2019-03-01T12:00Z')")

    for command in (["adopt", "old.db"], ["refresh", "--all"]):
        online.cli(*command)
    online.run()

    assert [body["reference_time"][:10] for body in rig.service.posts] == ["2019-03-01"]


def test_the_group_of_the_old_episodes_is_named_if_it_is_not_the_configured_one(online, rig, old):
    online.write("a.md", note("A"))
    old("files", "a.md", sha256(note("A")), "done")
    land(rig, import_key("obsidian", "a.md", sha256(note("A"))))
    assert "are in the group 'old': 1" in online.cli("adopt", "old.db").stdout
    online.configure(group_id="old")
    assert "group" not in online.cli("adopt", "old.db").stdout
