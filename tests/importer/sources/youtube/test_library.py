import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from importer.errors import Unreadable
from importer.queue.scanner import Scanner
from importer.sources.youtube.library import VideoLibrary
from tests.importer.desk import OTHER_VIDEO, VIDEO, prose, snippets

DOWNLOAD, ROW = f"downloads:{VIDEO}", f"database:{VIDEO}"
QUERY = "SELECT url AS youtube_id, name AS title, transcript AS text, day AS date FROM videos;"


@pytest.fixture
def routes(desk):
    def use(*names):
        known = {
            "notes": "vault/YouTube-Research",
            "downloads": "downloads",
            "database": {"path": "knowledge.db", "query": QUERY},
        }
        desk.configure(youtube={name: known[name] for name in names})

    return use


def write_note(desk, name="Video", extra=""):
    text = f"---\nsource: https://youtu.be/{VIDEO}\n{extra}---\n**0:00** · {prose(name)}"
    desk.write(f"YouTube-Research/{name}.md", text)


def write_download(desk, *languages, **info):
    desk.write("../downloads/Wetter.info.json", json.dumps({"id": VIDEO, **info}))
    for language in languages:
        desk.write(f"../downloads/Wetter.{language}.json", snippets(language))


def write_database(desk, *rows):
    with closing(sqlite3.connect(desk.folder / "knowledge.db")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS videos (url, name, transcript, day)")
        database.executemany("INSERT INTO videos VALUES (?, ?, ?, ?)", rows)


def test_video_notes_are_imported_as_videos_and_not_as_part_of_the_vault(desk, routes):
    routes("notes")
    write_note(desk)
    desk.scan()
    [record] = desk.records()
    assert (record.source, record.youtube_id) == ("youtube", VIDEO)
    assert desk.look("YouTube-Research/Video.md", "youtube").prose == prose("Video")


def test_two_notes_about_one_video_are_two_records(desk, routes):
    routes("notes")
    write_note(desk, "Eins")
    write_note(desk, "Zwei")
    assert desk.scan()["sources"]["youtube"]["allowed"] == 2


def test_a_download_has_its_title_channel_and_upload_date(desk, routes):
    routes("downloads")
    write_download(desk, "de", title="Wetter", channel="Dachfunk", upload_date="20210720")
    video = desk.look(DOWNLOAD, "youtube")
    assert (video.title, video.reference_time) == ("Wetter (Dachfunk)", "2021-07-20T00:00:00+00:00")


@pytest.mark.parametrize(
    ("wanted", "spoken", "chosen"),
    [(["fr", "en"], "de", "en"), ([], "de-DE", "de"), ([], None, "nl-orig")],
)
def test_one_language_is_chosen_per_video(desk, wanted, spoken, chosen):
    desk.configure(youtube={"downloads": "downloads", "languages": wanted})
    write_download(desk, "de-en", "de", "en", "nl-orig", language=spoken)
    assert desk.look(DOWNLOAD, "youtube").prose == prose(chosen)


def test_a_transcript_api_file_needs_only_its_name(desk, routes):
    routes("downloads")
    desk.write(f"../downloads/{VIDEO}.json", snippets("Wind"))
    desk.scan()
    assert desk.states() == [(DOWNLOAD, "queued")]


def test_fresh_metadata_is_no_edit(desk, routes):
    routes("downloads")
    write_download(desk, "de", view_count=1)
    desk.scan()
    write_download(desk, "de", view_count=2)
    assert desk.scan()["changes"] == {}


def test_a_half_written_info_file_is_named_and_deletes_nothing(desk, routes):
    routes("downloads")
    write_download(desk, "de")
    desk.scan()
    desk.write("../downloads/Wetter.info.json", '{"id": ')
    assert "not valid JSON" in desk.scan()["unreadable"]["downloads:Wetter.info.json"]
    assert desk.states() == [(DOWNLOAD, "queued")]


def test_the_database_is_read_through_the_operators_query_and_never_written(desk, routes):
    routes("database")
    write_database(
        desk,
        (f"https://youtu.be/{VIDEO}", "Wetter", None, None),
        (VIDEO, "Wetter", snippets("Wind"), 20210720),
        (OTHER_VIDEO, "Stumm", "", None),
    )
    before = (desk.folder / "knowledge.db").read_bytes()
    desk.scan()
    video = desk.look(ROW, "youtube")
    assert desk.states() == [(ROW, "queued")]
    assert (video.prose, video.reference_time[:10]) == (prose("Wind"), "2021-07-20")
    assert (desk.folder / "knowledge.db").read_bytes() == before


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT url FROM videos", "`AS youtube_id`"),
        ("SELECT * FROM clips", "no such table"),
        ("DELETE FROM videos", "readonly"),
        (QUERY.replace(";", " WHERE 0"), "no rows"),
    ],
)
def test_a_bad_query_is_explained_and_deletes_nothing(desk, routes, query, cause):
    routes("database")
    write_database(desk, (VIDEO, "Wetter", prose("Wind"), None))
    desk.scan()
    desk.configure(youtube={"database": {"path": "knowledge.db", "query": query}})
    assert cause in desk.scan()["outages"][0]
    assert desk.states() == [(ROW, "queued")]


@pytest.fixture
def three_routes(desk, routes):
    routes("notes", "downloads", "database")
    write_download(desk, "de")
    write_database(desk, (VIDEO, "Wetter", prose("Wind"), None))


def test_a_video_on_three_routes_is_queued_once(desk, three_routes):
    write_note(desk)
    desk.scan()
    assert desk.states() == [("YouTube-Research/Video.md", "queued")]


def test_a_notes_opt_out_holds_for_its_video_on_every_route(desk, three_routes):
    write_note(desk, extra="private: true\n")
    desk.scan()
    assert desk.records() == []
    assert desk.look(DOWNLOAD, "youtube").opted_out


def test_no_video_is_queued_while_the_notes_cannot_be_read(desk, three_routes):
    write_note(desk, extra="private: true\n")
    shutil.rmtree(desk.vault / "YouTube-Research")
    assert desk.scan()["outages"]
    assert desk.records() == []


@pytest.mark.parametrize("path", [DOWNLOAD, ROW])
def test_an_opt_out_written_since_the_scan_stops_its_video(desk, three_routes, path):
    write_note(desk)
    with desk.own_queue() as store:
        scanner = Scanner(desk.config, store, desk.clock)
        scanner.scan()
        write_note(desk, extra="private: true\n")
        assert scanner.look("youtube", path).opted_out
        write_note(desk)
        assert scanner.look("youtube", path).youtube_id == VIDEO


def test_an_opt_out_lists_the_other_routes_of_its_video(desk, three_routes):
    write_note(desk, extra="tags: [privat]\n")
    opted_out = VideoLibrary(desk.config, tuple).scan().opted_out
    by_note = desk.look("YouTube-Research/Video.md", "youtube").opt_out
    assert opted_out == dict.fromkeys(["YouTube-Research/Video.md", DOWNLOAD, ROW], by_note)
    assert desk.look(ROW, "youtube").opt_out == by_note


def test_a_clipped_note_and_a_row_have_a_timeline(desk, routes):
    routes("notes", "database")
    write_note(desk)
    write_database(desk, (VIDEO, "Wetter", snippets("Wind"), None))
    assert desk.look("YouTube-Research/Video.md", "youtube").timeline == [(0, 0)]
    assert [second for _, second in desk.look(ROW, "youtube").timeline] == [0, 9, 18, 27]


@pytest.mark.parametrize(
    ("note", "still_found"),
    [
        (f"youtu.be/{VIDEO}\nprivate: true\nGrüße".encode("latin-1"), 1),
        (f"youtu.be/{VIDEO}\nprivate: true".encode("utf-16"), 1),
        (b"\xff\x00 encrypted", 0),
    ],
)
def test_a_video_waits_for_a_note_that_cannot_be_read(desk, three_routes, note, still_found):
    desk.write("YouTube-Research/Bild.png", "so that the folder is not empty")
    write_database(desk, (OTHER_VIDEO, "Regen", prose("Regen"), None))
    desk.scan()
    desk.write("YouTube-Research/Video.md", note)
    scan = desk.scan()
    assert (scan["allowed"], scan["changes"]) == (still_found, {})
    assert "Video.md cannot be read, and may opt out" in scan["warnings"][0]
    for path in (DOWNLOAD, ROW):
        with pytest.raises(Unreadable, match="may opt out"):
            desk.look(path, "youtube")


@pytest.mark.parametrize(("column", "name"), [("transcript", "text"), ("name", "title")])
def test_a_value_that_is_not_utf8_costs_only_its_own_row(desk, routes, column, name):
    routes("database")
    write_database(desk, *((v, "Wetter", prose(v), None) for v in (VIDEO, OTHER_VIDEO, "x")))
    with closing(sqlite3.connect(desk.folder / "knowledge.db")) as database, database:
        database.execute(f"UPDATE videos SET {column} = CAST(x'47fc' AS TEXT) WHERE rowid = 1")
        database.execute("UPDATE videos SET url = CAST(x'47fc' AS TEXT) WHERE rowid = 3")
    assert desk.scan()["unreadable"] == {
        ROW: f"its {name} is not UTF-8",
        "database:G\\xfc": "is not a video id",
    }
    assert desk.states() == [(f"database:{OTHER_VIDEO}", "queued")]
