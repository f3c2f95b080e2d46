"""The checks of the fifth promise fail once their evidence is doctored."""

from dataclasses import replace

import pytest
from neo4j import GraphDatabase

from chaos.checker.evidence import Command, Exchange, Loss, Record, Span
from chaos.checker.snapshots import Snapshot, markers_in_files, take_snapshot
from tests.chaos.doctoring import (
    FIRST,
    OTHER,
    SECOND,
    call,
    episode,
    failed,
    forget,
    forward,
    post,
    update,
)


@pytest.fixture
def forgotten(run):
    """The note opts out at 30 s, and is forgotten from 40 s to 40.5 s."""
    run.records[0].opt_out, run.records[0].is_taken_back = Span(30), True
    run.from_importer.append(forget(40))
    run.earlier = [replace(run.final, at=40, markers={}), Snapshot(40.5, [])]
    run.final = Snapshot(100, [])
    return run


def test_a_note_that_is_taken_back_may_go(forgotten):
    assert failed(forgotten) == set()


def test_a_note_that_is_merely_moved_away_may_not(forgotten):
    forgotten.records[0].is_taken_back = False
    assert failed(forgotten) == {"false_done"}


def test_its_receipts_are_still_checked(forgotten):
    forgotten.earlier[0].episodes.pop()
    assert failed(forgotten) == {"false_done"}


@pytest.mark.parametrize("snapshot", [1, 2], ids=["at once", "at the end"])
@pytest.mark.parametrize("found", [SECOND, f"{SECOND}7"])
def test_a_marker_that_remains_is_found(forgotten, snapshot, found):
    forgotten.snapshots[snapshot].markers["state/state.db-wal"] = {OTHER, found}
    assert failed(forgotten) == {"remains"}


@pytest.mark.parametrize(
    ("snapshot", "place", "expected"),
    [
        (1, "graphiti-state/extractions.db", set()),
        (1, "queue.sqlite3", {"remains"}),
        (2, "graphiti-state/extractions.db", {"remains"}),
    ],
)
def test_only_the_cache_of_a_service_that_is_down_may_lag(forgotten, snapshot, place, expected):
    forgotten.from_importer[-1] = forget(40, cache_pending=True)
    forgotten.snapshots[snapshot].markers[place] = {FIRST}
    assert failed(forgotten) == expected


@pytest.mark.parametrize(("moment", "expected"), [(39, set()), (41, {"sent_after_forget"})])
@pytest.mark.parametrize("route", ["/v1/chat/completions", "/v1/embeddings"])
def test_no_provider_sees_it_once_it_is_forgotten(forgotten, route, moment, expected):
    forgotten.calls.append(call(moment, FIRST, route=route))
    assert failed(forgotten) == expected


@pytest.mark.parametrize(("kept", "expected"), [(2, set()), (1, {"half_forgotten"})])
def test_a_killed_forget_removes_all_or_nothing(forgotten, kept, expected):
    forgotten.from_importer.insert(-1, forget(35, status=None))
    episodes = forgotten.earlier[0].episodes[:kept]
    forgotten.earlier.insert(0, Snapshot(36, episodes, markers={"Neo4j's Entity.summary": {FIRST}}))
    assert failed(forgotten) == expected


@pytest.mark.parametrize(("checks", "expected"), [([31], set()), ([31, 32], {"forgotten_late"})])
def test_the_next_run_forgets_before_it_sends_anything(forgotten, checks, expected):
    forgotten.records.append(Record("other.md", [[OTHER]], opt_out=Span(99)))
    forgotten.from_importer += [Exchange(t, "POST /inventory/missing", "", t, 200) for t in checks]
    forgotten.from_importer.append(post(33, OTHER, 503, error={"scope": "global"}))
    assert failed(forgotten) == expected


@pytest.fixture
def local(forgotten):
    """The note turns local at 30 s, which the gateway confirms at 41 s."""
    forgotten.records[0].is_local = True
    forgotten.from_importer[-1] = update(40, f"{FIRST} {SECOND}", is_local=True)
    forgotten.final.documents = [("note.md", f"{FIRST} {SECOND}")]
    forgotten.final.markers["Neo4j's GatewayChunk.text"] = {FIRST, SECOND}
    return forgotten


def test_a_local_note_keeps_its_passages_and_nothing_else(local):
    assert failed(local) == set()
    local.final.markers["Neo4j's Entity.summary"] = {FIRST}
    local.final.documents = []
    assert failed(local) == {"remains", "half_forgotten", "chunks"}


@pytest.mark.parametrize(("moment", "expected"), [(39, set()), (42, {"local"})])
@pytest.mark.parametrize("route", ["/v1/chat/completions", "/v1/embeddings"])
def test_no_provider_sees_a_note_once_it_is_local(local, route, moment, expected):
    local.calls.append(call(moment, FIRST, route=route))
    assert failed(local) == expected


def test_no_provider_ever_sees_a_note_that_was_local_from_the_start(local):
    local.records[0].opt_out = Span(0)
    assert "local" in failed(local)


def test_the_importer_has_to_say_that_a_note_is_local(local):
    local.from_importer.insert(-1, update(35, FIRST))
    local.from_importer.insert(-2, Exchange(31, "GET /health", "", 32, 200))
    assert failed(local) == {"opt_out"}


@pytest.fixture
def emptied(run):
    """The graph is emptied at 30 s, repaired at 50 s, and whole again at the end."""
    noticed = Command(("run",), 31, 1, stderr="Neo4j lacks 2 entries. Run `verify`.")
    run.earlier = [replace(run.final, at=30, episodes=list(run.final.episodes))]
    run.losses = [Loss(30, {"note.md"}, noticed, Command(("verify", "--repair"), 50, 1))]
    return run


def test_a_loss_that_is_noticed_and_repaired_passes(emptied):
    emptied.final.episodes = [replace(e, uuid=f"new {e.uuid}") for e in emptied.final.episodes]
    assert failed(emptied) == set()


def test_a_loss_that_is_not_repaired_is_found(emptied):
    emptied.final.episodes.pop()
    assert failed(emptied) == {"lost"}


def test_a_loss_does_not_hide_an_earlier_duplicate(emptied):
    emptied.earlier[0].episodes.append(episode(FIRST))
    assert failed(emptied) == {"twice"}


@pytest.mark.parametrize(
    ("command", "change"), [("run", {"code": 0}), ("run", {"stderr": ""}), ("repair", {"code": 0})]
)
def test_a_loss_that_goes_unnoticed_is_found(emptied, command, change):
    [loss] = emptied.losses
    emptied.losses = [replace(loss, **{command: replace(getattr(loss, command), **change)})]
    assert failed(emptied) == {"unnoticed"}


@pytest.mark.parametrize(("moment", "expected"), [(32, {"reimported"}), (51, set())])
def test_nothing_is_imported_again_before_the_repair(emptied, moment, expected):
    emptied.from_importer.append(post(moment, FIRST))
    emptied.to_graphiti.append(forward(moment, FIRST))
    assert failed(emptied) == expected


def test_verify_has_to_agree_at_the_end(run):
    assert failed(replace(run, verify=replace(run.verify, code=1))) == {"verify"}


def test_markers_are_found_in_the_bytes_of_all_but_the_runs_own_files(tmp_path):
    theirs = {"queue.sqlite3-wal", "state/state.db", "logs/gateway.log", "unheard-of/file"}
    for name in {*theirs, "library/note.md", "provider.jsonl"}:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"\0\xff" + FIRST.encode() + b"\xfe")
    assert markers_in_files(tmp_path) == {name: {FIRST} for name in theirs}


def test_markers_are_found_in_every_property(neo4j_uri, tmp_path):
    plant = "CREATE (:Planted {text: $text, vector: [0.5]})-[:PLANTED {list: $list}]->(:Planted)"
    with GraphDatabase.driver(neo4j_uri) as driver:
        driver.execute_query(plant, text=f"about {FIRST.upper()}", list=["", SECOND])
        markers = take_snapshot(0, neo4j_uri, tmp_path).markers
        driver.execute_query("MATCH (node:Planted) DETACH DELETE node")
    assert markers["Neo4j's Planted.text"] == {FIRST}
    assert markers["Neo4j's PLANTED.list"] == {SECOND}
