import shutil

import pytest

from tests.importer.desk import Desk, note


@pytest.fixture
def first(online):
    online.write("Inbox.md", note("A"))
    online.write("b.md", note("B"))
    online.run()
    return online


@pytest.fixture
def second(first, tmp_path):
    desk = Desk(tmp_path / "second", first.clock)
    desk.configure(graphiti_url=first.config.graphiti_url)
    return desk


@pytest.mark.parametrize(
    "command", [["run", "--wait"], ["forget", "Inbox.md", "--yes"], ["verify", "--repair"]]
)
def test_a_second_vault_in_the_group_is_refused_and_changes_nothing(second, rig, command):
    second.write("Inbox.md", note("Other"))
    second.write("b.md", note("B"))
    before = rig.cypher("MATCH (n) RETURN n.uuid, n.text, n.import_key")

    result = second.cli(*command)

    assert (result.exit_code, "group_id" in result.stdout + result.stderr) == (1, True)
    assert rig.cypher("MATCH (n) RETURN n.uuid, n.text, n.import_key") == before


def test_in_a_group_of_its_own_it_is_kept_apart(first, second, rig):
    second.configure(group_id="second")
    second.write("Inbox.md", note("A"))
    second.run()

    second.cli("forget", "Inbox.md", "--yes")

    assert (rig.episode_names(), first.cli("verify").exit_code) == (["A", "B"], 0)


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_vault_that_moved_is_the_same_vault_even_with_a_new_queue(first, second, rig, move):
    shutil.rmtree(second.vault)
    move(first.vault, second.vault)

    assert not second.run().needs_person
    assert second.states() == [("Inbox.md", "done"), ("b.md", "done")]
    assert len(rig.service.posts) == 2


def test_its_queue_vouches_for_a_vault_however_it_has_changed(first, second):
    second.write("c.md", note("C"))
    second.configure(db=str(first.config.queue_path))

    assert second.run().done == 1
