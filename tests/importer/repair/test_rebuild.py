"""The queue's file is lost, and the graph is all that remembers."""

import pytest

from importer.repair.rebuild import make_a_whole
from tests.importer.desk import long_note, note
from tests.support.scripted_provider import error


def lose_queue(desk):
    desk.config.queue_path.unlink()


def documents(rig):
    rows = rig.cypher("MATCH (d:GatewayDocument) RETURN d.relative_path AS path ORDER BY path")
    return [row["path"] for row in rows]


@pytest.mark.parametrize("scan_first", [False, True])
@pytest.mark.parametrize("run_between", [False, True])
def test_nothing_is_sent_twice_and_nothing_comes_back(online, rig, scan_first, run_between):
    online.configure(on_change="keep")
    for name in ("same", "edited", "renamed", "forgotten", "private", "deleted"):
        online.write(f"{name}.md", note(name))
    online.run()
    online.cli("forget", "forgotten.md", "--yes")
    online.write("edited.md", note("edited") + "Ein neuer Satz.")
    online.move("renamed.md", "moved.md")
    online.write("private.md", "private: true")
    online.remove("deleted.md")
    if run_between:
        online.run()
    lose_queue(online)
    if scan_first:
        online.scan()

    assert not online.run().needs_person

    status = online.ask("status")
    assert len(rig.service.posts) == 6
    assert rig.episode_names() == ["deleted", "edited", "renamed", "same"]
    assert documents(rig) == ["edited.md", "moved.md", "same.md"]
    assert (status["changed"], status["left_in_graph"]) == (["edited.md"], ["deleted.md"])
    assert online.cli("verify").exit_code == 0


def test_a_note_that_was_renamed_and_then_edited_is_known_by_its_document(online, rig):
    online.configure(on_change="keep")
    online.write("a.md", note("A"))
    online.run()
    online.move("a.md", "b.md")
    online.run()
    online.write("b.md", note("A") + "Ein neuer Satz.")
    lose_queue(online)

    online.run()

    assert (online.states(), len(rig.service.posts)) == ([("b.md", "done")], 1)


def test_a_reconciled_note_sends_only_what_is_new(online, rig):
    online.configure(on_change="reconcile")
    for topics in (["Eins", "Zwei"], ["Eins", "Drei"]):
        online.write("a.md", long_note(*topics))
        online.run()
    for topics, posts in ((["Eins", "Drei"], 3), (["Eins", "Drei", "Vier"], 4)):
        online.write("a.md", long_note(*topics))
        lose_queue(online)
        online.run()
        assert (online.record("a.md").state, len(rig.service.posts)) == ("done", posts)


def test_an_edit_that_the_lost_queue_had_half_followed_is_finished(online, rig):
    online.write("a.md", long_note("Eins", "Zwei"))
    online.run()
    online.write("a.md", long_note("Eins", "Drei"))
    rig.provider.script.append(error(429, retry_after=5))
    online.run()
    lose_queue(online)

    online.run(wait=True)

    rows = rig.cypher("MATCH (e:Episodic) RETURN e.content AS text ORDER BY text")
    assert [row["text"][:12] for row in rows] == ["# a\n\n## Drei", "# a\n\n## Eins"]
    assert online.cli("verify").exit_code == 0


def test_a_half_sent_note_is_finished(online, rig):
    online.write("a.md", long_note("Eins", "Zwei"))
    online.run()
    rig.cypher("MATCH (e:Episodic) WHERE e.name ENDS WITH '(2/2)' DETACH DELETE e")
    lose_queue(online)

    online.run()

    assert rig.service.posts[2:] == rig.service.posts[1:2]


def test_forget_works_from_the_graph_alone(online, rig):
    online.write("a.md", note("A"))
    online.run()
    online.remove("a.md")
    lose_queue(online)

    assert online.ask("forget", "a.md", "--yes")["episodes"] == 1
    assert rig.cypher("MATCH (n) RETURN n") == []


def test_a_forgotten_note_that_was_retried_is_not_kept_out(online, rig):
    online.write("a.md", note("A"))
    online.run()
    online.cli("forget", "a.md", "--yes")
    online.cli("retry", "a.md")
    online.run()
    rig.cypher("MATCH (n) DETACH DELETE n")
    lose_queue(online)

    assert online.run().done == 1


@pytest.mark.parametrize(
    ("labels", "whole"),
    [
        (["1/1"], True),
        (["1/2", "2.1/2", "2.2.1/2", "2.2.2/2"], True),
        (["1/2"], False),
        (["1/2", "1/2"], False),
        (["1/2", "1/4", "2/4"], False),
        (["eins"], False),
    ],
)
def test_labels_show_whether_a_document_is_complete(labels, whole):
    assert make_a_whole(labels) is whole
