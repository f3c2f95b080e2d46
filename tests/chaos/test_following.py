"""The checks of the sixth promise fail once their evidence is doctored."""

import json

import pytest

from chaos.checker.evidence import Exchange, Span
from chaos.checker.snapshots import LIVE_FACTS
from tests.chaos.doctoring import EDITED, FIRST, SECOND, call, episode, failed, snapshot

CHUNKS = [("note.md", f"{FIRST} {EDITED}")]
NEW = episode(EDITED, key="b", replaces="a")


@pytest.fixture
def edited(run):
    """Its second paragraph is replaced at 30 s, and withdrawn from 40 s to 41 s."""
    run.on_change, run.records[0].edited_at = "follow", 30
    run.records[0].versions.append([FIRST, EDITED])
    texts = json.dumps({"texts": [FIRST, EDITED]})
    run.from_importer.append(Exchange(40, "POST /episodes/revise", texts, 41, 200))
    run.final = snapshot(100, [episode(FIRST), NEW], CHUNKS)
    return run


@pytest.mark.parametrize(
    ("on_change", "episodes", "expected"),
    [
        ("follow", [episode(FIRST), NEW], set()),
        ("follow", [episode(FIRST)], {"lost"}),
        ("follow", [NEW], {"lost", "false_done"}),
        ("follow", [episode(FIRST), episode(SECOND), NEW], {"removed_remains"}),
        ("follow", [episode(FIRST), episode(f"{FIRST} {EDITED}", 0, "b", "a")], {"twice"}),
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
