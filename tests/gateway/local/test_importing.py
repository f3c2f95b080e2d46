import json
from types import SimpleNamespace

from gateway.local.importing import Progress, announcement, first_configuration
from importer.config import load_config

STATUS = {
    "states": {"queued": 2, "processing": 0, "retry_wait": 1, "done": 4},
    "local": {},
    "chunks_owed": 0,
    "needs_person": 0,
    "estimate": {"finish_at": None},
    "gateway": {},
    "waiting": "the quota is used up",
}


def run(*lines, done=0):
    summary = {"outcome": "finished", "reason": None, "allowed": 7, "done": done}
    return [*lines, *json.dumps(summary, indent=2).split("\n")]


def test_what_every_run_repeats_is_shown_once_and_news_are_shown_again():
    progress = Progress(SimpleNamespace(status=lambda: STATUS))
    runs = [
        run("held back: Keys.md", "done: A.md", done=1),
        run("held back: Keys.md"),
        run("held back: Keys.md", "done: A.md", done=1),
    ]

    shown = [list(progress.lines_for(lines, 100 * n)) for n, lines in enumerate(runs)]

    standing = (
        "Search is up to date, with 7 notes. Extracted: 4 of 7. Waiting: the quota is used up."
    )
    assert shown == [["held back: Keys.md", "done: A.md", standing], [], ["done: A.md"]]


def test_only_the_run_counts_the_passages_so_that_no_count_goes_backwards():
    statuses = iter([STATUS | {"chunks_owed": owed} for owed in (7, 1, 0)])
    progress = Progress(SimpleNamespace(status=lambda: next(statuses)))

    shown = [line for now in range(0, 300, 10) for line in progress.lines_for([], now)]

    assert [line.partition(".")[0] for line in shown] == [
        "Search is being updated",
        "Search is up to date, with 7 notes",
    ]


def test_the_first_configuration_means_what_the_vault_alone_does(tmp_path):
    vault = tmp_path / 'My "Notes" \\ {ä} 🙂'
    (file := tmp_path / "importer.toml").write_text(first_configuration(vault), "utf-8")
    assert load_config(file) == load_config(None, vault)


def test_the_first_configuration_does_not_need_the_folder_in_which_it_was_written(tmp_path):
    (file := tmp_path / "importer.toml").write_text(
        first_configuration(tmp_path / "clone/../Notes")
    )
    assert load_config(file).vault == tmp_path / "Notes"


def test_the_announcement_tells_local_notes_apart_and_says_how_to_add_pdfs():
    scan = {"excluded": 6, "local": 1, "unread_formats": {".pdf": 3, ".canvas": 1}}
    status = STATUS | {"local": {"Milch.md": "it is short"}, "last_scan": scan}

    in_scope, local, formats = announcement(status, None, None).split("\n")

    assert in_scope == "In scope: 6 notes. Files left out: 5."
    assert local.startswith("Local, so searched and never sent: 1 note more.")
    assert (
        '3 .pdf and 1 .canvas. To add them, set `extensions = [".md", ".pdf", ".canvas"]`'
        in formats
    )
