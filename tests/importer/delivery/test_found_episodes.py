import pytest

from tests.importer.desk import VIDEO, long_note, note, prose, snippets


def store_old_episode(rig, description):
    return rig.service.store({"name": "Alt", "group_id": "old", "source_description": description})


@pytest.fixture
def imported_before(online, rig):
    online.write("a.md", note("A"))
    return lambda: store_old_episode(rig, f"obsidian {online.look('a.md').import_key}")


def test_another_importers_episode_in_any_group_is_verified_without_a_post(
    online, rig, imported_before
):
    imported_before()
    online.run()
    record = online.record("a.md")
    assert (record.state, record.phase, rig.service.posts) == ("done", "verified", [])


def test_several_matches_are_a_duplicate_until_a_person_removes_one(online, rig, imported_before):
    uuids = [imported_before(), imported_before()]
    run = online.run()
    assert (run.errors, run.needs_person, online.states()) == (1, True, [("a.md", "duplicate")])
    assert online.run(ids={1}, force=True).done == 0
    rig.cypher("MATCH (e:Episodic {uuid: $uuid}) DELETE e", uuid=uuids[0])
    online.cli("retry", "a.md")
    assert (online.run().done, rig.service.posts) == (1, [])


def test_a_lost_queue_imports_nothing_twice_even_with_another_part_size(online, rig):
    online.write("a.md", long_note("Eins", "Zwei"))
    online.run()
    online.config.queue_path.unlink()
    online.configure(episode_chars=12_000)
    online.run()
    assert (online.states(), len(rig.service.posts)) == ([("a.md", "done")], 2)


def test_a_video_that_another_importer_brought_is_not_sent(online, rig):
    online.configure(youtube={"downloads": "downloads"})
    online.write(f"../downloads/{VIDEO}.json", snippets("Wind"))
    store_old_episode(rig, f"https://www.youtube.com/watch?v={VIDEO}")
    assert (online.run().done, rig.service.posts) == (1, [])


@pytest.mark.parametrize("queue_is_lost", [False, True])
def test_a_video_that_arrives_by_a_second_route_is_imported_once(online, rig, queue_is_lost):
    online.configure(youtube={"downloads": "downloads"})
    online.write(f"../downloads/{VIDEO}.json", snippets("Wind"))
    online.run()
    if queue_is_lost:
        online.config.queue_path.unlink()
    online.configure(youtube={"downloads": "downloads", "notes": "videos"})
    online.write("../videos/Wind.md", f"https://youtu.be/{VIDEO}\n{prose('Wind')}")
    online.run()
    assert ([record.state for record in online.records()], len(rig.service.posts)) == (["done"], 1)
