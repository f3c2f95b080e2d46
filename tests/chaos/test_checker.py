"""The checker passes a clean run, and each check fails once its evidence is doctored."""

from dataclasses import replace

import pytest

from chaos.checker import violations
from chaos.checker.evidence import Exchange, Limit, Record, Span
from tests.chaos.doctoring import (
    EDITED,
    FIRST,
    KEY,
    OTHER,
    SECOND,
    call,
    episode,
    failed,
    forget,
    forward,
    post,
    read,
    receipt,
)


def test_a_clean_run_passes(run):
    assert violations(run) == {}


def test_a_part_that_is_missing_from_neo4j_is_lost_and_its_receipt_false(run):
    run.final.episodes.pop()
    assert failed(run) == {"lost", "false_done"}


def test_an_episode_with_nothing_extracted_is_not_done(run):
    run.final.episodes[0] = replace(run.final.episodes[0], facts=[])
    assert failed(run) == {"false_done"}


@pytest.mark.parametrize("state", ["failed_permanent", "retry_wait", "deleted"])
def test_a_record_that_the_importer_has_not_finished_is_lost(run, state):
    run.states["note.md"] = state
    assert failed(run) == {"lost"}


@pytest.mark.parametrize("on_change", ["follow", "keep", "reconcile"])
@pytest.mark.parametrize("key", ["a", "b"])
def test_the_same_part_may_not_land_twice(run, on_change, key):
    run.on_change = on_change
    run.final.episodes.append(episode(FIRST, key=key))
    assert failed(run) == {"twice"}


@pytest.mark.parametrize("documents", [[], [("old.md", f"{FIRST} {SECOND}")], [("note.md", FIRST)]])
def test_the_chunk_graph_has_to_match_the_notes(run, documents):
    run.final.documents = documents
    assert failed(run) == {"chunks"}


def test_one_call_too_many_in_a_sliding_window_is_found(run):
    run.calls.append(call(12.4))
    assert failed(run) == {"window"}


def test_a_longer_window_counts_from_its_start(run):
    run.limits["first"].append(Limit(5, 2, 2))
    assert failed(run) == {"window"}


@pytest.mark.parametrize(
    "refusal", [{"fault": "day_spent", "reset_at": 21.001}, {"fault": "no_credit"}]
)
def test_a_call_in_a_pause_is_found(run, refusal):
    run.calls.append(call(17, status=429, **refusal))
    assert failed(run) == {"pause"}


@pytest.mark.parametrize(
    ("circumstances", "expected"),
    [
        ({}, {"bought_again"}),
        ({"kills": {"gateway": [11.2]}}, set()),
        ({"kills": {"gateway": [13]}}, {"bought_again"}),
        ({"unwritable": [Span(10, 11.2)]}, set()),
        ({"unwritable": [Span(12, 13)]}, {"bought_again"}),
    ],
)
def test_an_answer_is_bought_again_only_if_it_could_not_be_stored(run, circumstances, expected):
    run.calls.append(call(14, f"{FIRST} first question"))
    assert failed(replace(run, is_lean=False, **circumstances)) == expected


@pytest.mark.parametrize(("failures", "expected"), [(1, {"bought_again"}), (2, set())])
def test_answers_are_dropped_only_after_an_episodes_second_own_failure(run, failures, expected):
    run.from_importer += [post(12, FIRST, 502, error={"scope": "record"})] * failures
    run.calls.append(call(14, f"{FIRST} first question"))
    assert failed(run) == expected


def opt_out(run, moment):
    run.records[0].opt_out, run.final.documents = Span(moment), []
    run.final.markers.clear()


def test_a_part_that_is_posted_after_the_opt_out_is_found(run):
    opt_out(run, 12)
    assert failed(run) == {"opt_out"}


@pytest.mark.parametrize("moment", [19.99, 20.5], ids=["after the last look", "under way"])
def test_a_part_whose_turn_had_come_may_finish(run, moment):
    opt_out(run, moment)
    assert failed(run) == set()


@pytest.mark.parametrize(("quoted", "expected"), [(FIRST, set()), (EDITED, {"opt_out"})])
def test_the_provider_may_be_shown_only_what_has_landed(run, quoted, expected):
    run.records[0].versions[0].append(EDITED)
    opt_out(run, 30)
    run.calls.append(call(40, quoted, route="/v1/embeddings"))
    assert failed(run) == expected


def test_a_part_that_the_gateway_forwards_again_on_its_own_is_found(run):
    opt_out(run, 30)
    run.to_graphiti.append(forward(40, SECOND))
    assert failed(run) == {"opt_out"}


@pytest.mark.parametrize("shown", [KEY, KEY[:-5], KEY[-15:]])
def test_the_key_or_a_piece_of_it_is_found_in_any_file(run, tmp_path, shown):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/state.db-wal").write_bytes(b"\0\xff" + shown.encode() + b"\0")
    assert failed(run) == {"key"}


def test_an_episode_with_other_text_than_was_forwarded_is_not_done(run):
    run.final.episodes[0] = replace(run.final.episodes[0], text=f"{FIRST} and more")
    assert failed(run) == {"false_done"}


@pytest.mark.parametrize(
    ("result", "expected"),
    [({"status": 503, "error": {"scope": "global"}}, set()), (receipt("else"), {"false_done"})],
)
def test_each_result_of_a_batch_is_judged_by_itself(run, result, expected):
    run.from_importer.append(read(30, {FIRST: receipt(FIRST), SECOND: result}))
    assert failed(run) == expected


@pytest.mark.parametrize(("refused", "expected"), [(OTHER, {"false_blame"}), (FIRST, set())])
def test_a_note_is_not_blamed_for_the_plain_400_of_another(run, refused, expected):
    run.records.append(Record("bad.md", [[OTHER]], opt_out=Span(99), refused_with="plain_400"))
    blamed = {"status": 503, "error": {"cause": "unexplained"}}
    run.from_importer.insert(1, read(3, {FIRST: blamed, OTHER: blamed}))
    run.calls.append(call(4, f"{FIRST} {OTHER}", status=400, fault="plain_400"))
    run.calls.append(call(5, refused, status=400, fault="plain_400"))
    assert failed(run) == expected


def test_a_note_with_a_plain_400_may_not_fail_for_good(run):
    run.states["note.md"], run.records[0].refused_with = "failed_permanent", "plain_400"
    assert failed(run) == {"lost"}


@pytest.mark.parametrize(("second", "expected"), [([11.2], set()), ([11.2, 12], {"window"})])
def test_each_provider_has_a_window_of_its_own(run, second, expected):
    run.calls += [call(moment, provider="second") for moment in second]
    assert failed(run) == expected


@pytest.mark.parametrize(("later", "expected"), [([], set()), ([19], {"pause"})])
def test_each_provider_has_a_pause_of_its_own(run, later, expected):
    run.calls.append(call(17, provider="second", status=429, fault="day_spent", reset_at=22))
    run.calls += [call(moment, provider="second") for moment in later]
    assert failed(run) == expected


def test_an_answer_is_not_bought_again_in_another_providers_dialect(run):
    schema = '\n\nRespond with a JSON object in the following format:\n\n{"type": "object"}'
    run.calls.append(call(14, f"{FIRST} first question{schema}", provider="second"))
    assert failed(run) == {"bought_again"}


def test_forgetting_another_note_excuses_no_purchase(run):
    run.from_importer.append(forget(13, "another.md"))
    run.calls.append(call(14, f"{FIRST} first question"))
    assert failed(run) == {"bought_again"}


@pytest.mark.parametrize(
    ("injected", "revoked", "expected"),
    [
        (False, {}, {"foreign_key"}),
        (False, {"first": [Span(30, 50)]}, {"foreign_key"}),
        (False, {"second": [Span(30, 50)]}, set()),
        (True, {}, set()),
    ],
)
def test_a_provider_sees_only_its_own_key(run, injected, revoked, expected):
    refusal = {"status": 401, "fault": "bad_key", "injected": injected}
    run.calls.append(call(40, provider="second", route="/v1/models", **refusal))
    assert failed(replace(run, revoked=revoked)) == expected


@pytest.mark.parametrize(("moment", "expected"), [(12, {"old_text"}), (19.99, set())])
def test_text_that_an_edit_has_removed_is_not_sent(run, moment, expected):
    run.records[0].versions.append([FIRST, EDITED])
    run.records[0].edited_at, run.final.documents = moment, [("note.md", f"{FIRST} {EDITED}")]
    assert failed(run) == expected


@pytest.mark.parametrize(("removed_at", "expected"), [(35, {"opt_out"}), (39.5, set())])
def test_passages_may_be_embedded_only_until_they_are_removed(run, removed_at, expected):
    run.records[0].versions[0].append(EDITED)
    opt_out(run, 30)
    gone = Exchange(
        removed_at - 1, "POST /notes/gone", '{"relative_path": "note.md"}', removed_at, 200
    )
    run.from_importer.append(gone)
    run.to_graphiti += [Exchange(at, "POST /embed", EDITED, at + 1, 200) for at in (38, 39.9)]
    run.calls.append(call(40, EDITED, route="/v1/embeddings"))
    assert failed(run) == expected
