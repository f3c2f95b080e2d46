import json
from types import SimpleNamespace

from gateway.local.importing import Progress

STATUS = {
    "states": {"queued": 2, "processing": 0, "retry_wait": 1, "done": 4},
    "chunks_owed": 0,
    "needs_person": 0,
    "estimate": {"finish_at": None},
    "gateway": {"blocked_by": "quota_exhausted", "reason": "The quota is used up."},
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

    standing = "Search is up to date, with 7 notes. Extracted: 4 of 7. The quota is used up."
    assert shown == [["held back: Keys.md", "done: A.md", standing], [], ["done: A.md"]]


def test_a_first_run_shows_how_far_search_is_before_it_says_anything():
    statuses = iter([STATUS | {"chunks_owed": owed} for owed in (7, 1, 0)])
    progress = Progress(SimpleNamespace(status=lambda: next(statuses)))

    shown = [line for now in range(0, 300, 10) for line in progress.lines_for([], now)]

    assert [line.partition(".")[0] for line in shown] == [
        "Search has yet to get 7 notes",
        "Search has yet to get 1 note",
        "Search is up to date, with 7 notes",
    ]
