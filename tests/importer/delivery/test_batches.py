import pytest
from starlette.responses import JSONResponse

from importer.client.gateway import Gateway
from tests.importer.delivery.test_runner import posted, write_notes
from tests.importer.desk import Killed, long_note, note
from tests.support.scripted_provider import error, too_large


@pytest.fixture
def desk(online, rig):
    rig.service.take_batches()
    return online


def batches(rig):
    return [[body["name"] for body in batch] for batch in rig.service.batches]


def test_a_batch_is_filled_up_to_batch_chars_across_the_parts_of_long_notes(desk, rig):
    desk.configure(batch_chars=900)
    desk.write("A.md", note("A"))
    desk.write("b.md", long_note("Eins", "Zwei", "Drei"))
    write_notes(desk, "c", "d")
    assert desk.run().done == 4
    assert batches(rig) == [["A", "b (1/3)", "b (2/3)"], ["b (3/3)", "c", "d"]]


def test_a_batch_holds_64_episodes_at_most(desk, rig):
    rig.service.calls_per_episode = 0
    desk.write("a.md", long_note(*(f"T{n}" for n in range(66))))
    assert (desk.run().done, list(map(len, rig.service.batches))) == (1, [64, 2])


def test_limit_and_ids_count_records(desk, rig):
    write_notes(desk, *"ABCDEF")
    assert (desk.run(limit=2).outcome, desk.run(ids={4, 6}).done) == ("stopped", 2)
    assert batches(rig) == [["A", "B"], ["D", "F"]]


def test_a_paused_batch_costs_no_attempt_and_goes_first_as_it_was(desk, rig):
    write_notes(desk, "B", "C")
    rig.provider.script.extend([None, error(429, retry_after=10)])
    assert (desk.run().errors, [record.attempts for record in desk.records()]) == (0, [0, 0])
    write_notes(desk, "A", "D")
    desk.configure(priorities=["A.md"])
    desk.run(wait=True)
    assert batches(rig) == [["B", "C"], ["B", "C"], ["A", "D"]]
    assert len(rig.provider.calls) == 5  # B's answer came from the journal


@pytest.mark.parametrize("has_landed", [False, True])
def test_a_killed_batch_lands_once(desk, rig, monkeypatch, has_landed):
    def post_and_die(gateway, batch, post=Gateway.read):
        if has_landed:
            post(gateway, batch)
        raise Killed

    write_notes(desk, "B", "C")
    with monkeypatch.context() as patched, pytest.raises(Killed):
        patched.setattr(Gateway, "read", post_and_die)
        desk.run()
    write_notes(desk, "A", "D")
    assert desk.run().done == 4
    assert (batches(rig), rig.episode_names()) == ([["B", "C"], ["A", "D"]], list("ABCD"))


def test_a_bad_note_blames_nobody_and_is_retried_alone(desk, rig):
    write_notes(desk, "A", "Gift", "Z")
    rig.provider.otherwise = lambda request: too_large() if "Gift" in str(request) else None
    desk.run()
    assert [(r.state, r.attempts) for r in desk.records()] == [
        ("done", 0),
        ("retry_wait", 1),
        ("done", 0),
    ]
    write_notes(desk, "B", "C")
    desk.clock.sleep(60)
    desk.run()
    assert (batches(rig)[1:], posted(rig)[5:]) == ([["B", "C"]], ["Gift"])


def test_after_a_batch_fails_as_a_whole_its_episodes_go_singly(desk, rig):
    desk.configure(batch_chars=400)
    write_notes(desk, *"ABCD")
    rig.service.batch_script.append(JSONResponse({}, 500))
    run = desk.run()
    assert (run.done, run.errors, {record.attempts for record in desk.records()}) == (4, 0, {0})
    assert (batches(rig), posted(rig)) == ([["A", "B"], ["C", "D"]], list("ABABCD"))


def test_a_note_that_brings_the_provider_down_is_found_in_its_batch(desk, rig):
    write_notes(desk, "A", "B", "Gift")
    rig.provider.otherwise = lambda request: error(500) if "Gift" in str(request) else None
    for _ in range(5):
        desk.clock.sleep(3600)
        desk.run()
    assert rig.episode_names() == ["A", "B"]


def test_scope_is_checked_for_each_note_just_before_the_batch_leaves(desk, rig, monkeypatch):
    def meddle(gateway, note_told, put=Gateway.put_note):
        if note_told.title == "D":
            desk.write("A.md", note("A") + "private: true")
            desk.write("B.md", note("Neu"))
        return put(gateway, note_told)

    write_notes(desk, *"ABCD")
    monkeypatch.setattr(Gateway, "put_note", meddle)
    desk.run()
    assert sorted(posted(rig)) == ["C", "D", "Neu"]
