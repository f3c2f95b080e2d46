import pytest

from importer.queue.order import due_in_order, edits_due_at
from tests.importer.desk import note, record_of

PATHS = ["Inbox/a.md", "Projects/b.md", "Projects/Old/c.md", "downloads:d", "downloads:e"]
RECORDS = [record_of(path, id=n) for n, path in enumerate(PATHS, start=1)]


@pytest.mark.parametrize(
    ("priorities", "ids"),
    [
        ([], [1, 4, 2, 5, 3]),
        (["youtube"], [4, 5, 1, 2, 3]),
        (["obsidian"], [1, 2, 3, 4, 5]),
        (["projects/", "youtube"], [2, 3, 4, 5, 1]),
        (["Projects/Old", "Inbox", "Projects"], [3, 1, 2, 4, 5]),
        (["Projects/**/*.md", "downloads:e"], [2, 3, 5, 1, 4]),
        (["*/c.md"], [3, 4, 1, 5, 2]),
    ],
)
def test_the_first_match_sets_the_priority_and_sources_take_turns_within_it(priorities, ids):
    assert [record.id for record in due_in_order(RECORDS, 0, priorities)] == ids


def test_status_shows_what_is_next_and_a_pattern_that_matches_nothing(desk):
    desk.configure(priorities=["Projekte", "b.md"])
    desk.write("a.md", note("A"))
    desk.write("b.md", note("B"))
    assert "priorities names 'Projekte'" in desk.cli("scan").stderr
    assert desk.ask("status")["next"] == ["b.md", "a.md"]
    assert "priorities names 'Projekte'" in desk.cli("status").stdout


@pytest.mark.parametrize(
    ("calls_left", "minutes"),
    [(0, 90), (50, 90), (125, 45), (200, None), (1000, None), (None, None)],
)
def test_edits_are_gathered_as_far_as_the_days_quota_needs_it(calls_left, minutes):
    due = edits_due_at(sent_at=0, limits={"calls_left_today": calls_left}, now=1)
    assert due == (minutes and minutes * 60)


@pytest.mark.parametrize(
    "sent_at", [None, -90 * 60, 1], ids=["never", "long ago", "clock set back"]
)
def test_an_edit_waits_only_shortly_after_others_have_cost_a_request(sent_at):
    assert edits_due_at(sent_at, {"calls_left_today": 10}, now=0) is None


def test_a_new_note_does_not_wait_for_the_refresh_of_older_ones():
    records = [record_of("old.md", id=1, refresh="anew", completed_at=0), record_of("new.md", id=2)]
    assert [record.id for record in due_in_order(records, 0)] == [2, 1]
