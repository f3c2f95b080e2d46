"""Vaults and download folders as people keep them, each also saved in other ordinary ways."""

import codecs
import shutil

import pytest

from importer.config import load_config
from importer.sources.vault import Vault
from importer.sources.youtube.library import VideoLibrary
from tests.importer.desk import DATA

SAID = [
    "Today we repot the lemon tree on the balcony.",
    "Use a pot that is two fingers wider than the old one.",
    "Citrus soil drains well, so water only when it is dry.",
    "Keep the tree out of the midday sun for a week.",
]
SAVED = {
    "as it is": lambda data: data,
    "on Windows": lambda data: codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n"),
    "without a last line end": bytes.rstrip,
    "with trailing spaces": lambda data: data.replace(b"-\n", b"- \n").replace(b"`\n", b"` \n"),
}


@pytest.fixture(params=SAVED)
def read(request, tmp_path):
    """The documents that a scan finds in a case, by path."""

    def documents(case):
        folder = shutil.copytree(DATA / "importer" / "cases" / case, tmp_path / case)
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            file.write_bytes(SAVED[request.param](file.read_bytes()))
        if (folder / "config.toml").exists():
            source = VideoLibrary(load_config(folder / "config.toml"), tuple)
        else:
            source = Vault(load_config(None, vault=folder))
        inventory = source.scan()
        assert (inventory.unreadable, inventory.warnings) == ({}, [])
        return {path: source.look(path) for path in inventory.found}

    return documents


@pytest.mark.parametrize(
    ("case", "paths"),
    [
        ("sync-copies", {"Garden/Pump.md", "Garden/Conflict with the neighbour.md"}),
        ("opt-out-by-tag", {"Other tag.md", "In code.md"}),
        ("query-only-note", {"Pump with query.md"}),
    ],
)
def test_only_these_notes_are_in_scope(read, case, paths):
    assert read(case).keys() == paths


@pytest.mark.parametrize(
    ("case", "days"),
    [
        ("date-in-file-name", ["2023-04-17", "2023-04-20", "2022-11-03"]),
        ("date-keys", ["2019-09-23", "2021-06-05", "2020-02-11"]),
    ],
)
def test_notes_have_their_own_dates(read, case, days):
    notes = read(case).values()
    assert [(note.reference_time[:10], note.date.warning) for note in notes] == [
        (d, None) for d in days
    ]


def test_an_html_comment_stays_only_in_code(read):
    prose = read("html-comments")["Pump.md"].prose
    assert "flowerpot" not in prose
    assert "<!-- footer -->" in prose


@pytest.mark.parametrize(
    ("case", "count"), [("whisper-folder", 1), ("unread-caption-format", 2), ("caption-choice", 1)]
)
def test_each_video_says_each_sentence_once_at_its_second(read, case, count):
    videos = read(case).values()
    assert [video.prose.split("\n") for video in videos] == [SAID] * count
    for video in videos:
        assert video.timeline == [(video.prose.index(s), 4 * n) for n, s in enumerate(SAID)]
