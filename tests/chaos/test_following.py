"""The checks of the sixth promise fail once their evidence is doctored."""

from dataclasses import replace

import pytest

from chaos.checker.evidence import Span
from chaos.checker.snapshots import LIVE_FACTS, Fact
from tests.chaos.doctoring import EDITED, FIRST, SECOND, call, episode, failed, snapshot, update

CHUNKS = [("note.md", f"{FIRST} {EDITED}")]
NEW = episode(EDITED, key="b")


@pytest.fixture
def edited(run):
    """Its second paragraph is replaced at 30 s, and withdrawn from 40 s to 41 s."""
    run.on_change, run.records[0].edited_at = "follow", 30
    run.records[0].versions.append([FIRST, EDITED])
    run.records[0].changed = {SECOND}
    run.from_importer.append(update(40, f"{FIRST} {EDITED}"))
    run.final = snapshot(100, [episode(FIRST), NEW], CHUNKS)
    return run


@pytest.mark.parametrize(
    ("on_change", "episodes", "expected"),
    [
        ("follow", [episode(FIRST), NEW], set()),
        ("follow", [episode(FIRST)], {"lost"}),
        ("follow", [NEW], {"lost", "false_done"}),
        ("follow", [episode(FIRST), episode(SECOND), NEW], {"removed_remains"}),
        ("follow", [episode(FIRST), episode(f"{FIRST} {EDITED}", 0, "b")], {"twice"}),
        ("follow", [episode(f"{FIRST} {EDITED}", 0, "b")], {"false_done"}),
        ("reconcile", [episode(FIRST), episode(SECOND), NEW], set()),
        ("reconcile", [episode(FIRST), episode(SECOND)], {"lost"}),
        ("reconcile", [episode(FIRST), NEW], {"false_done"}),
        ("keep", [episode(FIRST), episode(SECOND)], set()),
        ("keep", [episode(FIRST), episode(SECOND), NEW], {"twice"}),
    ],
)
def test_what_an_edit_leaves_depends_on_the_setting(edited, on_change, episodes, expected):
    edited.on_change, edited.final = on_change, snapshot(100, episodes, CHUNKS)
    assert failed(edited) == expected


@pytest.mark.parametrize(("is_lean", "expected"), [(True, {"twice"}), (False, set())])
def test_only_an_episode_without_quotes_stays_whole_until_it_is_replaced(edited, is_lean, expected):
    edited.earlier = [snapshot(50, [episode(FIRST), episode(f"{FIRST} {EDITED}", key="b")])]
    assert failed(replace(edited, is_lean=is_lean)) == expected


def test_a_note_that_was_not_done_before_its_edit_is_read_anew_under_keep(edited):
    edited.on_change, edited.records[0].edited_at = "keep", 22
    edited.final = snapshot(100, [episode(FIRST), episode(SECOND), NEW], CHUNKS)
    assert failed(edited) == set()


@pytest.mark.parametrize(("moment", "expected"), [(39, set()), (41, {"removed_remains"})])
def test_a_removed_paragraph_goes_at_once(edited, moment, expected):
    edited.earlier = [snapshot(moment, [episode(FIRST), episode(SECOND)])]
    assert failed(edited) == expected


TOLD = Fact("Atlas läuft bei Hetzner.", "2024-01-01", "2025-01-01")


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ([TOLD, Fact("Another note says this.", None)], set()),
        ([], {"stories"}),
        ([TOLD, TOLD], {"stories"}),
        ([TOLD._replace(since="2025-06-01")], {"stories"}),
        ([TOLD._replace(until=None)], {"stories"}),
        ([TOLD, Fact("Atlas läuft bei Strato.", "2024-01-01")], {"stories"}),
    ],
)
def test_a_story_has_exactly_its_facts_with_their_days(run, facts, expected):
    run.records[0].facts, run.final.facts = [TOLD], facts
    run.final.episodes[0].facts.extend([TOLD.sentence, "Atlas läuft bei Strato."])
    assert failed(run) == expected


def test_a_removed_paragraph_in_a_file_is_found(edited):
    edited.final.markers["queue.sqlite3"] = {FIRST, SECOND}
    assert failed(edited) == {"removed_remains"}


@pytest.mark.parametrize(("moment", "expected"), [(39, set()), (42, {"removed_asked"})])
def test_no_model_is_asked_about_a_paragraph_that_was_withdrawn(edited, moment, expected):
    edited.calls.append(call(moment, f"is {SECOND} still true?"))
    assert failed(edited) == expected


@pytest.mark.parametrize("is_away", [False, True])
def test_a_notes_facts_count_exactly_while_it_is_in_scope(run, is_away):
    run.final.markers[LIVE_FACTS] = {FIRST}
    if is_away:
        run.records[0].opt_out, run.final.documents = Span(30), []
    assert failed(run) == {"facts"}
