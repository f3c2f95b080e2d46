import json

import pytest

from importer.repair import verify
from tests.importer.desk import long_note, note

SOUND = {"missing_episodes": 0, "missing_passages": 0, "duplicates": 0, "orphans": 0}
METRIC = "graphiti_gateway_importer_missing_records"


@pytest.fixture
def imported(online):
    online.write("a.md", long_note("Eins", "Zwei"))
    online.write("b.md", note("B"))
    online.run()
    return online


def findings(desk, *options):
    result = desk.cli("verify", "--json", *options)
    counts = {
        name: count for name, count in json.loads(result.stdout).items() if name in SOUND and count
    }
    assert result.exit_code == bool(counts)
    return counts


def test_a_sound_graph_passes(imported):
    assert imported.ask("verify") == {"checked": 2, **SOUND}


def test_an_emptied_graph_is_noticed_and_restored_only_on_request(imported, rig):
    rig.cypher("MATCH (n) DETACH DELETE n")

    assert "verify" in imported.cli("status").stdout
    for command in ("run", "reconcile"):
        result = imported.cli(command)
        assert (result.exit_code, "verify" in result.stderr) == (1, True)
    assert rig.cypher("MATCH (n) RETURN n") == []
    assert f"{METRIC} 5.0" in rig.http.get("/metrics").text
    assert findings(imported, "--repair") == {"missing_episodes": 3, "missing_passages": 2}

    assert imported.cli("run").exit_code == 0
    assert (findings(imported), len(rig.episode_names())) == ({}, 3)
    assert rig.service.posts[3:] == rig.service.posts[:3]
    assert f"{METRIC} 0.0" in rig.http.get("/metrics").text


def test_only_the_lost_part_is_sent_again(imported, rig):
    rig.cypher("MATCH (e:Episodic) WHERE e.name ENDS WITH '(2/2)' DETACH DELETE e")

    assert findings(imported, "--repair") == {"missing_episodes": 1}
    imported.run()

    assert (findings(imported), len(rig.service.posts)) == ({}, 4)


def test_a_loss_outside_the_sample_stays_reported_once_it_is_known(imported, rig, monkeypatch):
    rig.cypher("MATCH (e:Episodic) WHERE e.name ENDS WITH '(1/2)' DETACH DELETE e")
    findings(imported)
    monkeypatch.setattr(verify, "SAMPLE_SIZE", 1)

    assert all(imported.run().needs_person for _ in range(5))


def test_a_deleted_note_whose_episode_was_lost_is_sent_again_when_it_returns(imported, rig):
    imported.remove("b.md")
    imported.run()
    rig.cypher("MATCH (e:Episodic {name: 'B'}) DETACH DELETE e")
    assert findings(imported, "--repair") == {}

    imported.write("b.md", note("B"))
    imported.run()

    assert "B" in rig.episode_names()


def test_an_adopted_episode_that_was_lost_is_imported_from_the_note(online, rig):
    online.write("a.md", note("A"))
    rig.service.store({"name": "Alt", "source_description": online.look("a.md").import_key})
    online.run()
    rig.cypher("MATCH (e:Episodic) DETACH DELETE e")

    findings(online, "--repair")
    online.run()

    assert rig.episode_names() == ["A"]


def test_duplicates_are_counted_and_never_removed(imported, rig):
    rig.service.store(rig.service.posts[-1])

    assert findings(imported, "--repair") == findings(imported) == {"duplicates": 1}
    assert len(rig.episode_names()) == 4


def test_what_a_backup_brings_back_of_a_forgotten_note_is_found_and_can_be_forgotten(imported, rig):
    document = {"group_id": "notes", "relative_path": "b.md", "title": "B", "import_key": "k"}
    imported.cli("forget", "b.md", "--yes")
    rig.service.store(rig.service.posts[-1])
    rig.http.post("/documents", json={**document, "chunks": []})
    rig.http.post("/documents", json={**document, "group_id": "other", "chunks": []})

    assert findings(imported, "--repair") == {"orphans": 2}

    assert (findings(imported), imported.ask("status")["left_in_graph"]) == ({}, ["b.md"])
    groups = "MATCH (d:GatewayDocument {relative_path: 'b.md'}) RETURN d.group_id AS id"
    assert (rig.cypher(groups), "B" in rig.episode_names()) == ([{"id": "other"}], True)
    imported.cli("forget", "--deleted", "--yes")
    assert "B" not in rig.episode_names()


def test_a_change_of_group_id_is_pointed_out(imported):
    imported.configure(group_id="neu")

    for said in (imported.cli("run").stderr, imported.cli("status").stdout):
        assert "group_id" in said
        assert "'notes'" in said
