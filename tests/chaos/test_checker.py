"""The checker passes a clean run, and each check fails once its evidence is doctored."""

import json
from dataclasses import replace

import pytest

from chaos.checker import violations
from chaos.checker.evidence import Call, Episode, Evidence, Exchange, Limit, Record, Span

KEY = "simulated0123456789abcdefghijklmnopqrstuvwxyz"
FIRST, SECOND, EDITED = "zq1x0", "zq1x1", "zq1x2"


def body(text):
    return json.dumps({"name": "note", "content": text})


def post(began, text, status=201, **reply):
    reply = json.dumps(reply or {"episode_uuid": f"uuid of {text}"})
    return Exchange(began, "POST /episodes", body(text), began + 5, status, reply)


def call(arrived, prompt="", **fields):
    fields = {"request_hash": str(arrived), **fields}
    return Call(arrived, arrived + 0.01, prompt=prompt, **fields)


def episode(text, created=0, version="a"):
    return Episode(f"uuid of {text}", f"content_hash={version}", text, created, entities=2)


@pytest.fixture
def run(tmp_path):
    """A note of two parts, posted at 10 s and 20 s, under a limit of two calls a second."""
    posts = [post(10, FIRST), post(20, SECOND)]
    return Evidence(
        folders=[tmp_path],
        keys=[KEY],
        reconciles=False,
        records=[Record("note.md", [[FIRST, SECOND]])],
        limits=[Limit(0, 2, 1)],
        calls=[call(11, FIRST), call(11.5, FIRST), call(12.1, FIRST), call(21, SECOND)],
        from_importer=[Exchange(1, "GET /health", "", 2, 200), *posts],
        to_graphiti=list(posts),
        states={"note.md": "done"},
        episodes=[episode(FIRST, 10), episode(SECOND, 20)],
        documents=[("note.md", f"{FIRST} {SECOND}")],
    )


def failed(run):
    return set(violations(run))


def test_a_clean_run_passes(run):
    assert violations(run) == {}


def test_a_part_that_is_missing_from_neo4j_is_lost_and_its_receipt_false(run):
    run.episodes.pop()
    assert failed(run) == {"lost", "false_done"}


def test_an_episode_with_nothing_extracted_is_not_done(run):
    run.episodes[0] = replace(run.episodes[0], entities=0)
    assert failed(run) == {"false_done"}


@pytest.mark.parametrize("state", ["failed_permanent", "retry_wait", "deleted"])
def test_a_record_that_the_importer_has_not_finished_is_lost(run, state):
    run.states["note.md"] = state
    assert failed(run) == {"lost"}


@pytest.mark.parametrize("reconciles", [False, True])
@pytest.mark.parametrize("version", ["a", "b"])
def test_the_same_part_may_not_land_twice(run, reconciles, version):
    run.reconciles = reconciles
    run.episodes.append(episode(FIRST, version=version))
    assert failed(run) == {"twice"}


@pytest.mark.parametrize(
    ("reconciles", "edit_lands", "expected"),
    [(True, True, set()), (True, False, {"lost"}), (False, False, set()), (False, True, {"twice"})],
)
def test_a_late_edit_lands_only_with_reconcile(run, reconciles, edit_lands, expected):
    run.reconciles = reconciles
    run.records[0].versions.append([FIRST, EDITED])
    run.documents = [("note.md", f"{FIRST} {EDITED}")]
    run.episodes += [episode(EDITED, version="b")] * edit_lands
    assert failed(run) == expected


@pytest.mark.parametrize("documents", [[], [("old.md", f"{FIRST} {SECOND}")], [("note.md", FIRST)]])
def test_the_chunk_graph_has_to_match_the_notes(run, documents):
    run.documents = documents
    assert failed(run) == {"chunks"}


def test_one_call_too_many_in_a_sliding_window_is_found(run):
    run.calls.append(call(12.4))
    assert failed(run) == {"window"}


def test_a_longer_window_counts_from_its_start(run):
    run.limits.append(Limit(5, 2, 2))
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
        ({"gateway_kills": [11.2]}, set()),
        ({"gateway_kills": [13]}, {"bought_again"}),
        ({"unwritable": [Span(10, 11.2)]}, set()),
        ({"unwritable": [Span(12, 13)]}, {"bought_again"}),
    ],
)
def test_an_answer_is_bought_again_only_if_it_could_not_be_stored(run, circumstances, expected):
    run.calls.append(call(14, request_hash="11"))
    assert failed(replace(run, **circumstances)) == expected


@pytest.mark.parametrize(("failures", "expected"), [(1, {"bought_again"}), (2, set())])
def test_answers_are_dropped_only_after_an_episodes_second_own_failure(run, failures, expected):
    run.from_importer += [post(12, FIRST, 502, error={"scope": "record"})] * failures
    run.calls.append(call(14, request_hash="11"))
    assert failed(run) == expected


def opt_out(run, moment):
    run.records[0].opt_out, run.documents = Span(moment), []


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
    run.to_graphiti.append(post(40, SECOND))
    assert failed(run) == {"opt_out"}


@pytest.mark.parametrize("shown", [KEY, KEY[:-5], KEY[-15:]])
def test_the_key_or_a_piece_of_it_is_found_in_any_file(run, tmp_path, shown):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/state.db-wal").write_bytes(b"\0\xff" + shown.encode() + b"\0")
    assert failed(run) == {"key"}
