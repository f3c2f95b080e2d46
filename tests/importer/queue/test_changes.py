from dataclasses import replace

import pytest

from importer.queue.records import State
from tests.importer.desk import note


@pytest.fixture
def queued(desk):
    desk.write("a.md", note("Eins"))
    desk.scan()
    return desk


def mark_sent(desk, state):
    record = desk.record("a.md")
    with desk.own_queue() as store:
        record = record.completed(0) if state is State.DONE else replace(record, state=state)
        store.save(replace(record, was_sent=True))


@pytest.fixture
def done(queued):
    mark_sent(queued, State.DONE)
    return queued


def edit(desk, text):
    desk.write("a.md", text)
    desk.scan()


def test_an_edit_before_any_send_queues_the_new_text(queued):
    edit(queued, note("Zwei"))
    assert queued.states() == [("a.md", "queued")]
    assert queued.record("a.md").content_hash == queued.look("a.md").content_hash


def test_an_edit_after_a_send_is_kept_and_listed_as_changed(done):
    done.configure(on_change="keep")
    edit(done, note("Zwei"))
    assert [(r.state, r.is_changed) for r in done.records()] == [("done", True)]


def test_an_edit_that_is_undone_is_no_change(done):
    done.configure(on_change="keep")
    edit(done, note("Zwei"))
    edit(done, note("Eins"))
    assert [(r.state, r.is_changed) for r in done.records()] == [("done", False)]


def test_an_edit_keeps_the_record(done):
    edit(done, note("Zwei"))
    assert [(record.id, record.state) for record in done.records()] == [(1, "queued")]


def test_on_change_reconcile_leaves_a_copy_of_the_old_version(done):
    done.configure(on_change="reconcile")
    old_key = done.record("a.md").import_key
    edit(done, note("Zwei"))
    assert done.states() == [("a.md", "queued"), ("a.md", "superseded")]
    assert done.records()[1].import_key == old_key


def test_editing_a_refused_note_queues_it_again(queued):
    mark_sent(queued, State.FAILED_PERMANENT)
    edit(queued, note("Zwei"))
    assert queued.states() == [("a.md", "queued")]


@pytest.mark.parametrize("scan_between", [False, True])
def test_a_rename_moves_the_record(done, scan_between):
    done.remove("a.md")
    if scan_between:
        done.scan()
    done.write("b.md", note("Eins"))
    done.scan()
    assert done.states() == [("b.md", "done")]


def test_a_changed_note_stays_changed_when_it_is_renamed(done):
    done.configure(on_change="keep")
    edit(done, note("Zwei"))
    done.move("a.md", "b.md")
    done.scan()
    assert [(r.relative_path, r.is_changed) for r in done.records()] == [("b.md", True)]


def test_a_copy_is_a_record_of_its_own(done):
    done.write("b.md", note("Eins"))
    done.scan()
    assert done.states() == [("a.md", "done"), ("b.md", "queued")]


def test_an_opt_out_deletes_and_taking_it_back_revives(done):
    edit(done, note("Eins") + "private: true")
    assert done.states() == [("a.md", "deleted")]
    edit(done, note("Eins"))
    assert done.states() == [("a.md", "done")]


def test_a_text_that_was_withdrawn_half_way_is_not_resumed_after_an_edit(queued):
    mark_sent(queued, State.RETRY_WAIT)
    edit(queued, note("Eins") + "private: true")
    edit(queued, note("Zwei"))
    assert queued.states() == [("a.md", "queued")]
    assert queued.record("a.md").content_hash == queued.look("a.md").content_hash


@pytest.mark.parametrize("text", ["", " \n", "---\ntags: [a]\n---\n", "---\nrole: chef\n---\n"])
def test_a_file_that_is_empty_or_has_only_front_matter_is_a_deletion_and_no_erasure(done, text):
    edit(done, text)
    assert [(record.state, record.opted_out) for record in done.records()] == [("deleted", False)]
    edit(done, note("Eins"))
    assert done.states() == [("a.md", "done")]
