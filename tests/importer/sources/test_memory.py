"""A scan opens only what has changed. Each `desk.scan()` starts afresh, as under a timer."""

import json
import os
import time

import pytest

from importer.queue.scanner import Scanner
from importer.sources import files, inventory
from tests.importer.desk import VIDEO, note, prose, snippets


@pytest.fixture
def opened(desk, monkeypatch):
    """Scans, and gives the names of the files that this opened."""
    names, read_text = set(), files.read_text

    def spy(file, *arguments, **options):
        names.add(file.name)
        return read_text(file, *arguments, **options)

    def scan():
        names.clear()
        desk.scan()
        return {name for name in names if name != "daily-notes.json"}

    monkeypatch.setattr(files, "read_text", spy)
    desk.clock.time = time.time() + 3600
    return scan


@pytest.fixture
def library(desk):
    desk.configure(youtube={"notes": "vault/Videos", "downloads": "downloads"})
    desk.write("Wind.md", note("Wind"))
    desk.write("Diary.md", note("Zaunkoenig") + "#private/Zaunkoenig")
    desk.write("Videos/Clip.md", f"youtu.be/{VIDEO}\nprivate: true")
    desk.write(f"../downloads/{VIDEO}.json", snippets("Kept out"))
    desk.write("../downloads/Talk.json", snippets("Zaunkoenig"))
    desk.write("../downloads/Talk.info.json", json.dumps({"title": "Zaunkoenig"}))
    return {"Wind.md", "Diary.md", "Clip.md", "Talk.json", "Talk.info.json"}


def test_a_second_scan_opens_nothing_and_finds_the_same(desk, opened, library):
    first = desk.ask("scan", "--dry-run")
    del first["estimate"]
    assert opened() == library
    assert opened() == set()
    assert desk.scan() == first | {"changes": {}}


def test_an_edit_that_keeps_size_and_modification_time_is_seen(desk, opened, library):
    opened()
    file = desk.vault / "Wind.md"
    before = file.stat()
    file.write_text(note("Wald"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert opened() == {"Wind.md"}


def test_a_file_that_was_saved_a_moment_ago_is_read_again(desk, opened):
    desk.clock.time = desk.write("Wind.md", note("Wind")).stat().st_ctime + 1
    assert opened() == {"Wind.md"}
    desk.clock.sleep(5)
    assert (opened(), opened()) == ({"Wind.md"}, set())


def test_new_rules_settings_and_releases_read_again(desk, opened, library, monkeypatch):
    opened()
    desk.configure(exclude_tags=["private", "geheim"])
    assert opened() == library
    desk.write(".obsidian/daily-notes.json", '{"format": "DD-MM-YYYY"}')
    assert opened() == {"Wind.md", "Diary.md"}
    monkeypatch.setattr(inventory, "_RELEASE", "99")
    assert opened() == library


def test_the_queue_holds_no_text_and_nothing_of_a_file_that_is_gone(desk, opened, library):
    opened()
    assert b"zaunkoenig" not in desk.config.queue_path.read_bytes().lower()
    desk.remove("Diary.md")
    opened()
    with desk.read_queue() as store:
        assert store.files("obsidian").keys() == {"Wind.md"}


def test_a_note_is_judged_afresh_before_it_leaves_whatever_its_times_say(desk, monkeypatch):
    monkeypatch.setattr(inventory.Memory, "stamp", lambda *_: "never changes")
    desk.write("Wind.md", note("Wind"))
    with desk.own_queue() as store:
        scanner = Scanner(desk.config, store, desk.clock)
        scanner.scan()
        desk.write("Wind.md", prose("Wind") + " #private")
        assert scanner.refresh(store.record_at("Wind.md")) is None
        assert scanner.scan().summary()["allowed"] == 0
