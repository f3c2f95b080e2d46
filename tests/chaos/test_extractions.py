"""The checker finds an extraction that is bought twice, however batches and packs were cut."""

import json
from dataclasses import replace

import pytest

from chaos.checker.evidence import CHAT, Exchange, Record, Span
from chaos.checker.purchases import bought_again, extracted_again
from tests.chaos.doctoring import FIRST, OTHER, SECOND, batch, call, forget, receipt, update

TEXT = f"{FIRST} and {SECOND}"


def extract(run, began, episodes, pack, delivered=True, **answer):
    run.to_graphiti.append(batch(began, {text: receipt(text) for text in episodes}))
    notes = [{"id": str(n), "date": "2025-01-01", "text": text} for n, text in enumerate(pack)]
    run.calls.append(call(began + 1, "Extract.\n" + json.dumps({"notes": notes}), **answer))
    for moment, status in ((0.9, 200 if delivered else None), (2, 200)):
        run.from_graphiti.append(Exchange(began + moment, f"POST {CHAT}", "", status=status))


@pytest.fixture
def run(run):
    run.records.append(Record("other.md", [[OTHER]]))
    return run


def is_found(run):
    return bool(list(extracted_again(run)))


@pytest.mark.parametrize("pack", [[TEXT], [OTHER, TEXT], [SECOND]], ids=["alone", "packed", "cut"])
def test_a_second_purchase_is_found_in_any_shape(run, pack):
    extract(run, 30, [TEXT], [TEXT])
    extract(run, 40, [OTHER, TEXT], pack, provider="second")
    assert is_found(run)


def test_a_spoiled_answer_is_no_purchase(run):
    extract(run, 30, [TEXT], [TEXT], fault="cut_off")
    extract(run, 40, [TEXT], [TEXT])
    assert not is_found(run)


@pytest.mark.parametrize(("changed", "expected"), [({FIRST}, False), (set(), True)])
def test_an_undone_edit_excuses_only_the_episode_that_it_changed(run, changed, expected):
    run.records[0].edited_at, run.records[0].changed = 35, changed
    extract(run, 30, [TEXT], [TEXT])
    run.from_importer.append(update(36, SECOND))
    extract(run, 40, [TEXT], [TEXT])
    assert is_found(run) == expected


def test_an_edited_episode_is_extracted_anew(run):
    extract(run, 30, [TEXT], [TEXT])
    extract(run, 40, [f"{TEXT}, and more"], [f"{TEXT}, and more"])
    assert not is_found(run)


@pytest.mark.parametrize(
    ("victim", "moment", "delivered", "pack", "expected"),
    [
        ("gateway", 31.1, False, [TEXT], False),
        ("gateway", 31.1, True, [TEXT], True),
        ("graphiti", 31.1, True, [OTHER, TEXT], False),
        ("graphiti", 31.1, True, [TEXT], False),
        ("graphiti", 32.1, True, [OTHER, TEXT], True),  # it had gone on to the next request
        ("importer", 31.1, True, [OTHER, TEXT], True),
    ],
)
def test_only_a_kill_before_it_was_stored_excuses(run, victim, moment, delivered, pack, expected):
    extract(run, 30, [TEXT], [TEXT], delivered)
    extract(run, 40, [OTHER, TEXT], pack)
    assert is_found(replace(run, kills={victim: [moment]})) == expected


@pytest.mark.parametrize(
    ("is_lean", "kills", "is_excused"),
    [(True, [31.1], True), (True, [], False), (False, [31.1], False)],
)
def test_only_the_journal_outlasts_a_kill_of_the_service(run, is_lean, kills, is_excused):
    extract(run, 30, [TEXT], [TEXT])
    extract(run, 40, [TEXT], [TEXT])
    killed = replace(run, is_lean=is_lean, kills={"graphiti": kills})
    assert bool(list(bought_again(killed))) != is_excused


@pytest.mark.parametrize(("path", "expected"), [("note.md", False), ("other.md", True)])
def test_only_the_note_that_was_taken_back_is_extracted_anew(run, path, expected):
    for record in run.records:
        record.opt_out, record.is_taken_back = Span(35, 38), True
    extract(run, 30, [TEXT], [TEXT])
    run.from_importer.append(forget(36, path))
    extract(run, 40, [TEXT], [TEXT])
    assert is_found(run) == expected
