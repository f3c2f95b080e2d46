import pytest

from importer.sources.copies import is_copy
from tests.importer.desk import note, prose


@pytest.mark.parametrize(
    "path",
    [
        "Wind.sync-conflict-20250314-091502-ABCDEF2.md",
        "Dach.sync-conflict-20250314-091502/Wind.md",
        "a/.stversions/Wind~20250301-180000.md",
        "Wind (conflicted copy 2025-04-10 093612).md",
        "Wind (Conflicted copy iPhone 202509252029).md",
        "Wind (Adas in Konflikt stehende Kopie 2025-03-14).md",
        "Wind (Case Conflict).md",
        "Wind_conflict-20180410-093612.md",
        "Wind (SFConflict ada@example.org 2025-03-14-09-15-02).md",
        "Wind_Ada-PC_Jan-03-0901-2013_CaseConflict_1.md",
        "Wind.Conflict2.md",
        "Wind-DESKTOP-4F7K2LM-2.md",
        "Wind-dach-safeBackup-0001.md",
        *(".dropbox.cache/2025-03-14/Wind.md", ".sync/Archive/Wind.md", "a/._Wind.md"),
    ],
)
def test_sync_tools_give_their_copies_away_by_name(path):
    assert is_copy(path)


@pytest.mark.parametrize(
    "path",
    [
        *("Conflict.md", "How to merge a conflicted copy.md", "sync-conflict handling.md"),
        *("Kashmir (conflict).md", "Team (conflict meeting 2025-03-14).md", "git.conflict.md"),
        *("Setup-desktop-ubuntu1.md", "Chapter 2.md", "Wind (1).md", "stversions/Wind.md"),
    ],
)
def test_ordinary_names_are_no_copies(path):
    assert not is_copy(path)


@pytest.mark.parametrize(
    "name", ["Wind 2", "Wind (1)", "Wind-MacBook Pro von Ada-2", "Wind-Ada-PC"]
)
def test_a_name_that_may_be_a_copy_is_judged_by_its_text(desk, name):
    desk.write("a/Wind.md", note("Wind", 6))
    desk.write(f"a/{name}.md", note("Wind", 5))
    assert desk.scan()["held_back"] == {f"a/{name}.md": "it is a copy of Wind.md and adds nothing"}

    desk.write(f"a/{name}.md", note("Wind", 7))
    assert desk.scan()["allowed"] == 2

    desk.write("a/Wind.md", note("Wind", 6) + "#privat")
    assert "which opts out" in desk.look(f"a/{name}.md").detail

    desk.write(f"a/{name}.md", prose("Regen"))
    assert desk.scan()["allowed"] == 1


def test_a_copy_stays_one_until_it_changes_itself(desk):
    desk.write("a/Rent.md", note("Rent", 6))
    desk.write("a/Rent 2.md", note("Rent", 6))
    desk.scan()

    desk.write("a/Rent.md", note("Rent", 3))
    desk.write("a/Rent 2.md", note("Rent", 6))
    desk.configure(min_chars=50)
    assert desk.scan()["held_back"].keys() == {"a/Rent 2.md"}
    assert desk.look("a/Rent 2.md").held_back

    desk.move("a", "b")
    desk.remove("b/Rent.md")
    assert desk.scan()["held_back"].keys() == {"b/Rent 2.md"}

    desk.write("b/Rent 2.md", note("Rent", 7))
    assert desk.scan()["allowed"] == 1


def test_a_copy_of_the_text_that_a_note_had_at_the_last_scan_is_one(desk):
    desk.write("Rent.md", note("Rent", 6))
    desk.scan()
    desk.write("Rent 2.md", note("Rent", 6))
    desk.write("Rent.md", note("Rent", 5))
    assert desk.scan()["held_back"].keys() == {"Rent 2.md"}


def test_a_note_that_is_renamed_to_make_room_is_no_copy(desk):
    desk.write("Chapter.md", note("Wind"))
    desk.scan()
    desk.move("Chapter.md", "Chapter 1.md")
    desk.write("Chapter.md", note("Regen"))
    assert desk.scan()["allowed"] == 2
