import errno
import sqlite3
from contextlib import closing

import pytest
import watchfiles

from importer.sources.watch import Watch
from tests.importer.desk import VIDEO, note


def watching(desk, say=print):
    watch = Watch(say)
    watch.start(desk.config)
    return closing(watch)


def wakes(watch):
    watch.sleep(60)
    return watch.take_news()


def test_a_sleep_ends_when_a_note_a_folder_or_a_download_changes(desk):
    desk.write("v1.2/Wind.md", note("Wind"))
    desk.write("../downloads/Talk.m4a", "")
    desk.configure(youtube={"downloads": "downloads"})
    for change in (
        lambda: desk.write("v1.2/Wind.md", note("Regen")),
        lambda: desk.move("v1.2", "../elsewhere"),
        lambda: desk.write("../downloads/Talk.srt", ""),
    ):
        with watching(desk) as watch:
            change()
            assert wakes(watch)


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_write_to_the_video_database_ends_a_sleep_and_reading_it_does_not(desk, journal):
    with closing(sqlite3.connect(desk.folder / "videos.db", isolation_level=None)) as database:
        database.execute(f"PRAGMA journal_mode = {journal}")
        database.execute(f"CREATE TABLE videos AS SELECT '{VIDEO}' AS youtube_id, 'Wind' AS text")
        desk.configure(youtube={"database": {"path": "videos.db", "query": "SELECT * FROM videos"}})
        with watching(desk) as watch:
            desk.scan()
            watch.sleep(0.5)
            assert not watch.take_news()
            database.execute("UPDATE videos SET text = 'Regen'")
            assert wakes(watch)


def test_the_editors_state_a_log_and_the_queue_wake_nothing(desk):
    desk.configure(db="vault/queue.db")
    with watching(desk) as watch:
        desk.write(".obsidian/workspace.json", "{}")
        desk.write("import.log", "done")
        desk.scan()
        watch.sleep(0.5)
        assert not watch.take_news()


def test_a_system_that_cannot_watch_is_named_and_leaves_it_to_the_timer(desk, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    said = []
    with watching(desk, said.append) as watch:
        watch.sleep(0.2)
    assert ["watch limit" in line for line in said] == [True]
