import pytest

from importer.queue.order import due_in_order
from importer.queue.records import Record
from tests.importer.desk import note

PATHS = ["Inbox/a.md", "Projects/b.md", "Projects/Old/c.md", "downloads:d", "downloads:e"]
RECORDS = [
    Record("youtube" if ":" in path else "obsidian", path, "hash", "hash", 100, 0, id=n)
    for n, path in enumerate(PATHS, start=1)
]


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
