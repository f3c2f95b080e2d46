from gateway.graph import inventory

DOCUMENT = {"source": "obsidian", "group_id": "g", "relative_path": "A.md"}
CHUNK = {"chunk_key": "c", "chunk_index": 0, "text": "Text", "text_hash": "h"}


def listed(rig, of):
    items, after = [], ""
    while after is not None:
        page = rig.http.get("/inventory", params={"of": of, "after": after}).json()
        items, after = items + page["items"], page["next"]
    return items


def test_pages_list_every_episode_once_with_its_markers_and_without_its_text(rig, monkeypatch):
    monkeypatch.setattr(inventory, "PAGE_SIZE", 2)
    for n in range(5):
        rig.service.store({"name": "Zorbex", "source_description": f"part={n}/5 path=A%20B.md"})

    episodes = listed(rig, "episodes")

    assert sorted(e["markers"]["part"] for e in episodes) == [f"{n}/5" for n in range(5)]
    assert episodes[0]["markers"]["path"] == "A B.md"
    assert "Zorbex" not in str(episodes)


def test_what_is_expected_and_absent_is_named(rig):
    uuid = rig.service.store({"name": "Note"})
    rig.http.post(
        "/documents", json={**DOCUMENT, "title": "A", "import_key": "k", "chunks": [CHUNK]}
    )
    other = {**DOCUMENT, "relative_path": "B.md"}
    expected = {"episode_uuids": [uuid, "lost"], "documents": [DOCUMENT, other]}

    missing = rig.http.post("/inventory/missing", json=expected).json()

    assert missing == {"episode_uuids": ["lost"], "documents": [other]}
    assert [document["relative_path"] for document in listed(rig, "documents")] == ["A.md"]
