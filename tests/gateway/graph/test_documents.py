import json
import unicodedata
from pathlib import Path

from tests.support.scripted_provider import error

DATA = Path(__file__).parents[2] / "data"
NOTE = json.loads((DATA / "samples/note.expected.json").read_text())


def size(rig):
    return [rig.cypher(f"MATCH {p} RETURN count(x) AS n")[0]["n"] for p in ("(x)", "()-[x]->()")]


def headings(rig, q, **params):
    passages = rig.http.get("/documents/search", params={"q": q, **params}).json()["passages"]
    return [passage["heading"] for passage in passages]


def test_a_note_becomes_one_document_and_a_chain_of_chunks_even_during_a_pause(rig):
    rig.provider.script.append(error(402))
    assert rig.post().status_code == 429

    receipt = rig.http.post("/documents", json={**NOTE, "queue_id": 7}).json()

    assert {name: receipt[name] for name in NOTE} == NOTE
    assert [receipt[n] for n in ("queue_id", "created_nodes", "created_relationships")] == [7, 6, 9]
    assert size(rig) == [6, 9]
    links = rig.cypher("MATCH (a)-[:NEXT_CHUNK]->(b) RETURN b.chunk_index - a.chunk_index AS step")
    assert links == [{"step": 1}] * 4


def test_a_repeat_creates_nothing_an_edit_replaces_and_a_removal_leaves_nothing(rig):
    rig.http.post("/documents", json=NOTE)

    repeat = rig.http.post("/documents", json=NOTE)
    assert (repeat.status_code, repeat.json()["created_nodes"], size(rig)) == (200, 0, [6, 9])

    rig.http.post("/documents", json={**NOTE, "import_key": "new", "chunks": NOTE["chunks"][:1]})
    assert (size(rig), headings(rig, "Windmesser")) == ([2, 1], [])

    removed = rig.http.delete("/documents", params={"relative_path": NOTE["relative_path"]})
    assert (removed.json(), size(rig)) == ({"removed_nodes": 2}, [0, 0])


def test_passages_are_found_by_their_words_and_nothing_typed_is_query_syntax(rig):
    rig.http.post("/documents", json={**NOTE, "group_id": "g"})

    assert headings(rig, "windmesser") == headings(rig, 'Windmesser AND (" \\ *') == ["Störungen"]
    assert headings(rig, unicodedata.normalize("NFD", "Lüfter"), group_id="g") == ["Störungen"]
    assert headings(rig, "windmesser", group_id="other") == headings(rig, '"') == []


def test_what_format_1_stored_is_still_found_and_replaced(rig):
    rig.cypher((DATA / "formats/graph-1.cypher").read_text())

    assert headings(rig, "kettle") == ["Tea"]
    check = {"relative_path": "Küche/Tea time.md", "content_hash": "cd34"}
    assert rig.http.post("/episodes/check", json=check).json()["count"] == 1
    address = {"source": "obsidian", "group_id": "notes", "relative_path": "Küche/Tea time.md"}
    assert rig.http.delete("/documents", params=address).json() == {"removed_nodes": 3}
