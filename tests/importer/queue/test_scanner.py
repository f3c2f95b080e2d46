import os
import shutil
import unicodedata
from pathlib import Path

import pytest

from benchmarks.scan import write_vault
from importer.config import load_config
from importer.errors import Unreadable
from importer.sources.vault import Vault
from tests.importer.desk import SAMPLES, note, prose


def test_the_operators_vault_is_counted_once_per_file(desk):
    desk.remove("Anhang.png")
    write_vault(desk.vault)
    desk.config = load_config(SAMPLES / "config.json", desk.vault, desk.folder / "queue.db")
    first, second = desk.scan(), desk.scan()
    assert (first["scanned"], first["allowed"], first["excluded"]) == (2221, 184, 2037)
    assert first["reasons"] == {"denylist": 1613, "not-allowlisted": 423, "content": 1}
    assert second == first | {"changes": {}}


def test_a_vault_alone_allows_all_but_obsidians_own_folders(desk):
    for path in ("a.md", "Archiv/.b.md", ".trash/c.md", ".obsidian/d.md", ".git/e.md"):
        desk.write(path, note(path))
    desk.config = load_config(None, desk.vault)
    desk.scan()
    assert desk.states() == [("a.md", "queued"), ("Archiv/.b.md", "queued")]


def test_a_file_that_matches_two_rules_counts_under_the_first(desk):
    desk.remove("Anhang.png")
    desk.configure(allow_roots=[], deny_patterns=["archiv"])
    desk.write("Inbox/Archiv.md", note("Wind"))
    report = desk.scan()
    assert (report["reasons"]["denylist"], report["excluded"], report["several_rules"]) == (1, 1, 1)


def test_a_bom_crlf_and_an_nfd_name_change_nothing(desk):
    desk.write("Störung/Böe.md", note("Wind"))
    desk.scan()
    clean = desk.look("Störung/Böe.md")
    shutil.rmtree(desk.vault / "Störung")
    saved = "\ufeff" + note("Wind").replace("\n", "\r\n")
    desk.write(unicodedata.normalize("NFD", "Störung/Böe.md"), saved)
    assert desk.scan()["changes"] == {}
    assert desk.look("Störung/Böe.md").import_key == clean.import_key


def test_a_folder_in_two_spellings_hides_no_note(desk):
    desk.write("Böen/a.md", note("A"))
    desk.write(unicodedata.normalize("NFD", "Böen/b.md"), note("B"))
    assert [desk.look(f"Böen/{name}.md").title for name in "ab"] == ["A", "B"]


def test_an_edit_is_seen_even_with_the_same_size_and_time(desk):
    file = desk.write("a.md", note("Wind"))
    desk.scan()
    before = file.stat()
    desk.write("a.md", note("Sand"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert desk.scan()["changes"] == {"edited": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (note("Böe").encode("latin-1"), "not UTF-8"),
        (note("Wind").encode("utf-16-le"), "NUL bytes"),
        (b"x" * (16 * 2**20 + 1), "larger than 16 MiB"),
    ],
    ids=["latin-1", "utf-16", "huge"],
)
def test_an_unreadable_file_is_named_and_neither_stops_nor_deletes(desk, content, cause):
    desk.write("a.md", note("A"))
    desk.scan()
    desk.write("a.md", content)
    desk.write("b.md", note("B"))
    report = desk.scan()
    assert cause in report["unreadable"]["a.md"]
    assert desk.states() == [("a.md", "queued"), ("b.md", "queued")]


def test_a_name_that_is_not_utf8_can_be_queued_and_read(desk):
    desk.write(os.fsdecode(b"B\xf6e.md"), note("Wind"))
    desk.scan()
    assert desk.look(desk.records()[0].relative_path).title == "Wind"


def test_links_and_pipes_are_never_opened(desk):
    outside = Path(desk.write("../outside/a.md", note("Geheim")))
    (desk.vault / "file.md").symlink_to(outside)
    (desk.vault / "folder").symlink_to(outside.parent)
    os.mkfifo(desk.vault / "pipe.md")
    report = desk.scan()
    assert (report["allowed"], sorted(report["unreadable"])) == (0, ["file.md", "pipe.md"])
    assert report["warnings"] == ["folder: symbolic links are never followed"]
    assert desk.look("folder/a.md") is None


@pytest.mark.parametrize("left_over", [None, ".obsidian/app.json"])
def test_a_missing_or_empty_vault_deletes_nothing(desk, left_over):
    desk.write("a.md", note("A"))
    desk.scan()
    shutil.rmtree(desk.vault)
    if left_over:
        desk.write(left_over, "{}")
    assert desk.scan()["outages"]
    assert desk.states() == [("a.md", "queued")]
    with pytest.raises(Unreadable):
        desk.look("a.md")


def test_an_allowed_root_that_does_not_exist_is_pointed_out(desk):
    desk.configure(allow_roots=["runbooks"])
    desk.write("Runbooks/a.md", note("A"))
    assert "'runbooks', which is not in the vault" in desk.scan()["warnings"][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(note("Wind") + "sk-" + "a1" * 24, "an API key on line 7"), ("Wind " * 10**6, "split it")],
    ids=["key", "5 MB"],
)
def test_a_note_that_is_held_back_says_why(desk, text, cause):
    desk.write("a.md", text)
    assert cause in desk.scan()["held_back"]["a.md"]
    assert ("a.md", "queued") not in desk.states()


def test_a_note_that_is_large_only_by_its_image_is_allowed(desk):
    desk.write("a.md", f"{prose('Wind')}\n![](data:image/png;base64,{'A' * 5_000_000})")
    assert desk.look("a.md").prose == prose("Wind")


def test_a_note_without_prose_is_excluded(desk):
    desk.write("a.md", f"%%\n{prose('Wind')}\n%%")
    assert desk.scan()["reasons"]["content"] == 1


@pytest.mark.parametrize("last_read", ["A/1.md", "A/2.md"], ids=["before its turn", "after it"])
def test_a_note_that_is_moved_during_a_scan_is_still_one_record(desk, monkeypatch, last_read):
    for path in ("A/1.md", "A/2.md", "B/3.md"):
        desk.write(path, note(path))
    desk.scan()
    recall = Vault.recall

    def read_then_move(vault, path, file):
        finding = recall(vault, path, file)
        if path == last_read:
            desk.move("A/2.md", "B/2.md")
        return finding

    monkeypatch.setattr(Vault, "recall", read_then_move)
    assert desk.scan()["changes"] == {"renamed": 1}
