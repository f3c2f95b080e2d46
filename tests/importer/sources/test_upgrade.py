"""Files that 0.1 imported, and that are read differently now, are not imported again."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.importer.desk import DATA, prose, snippets

CASES = DATA / "importer" / "cases"
NOW_EXCLUDED = {
    "Open tasks.md",
    *("Flow.md", "Inline.md", "List.md"),
    ".stversions/Home/Rent~20250301-180000.md",
    "Garden/Pump (Alex's conflicted copy 2025-03-14).md",
    "Garden/Pump.sync-conflict-20250314-091502-ABCDEF2.md",
}


def lay_out(desk):
    """What 0.1 ran over, to the end, to write `queue-1-cases.sql`."""
    for case in CASES.iterdir():
        if not (case / "config.toml").exists():
            shutil.copytree(case, desk.vault, dirs_exist_ok=True)
    shutil.copytree(CASES / "caption-choice" / "downloads", desk.folder / "downloads")
    # 0.1 could not read the TTML, and took the last word of the recording's name for an id.
    ttml = next((CASES / "unread-caption-format" / "downloads").glob("*.ttml"))
    desk.write("../downloads/Wetter [aaaaaaaaa05].de.ttml", ttml.read_bytes())
    desk.write("../downloads/Wetter [aaaaaaaaa05].en.json", snippets("Rain"))
    desk.write("../downloads/Montag Besprechung.json", snippets("Rat"))
    desk.write("Videos/Clip.md", f"youtu.be/aaaaaaaaa06\n\n`0:07` {prose('Clip')}")
    routes = {"notes": "vault/Videos", "downloads": "downloads", "languages": ["de", "en"]}
    desk.configure(youtube=routes)


@pytest.fixture(params=["keep", "reconcile"])
def upgraded(request, desk):
    lay_out(desk)
    desk.configure(on_change=request.param)
    with closing(sqlite3.connect(desk.config.queue_path)) as database:
        database.executescript((DATA / "importer" / "queue-1-cases.sql").read_text("utf-8"))
    return desk


def test_a_scan_queues_nothing_and_lists_what_a_new_rule_excludes(upgraded):
    before = upgraded.records()
    assert {record.state for record in before} == {"done"}

    assert upgraded.scan()["changes"] == {"deleted": len(NOW_EXCLUDED)}

    after = upgraded.records()
    assert [(r.import_key, r.seen_hash) for r in after] == [
        (r.import_key, r.content_hash) for r in before
    ]
    assert {r.relative_path for r in after if r.state != "done"} == NOW_EXCLUDED


def test_a_video_keeps_its_track_without_a_scan_too(upgraded):
    for record in upgraded.records():
        if record.source == "youtube":
            assert upgraded.look(record.relative_path, "youtube").import_key == record.import_key
