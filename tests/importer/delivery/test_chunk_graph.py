from tests.importer.desk import SAMPLES, note
from tests.support.scripted_provider import error


def paths_with(desk, word):
    return [passage["relative_path"] for passage in desk.ask("search", word)["passages"]]


def test_the_sample_note_becomes_six_nodes_and_nine_relationships(online, rig):
    online.configure(episode_chars=12_000)
    online.write("Runbooks/Wetterstation Störungen.md", (SAMPLES / "note.md").read_bytes())
    online.run()
    assert rig.cypher("MATCH (n) WHERE NOT n:Episodic RETURN count(n) AS n") == [{"n": 6}]
    assert rig.cypher("MATCH ()-[r]->() RETURN count(r) AS n") == [{"n": 9}]
    assert "Störungen.md > Störungen" in online.cli("search", "Windmesser").stdout


def test_notes_are_searchable_before_extraction_and_during_a_pause(online, rig):
    online.write("a.md", note("Anemometer"))
    online.write("b.md", note("Barometer"))
    rig.provider.script.append(error(429, retry_after=50))
    online.run()
    assert paths_with(online, "Barometer") == ["b.md"]

    online.write("c.md", note("Hygrometer"))
    online.write("d.md", note("Thermometer"))
    online.scan()
    online.write("d.md", note("Thermometer") + "private: true")
    online.run()
    assert (paths_with(online, "Hygrometer"), paths_with(online, "Thermometer")) == (["c.md"], [])
    assert rig.episode_names() == []


def test_chunks_follow_edits_renames_and_deletions_while_episodes_stay(online, rig):
    online.write("a.md", note("Anemometer"))
    online.run()
    online.write("a.md", note("Barometer"))
    online.run()
    assert (paths_with(online, "Anemometer"), paths_with(online, "Barometer")) == ([], ["a.md"])
    online.move("a.md", "b.md")
    online.run()
    assert paths_with(online, "Barometer") == ["b.md"]
    online.remove("b.md")
    online.run()
    assert (paths_with(online, "Barometer"), rig.episode_names()) == ([], ["Anemometer"])
