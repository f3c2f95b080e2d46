from dataclasses import replace

from tests.importer.desk import SAMPLES, note, prose
from tests.support.scripted_provider import error


def paths_with(desk, word):
    return [passage["relative_path"] for passage in desk.ask("search", word)["passages"]]


def test_the_sample_note_becomes_six_nodes_and_nine_relationships(online, rig):
    online.configure(episode_chars=12_000)
    online.write("Runbooks/Wetterstation Störungen.md", (SAMPLES / "note.md").read_bytes())
    online.run()
    assert rig.cypher("MATCH (n:GatewayDocument|GatewayChunk) RETURN count(n) AS n") == [{"n": 6}]
    assert rig.cypher("MATCH ()-[r]->(:GatewayChunk) RETURN count(r) AS n") == [{"n": 9}]
    assert online.ask("search", "Windmesser")["passages"][0]["heading"] == "Störungen"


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
    online.configure(on_change="keep")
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
    [episode] = rig.cypher("MATCH (e:Episodic) RETURN e.content AS text")
    assert (paths_with(online, "Barometer"), prose("Anemometer") in episode["text"]) == ([], True)


def episodes_by_path(rig):
    """Each with the first word after its title."""
    rows = rig.cypher(
        "MATCH (d)-[:HAS_EPISODE]->(e) RETURN d.relative_path AS path, e.content AS text"
    )
    return sorted((row["path"], row["text"].split()[2]) for row in rows)


def test_a_document_is_joined_to_the_episodes_of_all_its_versions_wherever_it_moves(online, rig):
    online.configure(on_change="reconcile")
    online.write("a.md", note("Anemometer"))
    online.run()
    assert episodes_by_path(rig) == [("a.md", "Anemometer")]
    online.write("a.md", note("Barometer"))
    online.run()
    online.move("a.md", "b.md")
    online.run()
    assert episodes_by_path(rig) == [("b.md", "Anemometer"), ("b.md", "Barometer")]
    assert online.ask("status")["chunks_owed"] == 0


def test_a_document_that_the_last_release_wrote_is_posted_again_at_no_cost(online, rig):
    online.write("a.md", note("Anemometer") + "#wind [[b]]")
    online.write("b.md", note("Barometer"))
    online.run()
    rig.cypher("MATCH (n:GatewayDocument|GatewayChunk|GatewayNote) DETACH DELETE n")
    with online.own_queue() as store:
        for record in store.records():
            store.save(replace(record, synced=""))
    posts = len(rig.service.posts)

    online.run()

    stored = rig.http.get("/documents", params={"relative_path": "a.md"}).json()
    assert (stored["tags"], stored["links"], len(rig.service.posts)) == (["wind"], ["b.md"], posts)
    assert episodes_by_path(rig) == [("a.md", "Anemometer"), ("b.md", "Barometer")]


def test_the_gateway_gives_back_a_notes_very_text(online, rig):
    text = "# Kopf\n\n\n" + "Wort " * 700 + "\n- eins\n  - zwei\n## Kurz\n## Ende\n\n    code"
    online.write("a.md", f"---\naliases: [Zweitname]\ndate: 2024-03-05\n---\n{text}\n")
    online.run()
    stored = rig.http.get("/documents", params={"relative_path": "a.md"}).json()
    assert (stored["text"], stored["aliases"], stored["date"]) == (
        text,
        ["Zweitname"],
        "2024-03-05",
    )
    assert stored["url"] == "obsidian://open?vault=vault&file=a.md"
